import type { Resources } from './values/amounts.ts';
import { groupBy } from './values/lists.ts';

/** The names of items, such as single GPUs, by class. */
export type Items = Readonly<Record<string, readonly string[]>>;

/** The CPUs and the memory that an allocation has of one NUMA cell. */
export interface NumaPin {
  readonly cell: number;
  readonly cpus: readonly number[];
  readonly memory: number;
}

/** The capacity that a reservation or a job asks for. */
export interface Demand {
  readonly count: number;
  /** The resources of each copy. If they are left out, each copy is a whole host. */
  readonly resources?: Resources;
  /**
   * Whether each copy also takes the same fraction of its host's cpu and memory, unless it names an amount of
   * them. For example, 2 of a host's 8 GPUs come with a quarter of its cpu.
   */
  readonly proportional?: boolean;
  readonly where?: string;
  /** A label, or `host`. All copies share one value of it. */
  readonly together?: string;
  /** A label, or `host`. No two copies share a value of it. */
  readonly apart?: string;
}

/** Identifies one copy of a reservation or job, or that copy's standby. Copies are counted from 0. */
export interface CopyId {
  readonly copy: number;
  readonly role?: 'standby';
}

/** One copy's share of one provider. */
export interface Allocation extends CopyId {
  readonly provider: string;
  readonly resources: Resources;
  readonly items?: Items;
  readonly numa?: readonly NumaPin[];
  /** The copy has the whole host, and keeps everything else off it even if the host grows. */
  readonly whole?: true;
  /**
   * The provider failed, shrank or is under maintenance. The allocation still keeps others off, but promises
   * nothing.
   */
  readonly broken?: true;
  /** The allocation was added to a lease that was already active, and jobs have not left it yet. */
  readonly awaited?: true;
}

/**
 * Capacity that a lease has left. No other lease may have it until the provider's cleaning time has passed.
 */
export interface Cleaning {
  readonly id: string;
  readonly allocation: Allocation;
  readonly start: number;
  readonly end: number;
  /** The lease was lending its capacity, so the cleaning keeps leases off but not jobs. */
  readonly lent: boolean;
}

export function copyIdOf({ copy, role }: CopyId): CopyId {
  return role ? { copy, role } : { copy };
}

export function byProvider(allocations: readonly Allocation[]): Map<string, Allocation[]> {
  return groupBy(allocations, ({ provider }) => provider);
}
