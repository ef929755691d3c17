import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Trial } from '../request/trial.ts';
import { isMovable } from './movable.ts';

/** Things of which a booking may have one as well as another: hosts, or the items of one class on a provider. */
export interface Units<U> {
  /** The first instant of the window at which the unit is in use, or `Infinity`. */
  firstUse(unit: U, start: number, end: number): number;
  bookings(unit: U, start: number, end: number): Booking[];
  /** The units that might take this booking. */
  partnersFor(booking: Booking): readonly U[];
  /** Puts each unit's bookings on the other. If one does not take to it, the caller undoes the rest. */
  exchange(one: U, other: U, ofOne: readonly Booking[], ofOther: readonly Booking[]): boolean;
}

/** How many free units are seen, and how many of the longest free are compared, before one is chosen. */
const PARTNERS_SEEN = 20;
const PARTNERS_COMPARED = 4;
/** The budget: where every booking accepts every unit, no exchange is ever refused. */
const MAX_REFUSED_EXCHANGES = 48;

interface Swap<U> {
  readonly partner: U;
  readonly ofUnit: Booking[];
  readonly ofPartner: Booking[];
}

/** The bookings of two units from `from` up to the next instant that none spans, or null if one may not move. */
function swapWith<U>(trial: Trial, units: Units<U>, unit: U, partner: U, from: number): Swap<U> | null {
  const swap: Swap<U> = { partner, ofUnit: [], ofPartner: [] };
  for (let seen = from, until = from + 1; seen < until; ) {
    const [start, end] = [seen, until];
    for (const [side, found] of [
      [unit, swap.ofUnit],
      [partner, swap.ofPartner],
    ] as const) {
      for (const booking of units.bookings(side, start, end)) {
        trial.steps++;
        if (booking.start < from || !isMovable(trial, booking)) return null;
        if (booking.start >= start) found.push(booking);
        until = Math.max(until, booking.end);
      }
    }
    seen = end;
  }
  return swap;
}

/** The units that are free at `time`, a few at once, those that stay free longest first. */
function* partnersAt<U>(
  trial: Trial,
  units: Units<U>,
  blocker: Booking,
  time: number,
  isTaken: (unit: U) => boolean,
): Generator<U[]> {
  const freeUntil = new Map<U, number>();
  const isFree = (unit: U): boolean => {
    trial.steps++;
    const until = isTaken(unit) ? time : units.firstUse(unit, time, blocker.end);
    if (until > time) freeUntil.set(unit, until);
    return until > time;
  };
  const takeSeen = function* (): Generator<U[]> {
    const longestFirst = sortedBy(freeUntil, ([, until]) => [-until]).map(([unit]) => unit);
    freeUntil.clear();
    while (longestFirst.length > 0) yield longestFirst.splice(0, PARTNERS_COMPARED);
  };
  for (const unit of trial.scan(units.partnersFor(blocker), isFree)) {
    if (freeUntil.get(unit) === Infinity || freeUntil.size >= PARTNERS_SEEN) yield* takeSeen();
  }
  yield* takeSeen();
}

function swapAt<U>(
  trial: Trial,
  units: Units<U>,
  unit: U,
  time: number,
  isTaken: (unit: U) => boolean,
): boolean {
  const blockers = units.bookings(unit, time, time + 1);
  // An item that is down is blocked by no booking.
  if (blockers.length === 0) return false;
  if (!blockers.every((booking) => booking.start >= time && isMovable(trial, booking))) return false;
  let refused = 0;
  for (const partners of partnersAt(trial, units, blockers[0] as Booking, time, isTaken)) {
    const swaps = partners.flatMap((partner) => swapWith(trial, units, unit, partner, time) ?? []);
    for (const { partner, ofUnit, ofPartner } of sortedBy(swaps, (swap) => [
      swap.ofUnit.length + swap.ofPartner.length,
    ])) {
      const mark = trial.mark();
      if (units.exchange(unit, partner, ofUnit, ofPartner)) return true;
      trial.undoTo(mark);
    }
    refused += partners.length;
    if (refused >= MAX_REFUSED_EXCHANGES) break;
  }
  return false;
}

/**
 * Clears a unit that is free at `start` until `end`. Where it is blocked from t, another unit that is free
 * at t takes its bookings from t up to the next instant that none spans, and gives it its own.
 *
 *     wanted    [=============)              [=============)
 *     unit            [--A--)  [C)     →              [--B---)
 *     partner   ----)     [--B---)           ----) [--A--)  [C)
 *                     t                               t, next time
 *
 * If the bookings and the new one never outnumber the units, there is such a partner at every t, and t
 * only grows. That is promise 5. On failure the caller undoes the swaps that were made.
 */
export function clearUnit<U>(
  trial: Trial,
  units: Units<U>,
  unit: U,
  { start, end }: { readonly start: number; readonly end: number },
  isTaken: (unit: U) => boolean = () => false,
): boolean {
  for (let time = units.firstUse(unit, start, end); time < Infinity; time = units.firstUse(unit, time, end)) {
    if (!swapAt(trial, units, unit, time, isTaken)) return false;
  }
  return true;
}
