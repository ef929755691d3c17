import { BOUNDS } from '../../../model/bounds.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { attempt } from '../../admission/admit.ts';
import { passesUntil } from '../../admission/limits/check.ts';
import { requestFor } from '../../admission/request.ts';
import type { PlacementFailure } from '../../placement/arrange.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { Trial } from '../../placement/request/trial.ts';
import type { View } from '../../state/draft.ts';
import type { ResumableSearch } from './resumable-search.ts';
import { earliestStartWithoutMoves, latestEndAsPlaced, nextStartWorthTrying } from './window-bounds.ts';

/** Steps for finding the first offer, and for all the later ones together. */
const FIRST_BUDGET = 4_000_000;
const LATER_BUDGET = 200_000;
/** Steps for starts that counting cannot rule out. After those, it only tries starts with gaps that need no move. */
const GUESSING_BUDGET = 400_000;
/** The last part of the budget is kept for that too, so that a long calendar still gives an offer. */
const RESERVED_SHARE = 1 / 16;
/** A probe that took more steps than this looks no further ahead next time, so that each stays short. */
const PROBE_BUDGET = 30_000;

interface OfferQuery {
  /** Its window gives the length, and the first start to try. */
  readonly lease: Lease;
  /** The latest end. */
  readonly notAfter?: number | undefined;
  readonly limit: number;
  /** Steps for finding the first. */
  readonly budget?: number;
  /** Says when the lease is no longer the one that was asked about. */
  readonly isStale?: (view: View) => boolean;
}

export interface Offers {
  readonly starts: readonly number[];
  /** False if a start may have been missed, because a search ran out of budget. */
  readonly exhaustive: boolean;
  /** With no starts: a limit that refuses it at any. */
  readonly breach?: Breach | undefined;
}

interface Probe {
  readonly breach: Breach | undefined;
  readonly fits: boolean;
  readonly exhaustive: boolean;
  readonly isProven: boolean;
  /** The next start that needs a look. */
  readonly next: number;
  readonly steps: number;
}

/** The same lease at another time. */
export function shiftedTo(lease: Lease, start: number): Lease {
  const by = start - lease.start;
  const later = (time: number | null): number | null => (time === null ? null : time + by);
  return { ...lease, start, readyAt: start, end: later(lease.end), renewBy: later(lease.renewBy) };
}

/** The last start up to which the subject fits as the trial has placed it. */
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

function probe(view: View, lease: Lease, lookAheadSeconds: number, mayGuess: boolean): Probe {
  const request = requestFor(view, lease);
  const look = (trial: Trial): Probe => {
    const failure = attempt(trial, request, request.least);
    const isProven = Boolean(failure?.shortage ?? failure?.breach);
    let next = failure ? retryAfter(trial, failure) : slidesTo(trial) + 1;
    if (failure && !mayGuess && next < Infinity) next = earliestStartWithoutMoves(trial, request, next);
    return {
      breach: failure?.breach,
      fits: !failure,
      exhaustive: mayGuess && (failure?.exhaustive ?? true),
      isProven,
      next,
      steps: trial.steps,
    };
  };
  return Trial.run(view, lease, look, { lookAheadSeconds });
}

/**
 * The earliest start of each stretch of starts at which the lease fits. Each is found by trying to admit
 * it, so each can be booked. A miss tells how far to skip, and so does a fit.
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
  const reserve = budget * RESERVED_SHARE;
  while (start <= latestStart && starts.length < limit) {
    if (budget <= 0 || isStale?.(view)) return { starts, exhaustive: false };
    const mayGuess = guessing > 0 && (starts.length > 0 || budget > reserve);
    const found = probe(view, shiftedTo(lease, start), lookAheadSeconds, mayGuess);
    budget -= found.steps;
    if (!found.fits && !found.isProven) guessing -= found.steps;
    if (found.fits && !didFit && starts.push(start) === 1) budget = LATER_BUDGET;
    const further =
      found.steps < PROBE_BUDGET ? 2 * lookAheadSeconds + seconds : Math.ceil(lookAheadSeconds / 2);
    lookAheadSeconds = found.isProven ? Math.min(Math.max(1, further), latestEnd - start) : 0;
    exhaustive &&= found.exhaustive;
    didFit = found.fits;
    const isHopeless =
      found.next === Infinity && (found.breach?.holdsFrom ?? Infinity) <= Math.max(lease.start, first.now);
    if (isHopeless && starts.length === 0) return { starts, exhaustive, breach: found.breach };
    view = yield;
    start = Math.max(found.next, start + 1, view.now);
  }
  return { starts, exhaustive };
}
