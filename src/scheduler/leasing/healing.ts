import { allocationsOf, endOf, type Lease, mapAllocations } from '../../model/lease.ts';
import { groupBy, sortedBy } from '../../model/lists.ts';
import { type Booking, slotOf } from '../state/booking.ts';
import type { Draft, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { Timeline } from '../state/timeline.ts';

function leaseOf({ state }: View, booking: Booking): Lease {
  return state.records.leases.get(booking.owner) as Lease;
}

/**
 * The bookings of a provider whose `broken` mark is wrong. Where it is too small for all, it keeps those
 * that were whole, then those in use, then those booked first. Cleaning times are left out: a longer one
 * breaks no lease.
 */
function misjudged(view: View, schedule: Schedule): Booking[] {
  const { shape, provider } = schedule;
  const kept = new Timeline(shape);
  const bookings = schedule.allBookings().filter(({ kind }) => kind === 'lease');
  const inOrder = sortedBy(bookings, (booking) => {
    const lease = leaseOf(view, booking);
    return [Number(booking.allocation.broken ?? false), Number(lease.activeSince === null), lease.serial];
  });
  return inOrder.filter((booking) => {
    const { allocation } = booking;
    const load = shape.loadOf(allocation);
    const [start, end] = [Math.max(booking.start, view.now), endOf(leaseOf(view, booking))];
    const isWhole =
      provider.status !== 'down' && shape.covers(allocation.resources) && kept.fits(start, end, load);
    if (isWhole) kept.add(start, end, load);
    return isWhole === (allocation.broken ?? false);
  });
}

function flipMarks(lease: Lease, bookings: readonly Booking[]): Lease {
  const slots = new Set(bookings.map(({ slot }) => slot));
  return mapAllocations(lease, (allocation, index) => {
    if (!slots.has(slotOf(index, allocation))) return allocation;
    const { broken, ...whole } = allocation;
    return broken ? whole : { ...whole, broken: true };
  });
}

/** Marks the leases that a change of providers has broken, and clears those that have room again. */
export function healLeases(draft: Draft, altered: readonly Schedule[], unbooked: readonly Schedule[]): void {
  const { degraded, records } = draft.state;
  const suspect = new Set(
    [...degraded]
      .flatMap((id) => allocationsOf(records.leases.get(id) as Lease))
      .flatMap((a) => (a.broken ? a.provider : [])),
  );
  const schedules = new Set([...altered, ...unbooked.filter(({ name }) => suspect.has(name))]);
  const wrong = [...schedules].flatMap((schedule) => misjudged(draft, schedule));
  for (const [stored, bookings] of groupBy(wrong, (booking) => leaseOf(draft, booking))) {
    const lease = flipMarks(stored, bookings);
    draft.revise('leases', lease, lease.degraded && !stored.degraded ? 'lease.degraded' : 'lease.updated');
  }
}
