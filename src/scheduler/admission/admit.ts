import { endOf, type Lease, lendsUntil, mapAllocations } from '../../model/lease.ts';
import { Refusal } from '../../model/refusal.ts';
import { isSame } from '../../model/values/patch.ts';
import { arrange, type PlacementFailure } from '../placement/arrange.ts';
import { Trial, type TrialOptions } from '../placement/request/trial.ts';
import { readyAtOf, readyFrom } from '../preemption/readiness.ts';
import { slotOf } from '../state/booking.ts';
import type { Draft, View } from '../state/draft.ts';
import { isLost } from './damage.ts';
import { idleLimitOn } from './limits/check.ts';
import { arrangeWithinLimits, certainBreach } from './limits/placement.ts';
import { LimitExceeded } from './limits/refusal.ts';
import { type Request, requestFor } from './request.ts';

/** A refusal for lack of room. It keeps its request, so that the longer search for advice can run outside the lock. */
export class NoCapacity extends Refusal {
  readonly request: Request;
  /** Where the lease is one of several, what comes before the cause. */
  readonly preface: string;
  /** Of the reservation that found no room. */
  readonly index: number;

  constructor(
    request: Request,
    { exhaustive, unplaced: ask }: PlacementFailure,
    preface = '',
    extras: Refusal['extras'] = {},
  ) {
    const detail = `There is no room for reservation ${ask.index + 1}; try another window, fewer copies or a wider selector`;
    super('no-capacity', preface + detail, { exhaustive, ...extras });
    this.request = request;
    this.preface = preface;
    this.index = ask.index;
  }
}

/**
 * The one way that a lease gets capacity: every booking, edit, forecast, offer and repair comes through
 * here. Places the request in the trial with these counts, or leaves the trial as it was.
 */
export function attempt(trial: Trial, request: Request, counts: readonly number[]): PlacementFailure | null {
  const mark = trial.mark();
  const misses: PlacementFailure[] = [];
  for (const approach of request.approaches) {
    const miss = (request.heedsLimits ? arrangeWithinLimits : arrange)(trial, approach(trial, counts));
    if (!miss) return null;
    misses.unshift(miss);
    trial.undoTo(mark);
  }
  return misses.find(({ breach }) => breach) ?? (misses[0] as PlacementFailure);
}

/** Counts that fit, and a function that places them. */
export interface Fit {
  readonly counts: readonly number[];
  readonly place: () => void;
  /** No greater count was turned down for lack of budget. */
  readonly exhaustive: boolean;
}

/** Raises one reservation's count as far as fits. A shortage tells where to look; otherwise it bisects. */
export function raised(
  trial: Trial,
  request: Request,
  known: Fit,
  index: number,
  hint: PlacementFailure | null = null,
): Fit {
  const boundBy = (miss: PlacementFailure, tried: number): number => {
    const { shortage } = miss;
    const seatsPerCopy = request.lease.reservations[index]?.standby ? 2 : 1;
    return tried - (shortage?.request.index === index ? Math.ceil(shortage.missing / seatsPerCopy) : 1);
  };
  let fit = known;
  let most = request.most[index] as number;
  if (hint?.shortage?.request.index === index && request.most.length === 1) most = boundBy(hint, most);
  for (let guess = most; (fit.counts[index] as number) < most; ) {
    const mark = trial.mark();
    const counts = fit.counts.with(index, guess);
    const miss = attempt(trial, request, counts);
    fit = miss
      ? { ...fit, exhaustive: fit.exhaustive && miss.exhaustive }
      : { ...fit, counts, place: trial.undoTo(mark) };
    if (miss) most = boundBy(miss, guess);
    guess = miss && most < guess - 1 ? most : Math.ceil(((fit.counts[index] as number) + most) / 2);
  }
  return fit;
}

