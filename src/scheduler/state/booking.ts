import type { Allocation, Cleaning, CopyId } from '../../model/allocation.ts';
import { endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import { isTentative } from '../../model/lease-status.ts';
import type { Maintenance } from '../../model/provider.ts';
import type { Reservation } from '../../model/reservation.ts';

/** A booking is an allocation with its window, in one provider's schedule. */
export interface Booking {
  readonly kind: 'lease' | 'cleaning' | 'maintenance';
  /** The id of the lease, cleaning or maintenance that it comes from. */
  readonly owner: string;
  /** A number that tells the bookings of one owner apart. See `slotOf`. */
  readonly slot: number;
  readonly allocation: Allocation;
  /**
   * The reservation, for a lease's booking. With it, a search can tell what may move without looking the
   * lease up.
   */
  readonly reservation: Reservation | null;
  readonly start: number;
  /** The end of the window, including the provider's cleaning time. */
  readonly end: number;
  /**
   * The time from which jobs must be out of its way. It is `Infinity` for a hold and for lent capacity, and
   * later than `start` for a lease that waits for jobs.
   */
  readonly unlendableFrom: number;
}

const SLOTS_PER_RESERVATION = 2 ** 16;

export function compareBookings(a: Booking, b: Booking): number {
  return a.owner === b.owner ? a.slot - b.slot : a.owner < b.owner ? -1 : 1;
}

/** Packs a reservation's index, a copy's number and its role into one number. */
export function slotOf(reservationIndex: number, { copy, role }: CopyId): number {
  return reservationIndex * SLOTS_PER_RESERVATION + 2 * copy + (role ? 1 : 0);
}

export function reservationIndexOf(booking: Booking): number {
  return Math.floor(booking.slot / SLOTS_PER_RESERVATION);
}

/** Whether the holder has been given this allocation, though the lease may be waiting for another. */
export function isHandedOver(lease: Pick<Lease, 'activeSince'>, allocation: Allocation): boolean {
  return lease.activeSince !== null && !allocation.awaited;
}

/** The fields of a lease that its bookings are made from. */
type BookedFields = Pick<
  Lease,
  | 'id'
  | 'reservations'
  | 'start'
  | 'end'
  | 'readyAt'
  | 'activeSince'
  | 'status'
  | 'lendIdle'
  | 'isBusy'
  | 'lentUntil'
>;

export function leaseBooking(
  lease: BookedFields,
  reservationIndex: number,
  allocation: Allocation,
  cleaningSeconds: number,
): Booking {
  const readyAt = isHandedOver(lease, allocation) ? lease.start : lease.readyAt;
  return {
    kind: 'lease',
    owner: lease.id,
    slot: slotOf(reservationIndex, allocation),
    allocation,
    reservation: lease.reservations[reservationIndex] ?? null,
    start: lease.start,
    end: endOf(lease) + cleaningSeconds,
    unlendableFrom: isTentative(lease) ? Infinity : (lendsUntil(lease) ?? readyAt),
  };
}

export function cleaningBooking({ id, allocation, start, end, lent }: Cleaning): Booking {
  return {
    kind: 'cleaning',
    owner: id,
    slot: 0,
    allocation,
    reservation: null,
    start,
    end,
    unlendableFrom: lent ? Infinity : start,
  };
}

export function maintenanceBookings({ id, providers, start, end }: Maintenance): Booking[] {
  return providers.map((provider) => {
    const allocation: Allocation = { provider, copy: 0, resources: {}, whole: true };
    return {
      kind: 'maintenance',
      owner: id,
      slot: 0,
      allocation,
      reservation: null,
      start,
      end,
      unlendableFrom: start,
    };
  });
}

/** Whether a booking's next version has the same slot, and puts the same load on the same provider. */
export function haveSameLoad(booking: Booking, next: Booking | undefined): boolean {
  return (
    booking.allocation === next?.allocation &&
    booking.slot === next.slot &&
    booking.start === next.start &&
    booking.end === next.end &&
    booking.unlendableFrom === next.unlendableFrom
  );
}

function lendAlike(a: Lease, b: Lease): boolean {
  return lendsUntil(a) === lendsUntil(b);
}

/** For each field that `leaseBooking` can read, whether two versions of a lease give the same bookings. */
const FIELD_COMPARISONS = Object.values({
  id: (a, b) => a.id === b.id,
  reservations: (a, b) => a.reservations === b.reservations,
  start: (a, b) => a.start === b.start,
  end: (a, b) => a.end === b.end,
  readyAt: (a, b) => a.readyAt === b.readyAt,
  activeSince: (a, b) => a.readyAt === a.start || a.activeSince === b.activeSince,
  status: (a, b) => isTentative(a) === isTentative(b),
  lendIdle: lendAlike,
  isBusy: lendAlike,
  lentUntil: lendAlike,
} satisfies Record<keyof BookedFields, (a: Lease, b: Lease) => boolean>);

/** Whether two versions of a lease have the same bookings, as they do across most changes of status. */
export function haveSameBookings(a: Lease, b: Lease): boolean {
  return FIELD_COMPARISONS.every((isAlike) => isAlike(a, b));
}
