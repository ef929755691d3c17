import { sortedBy } from '../../model/values/lists.ts';
import { defined } from '../state/invariants.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Work } from '../state/work.ts';
import { type Candidates, candidatesFor } from './candidates/candidates.ts';
import { needOf } from './candidates/need.ts';
import { placeByEjecting } from './moves/eject.ts';
import { HostSwaps } from './moves/host-swaps.ts';
import { placeByItemSwaps } from './moves/item-swaps.ts';
import { rearrange } from './moves/rearrange.ts';
import { placeByRepacking } from './moves/repack.ts';
import { findShortage, type Shortage } from './moves/shortage.ts';
import type { Breach } from './request/limit-breach.ts';
import { onlyCopyOf, type PlacementRequest } from './request/request.ts';
import type { Trial } from './request/trial.ts';
import { firstShortage } from './search/fits.ts';
import { Relations } from './search/relations.ts';
import { domainsOf, fillWithoutMoves, placeOn, placeWithoutMoves, search } from './search/search.ts';

/** The steps that the search may spend on backtracking before any other lease is moved. */
const BACKTRACKING_BUDGET = 4000;
/** With more candidates than this for each copy, a round of swaps is cheaper than `findShortage`. */
const CANDIDATES_WORTH_COUNTING = 64;

/** The reason why `arrange` could not place its requests. */
export interface PlacementFailure {
  /** True if no placement exists. False if the search ran out of budget. */
  readonly exhaustive: boolean;
  /** The first request that did not fit. */
  readonly unplaced: PlacementRequest;
  readonly shortage: Shortage | null;
  /** The providers whose bookings affected the outcome, although they are not candidates. */
  readonly neighbours: ReadonlySet<Schedule>;
  /** Set when there was capacity, but a limit forbids using it. */
  readonly breach?: Breach;
  /** True if some copy has candidates to which that limit does not apply. */
  readonly canAvoidLimit?: boolean;
}

function mostConstrainedFirst(requests: readonly PlacementRequest[]): readonly PlacementRequest[] {
  if (requests.length === 1) return requests;
  return sortedBy(requests, ({ mustKeep, items, candidates }) => [
    Number(!mustKeep),
    Number(!items),
    candidates.all.length,
  ]);
}

/** Places a slice in what earlier moves have freed. The scan goes on from the provider of the slice before. */
function placeInRoomLeft(trial: Trial, one: PlacementRequest, domain: Candidates): boolean {
  const relations = new Relations(trial, one);
  const takesIt = (schedule: Schedule): boolean =>
    firstShortage(trial, one, schedule) === Infinity &&
    !relations.violation(schedule, onlyCopyOf(one)) &&
    placeOn(trial, one, schedule);
  return !trial.scan(domain.all, takesIt).next().done;
}

/**
 * Places each copy that does not fit as things are by the first kind of move that works, the gentlest first.
 */
function* fillByMoves(trial: Trial, request: PlacementRequest, domain: Candidates): Work<boolean> {
  const placed = request.mustKeep === 'home' ? 0 : yield* fillWithoutMoves(trial, request, domain);
  const hosts = new HostSwaps(trial, request, domain);
  let hasRepacked = false;
  for (const [index, copyId] of request.copies.slice(placed).entries()) {
    yield trial.takeSteps();
    if (!trial.mayMove) return false;
    const one = { ...request, copies: [copyId] };
    const isSlice = request.reservation.resources !== undefined;
    if (isSlice && index > 0 && placeInRoomLeft(trial, one, domain)) continue;
    // The gentler moves failed for an earlier copy, and each failure costs their whole budget.
    if (hasRepacked && (yield* placeByRepacking(trial, one, domain))) continue;
    const isPlaced = isSlice
      ? (yield* placeByItemSwaps(trial, one, domain)) ||
        (yield* placeByEjecting(trial, one, domain)) ||
        (yield* hosts.place(one))
      : (yield* hosts.place(one)) || (yield* placeByEjecting(trial, one, domain));
    if (isPlaced) continue;
    if (hasRepacked || !(yield* placeByRepacking(trial, one, domain))) return false;
    hasRepacked = true;
  }
  return true;
}

