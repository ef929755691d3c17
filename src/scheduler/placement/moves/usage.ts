import type { Reservation } from '../../../model/lease.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Ask } from '../ask.ts';
import { type Candidates, candidatesFor, candidatesOfAnySize } from '../candidates.ts';
import type { Need } from '../filters.ts';
import { needOf } from '../openness.ts';
import type { Trial } from '../trial.ts';
import type { Measure } from './measures.ts';
import { isMovable } from './movable.ts';

/** A booking that no move can take out of a scope. */
export interface Tenant {
  readonly booking: Booking;
  readonly schedule: Schedule;
  readonly isFixed: boolean;
  /** Its provider has changed and is booked twice over, so that adding up its bookings would prove too much. */
  readonly isOverfull: boolean;
  /** Its end with the shortest cleaning time that it could get. */
  readonly until: number;
}

/** Tells whether a lease's booking could only ever be moved within the scope. */
function confinement(
  { view, ignored, subject }: Trial,
  ask: Ask,
  scope: Candidates,
): (booking: Booking) => boolean {
  const { inventory, records } = view.state;
  const own = needOf(view, ask.lease, ask.reservation);
  const isAll = scope === candidatesFor(inventory, own, ignored) && !own.numa;
  const sizesAside = candidatesOfAnySize(inventory, own, ignored);
  const asksNoLess = ({ resources }: Need): boolean =>
    Object.entries(own.resources ?? {}).every(([name, amount]) => (resources?.[name] ?? 0) >= amount);
  const needBehind = ({ owner, reservation }: Booking): Need => {
    const lease = own.standing && (owner === subject.id ? subject : records.leases.get(owner));
    return lease ? needOf(view, lease, reservation as Reservation) : (reservation as Reservation);
  };
  return (booking) => {
    const other = needBehind(booking);
    if (isAll && !own.standing && other.where === own.where && !other.resources && !own.resources)
      return true;
    const theirs = candidatesOfAnySize(inventory, other, ignored);
    return scope.includes(theirs) || (isAll && sizesAside.includes(theirs) && asksNoLess(other));
  };
}

function mayBeOverfull(bookings: readonly Booking[]): boolean {
  return bookings.some(
    ({ allocation, start }, index) =>
      allocation.broken || (index > 0 && start < (bookings[index - 1] as Booking).end),
  );
}

/** The tenants from the ask's start to `end`, by provider and then by start. */
export function tenantsOf(
  trial: Trial,
  ask: Ask,
  scope: Candidates,
  end: number,
  leastCleaning: number,
): Tenant[] {
  const isConfined = confinement(trial, ask, scope);
  const tenants: Tenant[] = [];
  for (const schedule of scope.all) {
    const bookings = schedule.bookings.overlapping(ask.start, end);
    trial.steps += 1 + 2 * bookings.length;
    const isOverfull = mayBeOverfull(bookings) && schedule.booked.isOverfull(ask.start, end);
    for (const booking of bookings) {
      const isFixed = !isMovable(trial, booking);
      const until = isFixed ? booking.end : booking.end - schedule.provider.cleaningSeconds + leastCleaning;
      const isTenant = isFixed || (!isOverfull && isConfined(booking));
      if (isTenant) tenants.push({ booking, schedule, isFixed, isOverfull, until });
    }
  }
  return tenants;
}

/** How the use of one measure changes from `start` on, by instant. */
export function changesOf(
  { useOf, isPerProvider }: Measure,
  tenants: readonly Tenant[],
  start: number,
): Map<number, number> {
  const changes = new Map([[start, 0]]);
  let counted: Schedule | undefined;
  let countedUntil = start;
  for (const { booking, schedule, isFixed, isOverfull, until } of tenants) {
    const use = isOverfull && !isPerProvider ? 0 : useOf(booking, schedule, isFixed);
    const from = Math.max(booking.start, isPerProvider && schedule === counted ? countedUntil : start);
    if (use === 0 || from >= until) continue;
    counted = schedule;
    countedUntil = until;
    changes.set(from, (changes.get(from) ?? 0) + use);
    changes.set(until, (changes.get(until) ?? 0) - use);
  }
  return changes;
}
