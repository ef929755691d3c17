// The backtracking search that places requests without moving any other lease.
import { type Allocation, type CopyId, copyIdOf } from '../../../model/allocation.ts';
import { isSame } from '../../../model/values/patch.ts';
import { defined } from '../../state/invariants.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import { type Candidates, labelValueOf } from '../candidates/candidates.ts';
import { onlyCopyOf, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { bestFitOn, fitsExactly, fitsOn } from './fits.ts';
import { Ranking, rankProviders } from './ranking.ts';
import { Relations } from './relations.ts';

/** The search for one request's copies offers a pause after it has placed this many. */
const COPIES_PER_PAUSE = 64;

/** Yields `way` each time that a request is placed in another way, and `pause` where the search can wait. */
type Ways = Generator<'way' | 'pause'>;

/** Places one copy in each possible way, and yields its provider's rank. Resuming takes the copy back. */
function* waysForCopy(
  trial: Trial,
  request: PlacementRequest,
  relations: Relations,
  ranking: Ranking,
  copyId: CopyId,
  from: number,
): Generator<number> {
  for (let rank = from, schedule = ranking.at(rank); schedule; schedule = ranking.at(++rank)) {
    if (relations.violation(schedule, copyId)) continue;
    for (const allocation of fitsOn(trial, request, schedule, copyId)) {
      if (isSame(allocation, request.home)) continue;
      const mark = trial.mark();
      trial.place(request, allocation);
      relations.count(allocation, 1);
      try {
        yield rank;
      } finally {
        relations.count(allocation, -1);
      }
      trial.undoTo(mark);
    }
  }
}

/**
 * Places all of a request's copies among some providers, and yields once for each possible way.
 *
 * Copies are interchangeable, so each starts from the rank of the one before. Filling providers in order
 * places the most copies. So if the rest do not fit after one copy has moved on by a step, no further step of
 * that copy can help, and the search backtracks past it at once.
 */
function* waysAmong(
  trial: Trial,
  request: PlacementRequest,
  relations: Relations,
  candidates: Candidates,
): Ways {
  const ranking = new Ranking(trial, request, candidates);
  const stack: { readonly ways: Generator<number>; readonly mark: number }[] = [];
  const push = (from: number): boolean => {
    const copyId = defined(request.copies[stack.length], 'another copy to place');
    stack.push({ ways: waysForCopy(trial, request, relations, ranking, copyId, from), mark: trial.mark() });
    return true;
  };
  let steppedDepth = 1;
  for (push(0); stack.length > 0; ) {
    const next = defined(stack.at(-1), 'a copy to step on').ways.next();
    if (next.done) {
      const dropped = stack.splice(steppedDepth - 1);
      for (const { ways } of dropped.toReversed()) ways.return(undefined);
      trial.undoTo(defined(dropped[0], 'a copy to go back to').mark);
      steppedDepth--;
    } else if (stack.length < request.copies.length) {
      push(next.value);
      if (stack.length % COPIES_PER_PAUSE === 0) yield 'pause';
    } else {
      yield 'way';
      steppedDepth = stack.length;
    }
  }
}

/**
 * Yields the domains, the best first. A domain is a set of providers that must hold all the copies, such as a
 * rack for `together`.
 */
export function* domainsOf(
  trial: Trial,
  request: PlacementRequest,
  relations: Relations,
): Generator<Candidates> {
  const { together } = request.reservation;
  if (together === undefined)
    return yield* request.copies.length > 1 ? relations.byReach(request.candidates) : [request.candidates];
  const domains = request.candidates.by(together);
  const tried = new Set<string | undefined>([undefined]);
  const values = function* (): Generator<string | undefined> {
    if (relations.togetherValues.length > 0) return yield* relations.togetherValues;
    for (const { schedule } of rankProviders(trial, request, request.candidates))
      yield labelValueOf(schedule, together);
    yield* domains.keys();
  };
  for (const value of values()) {
    const domain = tried.has(value) ? undefined : domains.get(value);
    tried.add(value);
    if (domain) yield domain;
  }
}

export function canTakeAllocation(
  trial: Trial,
  request: PlacementRequest,
  allocation: Allocation,
  relations = new Relations(trial, request),
): boolean {
  return (
    !relations.violation(trial.scheduleOf(allocation), copyIdOf(allocation)) &&
    fitsExactly(trial, request, allocation)
  );
}

/** Places a request in each way that moves nothing. After the last way, the trial is as it was. */
function* waysFor(trial: Trial, request: PlacementRequest): Ways {
  const relations = new Relations(trial, request);
  if (request.home && canTakeAllocation(trial, request, request.home, relations)) {
    const mark = trial.mark();
    trial.place(request, request.home);
    yield 'way';
    trial.undoTo(mark);
  }
  if (request.mustKeep === 'home') return;
  for (const domain of domainsOf(trial, request, relations)) {
    yield* waysAmong(trial, request, relations, domain);
    yield 'pause';
  }
}

/** Places a request in its next way, and returns false if there is none. */
function* nextWay(trial: Trial, ways: Ways): Work<boolean> {
  for (let next = ways.next(); !next.done; next = ways.next()) {
    if (next.value === 'way') return true;
    yield trial.takeSteps();
  }
  return false;
}

/** Places a request in the best way that moves nothing, if there is one. */
export function placeWithoutMoves(trial: Trial, request: PlacementRequest): Work<boolean> {
  return nextWay(trial, waysFor(trial, request));
}

/** Places as many of a request's copies as fit without moves, in order, and returns their number. */
export function* fillWithoutMoves(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
): Work<number> {
  const relations = new Relations(trial, request);
  const ranking = new Ranking(trial, request, candidates);
  let rank = 0;
  for (const [placed, copyId] of request.copies.entries()) {
    const next = waysForCopy(trial, request, relations, ranking, copyId, rank).next();
    if (next.done) return placed;
    rank = next.value;
    if ((placed + 1) % COPIES_PER_PAUSE === 0) yield trial.takeSteps();
  }
  return request.copies.length;
}

/** Places the only copy of a request on this provider, if it fits there as things are. */
export function placeOn(trial: Trial, request: PlacementRequest, schedule: Schedule): boolean {
  const copyId = onlyCopyOf(request);
  if (!request.candidates.has(schedule) || new Relations(trial, request).violation(schedule, copyId))
    return false;
  const home = request.mustKeep === 'home' ? request.home : undefined;
  const allocation = home
    ? fitsExactly(trial, request, home) && home
    : bestFitOn(trial, request, schedule, copyId);
  if (allocation) trial.place(request, allocation);
  return Boolean(allocation);
}

export type SearchOutcome = 'placed' | 'impossible' | 'unknown';

/**
 * Places every request without moves, and backtracks for up to `budget` steps. Unless the result is `placed`,
 * the trial is unchanged. `impossible` means that every way was tried.
 */
export function* search(
  trial: Trial,
  requests: readonly PlacementRequest[],
  budget: number,
): Work<SearchOutcome> {
  const mark = trial.mark();
  const stack: Ways[] = [];
  let lastStep = Infinity;
  let isAdvancing = true;
  while (!isAdvancing || stack.length < requests.length) {
    if (isAdvancing) stack.push(waysFor(trial, defined(requests[stack.length], 'another request')));
    isAdvancing = yield* nextWay(trial, defined(stack.at(-1), 'a request to step on'));
    if (requests.length > 1) yield trial.takeSteps();
    if (isAdvancing) continue;
    stack.pop();
    if (stack.length === 0) return 'impossible';
    lastStep = Math.min(lastStep, trial.steps + budget);
    if (trial.steps >= lastStep) {
      trial.undoTo(mark);
      return 'unknown';
    }
  }
  return 'placed';
}
