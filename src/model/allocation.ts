import type { Resources } from './amounts.ts';
import { groupBy } from './lists.ts';

/** What a reservation or a job asks for. */
export interface Demand {
  readonly count: number;
  /** For each copy. Left out, each copy is a whole host. */
  readonly resources?: Resources;
  readonly where?: string;
}

/** Where one copy was placed. */
export interface Allocation {
  readonly provider: string;
  /** Which copy of its reservation or job this is, from 0. */
  readonly copy: number;
  readonly resources: Resources;
  /** It excludes everything else from the host, whatever the host's size becomes. */
  readonly whole?: true;
  /** Its provider failed or shrank. It still keeps others off, but promises nothing. */
  readonly broken?: true;
  /** Added to a lease that had become active, and not clear of jobs yet. */
  readonly awaited?: true;
}

/** Capacity that a lease has left, kept from the next one for the provider's cleaning time. */
export interface Cleaning {
  readonly id: string;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number;
}

export function byProvider(allocations: readonly Allocation[]): Map<string, Allocation[]> {
  return groupBy(allocations, ({ provider }) => provider);
}
