import type { Allocation, Demand } from './allocation.ts';
import type { Holding } from './holding.ts';

export const UNFINISHED_LEASE_STATUSES = ['held', 'pending', 'starting', 'active', 'ending'] as const;
export const LEASE_STATUSES = [...UNFINISHED_LEASE_STATUSES, 'ended', 'cancelled', 'expired'] as const;

export type LeaseStatus = (typeof LEASE_STATUSES)[number];

export type ReservationSpec = Demand;

export interface Reservation extends ReservationSpec {
  readonly id: string;
  readonly allocations: readonly Allocation[];
}

export interface Lease extends Holding {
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
  readonly warnBeforeSeconds: number;
  /** The end for which `lease.expiring` was sent. */
  readonly warnedEnd: number | null;
}

export function isUnfinishedLease(lease: Lease): boolean {
  return lease.status !== 'ended' && lease.status !== 'cancelled' && lease.status !== 'expired';
}

export function hasStarted(lease: Lease): boolean {
  return lease.status === 'starting' || lease.status === 'active' || lease.status === 'ending';
}

export function endOf(lease: Lease): number {
  return lease.end ?? Infinity;
}

export function allocationsOf(lease: Lease): Allocation[] {
  return lease.reservations.flatMap((reservation) => reservation.allocations);
}

export function mapAllocations(
  lease: Lease,
  change: (allocation: Allocation, reservationIndex: number) => Allocation,
): Lease {
  const reservations = lease.reservations.map((reservation, index) => ({
    ...reservation,
    allocations: reservation.allocations.map((allocation) => change(allocation, index)),
  }));
  const degraded = reservations.some(({ allocations }) => allocations.some(({ broken }) => broken));
  return { ...lease, reservations, degraded };
}
