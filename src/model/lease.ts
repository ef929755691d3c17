import type { Allocation } from './allocation.ts';
import type { BlazarLease } from './blazar.ts';
import type { Failure, Holding, Warning } from './holding.ts';
import type { LeaseOptions } from './lease-options.ts';
import { isOpenLease, isUsable, type LeaseStatus } from './lease-status.ts';
import type { Limit } from './limit.ts';
import { type LeasePrice, spentAfter } from './rates.ts';
import type { Reservation } from './reservation.ts';
import type { Retry } from './retry.ts';
import type { LimitFinding } from './wire/limits.ts';

/** A promise of capacity for a window of time. The options that its holder sets are in lease-options.ts. */
export interface Lease extends Holding, LeaseOptions {
  readonly status: LeaseStatus;
  readonly start: number;
  /**
   * The end of the window, or null if the lease runs until it is released. A lease that ends early stores the
   * time at which it did.
   */
  readonly end: number | null;
  /**
   * The time by which all jobs will have left its capacity. This is `start`, unless a job's notice ends
   * later.
   */
  readonly readyAt: number;
  /** The time at which it first became active. */
  readonly activeSince: number | null;
  /** Whether any allocation is `broken`. */
  readonly degraded: boolean;
  readonly reservations: readonly Reservation[];
  /** The time at which a hold expires unless it is confirmed. */
  readonly holdUntil: number | null;
  /** The end for which `lease.expiring` was sent. */
  readonly warnedEnd: number | null;
  /**
   * True while a driver reports that the lease is in use, or has not yet reported that it is idle. A busy
   * lease lends nothing. This is tracked only with `lendIdle`.
   */
  readonly isBusy: boolean;
  /**
   * The time at which the last borrower will be gone. It is set only while a lease that has stopped lending
   * still has borrowers.
   */
  readonly lentUntil: number | null;
  /** The time since which the lease has been idle. This is tracked only with `releaseIfIdleSeconds`. */
  readonly idleSince: number | null;
  /** The time at which `lease.expiring` was sent for the current idle period. */
  readonly idleWarnedAt: number | null;
  /** True if the lease is `starting`, all jobs have left, and it waits only for its drivers to confirm. */
  readonly isConfirming: boolean;
  /**
   * The providers whose drivers could not give the lease its capacity, latest last. It is not placed on them
   * again.
   */
  readonly failures: readonly Failure[];
  readonly warnings: readonly Warning[];
  /** True if an administrator granted the lease without regard to limits. */
  readonly overridesLimits: boolean;
  /** The limits that an approval waived for it. A change that passes admission again drops them. */
  readonly waivedLimits: readonly Limit[];
  /** The earliest start that its holder accepts, for `moveUp` and for a later request for `earliest`. */
  readonly notBefore: number | null;
  /** When to try again to move it up. It has no meaning unless the lease `movesUp`. */
  readonly retry: Retry | null;
  /**
   * The time at which its allocations or its holder last changed after its start. What it had before is in its usage
   * intervals.
   */
  readonly resizedAt: number | null;
  /** What the lease pays. The draft that stores the lease works it out. */
  readonly price: LeasePrice | null;
  /** When the lease last got a new version. It is null until it first does. */
  readonly revisedAt: number | null;
  /** Set while the lease waits for its turn to be repaired. `isNew` is true if nobody has been told of the damage. */
  readonly owedRepair: { readonly since: number; readonly isNew: boolean } | null;
  /** The id of the series that the lease is an occurrence of. */
  readonly series: string | null;
  readonly blazar: BlazarLease | null;
}

/** Whether a lease takes any earlier start that opens. */
export function movesUp({ status, moveUpSeconds }: Lease): boolean {
  return status === 'pending' && moveUpSeconds !== null;
}

export function hasFailedOn({ failures }: Pick<Lease, 'failures'>, provider: string): boolean {
  return failures.some((failure) => failure.provider === provider);
}

export function hasReplaced({ reservations }: Lease, provider: string): boolean {
  return reservations.some(({ replaced }) => replaced?.includes(provider));
}

