import type { Allocation } from './allocation.ts';
import type { BlazarLease } from './blazar.ts';
import type { Holding } from './holding.ts';
import type { LeaseOptions } from './lease-options.ts';
import { isUsable, type LeaseStatus } from './lease-status.ts';
import type { Reservation } from './reservation.ts';

export interface Lease extends Holding, LeaseOptions {
  readonly status: LeaseStatus;
  readonly start: number;
  /** Null until released. A lease that ends early gets the time that it did. */
  readonly end: number | null;
  readonly readyAt: number;
  /** When it first became active. */
  readonly activeSince: number | null;
  /** Whether any allocation is `broken`. */
  readonly degraded: boolean;
  readonly reservations: readonly Reservation[];
  readonly holdUntil: number | null;
  /** The end for which `lease.expiring` was sent. */
  readonly warnedEnd: number | null;
  /** Kept only under `lendIdle`: a driver says that it is in use, or has yet to say that it is not. It lends nothing then. */
  readonly isBusy: boolean;
  /** Once it has stopped lending, and while it still has guests: when the last will be gone. */
  readonly lentUntil: number | null;
  /** Kept only under `releaseIfIdleSeconds`. */
  readonly idleSince: number | null;
  /** When `lease.expiring` was sent for this idle stretch. */
  readonly idleWarnedAt: number | null;
  /** It is `starting`, clear of jobs, and waits only for drivers. */
  readonly isConfirming: boolean;
  /** The providers whose drivers could not give it its capacity, latest last. It is not placed on them again. */
  readonly failures: readonly { readonly provider: string; readonly message: string }[];
  /** An administrator granted what it has without regard to limits. */
  readonly overridesLimits: boolean;
  /** When its allocations last changed after its start. What it held before is in its usage intervals. */
  readonly resizedAt: number | null;
  /** The series that it is an occurrence of. */
  readonly series: string | null;
  readonly blazar: BlazarLease | null;
}

export function hasFailedOn({ failures }: Lease, provider: string): boolean {
  return failures.some((failure) => failure.provider === provider);
}

export function heldSince({ start, resizedAt }: Lease): number {
  return resizedAt ?? start;
}

export function endOf(lease: Pick<Lease, 'end'>): number {
  return lease.end ?? Infinity;
}

/** Until when guests may be on a lease's capacity, or null if they may not. */
export function lendsUntil(
  lease: Pick<Lease, 'status' | 'lendIdle' | 'isBusy' | 'lentUntil'>,
): number | null {
  if (!isUsable(lease)) return null;
  return lease.lendIdle && !lease.isBusy ? Infinity : lease.lentUntil;
}

/** How long before its release an idle lease is warned: `warnBefore`, or half its idle time if that is less. */
export function idleWarningSeconds({ warnBeforeSeconds, releaseIfIdleSeconds }: Lease): number {
  return Math.min(warnBeforeSeconds, Math.floor((releaseIfIdleSeconds ?? 0) / 2));
}

/** When a lease is released if it stays idle, or null if it ends first. A late warning still runs in full. */
export function idleReleaseAt(lease: Lease): number | null {
  const { idleSince, idleWarnedAt, releaseIfIdleSeconds } = lease;
  if (!isUsable(lease) || idleSince === null || releaseIfIdleSeconds === null) return null;
  const time = Math.max(idleSince + releaseIfIdleSeconds, (idleWarnedAt ?? 0) + idleWarningSeconds(lease));
  return time < endOf(lease) ? time : null;
}

export function allocationsOf(lease: Lease): Allocation[] {
  return lease.reservations.flatMap((reservation) => reservation.allocations);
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

/** One window that a rule gives. */
export interface Occurrence {
  readonly start: number;
  readonly end: number;
}

/** Leases that were booked together by one rule. It ends when the last of them is over. */
export interface Series extends Omit<Holding, 'renewWithinSeconds' | 'renewBy'> {
  readonly status: SeriesStatus;
  /** The RRULE as it was given. It is expanded once, at booking. */
  readonly repeat: string;
  readonly timeZone: string;
  /** How many leases were booked. */
  readonly booked: number;
  readonly skipped: readonly Occurrence[];
}
