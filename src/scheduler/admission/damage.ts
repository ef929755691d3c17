import type { Allocation } from '../../model/allocation.ts';
import { endOf, hasFailedOn, type Lease, mapAllocations } from '../../model/lease.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import type { Provider } from '../../model/provider.ts';
import { groupBy, sortedBy } from '../../model/values/lists.ts';
import { type Booking, isHandedOver, slotOf } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { Timeline } from '../state/timeline.ts';

function leaseOf({ state }: View, booking: Booking): Lease {
  return state.records.leases.get(booking.owner) as Lease;
}

/** Whether the provider is of no use at all to the lease. One that is unreachable goes on serving what it was given. */
export function isLost(provider: Provider, lease: Lease, allocation: Allocation): boolean {
  const cannotBegin = provider.isUnreachable && !isHandedOver(lease, allocation);
  return provider.status === 'down' || cannotBegin || hasFailedOn(lease, provider.name);
}

/**
 * The bookings of a provider whose `broken` mark is wrong. Where it is too small for all, it keeps those
 * that were whole, then those in use, then those that are pinned, then those booked first. Cleaning times
 * are left out: a longer one breaks no lease.
 */
function misjudged(view: View, schedule: Schedule): Booking[] {
  const { shape, provider } = schedule;
  const kept = new Timeline(shape);
  const byKind = groupBy(schedule.allBookings(), ({ kind }) => kind);
  for (const { start, end, allocation } of byKind.get('maintenance') ?? [])
    kept.add(start, end, shape.loadOf(allocation));
  const current = byKind.get('lease')?.filter((booking) => isOpenLease(leaseOf(view, booking)));
  const inOrder = sortedBy(current ?? [], (booking) => {
    const { activeSince, serial } = leaseOf(view, booking);
    const { allocation, reservation } = booking;
    return [
      Number(allocation.broken ?? false),
      Number(activeSince === null),
      Number(!reservation?.pinned),
      serial,
    ];
  });
  return inOrder.filter((booking) => {
    const { allocation } = booking;
    const load = shape.loadOf(allocation);
    const [start, end] = [Math.max(booking.start, view.now), endOf(leaseOf(view, booking))];
    const isWhole =
      !isLost(provider, leaseOf(view, booking), allocation) &&
      shape.canStillHold(allocation) &&
      kept.fits(start, end, load);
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

/** The leases on these providers that are newly broken or whole again, with their marks put right. */
export function reassessed(view: View, schedules: Iterable<Schedule>): Lease[] {
  const wrong = [...schedules].flatMap((schedule) => misjudged(view, schedule));
  const byLease = groupBy(wrong, (booking) => leaseOf(view, booking));
  return Array.from(byLease, ([stored, bookings]) => flipMarks(stored, bookings));
}
