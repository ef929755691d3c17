import type { Allocation } from './allocation.ts';
import { type Provider, providerLookup } from './provider.ts';
import { invalid } from './refusal.ts';
import { formatInstant, type Moment, resolveMoment } from './time/instants.ts';
import { type Resources, UNIT } from './values/amounts.ts';
import { matches, type Selector } from './values/selectors.ts';

/** In a limit or in usage, the class that counts whole hosts. */
export const HOSTS = 'hosts';
export const LIMIT_RULES = ['maxDuration', 'maxAhead', 'concurrent', 'budget', 'releaseIfIdle'] as const;

export type LimitRule = (typeof LIMIT_RULES)[number];

export const WAIVERS = ['admin', 'lead', 'nobody'] as const;

export type Waiver = (typeof WAIVERS)[number];

/** What a project may book on the matching providers that it does not own. */
export interface Limit {
  readonly where?: string;
  /** Whether the limit counts each person separately. The project's programs then count as one person. */
  readonly perUser?: boolean;
  readonly maxDurationSeconds?: number;
  /** How far ahead of now a lease may start. */
  readonly maxAheadSeconds?: number;
  readonly concurrent?: Resources;
  /** The most resource-hours in any window of `perSeconds`. Amounts are in each class's integer form. */
  readonly budget?: { readonly perSeconds: number; readonly hours: Resources };
  /** The limit does not apply to a lease that ends within this many seconds from now. */
  readonly exemptWithinSeconds?: number;
  readonly releaseIfIdleSeconds?: number;
  /** Who may approve an entry of the waitlist that the limit refuses. The default is `admin`. */
  readonly waivableBy?: Waiver;
  /** The limit binds only the part of a lease from this time on, and before `until`. */
  readonly from?: number;
  readonly until?: number;
}

/** A limit as it is asked for. Its dates may be `now`. */
export type LimitInput = Omit<Limit, 'from' | 'until'> & Partial<Record<'from' | 'until', Moment>>;

/** Gives each limit its dates, and refuses dates that leave it no time. */
export function limitsAt(inputs: readonly LimitInput[], now: number): Limit[] {
  return inputs.map(({ from: first, until: last, ...rest }, index) => {
    const [from, until] = [first, last].map((time) => (time === undefined ? time : resolveMoment(time, now)));
    if (from !== undefined && until !== undefined && until <= from)
      throw invalid(
        `limits.${index}.until`,
        `it is not after from, ${formatInstant(from)}; choose a later time`,
      );
    return { ...rest, ...(from !== undefined && { from }), ...(until !== undefined && { until }) };
  });
}

/** The fields of an allocation that limits and usage count. */
export type ProviderShare = Pick<Allocation, 'provider' | 'resources' | 'whole'>;

/**
 * Whether a limit with this selector applies to a project on a provider. The provider is undefined if it has
 * been removed.
 */
export function limitApplies(selector: Selector, project: string, provider: Provider | undefined): boolean {
  if (!provider) return selector.length === 0;
  return provider.owner !== project && matches(selector, providerLookup(provider));
}

/**
 * Returns how much of a class a share counts for. A whole host counts all its resources and one of `hosts`; a
 * slice counts no `hosts`.
 */
export function amountHeld({ resources, whole }: Omit<ProviderShare, 'provider'>, className: string): number {
  if (className === HOSTS) return whole ? UNIT : 0;
  return Object.hasOwn(resources, className) ? (resources[className] as number) : 0;
}

/** Returns how far back the budgets among these limits count, which is 0 if there is none. */
export function longestBudgetSeconds(limits: readonly LimitInput[]): number {
  return Math.max(0, ...limits.map(({ budget }) => budget?.perSeconds ?? 0));
}
