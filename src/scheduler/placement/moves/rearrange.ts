import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { hasRelations, peersOf } from '../search/relations.ts';
import { type SearchOutcome, search } from '../search/search.ts';
import { isMovable, requestToMove } from './movable.ts';

const BUDGET = 40_000;
const MAX_BOOKINGS = 48;

/** Returns the bookings that can rule out a place for this request through a rule such as `apart`. */
function relatedBookings(trial: Trial, request: PlacementRequest): Booking[] {
  if (!hasRelations(trial.view.state.inventory, request.lease)) return [];
  const leaseIds = new Set([request.lease.id, ...peersOf(trial, request).map(({ lease }) => lease.id)]);
  return [...leaseIds].flatMap((id) => trial.bookingsOf(id));
}

/**
 * Removes every booking whose place could matter to the requests, directly or through another booking.
 * Returns requests to place them again, or null if there are too many.
 */
function unbookNeighbours(
  trial: Trial,
  requests: readonly PlacementRequest[],
  seen: Set<Schedule>,
): PlacementRequest[] | null {
  const lastStep = trial.steps + BUDGET;
  const all = [...requests];
  const unbookAll = (bookings: readonly Booking[]): boolean => {
    trial.steps += 1 + bookings.length;
    const movable = bookings.filter((booking) => isMovable(trial, booking));
    if (all.length + movable.length > requests.length + MAX_BOOKINGS || trial.steps > lastStep) return false;
    for (const booking of movable) {
      all.push(requestToMove(trial, booking));
      trial.unbook(booking);
    }
    return true;
  };
  for (const request of all) {
    for (const schedule of [
      ...request.candidates.all,
      ...(request.home ? [trial.scheduleOf(request.home)] : []),
    ]) {
      seen.add(schedule);
      if (!unbookAll(schedule.bookings.overlapping(request.start, endOn(request, schedule), BUDGET)))
        return null;
    }
    if (!unbookAll(relatedBookings(trial, request))) return null;
  }
  return all.slice(requests.length);
}

/** The search does not try every split of NUMA cells, nor every mix of hosts and pools within one reservation. */
function isSearchComplete(requests: readonly PlacementRequest[]): boolean {
  const mixesKinds = ({ copies, candidates: { all } }: PlacementRequest): boolean =>
    copies.length > 1 &&
    all.some(({ provider }) => provider.attachedTo !== null) &&
    all.some(({ provider }) => provider.kind === 'host');
  return requests.filter(({ reservation }) => reservation.numa).length <= 1 && !requests.some(mixesKinds);
}

/**
 * The last resort, for a small number of bookings. It removes all the pending bookings around the requests,
 * and searches for places for all of them, each at its home first. It adds the providers that it looked at to
 * `seen`.
 */
export function* rearrange(
  trial: Trial,
  requests: readonly PlacementRequest[],
  seen: Set<Schedule>,
): Work<SearchOutcome> {
  const mark = trial.mark();
  const neighbours = unbookNeighbours(trial, requests, seen);
  const all = [
    ...requests,
    ...sortedBy(neighbours ?? [], ({ candidates, start }) => [candidates.all.length, start]),
  ];
  trial.wasStoppedByJobs = false;
  const outcome = neighbours ? yield* search(trial, all, BUDGET) : 'unknown';
  if (outcome === 'placed') return outcome;
  trial.undoTo(mark);
  // Which lease must wait for jobs depends on the order of placing, and only one order was tried.
  const isOrderFree = !trial.wasStoppedByJobs || all.length === requests.length;
  return isOrderFree && isSearchComplete(all) ? outcome : 'unknown';
}