/** Returns the time since which the lease has had its current allocations. */
export function allocatedSince({ start, resizedAt }: Lease): number {
  return resizedAt ?? start;
}

/** Returns what a lease costs from its start to its end, or null if that depends on when it is released. */
export function leaseCost(lease: Lease): number | null {
  const { price, end } = lease;
  if (!price || !isOpenLease(lease)) return price?.spent ?? 0;
  return end === null ? null : spentAfter(price, end - allocatedSince(lease));
}

export function endOf(lease: Pick<Lease, 'end'>): number {
  return lease.end ?? Infinity;
}

/** Returns the time until which borrowers may use the lease's capacity, or null if they may not. */
export function lendsUntil(
  lease: Pick<Lease, 'status' | 'lendIdle' | 'isBusy' | 'lentUntil'>,
): number | null {
  if (!isUsable(lease)) return null;
  return lease.lendIdle && !lease.isBusy ? Infinity : lease.lentUntil;
}

/**
 * Returns how long before its release an idle lease is warned: `warnBefore`, or half its idle time if that is
 * less.
 */
export function idleWarningSeconds({ warnBeforeSeconds, releaseIfIdleSeconds }: Lease): number {
  return Math.min(warnBeforeSeconds, Math.floor((releaseIfIdleSeconds ?? 0) / 2));
}

/**
 * Returns the time at which the lease is released if it stays idle, or null if it ends first. A warning that
 * was sent late still gives its full time.
 */
export function idleReleaseAt(lease: Lease): number | null {
  const { idleSince, idleWarnedAt, releaseIfIdleSeconds } = lease;
  if (!isUsable(lease) || idleSince === null || releaseIfIdleSeconds === null) return null;
  const time = Math.max(idleSince + releaseIfIdleSeconds, (idleWarnedAt ?? 0) + idleWarningSeconds(lease));
  return time < endOf(lease) ? time : null;
}

export function allocationsOf(lease: Lease): Allocation[] {
  return lease.reservations.flatMap((reservation) => reservation.allocations);
}

/** Returns the people to whom copies are assigned, each once and in order of name. */
export function assigneesOf({ reservations }: Lease): string[] {
  return [...new Set(reservations.flatMap(({ assignTo = [] }) => assignTo))].sort();
}

export function withReservations(lease: Lease, reservations: readonly Reservation[]): Lease {
  const degraded = reservations.some(({ allocations }) => allocations.some(({ broken }) => broken));
  return { ...lease, reservations, degraded };
}

export function mapAllocations(
  lease: Lease,
  change: (allocation: Allocation, reservationIndex: number) => Allocation,
): Lease {
  const reservations = lease.reservations.map((reservation, index) => ({
    ...reservation,
    allocations: reservation.allocations.map((allocation) => change(allocation, index)),
  }));
  return withReservations(lease, reservations);
}

export const SERIES_STATUSES = ['ongoing', 'ended', 'cancelled'] as const;

export type SeriesStatus = (typeof SERIES_STATUSES)[number];

/** One window that the rule of a series gives. */
export interface Occurrence {
  readonly start: number;
  readonly end: number;
}

/** An occurrence that was not booked. One that an early version stored has no cause. */
export interface LeftOutOccurrence extends Occurrence {
  readonly code?: 'no-capacity' | 'limit-exceeded';
  readonly detail?: string;
  readonly limit?: LimitFinding;
}

/**
 * A series is the leases that were booked together by one recurrence rule. It ends when the last of them is
 * over.
 */
export interface Series extends Omit<Holding, 'renewWithinSeconds' | 'renewBy'> {
  readonly status: SeriesStatus;
  /** The RRULE as it was given. It is expanded once, at booking. */
  readonly repeat: string;
  readonly timeZone: string;
  /** How many leases were booked. */
  readonly booked: number;
  readonly skipped: readonly LeftOutOccurrence[];
  /** With `keepLocalEnd`, the length of an occurrence on the local clock. Otherwise null. */
  readonly localSeconds: number | null;
}
