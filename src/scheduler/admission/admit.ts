// Admission decides whether a lease fits, and where its copies go.
import { endOf, type Lease, lendsUntil, mapAllocations } from '../../model/lease.ts';
import { Refusal } from '../../model/refusal.ts';
import { elementAt } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { arrange, type PlacementFailure } from '../placement/arrange.ts';
import { candidatesFor } from '../placement/candidates/candidates.ts';
import { needOf } from '../placement/candidates/need.ts';
import { withoutLastResorts } from '../placement/request/request.ts';
import { STEPS_PER_MOVE, Trial, type TrialOptions } from '../placement/request/trial.ts';
import { readyAtOf, readyFrom } from '../preemption/readiness.ts';
import { slotOf } from '../state/booking.ts';
import type { Draft, View } from '../state/draft.ts';
import { finish, type Work } from '../state/work.ts';
import { isProviderLost } from './broken-allocations.ts';
import { idleLimitOn } from './limits/check.ts';
import { arrangeWithinLimits } from './limits/placement.ts';
import type { AdmissionRequest } from './request.ts';

/**
 * A refusal for lack of capacity. It keeps its request, so that the longer search for advice can run outside
 * the lock.
 */
export class NoCapacity extends Refusal {
  readonly request: AdmissionRequest;
  /** The text that comes before the cause when the lease is one of a series. */
  readonly preface: string;
  /** The index of the reservation that did not fit. */
  readonly index: number;

  constructor(
    request: AdmissionRequest,
    { exhaustive, unplaced }: PlacementFailure,
    preface = '',
    extras: Refusal['extras'] = {},
  ) {
    const detail = `There is no room for reservation ${unplaced.index + 1}; try another window, fewer copies or a wider selector`;
    super('no-capacity', preface + detail, { exhaustive, ...extras });
    this.request = request;
    this.preface = preface;
    this.index = unplaced.index;
  }
}

/**
 * Places the request in the trial, with `counts[i]` copies of reservation `i`. On a failure it leaves the
 * trial as it was.
 *
 * This is the only way in which a lease gets capacity: every booking, edit, forecast, offer and repair comes
 * through here.
 */
export function* placeCounts(
  trial: Trial,
  request: AdmissionRequest,
  counts: readonly number[],
): Work<PlacementFailure | null> {
  const mark = trial.mark();
  const failures: PlacementFailure[] = [];
  for (const strategy of request.strategies) {
    const place = request.checksLimits ? arrangeWithinLimits : arrange;
    const requests = strategy(trial, counts);
    const preferred = withoutLastResorts(trial.view, requests);
    if (preferred) {
      const kept = trial.mark();
      if (!(yield* place(trial, preferred))) return null;
      trial.undoTo(kept);
      trial.renewBudget();
    }
    const failure = yield* place(trial, requests);
    if (!failure) return null;
    failures.unshift(failure);
    trial.undoTo(mark);
    yield trial.takeSteps();
  }
  return failures.find(({ breach }) => breach) ?? elementAt(failures, 0);
}

/** A number of copies for each reservation that is known to fit, and a function that places them. */
export interface FittingCounts {
  readonly counts: readonly number[];
  readonly place: () => void;
  /** False if a greater count failed only because the search ran out of steps. */
  readonly exhaustive: boolean;
}

/**
 * Raises one reservation's count as far as it fits. If a failure says how many copies are missing, the next
 * guess skips that many. Otherwise the search bisects.
 */
export function* raiseCount(
  trial: Trial,
  request: AdmissionRequest,
  known: FittingCounts,
  index: number,
  hint: PlacementFailure | null = null,
): Work<FittingCounts> {
  const mostAfter = (failure: PlacementFailure, tried: number): number => {
    const { shortage } = failure;
    const allocationsPerCopy = request.lease.reservations[index]?.standby ? 2 : 1;
    return tried - (shortage?.request.index === index ? Math.ceil(shortage.missing / allocationsPerCopy) : 1);
  };
  let fit = known;
  let most = elementAt(request.most, index);
  if (hint?.shortage?.request.index === index && request.most.length === 1) most = mostAfter(hint, most);
  for (let guess = most; elementAt(fit.counts, index) < most; ) {
    const mark = trial.mark();
    const counts = fit.counts.with(index, guess);
    const failure = yield* placeCounts(trial, request, counts);
    fit = failure
      ? { ...fit, exhaustive: fit.exhaustive && failure.exhaustive }
      : { ...fit, counts, place: trial.undoTo(mark) };
    if (failure) most = mostAfter(failure, guess);
    guess = failure && most < guess - 1 ? most : Math.ceil((elementAt(fit.counts, index) + most) / 2);
  }
  return fit;
}

/**
 * Places as many copies as fit, earlier reservations first. If too few fit, it leaves the trial as it was.
 */
export function* placeMost(
  trial: Trial,
  request: AdmissionRequest,
): Work<PlacementFailure | Pick<FittingCounts, 'exhaustive'>> {
  const { least, most } = request;
  const mark = trial.mark();
  const isRange = !isSame(least, most);
  trial.isOptional = isRange;
  const failureOfMost = yield* placeCounts(trial, request, most);
  if (!failureOfMost) return { exhaustive: true };
  if (!isRange) return failureOfMost;
  // An offer is found by trying only the fewest copies. They get the whole budget here too, so that every
  // offer can be booked.
  trial.renewBudget();
  trial.isOptional = false;
  const failure = yield* placeCounts(trial, request, least);
  if (failure) return failure;
  let fit: FittingCounts = { counts: least, place: trial.undoTo(mark), exhaustive: true };
  trial.isOptional = true;
  for (const index of most.keys()) fit = yield* raiseCount(trial, request, fit, index, failureOfMost);
  fit.place();
  return fit;
}

