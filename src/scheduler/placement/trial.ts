import type { Allocation } from '../../model/allocation.ts';
import type { Lease } from '../../model/lease.ts';
import { type Booking, leaseBooking, reservationIndexOf, slotOf } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';

/** Bookings tried out on the real schedules, and taken back before anyone else looks. */
export class Trial {
  readonly view: View;
  /** Steps of search that may still be taken. */
  budget = 0;
  private readonly journal: { readonly booking: Booking; readonly held: boolean }[] = [];
  /** The bookings of each lease that the trial has touched, by slot. */
  private readonly touched = new Map<string, Map<number, Booking>>();

  private constructor(view: View) {
    this.view = view;
  }

  static run<T>(view: View, attempt: (trial: Trial) => T): T {
    const trial = new Trial(view);
    try {
      return attempt(trial);
    } finally {
      trial.undoTo(0);
    }
  }

  scheduleOf({ provider }: Allocation): Schedule {
    return this.view.state.inventory.get(provider);
  }

  /** Where a lease's copies are at this point of the trial. */
  bookingsOf(leaseId: string): Booking[] {
    return [...this.slotsOf(leaseId).values()];
  }

  /** Books one copy. It claims its whole window, so that later copies see what jobs must leave for it. */
  place(lease: Lease, reservationIndex: number, allocation: Allocation): Booking {
    const { cleaningSeconds } = this.scheduleOf(allocation).provider;
    const slot = slotOf(reservationIndex, allocation);
    const booking = { ...leaseBooking(lease, slot, allocation, cleaningSeconds), claimFrom: lease.start };
    this.hold(booking);
    return booking;
  }

  hold(booking: Booking): void {
    this.set(booking, true);
    this.journal.push({ booking, held: true });
  }

  lift(booking: Booking): void {
    this.set(booking, false);
    this.journal.push({ booking, held: false });
  }

  liftLease(leaseId: string): void {
    for (const booking of this.bookingsOf(leaseId)) this.lift(booking);
  }

  mark(): number {
    return this.journal.length;
  }

  undoTo(mark: number): void {
    for (const { booking, held } of this.journal.splice(mark).reverse()) this.set(booking, !held);
  }

  /** The lease with the allocations that it has in the trial. */
  placed(lease: Lease): Lease {
    const allocations = lease.reservations.map((): Allocation[] => []);
    for (const booking of this.bookingsOf(lease.id).sort((a, b) => a.slot - b.slot)) {
      allocations[reservationIndexOf(booking)]?.push(booking.allocation);
    }
    const reservations = lease.reservations.map((reservation, index) => ({
      ...reservation,
      allocations: allocations[index] ?? [],
    }));
    return {
      ...lease,
      reservations,
      degraded: allocations.some((list) => list.some(({ broken }) => broken)),
    };
  }

  private slotsOf(leaseId: string): Map<number, Booking> {
    let slots = this.touched.get(leaseId);
    if (!slots) {
      const { state } = this.view;
      const stored = state.records.leases.get(leaseId);
      slots = new Map((stored ? state.bookingsOf(stored) : []).map((booking) => [booking.slot, booking]));
      this.touched.set(leaseId, slots);
    }
    return slots;
  }

  private set(booking: Booking, isHeld: boolean): void {
    const slots = this.slotsOf(booking.owner);
    const schedule = this.scheduleOf(booking.allocation);
    if (isHeld) {
      schedule.book(booking);
      slots.set(booking.slot, booking);
    } else {
      schedule.unbook(booking);
      slots.delete(booking.slot);
    }
  }
}