/**
 * Tries host swaps before `findShortage`, if that is cheaper. It gives up at the first host that it cannot
 * clear.
 */
function* tryQuickSwaps(trial: Trial, request: PlacementRequest): Work<boolean> {
  const { candidates, copies, reservation } = request;
  const isWorthCounting =
    candidates.all.length <= CANDIDATES_WORTH_COUNTING * copies.length || trial.lookAheadSeconds > 0;
  if (isWorthCounting || reservation.resources || reservation.together !== undefined) return false;
  const mark = trial.mark();
  const hosts = new HostSwaps(trial, request, candidates, 1);
  for (const copyId of copies.slice(yield* fillWithoutMoves(trial, request, candidates))) {
    if (trial.mayMove && (yield* hosts.place({ ...request, copies: [copyId] }))) continue;
    trial.undoTo(mark);
    return false;
  }
  return true;
}

function* placeByMoves(trial: Trial, request: PlacementRequest): Work<boolean> {
  const mark = trial.mark();
  for (const domain of request.mustKeep
    ? [request.candidates]
    : domainsOf(trial, request, new Relations(trial, request))) {
    if (yield* fillByMoves(trial, request, domain)) return true;
    trial.undoTo(mark);
    if (trial.isOverBudget) break;
  }
  return false;
}

/** Looks for a shortage among all of the reservation's candidates, since a tied copy uses one of them too. */
function shortageAround(trial: Trial, request: PlacementRequest): Shortage | null {
  const around = candidatesFor(
    trial.view.state.inventory,
    needOf(trial.view, request.lease, request.reservation),
    trial.ignored,
  );
  return request.mustKeep && around.includes(request.candidates)
    ? findShortage(trial, request, around)
    : null;
}

/**
 * Places the requests without backtracking. Returns the first that fails, with its shortage if one is proven.
 */
function* placeOneByOne(
  trial: Trial,
  requests: readonly PlacementRequest[],
): Work<Pick<PlacementFailure, 'unplaced' | 'shortage'> | null> {
  for (const request of requests) {
    yield trial.takeSteps();
    if (requests.length > 1 && (yield* placeWithoutMoves(trial, request))) continue;
    if (yield* tryQuickSwaps(trial, request)) continue;
    const shortage = trial.isOverBudget && !trial.isOptional ? null : findShortage(trial, request);
    if (shortage) return { unplaced: request, shortage };
    if (!(yield* placeByMoves(trial, request)))
      return { unplaced: request, shortage: trial.isOverBudget ? null : shortageAround(trial, request) };
  }
  return null;
}

/**
 * The entry point of placement. It places every request and moves as few other leases as it can:
 * 1. It searches for a placement that moves nothing.
 * 2. Unless counting proves a shortage, it tries a few moves for each copy.
 * 3. It places all the pending bookings nearby again, together with the requests.
 *
 * On failure the trial is unchanged.
 */
export function* arrange(trial: Trial, requests: readonly PlacementRequest[]): Work<PlacementFailure | null> {
  const ordered = mostConstrainedFirst(requests);
  if ((yield* search(trial, ordered, BACKTRACKING_BUDGET)) === 'placed') return null;
  const neighbours = new Set<Schedule>();
  if (!trial.view.policy.makeRoom)
    return {
      exhaustive: false,
      unplaced: defined(ordered[0], 'a request that failed'),
      shortage: null,
      neighbours,
    };
  const mark = trial.mark();
  const stop = yield* placeOneByOne(trial, ordered);
  if (!stop) return null;
  trial.undoTo(mark);
  if (stop.shortage) return { ...stop, exhaustive: true, neighbours };
  const outcome = trial.isOverBudget ? 'unknown' : yield* rearrange(trial, ordered, neighbours);
  return outcome === 'placed' ? null : { ...stop, exhaustive: outcome === 'impossible', neighbours };
}
