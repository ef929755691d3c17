import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Trial } from '../request/trial.ts';
import { isMovable } from './movable.ts';

/** Things of which a booking may have one as well as another: hosts, or the items of one class on a provider. */
export interface Lanes<L> {
  /** The first instant of the window at which the lane is in use, or `Infinity`. */
  firstUse(lane: L, start: number, end: number): number;
  bookings(lane: L, start: number, end: number): Booking[];
  /** The lanes that might take this booking. */
  partnersFor(booking: Booking): readonly L[];
  /** Puts each lane's bookings on the other. If one does not take to it, the caller undoes the rest. */
  exchange(one: L, other: L, ofOne: readonly Booking[], ofOther: readonly Booking[]): boolean;
}

/** How many free lanes are seen, and how many of the longest free are compared, before one is chosen. */
const PARTNERS_SEEN = 20;
const PARTNERS_COMPARED = 4;
/** The budget: where every booking accepts every lane, no exchange is ever refused. */
const MAX_REFUSED_EXCHANGES = 48;

interface Swap<L> {
  readonly partner: L;
  readonly ofLane: Booking[];
  readonly ofPartner: Booking[];
}

/** The bookings of two lanes from `from` up to the next instant that none spans, or null if one may not move. */
function swapWith<L>(trial: Trial, lanes: Lanes<L>, lane: L, partner: L, from: number): Swap<L> | null {
  const swap: Swap<L> = { partner, ofLane: [], ofPartner: [] };
  for (let seen = from, until = from + 1; seen < until; ) {
    const [start, end] = [seen, until];
    for (const [side, found] of [
      [lane, swap.ofLane],
      [partner, swap.ofPartner],
    ] as const) {
      for (const booking of lanes.bookings(side, start, end)) {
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

/** The lanes that are free at `time`, a few at once, those that stay free longest first. */
function* partnersAt<L>(
  trial: Trial,
  lanes: Lanes<L>,
  blocker: Booking,
  time: number,
  isTaken: (lane: L) => boolean,
): Generator<L[]> {
  const freeUntil = new Map<L, number>();
  const isFree = (lane: L): boolean => {
    trial.steps++;
    const until = isTaken(lane) ? time : lanes.firstUse(lane, time, blocker.end);
    if (until > time) freeUntil.set(lane, until);
    return until > time;
  };
  const takeSeen = function* (): Generator<L[]> {
    const longestFirst = sortedBy(freeUntil, ([, until]) => [-until]).map(([lane]) => lane);
    freeUntil.clear();
    while (longestFirst.length > 0) yield longestFirst.splice(0, PARTNERS_COMPARED);
  };
  for (const lane of trial.scan(lanes.partnersFor(blocker), isFree)) {
    if (freeUntil.get(lane) === Infinity || freeUntil.size >= PARTNERS_SEEN) yield* takeSeen();
  }
  yield* takeSeen();
}

function swapAt<L>(
  trial: Trial,
  lanes: Lanes<L>,
  lane: L,
  time: number,
  isTaken: (lane: L) => boolean,
): boolean {
  const blockers = lanes.bookings(lane, time, time + 1);
  // An item that is down is blocked by no booking.
  if (blockers.length === 0) return false;
  if (!blockers.every((booking) => booking.start >= time && isMovable(trial, booking))) return false;
  let refused = 0;
  for (const partners of partnersAt(trial, lanes, blockers[0] as Booking, time, isTaken)) {
    const swaps = partners.flatMap((partner) => swapWith(trial, lanes, lane, partner, time) ?? []);
    for (const { partner, ofLane, ofPartner } of sortedBy(swaps, (swap) => [
      swap.ofLane.length + swap.ofPartner.length,
    ])) {
      const mark = trial.mark();
      if (lanes.exchange(lane, partner, ofLane, ofPartner)) return true;
      trial.undoTo(mark);
    }
    refused += partners.length;
    if (refused >= MAX_REFUSED_EXCHANGES) break;
  }
  return false;
}

/**
 * Clears a lane that is free at `start` until `end`. Where it is blocked from t, another lane that is free
 * at t takes its bookings from t up to the next instant that none spans, and gives it its own.
 *
 *     wanted    [=============)              [=============)
 *     lane            [--A--)  [C)     →              [--B---)
 *     partner   ----)     [--B---)           ----) [--A--)  [C)
 *                     t                               t, next time
 *
 * If the bookings and the new one never outnumber the lanes, there is such a partner at every t, and t
 * only grows. That is promise 5. On failure the caller undoes the swaps that were made.
 */
export function clearLane<L>(
  trial: Trial,
  lanes: Lanes<L>,
  lane: L,
  { start, end }: { readonly start: number; readonly end: number },
  isTaken: (lane: L) => boolean = () => false,
): boolean {
  for (let time = lanes.firstUse(lane, start, end); time < Infinity; time = lanes.firstUse(lane, time, end)) {
    if (!swapAt(trial, lanes, lane, time, isTaken)) return false;
  }
  return true;
}