/**
 * Marks as `awaited` each allocation that a lease gains after it became active, unless it can be used at
 * once. The lease must still be booked in the trial.
 */
function markAwaited({ state, now }: View, placed: Lease): Lease {
  const previous = state.records.leases.get(placed.id);
  if (!previous || previous.activeSince === null || lendsUntil(placed) !== null) return placed;
  const allocationsBefore = new Map(
    state.bookingsOf(previous).map(({ slot, allocation }) => [slot, allocation]),
  );
  return mapAllocations(placed, (allocation, index) => {
    const schedule = state.inventory.get(allocation.provider);
    const { unlendable, lent, shape, provider } = schedule;
    const isUnchanged =
      !allocation.awaited && isSame(allocationsBefore.get(slotOf(index, allocation)), allocation);
    const end = endOf(placed) + provider.cleaningSeconds;
    // Capacity that is free now may be what a later lease counts on until the jobs have left.
    const uses = shape.loadOf(allocation);
    const isClear =
      provider.driver === null &&
      unlendable.fits(now, now + 1, lent.within(uses)) &&
      readyFrom(now, schedule, now, end, shape.none(), uses) === now;
    return isUnchanged || isClear ? allocation : { ...allocation, awaited: true };
  });
}

/**
 * Marks as `broken` each allocation on a lost provider. A copy that is made smaller there is placed anew, and
 * would lose its mark.
 */
export function markBroken({ state }: View, placed: Lease): Lease {
  return mapAllocations(placed, (allocation) =>
    isProviderLost(state.inventory.get(allocation.provider).provider, placed, allocation)
      ? { ...allocation, broken: true }
      : allocation,
  );
}

/** A lease as it was placed, and the other leases that must move for it. */
export interface Admitted {
  readonly lease: Lease;
  readonly moved: readonly Lease[];
}

/** Returns the leases, other than the subject, that have other places in a trial than they had. */
export function movedLeases(trial: Trial): Lease[] {
  return trial.touchedLeases().flatMap((stored) => {
    const lease = trial.placed(stored);
    return isSame(lease.reservations, stored.reservations) ? [] : lease;
  });
}

/**
 * Reads the result from a trial in which the subject is placed. It also unbooks the subject from the trial.
 */
export function readAdmitted(trial: Trial): Admitted {
  const placed = markAwaited(trial.view, trial.placed(trial.subject));
  const moved = movedLeases(trial);
  trial.unbookSubject();
  const releaseIfIdleSeconds =
    idleLimitOn(trial.view, placed)?.limit.releaseIfIdleSeconds ?? placed.releaseIfIdleSeconds;
  return { lease: { ...placed, readyAt: readyAtOf(trial.view, placed), releaseIfIdleSeconds }, moved };
}

/** A placed lease or a failure, and the steps that the search took. */
export type Outcome = { readonly steps: number } & (Admitted | PlacementFailure);

/** Caches the providers that match a lease's selectors, and its candidates. It holds no what-if at its pauses. */
export function* matchSelectors(view: View, lease: Lease): Work<void> {
  const { inventory } = view.state;
  for (const reservation of lease.reservations) {
    const { where, prefer, avoid } = reservation;
    for (const selector of [where, prefer, avoid]) {
      const before = inventory.selectorSteps;
      if (selector !== undefined) inventory.matching(selector);
      if (inventory.selectorSteps > before) yield inventory.selectorSteps - before;
    }
    // One reservation is ranked as soon as placement begins, so only several need pauses between them.
    if (lease.reservations.length === 1) return;
    const before = inventory.selectorSteps;
    candidatesFor(inventory, needOf(view, lease, reservation));
    if (inventory.selectorSteps > before) yield inventory.selectorSteps - before;
  }
}

/** Finds where a lease would go, and which leases would move for it. It changes nothing. */
export function* findAdmission(view: View, request: AdmissionRequest, options?: TrialOptions): Work<Outcome> {
  yield* matchSelectors(view, request.lease);
  function* attempt(trial: Trial): Work<Outcome> {
    const result = yield* placeMost(trial, request);
    if ('unplaced' in result) return { ...result, steps: trial.steps };
    const { lease, moved } = readAdmitted(trial);
    return { lease, moved, steps: trial.steps + STEPS_PER_MOVE * moved.length };
  }
  return yield* Trial.runInSteps(view, request.lease, attempt, options);
}

/** Stores the moves of other leases that an outcome needs. */
export function storeMoves(draft: Draft, outcome: Outcome): Outcome {
  for (const lease of 'moved' in outcome ? outcome.moved : []) {
    draft.asSystem(() => draft.revise('leases', lease, 'lease.moved'));
  }
  return outcome;
}

/**
 * Stores the moves of other leases, and returns the placed lease for the caller to store. On a failure it
 * changes nothing. It does all its work at once, so a caller's command uses `admit` instead.
 */
export function tryToAdmit(draft: Draft, request: AdmissionRequest, options?: TrialOptions): Outcome {
  return storeMoves(draft, finish(findAdmission(draft, request, options)));
}
