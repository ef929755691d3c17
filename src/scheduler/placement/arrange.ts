import { sortedBy } from '../../model/values/lists.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Candidates, candidatesFor } from './candidates/candidates.ts';
import { needOf } from './candidates/need.ts';
import { placeByEjecting } from './moves/eject.ts';
import { HostSwaps } from './moves/host-swaps.ts';
import { placeByItemSwaps } from './moves/item-swaps.ts';
import { rearrange } from './moves/rearrange.ts';
import { findShortage, type Shortage } from './moves/shortage.ts';
import type { Breach } from './request/limit-breach.ts';
import type { PlacementRequest } from './request/request.ts';
import type { Trial } from './request/trial.ts';
import { Relations } from './search/relations.ts';
import { domainsOf, fillWithoutMoves, placeOn, placeWithoutMoves, search } from './search/search.ts';

/** How long to go back on earlier choices before moving anything. */
const BACKTRACKING_BUDGET = 4000;
/** With more candidates than this for each copy, counting them all costs more than a round of swaps. */
const CANDIDATES_WORTH_COUNTING = 64;

/** Why requests were not placed. */
export interface PlacementFailure {
  /** Nothing could have placed them. Otherwise the search ran out of budget. */
  readonly exhaustive: boolean;
  /** The first that found no room. */
  readonly unplaced: PlacementRequest;
  readonly shortage: Shortage | null;
  /** Providers that are not candidates, but whose bookings had a say. */
  readonly neighbours: ReadonlySet<Schedule>;
  /** There was room, and a limit is in the way. */
  readonly breach?: Breach;
  /** Some copy could have gone where that limit does not bind, had there been room there. */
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

/** Each copy that has no plain place gets one by the first kind of move that works, the gentlest first. */
function fillByMoves(trial: Trial, request: PlacementRequest, domain: Candidates): boolean {
  const placed = request.mustKeep === 'home' ? 0 : fillWithoutMoves(trial, request, domain);
  const hosts = new HostSwaps(trial, request, domain);
  return request.copies.slice(placed).every((copyId, index) => {
    const one = { ...request, copies: [copyId] };
    if (!request.reservation.resources) return hosts.place(one) || placeByEjecting(trial, one, domain);
    const fitsInRoomLeft = index > 0 && domain.all.some((schedule) => placeOn(trial, one, schedule));
    return (
      fitsInRoomLeft ||
      placeByItemSwaps(trial, one, domain) ||
      placeByEjecting(trial, one, domain) ||
      hosts.place(one)
    );
  });
}

/** Tries swaps before counting, where that is cheaper, and gives up at the first host that cannot be cleared. */
function tryQuickSwaps(trial: Trial, request: PlacementRequest): boolean {
  const { candidates, copies, reservation } = request;
  const isWorthCounting =
    candidates.all.length <= CANDIDATES_WORTH_COUNTING * copies.length || trial.lookAheadSeconds > 0;
  if (isWorthCounting || reservation.resources || reservation.together !== undefined) return false;
  const mark = trial.mark();
  const hosts = new HostSwaps(trial, request, candidates, 1);
  const rest = copies.slice(fillWithoutMoves(trial, request, candidates));
  if (rest.every((copyId) => hosts.place({ ...request, copies: [copyId] }))) return true;
  trial.undoTo(mark);
  return false;
}

function placeByMoves(trial: Trial, request: PlacementRequest): boolean {
  const mark = trial.mark();
  for (const domain of request.mustKeep
    ? [request.candidates]
    : domainsOf(trial, request, new Relations(trial, request))) {
    if (fillByMoves(trial, request, domain)) return true;
    trial.undoTo(mark);
    if (trial.isOverBudget) break;
  }
  return false;
}

/** A copy that is tied to its provider is also one of those that its reservation's candidates must hold. */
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

/** Places the requests one by one, never going back. Returns the one that stopped it, and the proof if there is one. */
function placeOneByOne(
  trial: Trial,
  requests: readonly PlacementRequest[],
): Pick<PlacementFailure, 'unplaced' | 'shortage'> | null {
  for (const request of requests) {
    if ((requests.length > 1 && placeWithoutMoves(trial, request)) || tryQuickSwaps(trial, request)) continue;
    const shortage = trial.isOverBudget ? null : findShortage(trial, request);
    if (shortage) return { unplaced: request, shortage };
    if (!placeByMoves(trial, request))
      return { unplaced: request, shortage: trial.isOverBudget ? null : shortageAround(trial, request) };
  }
  return null;
}

/**
 * Places every request, moving as little as it can: first with no move; then, unless counting shows that it
 * is hopeless, with a few moves for each copy; last by solving the whole neighbourhood anew. On a miss the
 * trial is as it was.
 */
export function arrange(trial: Trial, requests: readonly PlacementRequest[]): PlacementFailure | null {
  const ordered = mostConstrainedFirst(requests);
  if (search(trial, ordered, BACKTRACKING_BUDGET) === 'placed') return null;
  const neighbours = new Set<Schedule>();
  if (!trial.view.policy.makeRoom)
    return { exhaustive: false, unplaced: ordered[0] as PlacementRequest, shortage: null, neighbours };
  const mark = trial.mark();
  const stop = placeOneByOne(trial, ordered);
  if (!stop) return null;
  trial.undoTo(mark);
  if (stop.shortage) return { ...stop, exhaustive: true, neighbours };
  const outcome = trial.isOverBudget ? 'unknown' : rearrange(trial, ordered, neighbours);
  return outcome === 'placed' ? null : { ...stop, exhaustive: outcome === 'impossible', neighbours };
}