/** Places as many copies as fit, earlier reservations first, or leaves the trial as it was if too few do. */
export function placeMost(trial: Trial, request: Request): PlacementFailure | Pick<Fit, 'exhaustive'> {
  const { least, most } = request;
  const mark = trial.mark();
  const fullMiss = attempt(trial, request, most);
  if (!fullMiss) return { exhaustive: true };
  if (isSame(least, most)) return fullMiss;
  // An offer tries only the fewest copies, and must be bookable.
  trial.renewBudget();
  const miss = attempt(trial, request, least);
  if (miss) return miss;
  const fewest: Fit = { counts: least, place: trial.undoTo(mark), exhaustive: true };
  const fit = most.reduce((known, _, index) => raised(trial, request, known, index, fullMiss), fewest);
  fit.place();
  return fit;
}

/** Marks what a lease that has been active gains while jobs are still on it. Its bookings must be held. */
function markAwaited({ state, now }: View, placed: Lease): Lease {
  const previous = state.records.leases.get(placed.id);
  if (!previous || previous.activeSince === null || lendsUntil(placed) !== null) return placed;
  const had = new Map(state.bookingsOf(previous).map(({ slot, allocation }) => [slot, allocation]));
  return mapAllocations(placed, (allocation, index) => {
    const schedule = state.inventory.get(allocation.provider);
    const { unlendable, lent, shape, provider } = schedule;
    const isOwn = !allocation.awaited && isSame(had.get(slotOf(index, allocation)), allocation);
    const end = endOf(placed) + provider.cleaningSeconds;
    // Room that is free now may be what a later lease counts on until the jobs have left.
    const uses = shape.loadOf(allocation);
    const isClear =
      provider.driver === null &&
      unlendable.fits(now, now + 1, lent.within(uses)) &&
      readyFrom(now, schedule, now, end, shape.none(), uses) === now;
    return isOwn || isClear ? allocation : { ...allocation, awaited: true };
  });
}

/** A copy that is made smaller where it is stays broken if its provider is down. */
function markLost({ state }: View, placed: Lease): Lease {
  return mapAllocations(placed, (allocation) =>
    isLost(state.inventory.get(allocation.provider).provider, placed, allocation)
      ? { ...allocation, broken: true }
      : allocation,
  );
}

/** A lease as placed, and the others that must move for it. */
export interface Admitted {
  readonly lease: Lease;
  readonly moved: readonly Lease[];
}

/** Reads the result off a trial in which the subject is placed, and lifts the subject. */
export function admittedIn(trial: Trial): Admitted {
  const placed = markAwaited(trial.view, trial.placed(trial.subject));
  const moved = trial.touchedLeases().flatMap((stored) => {
    const lease = trial.placed(stored);
    return isSame(lease.reservations, stored.reservations) ? [] : lease;
  });
  trial.unbookSubject();
  const releaseIfIdleSeconds =
    idleLimitOn(trial.view, placed)?.limit.releaseIfIdleSeconds ?? placed.releaseIfIdleSeconds;
  return { lease: { ...placed, readyAt: readyAtOf(trial.view, placed), releaseIfIdleSeconds }, moved };
}

/** Moves what must move and returns the lease placed, for the caller to store; or changes nothing. */
export function tryToAdmit(
  draft: Draft,
  request: Request,
  options?: TrialOptions,
): { readonly steps: number } & (Admitted | PlacementFailure) {
  const outcome = Trial.run(
    draft,
    request.lease,
    (trial) => {
      const result = placeMost(trial, request);
      return { ...('unplaced' in result ? result : admittedIn(trial)), steps: trial.steps };
    },
    options,
  );
  for (const lease of 'moved' in outcome ? outcome.moved : []) {
    draft.asSystem(() => draft.revise('leases', lease, 'lease.moved'));
  }
  return outcome;
}

/** As `tryToAdmit`, but refuses. `wanted` is a new lease, or a stored one as it should become. */
export function admit(draft: Draft, wanted: Lease, request = requestFor(draft, wanted)): Lease {
  const outcome = tryToAdmit(draft, request);
  if (!('unplaced' in outcome)) return markLost(draft, outcome.lease);
  const breach = outcome.breach ?? Trial.run(draft, wanted, (trial) => certainBreach(trial, request.least));
  throw breach ? new LimitExceeded(wanted, breach) : new NoCapacity(request, outcome);
}
