// Finds offers, which are the starts at which a lease could be booked.
import { BOUNDS } from '../../model/bounds.ts';
import { allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import type { PlacementFailure } from '../placement/arrange.ts';
import type { Breach } from '../placement/request/limit-breach.ts';
import { Trial } from '../placement/request/trial.ts';
import type { View } from '../state/draft.ts';
import type { Work } from '../state/work.ts';
import { matchSelectors, placeCounts } from './admit.ts';
import { passesUntil } from './limits/check.ts';
import { admissionRequestFor } from './request.ts';
import type { ResumableSearch } from './resumable-search.ts';
import { earliestStartWithoutMoves, latestEndAsPlaced, nextStartWorthTrying } from './window-bounds.ts';

/** The steps allowed for finding the first offer, and for all the later ones together. */
const FIRST_BUDGET = 4_000_000;
const LATER_BUDGET = 200_000;
/**
 * The steps allowed for starts that counting cannot rule out. After that, only starts that need no move are
 * tried.
 */
const GUESSING_BUDGET = 400_000;
/**
 * This last part of the budget also goes to starts that need no move, so that a long calendar still gives an
 * offer.
 */
const RESERVED_SHARE = 1 / 16;
/** After a probe that took more steps than this, the next looks less far ahead, so that each stays short. */
const PROBE_BUDGET = 30_000;

interface OfferQuery {
  /** The lease's window gives the length, and the first start to try. */
  readonly lease: Lease;
  /** The latest end. */
  readonly notAfter?: number | undefined;
  readonly limit: number;
  /** The steps allowed for finding the first offer. */
  readonly budget?: number;
  /** Returns true once the stored lease has changed, which ends the search. */
  readonly isStale?: (view: View) => boolean;
  /** Hears why each start that was tried did not fit. */
  readonly onFailure?: (failure: PlacementFailure) => void;
}

export interface Offers {
  readonly starts: readonly number[];
  /** False if a start may have been missed, because a search ran out of budget. */
  readonly exhaustive: boolean;
  /** If there are no starts, the limit that refuses the lease at every start. */
  readonly breach?: Breach | undefined;
}

interface Probe {
  readonly failure: PlacementFailure | null;
  readonly fits: boolean;
  readonly exhaustive: boolean;
  readonly isProven: boolean;
  /** The next start to try. */
  readonly next: number;
  readonly steps: number;
}

/** Returns the same lease moved to another start. */
export function shiftedTo(lease: Lease, start: number): Lease {
  const by = start - lease.start;
  const later = (time: number | null): number | null => (time === null ? null : time + by);
  return { ...lease, start, readyAt: start, end: later(lease.end), renewBy: later(lease.renewBy) };
}

/** Returns the last start at which the subject still fits on the allocations that it has in the trial. */
function slidesTo(trial: Trial): number {
  const { view, subject } = trial;
  if (subject.end === null) return Infinity;
  const passes = passesUntil(view, subject, allocationsOf(trial.placed(subject)));
  return Math.min(passes, latestEndAsPlaced(trial)) - (subject.end - subject.start);
}

function retryAfter(trial: Trial, failure: PlacementFailure): number {
  const { breach, shortage } = failure;
  if (breach)
    return failure.canAvoidLimit
      ? Math.min(breach.retryAt, nextStartWorthTrying(trial, failure))
      : breach.retryAt;
  return shortage?.countsOwnLease === false
    ? shortage.retryAt
    : Math.max(shortage?.retryAt ?? 0, nextStartWorthTrying(trial, failure));
}

function probe(view: View, lease: Lease, lookAheadSeconds: number, mayGuess: boolean): Work<Probe> {
  const request = admissionRequestFor(view, lease);
  function* look(trial: Trial): Work<Probe> {
    const failure = yield* placeCounts(trial, request, request.least);
    const isProven = Boolean(failure?.shortage ?? failure?.breach);
    let next = failure ? retryAfter(trial, failure) : slidesTo(trial) + 1;
    if (failure && !mayGuess && next < Infinity) next = earliestStartWithoutMoves(trial, request, next);
    return {
      failure,
      fits: !failure,
      exhaustive: mayGuess && (failure?.exhaustive ?? true),
      isProven,
      next,
      steps: trial.steps,
    };
  }
  return Trial.runInSteps(view, lease, look, { lookAheadSeconds });
}

/**
 * Finds the earliest of each run of starts at which the lease fits. Each is found by trying to admit
 * it, so each can be booked. Each probe also tells how far to skip.
 *
 *     fits at    ....====........======.....=========>
 *     probes     x   o   x   x   o  o  x    o
 *     offers         ^           ^          ^
 */
export function* findOffers(first: View, query: OfferQuery): ResumableSearch<Offers> {
  const { lease, notAfter = Infinity, limit, isStale } = query;
  const seconds = endOf(lease) - lease.start;
  const latestEnd = Math.min(notAfter, first.now + BOUNDS.horizonSeconds);
  const latestStart = lease.end === null ? latestEnd : latestEnd - seconds;
  const starts: number[] = [];
  let [budget, guessing, lookAheadSeconds] = [query.budget ?? FIRST_BUDGET, GUESSING_BUDGET, 0];
  let [view, start, exhaustive, didFit] = [first, Math.max(lease.start, first.now), true, false];
  yield* matchSelectors(first, lease);
  const reserve = budget * RESERVED_SHARE;
  while (start <= latestStart && starts.length < limit) {
    if (budget <= 0 || isStale?.(view)) return { starts, exhaustive: false };
    const mayGuess = guessing > 0 && (starts.length > 0 || budget > reserve);
    const found = yield* probe(view, shiftedTo(lease, start), lookAheadSeconds, mayGuess);
    const breach = found.failure?.breach;
    if (found.failure) query.onFailure?.(found.failure);
    budget -= found.steps;
    if (!found.fits && !found.isProven) guessing -= found.steps;
    if (found.fits && !didFit && starts.push(start) === 1) budget = LATER_BUDGET;
    const further =
      found.steps < PROBE_BUDGET ? 2 * lookAheadSeconds + seconds : Math.ceil(lookAheadSeconds / 2);
    lookAheadSeconds = found.isProven ? Math.min(Math.max(1, further), latestEnd - start) : 0;
    exhaustive &&= found.exhaustive;
    didFit = found.fits;
    const isHopeless =
      found.next === Infinity && (breach?.holdsFrom ?? Infinity) <= Math.max(lease.start, first.now);
    if (isHopeless && starts.length === 0) return { starts, exhaustive, breach };
    view = yield;
    start = Math.max(found.next, start + 1, view.now);
  }
  return { starts, exhaustive };
}
