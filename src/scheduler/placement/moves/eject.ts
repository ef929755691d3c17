// Makes space for a copy by ejecting pending bookings to other providers.
import type { Allocation } from '../../../model/allocation.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { sortedBy, sumBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import type { Candidates } from '../candidates/candidates.ts';
import { endOn, onlyCopyOf, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { firstShortage } from '../search/fits.ts';
import { Relations } from '../search/relations.ts';
import { canTakeAllocation, placeOn, placeWithoutMoves } from '../search/search.ts';
import { placeByItemSwaps } from './item-swaps.ts';
import { cheapestFirst, isMovable, type MoveRequest, requestToMove } from './movable.ts';

const BUDGET = 20_000;
/** The length of the longest chain in which an ejected lease ejects another. */
const MAX_DEPTH = 2;
const PROVIDERS_COMPARED = 64;
const MAX_EJECTED = 32;
const MOST_BOOKINGS_SEEN = 512;

/**
 * Returns the movable booking that is most in a copy's way: one on an item that the copy names, or else the
 * largest at the first shortage.
 */
function worstBlocker(trial: Trial, request: PlacementRequest, schedule: Schedule): Booking | undefined {
  const shortage = firstShortage(trial, request, schedule);
  const [start, end] =
    shortage < Infinity ? [shortage, shortage + 1] : [request.start, endOn(request, schedule)];
  const classes = Object.keys(request.reservation.resources ?? schedule.shape.resources);
  const hasNamed = ({ items }: Allocation): boolean =>
    classes.some((name) =>
      itemNamesOf(request.items, name).some((item) => itemNamesOf(items, name).includes(item)),
    );
  const shareOf = ({ resources }: Allocation): number =>
    sumBy(classes, (name) => (resources[name] ?? 0) / (schedule.shape.amountOf(name) || 1));
  const movable = schedule.bookings
    .overlapping(start, end, MOST_BOOKINGS_SEEN)
    .filter((booking) => isMovable(trial, booking));
  trial.steps += movable.length;
  return sortedBy(movable, ({ allocation }) => [Number(!hasNamed(allocation)), -shareOf(allocation)])[0];
}

/**
 * Removes bookings until the copy fits, places it, and puts back those that still fit. Returns requests for
 * the rest.
 */
export function placeAndEject(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
): PlacementRequest[] | null {
  const ejected: MoveRequest[] = [];
  while (!placeOn(trial, request, schedule)) {
    const blocker = ejected.length < MAX_EJECTED ? worstBlocker(trial, request, schedule) : undefined;
    if (!blocker) return null;
    ejected.push(requestToMove(trial, blocker));
    trial.unbook(blocker);
  }
  return ejected.filter((other) => {
    const staysHome = canTakeAllocation(trial, other, other.home);
    if (staysHome) trial.place(other, other.home);
    return !staysHome;
  });
}

function* eject(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
  depth: number,
  lastStep: number,
): Work<boolean> {
  const relations = new Relations(trial, request);
  const cameFrom = request.mustKeep ? undefined : request.home?.provider;
  const crowding = (schedule: Schedule): number =>
    schedule.name === cameFrom || relations.violation(schedule, onlyCopyOf(request))
      ? Infinity
      : schedule.bookings.overlapping(request.start, endOn(request, schedule), MAX_EJECTED).length;
  function* placeElsewhere(others: readonly PlacementRequest[]): Work<boolean> {
    for (const other of others) {
      const isPlaced =
        (yield* placeWithoutMoves(trial, other)) ||
        (depth > 0 &&
          ((yield* placeByItemSwaps(trial, other, other.candidates)) ||
            (yield* eject(trial, other, other.candidates, depth - 1, lastStep))));
      if (!isPlaced) return false;
    }
    return true;
  }
  for (const schedule of cheapestFirst(trial, candidates.all, PROVIDERS_COMPARED, crowding)) {
    if (trial.steps >= lastStep) break;
    const mark = trial.mark();
    const ejected = placeAndEject(trial, request, schedule);
    if (ejected && (yield* placeElsewhere(ejected))) return true;
    trial.undoTo(mark);
    yield trial.takeSteps();
  }
  return false;
}

/**
 * Places the only copy of a request by moving the bookings in its way elsewhere. It tries the shortest chains
 * of moves first.
 */
export function* placeByEjecting(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
): Work<boolean> {
  const lastStep = trial.steps + BUDGET + 2 * trial.view.state.inventory.size;
  for (let depth = 0; depth <= MAX_DEPTH && !trial.isOverBudget; depth++) {
    if (yield* eject(trial, request, candidates, depth, lastStep)) return true;
  }
  return false;
}
