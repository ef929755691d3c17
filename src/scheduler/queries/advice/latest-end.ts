import { BOUNDS } from '../../../model/bounds.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import { placeCounts } from '../../admission/admit.ts';
import { allowancesOn } from '../../admission/limits/check.ts';
import { admissionRequestFor } from '../../admission/request.ts';
import type { ResumableSearch } from '../../admission/resumable-search.ts';
import { latestEndAsPlaced } from '../../admission/window-bounds.ts';
import { lastOpenEndBefore } from '../../placement/candidates/need.ts';
import { Trial } from '../../placement/request/trial.ts';
import type { View } from '../../state/draft.ts';
import type { Work } from '../../state/work.ts';

const BUDGET = 2_000_000;

/**
 * The result of trying one end. If it fits, so does `end`, which may be later. If not, neither does `end`,
 * which may be earlier.
 */
interface Probe {
  readonly fits: boolean;
  readonly end: number;
  readonly steps: number;
}

function probe(view: View, lease: Lease, end: number): Work<Probe> {
  const request = admissionRequestFor(view, { ...lease, end });
  // The end that a lease has fits unchecked, even on a draining provider, so it says nothing of a later one.
  const stored = view.state.records.leases.get(lease.id);
  const mayLeap = end !== stored?.end && allowancesOn(view, lease).length === 0;
  return Trial.runInSteps(view, request.lease, function* (trial) {
    const failure = yield* placeCounts(trial, request, request.least);
    // A shortage says nothing of an end that is early enough for more providers to be open.
    const known = failure
      ? Math.min(end, Math.max(failure.shortage?.from ?? Infinity, lastOpenEndBefore(view, end)) + 1)
      : Math.max(end, mayLeap ? latestEndAsPlaced(trial) : end);
    return { fits: !failure, end: known, steps: trial.steps };
  });
}

/**
 * Finds the latest end before `wanted`'s to which a stored lease could be changed, or null if even its
 * present end fails. It bisects, but every other probe is one second past the best end so far, since that end
 * is usually the answer.
 */
export function* findLatestEnd(first: View, wanted: Lease): ResumableSearch<number | null> {
  const stored = first.state.records.leases.get(wanted.id);
  if (!stored || stored.end === null) return null;
  let view = first;
  let tooLate = Math.min(endOf(wanted), first.now + BOUNDS.horizonSeconds + 1);
  let guess = Math.max(stored.end, wanted.start + 1, first.now + 1);
  let latest: number | null = null;
  for (let round = 0, budget = BUDGET; guess < tooLate && budget > 0; round++) {
    const found = yield* probe(view, wanted, guess);
    budget -= found.steps;
    if (found.fits) latest = Math.min(found.end, tooLate - 1);
    else tooLate = found.end;
    if (latest === null) break;
    guess = round % 2 === 0 ? latest + 1 : Math.max(latest + 1, Math.floor((latest + tooLate) / 2));
    view = yield;
    if (view.state.records.leases.get(wanted.id)?.version !== stored.version || guess <= view.now) break;
  }
  return latest;
}

/**
 * Finds the latest end to which its holder could extend a lease, within limits. It is `Infinity` if only the
 * horizon is in the way.
 */
export function* latestEndOf(view: View, lease: Lease): ResumableSearch<number> {
  const horizon = view.now + BOUNDS.horizonSeconds;
  const found = yield* findLatestEnd(view, {
    ...lease,
    end: horizon + 1,
    overridesLimits: false,
    waivedLimits: [],
  });
  return found === horizon ? Infinity : (found ?? endOf(lease));
}
