import type { Allocation, Cleaning } from '../../model/allocation.ts';
import { endOf, type Lease } from '../../model/lease.ts';

/** An allocation's place in one provider's schedule. */
export interface Booking {
  readonly kind: 'lease' | 'cleaning';
  /** The id of the record that it comes from. */
  readonly owner: string;
  /** Tells apart the bookings of one owner. */
  readonly slot: number;
  readonly allocation: Allocation;
  readonly start: number;
  /** With the provider's cleaning time. */
  readonly end: number;
  /** From when jobs must be out of its way: `Infinity` for a hold, and after `start` for a lease that waits. */
  readonly claimFrom: number;
}

const SLOTS_PER_RESERVATION = 2 ** 16;

export function compareBookings(a: Booking, b: Booking): number {
  return a.owner === b.owner ? a.slot - b.slot : a.owner < b.owner ? -1 : 1;
}

export function slotOf(reservationIndex: number, allocation: Allocation): number {
  return reservationIndex * SLOTS_PER_RESERVATION + allocation.copy;
}

export function reservationIndexOf(booking: Booking): number {
  return Math.floor(booking.slot / SLOTS_PER_RESERVATION);
}

/** Whether the holder has been given this allocation, though the lease may be waiting for another. */
export function isHandedOver(lease: Lease, allocation: Allocation): boolean {
  return lease.activeSince !== null && !allocation.awaited;
}

export function leaseBooking(
  lease: Lease,
  slot: number,
  allocation: Allocation,
  cleaningSeconds: number,
): Booking {
  const readyAt = isHandedOver(lease, allocation) ? lease.start : lease.readyAt;
  return {
    kind: 'lease',
    owner: lease.id,
    slot,
    allocation,
    start: lease.start,
    end: endOf(lease) + cleaningSeconds,
    claimFrom: lease.status === 'held' ? Infinity : readyAt,
  };
}

export function cleaningBooking({ id, allocation, start, end }: Cleaning): Booking {
  return { kind: 'cleaning', owner: id, slot: 0, allocation, start, end, claimFrom: start };
}

/** Whether two versions of a lease have the same bookings, as they do across most changes of status. */
export function booksAlike(a: Lease, b: Lease): boolean {
  return (
    a.reservations === b.reservations &&
    a.start === b.start &&
    a.end === b.end &&
    a.readyAt === b.readyAt &&
    (a.status === 'held') === (b.status === 'held') &&
    (a.readyAt === a.start || a.activeSince === b.activeSince)
  );
}
