import { allocationsOf, type Lease } from './lease.ts';
import { amountHeld, HOSTS, type ProviderShare } from './limit.ts';
import type { HourlyCosts, Price } from './rates.ts';
import type { Resources } from './values/amounts.ts';
import { isSame } from './values/patch.ts';
import type { Labels, LabelValue } from './values/selectors.ts';

/** What a usage interval had of one provider. */
export interface UsageShare extends ProviderShare {
  /** What an hour of it cost, if it had a price. */
  readonly hourly?: HourlyCosts;
  /** In a `lifetime`, the labels that the provider had when it was deleted. */
  readonly labels?: Labels;
}

/**
 * A period in which a lease had or used, or a job borrowed, constant amounts. Two more kinds keep the site's
 * past, and have no amounts: the time of a `maintenance` window, and the `lifetime` of a deleted provider.
 */
export interface UsageInterval {
  readonly id: string;
  readonly serial: number;
  readonly kind: 'leased' | 'used' | 'borrowed' | 'maintenance' | 'lifetime';
  /** The id of the lease, of the job that borrowed, or of the window, or the provider's name. */
  readonly holder: string;
  readonly project: string;
  readonly user: string | null;
  readonly start: number;
  /** The end is null while a lease's use goes on. The other kinds are written only once they are over. */
  readonly end: number | null;
  readonly amounts: Resources;
  /**
   * Where the amounts were, which decides the budgets that a `leased` interval counts against. It is empty
   * in a `used` interval that an early version wrote.
   */
  readonly allocations: readonly UsageShare[];
  /**
   * The interval stays in memory until this time, for its project's budgets. After that it is only in its
   * table.
   */
  readonly keepUntil: number | null;
}

export function providerShareOf({ provider, resources, whole }: ProviderShare): ProviderShare {
  return whole ? { provider, resources, whole } : { provider, resources };
}

export function usageSharesOf(shares: readonly ProviderShare[], price: Price | null): UsageShare[] {
  return shares.map((share, index) => ({
    ...providerShareOf(share),
    ...(price && { hourly: price.hourly[index] ?? {} }),
  }));
}

export function holdsAlike(a: Lease, b: Lease): boolean {
  const sharesOf = (lease: Lease): ProviderShare[] => allocationsOf(lease).map(providerShareOf);
  return a.reservations === b.reservations || isSame(sharesOf(a), sharesOf(b));
}

/** Returns the sum of each class, including `hosts`. */
export function totalOf(shares: readonly Omit<ProviderShare, 'provider'>[]): Resources {
  const total = new Map<string, number>();
  for (const share of shares) {
    for (const name of [...Object.keys(share.resources), ...(share.whole ? [HOSTS] : [])])
      total.set(name, (total.get(name) ?? 0) + amountHeld(share, name));
  }
  return Object.fromEntries(total);
}

/** What one user of a project had of one class over a range, in amount-seconds. */
export interface UsageRow {
  readonly project: string;
  readonly user: string | null;
  readonly className: string;
  readonly leased: number;
  readonly used: number;
  readonly idle: number;
  readonly borrowed: number;
  readonly cost: number;
  /** The values of the labels that the query splits by. */
  readonly providerLabel: LabelValue | null;
  readonly label: LabelValue | null;
}

/** Capacity in three parts: what leases have, what only jobs have, and what nothing has. */
export interface CapacitySplit {
  readonly leased: number;
  readonly lent: number;
  readonly idle: number;
  /** The part of `idle` that is closed for maintenance. */
  readonly maintenance: number;
}

export const USAGE_KEYS = ['project', 'user', 'class'] as const;
export const USAGE_SPLITS = ['providerLabel', 'label'] as const;
export type UsageSplit = (typeof USAGE_SPLITS)[number];
export type UsageKey = (typeof USAGE_KEYS)[number] | UsageSplit;
export const USAGE_MEASURES = ['leased', 'used', 'idle', 'borrowed'] as const;

/** What a finished lease had of one provider, over a period in which its allocations did not change. */
export interface PastUse extends Pick<Lease, 'id' | 'name' | 'project' | 'user' | 'status'> {
  readonly provider: string;
  readonly start: number;
  readonly end: number;
  readonly shares: readonly ProviderShare[];
  /** Whether a copy on this provider was assigned to the person who asks. */
  readonly isAssigned: boolean;
}
