import type { Allocation } from './allocation.ts';
import { type Provider, providerLookup } from './provider.ts';
import { type Resources, UNIT } from './values/amounts.ts';
import { matches, type Selector } from './values/selectors.ts';

/** In a limit or in usage, the class that counts whole hosts. */
export const HOSTS = 'hosts';
export const LIMIT_RULES = ['maxDuration', 'maxAhead', 'concurrent', 'budget', 'releaseIfIdle'] as const;

export type LimitRule = (typeof LIMIT_RULES)[number];

/** What a project may book on the matching providers that it does not own. */
export interface Limit {
  readonly where?: string;
  /** It counts each person apart, and the project's programs as one. */
  readonly perUser?: boolean;
  readonly maxDurationSeconds?: number;
  /** How far ahead of now a lease may start. */
  readonly maxAheadSeconds?: number;
  readonly concurrent?: Resources;
  /** Resource-hours, in the integer form of each class, in every window of this length. */
  readonly budget?: { readonly perSeconds: number; readonly hours: Resources };
  /** It is waived for a lease that ends within so long from now. */
  readonly exemptWithinSeconds?: number;
  readonly releaseIfIdleSeconds?: number;
}

export type ProviderShare = Pick<Allocation, 'provider' | 'resources' | 'whole'>;

/** Whether a limit with this selector binds a project on a provider, which may have been removed since. */
export function limitApplies(selector: Selector, project: string, provider: Provider | undefined): boolean {
  if (!provider) return selector.length === 0;
  return provider.owner !== project && matches(selector, providerLookup(provider));
}

/** A whole host counts all its resources, and a slice counts no host. */
export function amountHeld({ resources, whole }: Omit<ProviderShare, 'provider'>, className: string): number {
  if (className === HOSTS) return whole ? UNIT : 0;
  return Object.hasOwn(resources, className) ? (resources[className] as number) : 0;
}
