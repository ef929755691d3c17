import type { Resources } from './values/amounts.ts';
import { groupBy } from './values/lists.ts';

/** Names of items, by class. */
export type Items = Readonly<Record<string, readonly string[]>>;

/** The CPUs and the memory that an allocation has of one NUMA cell. */
export interface NumaPin {
  readonly cell: number;
  readonly cpus: readonly number[];
  readonly memory: number;
}

/** What a reservation or a job asks for. */
export interface Demand {
  readonly count: number;
  /** For each copy. Left out, each copy is a whole host. */
  readonly resources?: Resources;
  /** Each copy also takes the same fraction of its host's cpu and memory, where it names no amount. */
  readonly proportional?: boolean;
  readonly where?: string;
}

/** Which copy of its reservation or job an allocation is for, from 0. */
export interface CopyId {
  readonly copy: number;
  readonly role?: 'standby';
}

/** Where one copy was placed. */
export interface Allocation extends CopyId {
  readonly provider: string;
  readonly resources: Resources;
  readonly items?: Items;
  readonly numa?: readonly NumaPin[];
  /** It excludes everything else from the host, whatever the host's size becomes. */
  readonly whole?: true;
  /** Its provider failed, shrank or is under maintenance. It still keeps others off, but promises nothing. */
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
  /** Its lease was lending, so it keeps off leases and not jobs. */
  readonly lent: boolean;
}

export function copyIdOf({ copy, role }: CopyId): CopyId {
  return role ? { copy, role } : { copy };
}

export function byProvider(allocations: readonly Allocation[]): Map<string, Allocation[]> {
  return groupBy(allocations, ({ provider }) => provider);
}
