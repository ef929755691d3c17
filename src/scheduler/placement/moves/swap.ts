import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Work } from '../../state/work.ts';
import type { Trial } from '../request/trial.ts';
import { isMovable } from './movable.ts';

/**
 * Interchangeable units between which bookings can be swapped: hosts, or the items of one class on a
 * provider.
 */
export interface Units<U> {
  /** Returns the first instant of the window at which the unit is in use, or `Infinity`. */
  firstUse(unit: U, start: number, end: number): number;
  bookings(unit: U, start: number, end: number): Booking[];
  /** Returns the units that might take this booking. */
  partnersFor(booking: Booking): readonly U[];
  /**
   * Moves each unit's bookings to the other. It returns false if one does not fit, and the caller undoes the
   * rest.
   */
  exchange(one: U, other: U, ofOne: readonly Booking[], ofOther: readonly Booking[]): boolean;
}

/**
 * This many free units are collected at a time. Those that stay free longest are then compared in small
 * groups.
 */
const PARTNERS_SEEN = 20;
const PARTNERS_COMPARED = 4;
/** This bound cannot break promise 5: if every booking accepts every unit, no exchange is refused. */
const MAX_REFUSED_EXCHANGES = 48;

interface Swap<U> {
  readonly partner: U;
  readonly ofUnit: Booking[];
  readonly ofPartner: Booking[];
}

/**
 * Collects the bookings of two units from `from` to the next instant that none spans. Returns null if one may
 * not move.
 */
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

/** Yields the units that are free at `time` in small groups, those that stay free longest first. */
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
  const [blocker] = blockers;
  // An item that is down is unusable although no booking blocks it.
  if (!blocker) return false;
  if (!blockers.every((booking) => booking.start >= time && isMovable(trial, booking))) return false;
  let refused = 0;
  for (const partners of partnersAt(trial, units, blocker, time, isTaken)) {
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
export function* clearUnit<U>(
  trial: Trial,
  units: Units<U>,
  unit: U,
  { start, end }: { readonly start: number; readonly end: number },
  isTaken: (unit: U) => boolean = () => false,
): Work<boolean> {
  for (let time = units.firstUse(unit, start, end); time < Infinity; time = units.firstUse(unit, time, end)) {
    if (!swapAt(trial, units, unit, time, isTaken)) return false;
    yield trial.takeSteps();
  }
  return true;
}
