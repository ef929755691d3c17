import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import { type Ask, endOn } from '../ask.ts';
import { peersOf } from '../peers.ts';
import { hasRelations } from '../relations.ts';
import { search } from '../search.ts';
import type { Trial } from '../trial.ts';
import { askToMove, isMovable } from './movable.ts';

const BUDGET = 40_000;
const MAX_BOOKINGS = 48;

/** The copies whose places can rule out a place for this ask's, other than by taking it. */
function relatives(trial: Trial, ask: Ask): Booking[] {
  if (!hasRelations(trial.view.state.inventory, ask.lease)) return [];
  const leaseIds = new Set([ask.lease.id, ...peersOf(trial, ask).map(({ lease }) => lease.id)]);
  return [...leaseIds].flatMap((id) => trial.bookingsOf(id));
}

/** Lifts every booking whose place could matter to the asks, directly or through another. Null if there are too many. */
function liftNeighbours(trial: Trial, asks: readonly Ask[], seen: Set<Schedule>): Ask[] | null {
  const lastStep = trial.steps + BUDGET;
  const all = [...asks];
  const liftAll = (bookings: readonly Booking[]): boolean => {
    trial.steps += 1 + bookings.length;
    const movable = bookings.filter((booking) => isMovable(trial, booking));
    if (all.length + movable.length > asks.length + MAX_BOOKINGS || trial.steps > lastStep) return false;
    for (const booking of movable) {
      all.push(askToMove(trial, booking));
      trial.lift(booking);
    }
    return true;
  };
  for (const ask of all) {
    for (const schedule of [...ask.candidates.all, ...(ask.home ? [trial.scheduleOf(ask.home)] : [])]) {
      seen.add(schedule);
      if (!liftAll(schedule.bookings.overlapping(ask.start, endOn(ask, schedule), BUDGET))) return null;
    }
    if (!liftAll(relatives(trial, ask))) return null;
  }
  return all.slice(asks.length);
}

/** The search does not try every split of NUMA cells, nor every mix of hosts and pools within one reservation. */
function isSearchComplete(asks: readonly Ask[]): boolean {
  const mixesKinds = ({ seats, candidates: { all } }: Ask): boolean =>
    seats.length > 1 &&
    all.some(({ provider }) => provider.attachedTo !== null) &&
    all.some(({ provider }) => provider.kind === 'host');
  return asks.filter(({ reservation }) => reservation.numa).length <= 1 && !asks.some(mixesKinds);
}

/**
 * The last resort, for small tangles: lifts all the pending bookings around the asks, and searches for
 * places for everything, each at home first. `seen` gains the providers that had a say.
 */
export function rearrange(
  trial: Trial,
  asks: readonly Ask[],
  seen: Set<Schedule>,
): ReturnType<typeof search> {
  const mark = trial.mark();
  const neighbours = liftNeighbours(trial, asks, seen);
  const all = [
    ...asks,
    ...sortedBy(neighbours ?? [], ({ candidates, start }) => [candidates.all.length, start]),
  ];
  trial.wasStoppedByJobs = false;
  const outcome = neighbours ? search(trial, all, BUDGET) : 'unknown';
  if (outcome === 'placed') return outcome;
  trial.undoTo(mark);
  // Whom jobs keep waiting depends on the order in which leases are placed, and only one order was tried.
  const isOrderFree = !trial.wasStoppedByJobs || all.length === asks.length;
  return isOrderFree && isSearchComplete(all) ? outcome : 'unknown';
}
