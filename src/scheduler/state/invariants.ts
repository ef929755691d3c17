import type { Window } from '../../capacity/interval-tree.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { isClosing } from '../../model/lease-status.ts';
import { haveSameBookings } from './booking.ts';
import type { Step, View } from './draft.ts';
import { providersOf } from './kinds.ts';
import type { Schedule } from './schedule.ts';
import { recordOf } from './state.ts';
import { Timeline } from './timeline.ts';

/**
 * Throws unless the promises on a provider fit it throughout a window. A schedule also holds bookings that
 * promise nothing, which are left out here:
 * - broken allocations, and those of a lease that is `ending`;
 * - cleaning times, since an administrator may lengthen them into the next lease.
 */
function assertPromisesFit({ state, now }: View, schedule: Schedule, window: Window): void {
  const { shape, bookings, name } = schedule;
  const promised = new Timeline(shape);
  const overlapping = bookings.overlapping(window.start, window.end);
  for (const { kind, start, end, allocation } of overlapping)
    if (kind === 'maintenance') promised.add(start, end, shape.loadOf(allocation));
  for (const { kind, owner, allocation } of overlapping) {
    const lease = kind === 'lease' ? state.records.leases.get(owner) : undefined;
    if (!lease || isClosing(lease) || allocation.broken) continue;
    const [start, end] = [Math.max(lease.start, window.start, now), Math.min(endOf(lease), window.end)];
    const load = shape.loadOf(allocation);
    if (!promised.fits(start, end, load)) throw new Error(`The lease ${owner} would overbook ${name}`);
    promised.add(start, end, load);
  }
}

function assertLeaseFits(view: View, lease: Lease): void {
  const window = { start: Math.max(lease.start, view.now), end: endOf(lease) };
  for (const { allocations } of lease.reservations) {
    for (const allocation of allocations) {
      const schedule = view.state.inventory.get(allocation.provider);
      // Usually all the bookings fit, which one look at the trees shows.
      if (schedule.booked.isOverfull(window.start, window.end, schedule.shape.loadOf(allocation)))
        assertPromisesFit(view, schedule, window);
    }
  }
}

/**
 * Checks that these steps left no provider with more promised than it has. The check stays on in
 * production: a bug in placement then fails one command, where it would otherwise book capacity twice.
 */
export function assertNotOverbooked(view: View, steps: readonly Step[]): void {
  const { records, inventory } = view.state;
  const leases = new Set<Lease | undefined>();
  const altered = new Set<Schedule | undefined>();
  for (const { change, undo } of steps) {
    if (change.kind === 'leases') {
      const earlier = recordOf(undo, 'leases');
      if (!earlier || !haveSameBookings(earlier, change.record))
        leases.add(records.leases.get(change.record.id));
    } else if (change.kind === 'providers' || change.kind === 'maintenance') {
      for (const name of providersOf(change)) altered.add(inventory.find(name));
    }
  }
  for (const lease of leases) if (lease) assertLeaseFits(view, lease);
  for (const schedule of altered)
    if (schedule) assertPromisesFit(view, schedule, { start: view.now, end: Infinity });
}

/** Returns a value that an invariant says exists. If it does not, the error names `what` was missing. */
export function defined<T>(value: T | null | undefined, what: string): T {
  if (value === undefined || value === null)
    throw new Error(`The scheduler expected ${what}, and found none`);
  return value;
}
