// Proves by counting that no moves can make a request fit, so that none need be tried.

import type { Window } from '../../../capacity/interval-tree.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { endOf } from '../../../model/lease.ts';
import { sumBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import { defined } from '../../state/invariants.ts';
import type { Schedule } from '../../state/schedule.ts';
import { type Candidates, candidatesFor, candidatesOfAnySize } from '../candidates/candidates.ts';
import { type Need, needOf } from '../candidates/need.ts';
import { copiesWhenEmpty } from '../candidates/shares.ts';
import type { PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { isMovable } from './movable.ts';

/**
 * One way of counting the capacity of a set of providers. The count holds however pending leases move among
 * them.
 */
export interface Measure {
  readonly supply: number;
  /** Returns the most copies that could fit in an unused amount. */
  copiesIn(spare: number): number;
  /** Returns the least that a booking can use of the supply. */
  useOf(booking: Booking, schedule: Schedule, isFixed: boolean): number;
  /** True if bookings that overlap on one provider count once. */
  readonly isPerProvider: boolean;
}

/** This tolerance is needed because sums of bytes over a large site are not exact. */
const ROUNDING = 1e-6;

function byProviders({ reservation }: PlacementRequest, scope: readonly Schedule[]): Measure {
  const copiesEach = scope.reduce(
    (most, schedule) => Math.max(most, copiesWhenEmpty(schedule, reservation)),
    0,
  );
  return {
    supply: scope.length,
    copiesIn: (spare) => spare * copiesEach,
    useOf: ({ allocation }, _, isFixed) =>
      Number(allocation.whole === true || (isFixed && !reservation.resources)),
    isPerProvider: true,
  };
}

function byClass(
  { reservation }: PlacementRequest,
  scope: readonly Schedule[],
  name: string,
): Measure | null {
  const smallest = scope.reduce((least, { shape }) => Math.min(least, shape.amountOf(name)), Infinity);
  const each = reservation.resources?.[name] ?? smallest;
  if (each === 0) return null;
  return {
    supply: sumBy(scope, ({ shape }) => shape.amountOf(name)),
    copiesIn: (spare) => Math.floor(spare / each + ROUNDING),
    useOf({ allocation, reservation: asked }, { shape }, isFixed) {
      if (allocation.whole) return isFixed ? shape.amountOf(name) : smallest;
      return (isFixed ? allocation.resources : asked?.resources)?.[name] ?? 0;
    },
    isPerProvider: false,
  };
}

/**
 * Returns the measures to try. If there are only whole hosts, counting their classes would prove nothing
 * more.
 */
function measuresFor(request: PlacementRequest, scope: readonly Schedule[], hasSlices: boolean): Measure[] {
  const classes = Object.keys(
    request.reservation.resources ?? (hasSlices ? (scope[0]?.shape.resources ?? {}) : {}),
  );
  return [byProviders(request, scope), ...classes.flatMap((name) => byClass(request, scope, name) ?? [])];
}

/** A booking that no move can take out of the providers that are being counted. */
export interface ConfinedBooking {
  readonly booking: Booking;
  readonly schedule: Schedule;
  readonly isFixed: boolean;
  /**
   * True if its provider has shrunk and is overbooked. Adding up its bookings would then overstate the
   * shortage.
   */
  readonly isOverfull: boolean;
  /** The booking's end, with the shortest cleaning time that a move could give it. */
  readonly until: number;
}

/** Returns a test of whether a lease's booking can be moved only within the scope. */
function confinementTest(
  { view, ignored, subject }: Trial,
  request: PlacementRequest,
  scope: Candidates,
): (booking: Booking) => boolean {
  const { inventory, records } = view.state;
  const own = needOf(view, request.lease, request.reservation);
  const isAll = scope === candidatesFor(inventory, own, ignored) && !own.numa;
  const sizesAside = candidatesOfAnySize(inventory, own, ignored);
  const asksNoLess = ({ resources }: Need): boolean =>
    Object.entries(own.resources ?? {}).every(([name, amount]) => (resources?.[name] ?? 0) >= amount);
  const needBehind = ({ owner, reservation }: Booking): Need => {
    const lease = own.access && (owner === subject.id ? subject : records.leases.get(owner));
    const asked = defined(reservation, 'the reservation of a movable booking');
    return lease ? needOf(view, lease, asked) : asked;
  };
  return (booking) => {
    const other = needBehind(booking);
    if (isAll && !own.access && other.where === own.where && !other.resources && !own.resources) return true;
    const theirs = candidatesOfAnySize(inventory, other, ignored);
    return scope.includes(theirs) || (isAll && sizesAside.includes(theirs) && asksNoLess(other));
  };
}

function mayBeOverfull(bookings: readonly Booking[]): boolean {
  return bookings.some(
    ({ allocation, start }, index) =>
      allocation.broken || (index > 0 && start < (bookings[index - 1]?.end ?? start)),
  );
}

/** Returns the confined bookings from the request's start to `end`, by provider and then by start. */
function confinedBookingsOf(
  trial: Trial,
  request: PlacementRequest,
  scope: Candidates,
  end: number,
  leastCleaning: number,
): ConfinedBooking[] {
  const isConfined = confinementTest(trial, request, scope);
  const confined: ConfinedBooking[] = [];
  for (const schedule of scope.all) {
    const bookings = schedule.bookings.overlapping(request.start, end);
    trial.steps += 1 + 2 * bookings.length;
    const isOverfull = mayBeOverfull(bookings) && schedule.booked.isOverfull(request.start, end);
    for (const booking of bookings) {
      const isFixed = !isMovable(trial, booking);
      const until = isFixed ? booking.end : booking.end - schedule.provider.cleaningSeconds + leastCleaning;
      const isCounted = isFixed || (!isOverfull && isConfined(booking));
      if (isCounted) confined.push({ booking, schedule, isFixed, isOverfull, until });
    }
  }
  return confined;
}

/** Returns the change in the use of one measure at each instant from `start` on. */
function changesOf(
  { useOf, isPerProvider }: Measure,
  confined: readonly ConfinedBooking[],
  start: number,
): Map<number, number> {
  const changes = new Map([[start, 0]]);
  let counted: Schedule | undefined;
  let countedUntil = start;
  for (const { booking, schedule, isFixed, isOverfull, until } of confined) {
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

/** A proof, by counting, that no moves can make a request fit. */
export interface Shortage {
  readonly request: PlacementRequest;
  /** At least this many of the request's copies do not fit. */
  readonly missing: number;
  /** The first instant at which there is too little capacity. */
  readonly from: number;
  /** No start before this one fits either. */
  readonly retryAt: number;
  /** True if the count includes other copies of the same lease, which a later start would move too. */
  readonly countsOwnLease: boolean;
}

/** Returns how many of the request's copies would fit on an empty site. */
function copiesOnEmptySite({ reservation, copies, candidates }: PlacementRequest): number {
  const { together, apart, standby } = reservation;
  const mostEach = standby ? Math.ceil(copies.length / 2) : Infinity;
  const labelled = (label: string, among: Candidates): Candidates[] =>
    [...among.by(label)].flatMap(([value, alike]) => (value === undefined ? [] : alike));
  const roomIn = (domain: Candidates): number =>
    apart === undefined
      ? sumBy(domain.all, (schedule) => Math.min(mostEach, copiesWhenEmpty(schedule, reservation)))
      : labelled(apart, domain).length;
  const domains = together === undefined ? [candidates] : labelled(together, candidates);
  return domains.reduce((most, domain) => Math.max(most, roomIn(domain)), 0);
}

/** Returns the parts of a window in which, by one measure, fewer copies fit than are wanted. */
function deficitsOf(
  measure: Measure,
  confined: readonly ConfinedBooking[],
  { start, end }: Window,
  wanted: number,
): (Window & { missing: number })[] {
  const changes = changesOf(measure, confined, start);
  const times = Float64Array.from(changes.keys()).sort();
  const deficits: { start: number; end: number; missing: number }[] = [];
  let spare = measure.supply;
  times.forEach((time, index) => {
    spare -= changes.get(time) as number;
    const missing = wanted - measure.copiesIn(spare);
    if (missing > 0 && time < end)
      deficits.push({ start: time, end: Math.min(end, times[index + 1] ?? end), missing });
  });
  return deficits;
}

function leastCleaningOn({ all }: Candidates): number {
  return all.reduce((least, { provider }) => Math.min(least, provider.cleaningSeconds), Infinity);
}

/** A time during which, by one measure, no more than so many copies fit. */
export interface SpareCopies extends Window {
  readonly copies: number;
}

/** Returns upper bounds on how many copies of a request fit throughout a window, in order of start. They may overlap. */
export function spareCopiesIn(trial: Trial, request: PlacementRequest, window: Window): SpareCopies[] {
  const { candidates } = request;
  const from = { ...request, start: window.start };
  const confined = confinedBookingsOf(trial, from, candidates, window.end, leastCleaningOn(candidates));
  const hasSlices = confined.some(({ booking }) => !booking.allocation.whole);
  const most = BOUNDS.copies;
  return measuresFor(request, candidates.all, hasSlices)
    .flatMap((measure) => deficitsOf(measure, confined, window, most))
    .map(({ start, end, missing }) => ({ start, end, copies: most - missing }))
    .sort((a, b) => a.start - b.start);
}

/**
 * Looks for an instant at which the scope has too little capacity. The scope must include all of the
 * request's candidates.
 */
export function findShortage(
  trial: Trial,
  request: PlacementRequest,
  scope = request.candidates,
): Shortage | null {
  if (trial.ignores('size')) return null;
  const wanted = request.copies.length;
  const never = wanted - copiesOnEmptySite(request);
  if (never > 0)
    return { request, missing: never, from: request.start, retryAt: Infinity, countsOwnLease: false };
  const cleaning = leastCleaningOn(scope);
  const seconds = endOf(request.lease) + cleaning - request.start;
  const end = request.start + seconds + trial.lookAheadSeconds;
  const confined = confinedBookingsOf(trial, request, scope, end, cleaning);
  const deficits = measuresFor(
    request,
    scope.all,
    confined.some(({ booking }) => !booking.allocation.whole),
  )
    .flatMap((measure) => deficitsOf(measure, confined, { start: request.start, end }, wanted))
    .sort((a, b) => a.start - b.start);
  let [missing, retryAt] = [0, request.start];
  for (const deficit of deficits) {
    if (deficit.start >= retryAt + seconds) break;
    if (deficit.start < request.start + seconds) missing = Math.max(missing, deficit.missing);
    retryAt = Math.max(retryAt, deficit.end);
  }
  const countsOwn = confined.some(({ booking }) => booking.owner === trial.subject.id);
  return deficits[0] && missing > 0
    ? { request, missing, from: deficits[0].start, retryAt, countsOwnLease: countsOwn }
    : null;
}
