// Works out which allocations are `broken` after a provider has failed, shrunk or gone into maintenance.
import type { Allocation } from '../../model/allocation.ts';
import { endOf, hasFailedOn, type Lease, mapAllocations } from '../../model/lease.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { asReported, isDown, type Provider } from '../../model/provider.ts';
import { groupBy, sortedBy, valueAt } from '../../model/values/lists.ts';
import { type Booking, isHandedOver, slotOf } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { Shape } from '../state/shape.ts';
import { Timeline } from '../state/timeline.ts';

function leaseOf({ state }: View, booking: Booking): Lease {
  return valueAt(state.records.leases, booking.owner);
}

/**
 * Whether the provider can no longer serve this allocation. One that is unreachable, or down within its
 * grace, still serves what it has handed over.
 */
export function isProviderLost(provider: Provider, lease: Lease, allocation: Allocation): boolean {
  const cannotBegin =
    (provider.isUnreachable || provider.status === 'down') && !isHandedOver(lease, allocation);
  return isDown(provider) || cannotBegin || hasFailedOn(lease, provider.name);
}

/**
 * Returns the bookings of a provider whose `broken` mark is wrong. If the provider is too small for all of
 * them, it keeps them in this order:
 * 1. Those that were not broken.
 * 2. Those that are in use.
 * 3. Those that are pinned.
 * 4. Those that were booked first.
 *
 * During a grace, what is in use needs to fit only the earlier hardware, and the rest must fit what was reported.
 *
 * Cleaning times are left out, so that a longer cleaning time breaks no lease.
 */
function wronglyMarked(view: View, schedule: Schedule): Booking[] {
  const { shape, provider } = schedule;
  const kept = new Timeline(shape);
  const reported = provider.losses.length > 0 ? new Shape(asReported(provider)) : null;
  const keptAsReported = reported && new Timeline(reported);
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
    const fitsAsReported =
      !reported ||
      isHandedOver(leaseOf(view, booking), allocation) ||
      (reported.canStillHold(allocation) &&
        keptAsReported?.fits(start, end, reported.loadOf(allocation)) === true);
    const isIntact =
      fitsAsReported &&
      !isProviderLost(provider, leaseOf(view, booking), allocation) &&
      shape.canStillHold(allocation) &&
      kept.fits(start, end, load);
    if (isIntact) kept.add(start, end, load);
    if (isIntact && reported) keptAsReported?.add(start, end, reported.loadOf(allocation));
    return isIntact === (allocation.broken ?? false);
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

/**
 * Returns the leases on these providers that are newly broken or restored, with their `broken` marks
 * corrected.
 */
export function reassessLeases(view: View, schedules: Iterable<Schedule>): Lease[] {
  const wrong = [...schedules].flatMap((schedule) => wronglyMarked(view, schedule));
  const byLease = groupBy(wrong, (booking) => leaseOf(view, booking));
  return Array.from(byLease, ([stored, bookings]) => flipMarks(stored, bookings));
}
