// Checks a placed lease against its project's limits. The rules themselves are in rules.ts and budget.ts.

import type { Allocation } from '../../../model/allocation.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { isTentative } from '../../../model/lease-status.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Breach, Excess, LimitCase } from '../../placement/request/limit-breach.ts';
import type { View } from '../../state/draft.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import { firstPossibleOverspend, overBudget } from './budget.ts';
import { boundsForOthers, overAhead, overConcurrent, overDuration } from './rules.ts';

/**
 * Where the quick bound cannot decide, the search for offers advances by this fraction of a budget's window.
 */
const BUDGET_SEARCH_STEP = 1 / 64;

/** Returns the limits that may apply to a lease, each with its accounts. */
export function allowancesOn({ state }: View, lease: Lease): readonly TrackedLimit[] {
  const { overridesLimits, waivedLimits, project } = lease;
  const all = overridesLimits ? [] : state.limits.of(project);
  if (waivedLimits.length === 0) return all;
  // A limit is known by its content, so one that has been changed since the approval binds again.
  return all.filter(({ limit }) => !waivedLimits.some((waived) => isSame(waived, limit)));
}

/** A lease that ends by this time is exempt from the limit. */
function exemptUntil({ now }: View, { limit }: TrackedLimit): number {
  return now + (limit.exemptWithinSeconds ?? -Infinity);
}

/**
 * Runs `judge` with the lease's stored future taken out of its account, so that an edit is not counted twice.
 * Returns null if the limit applies to none of the allocations.
 */
function judgeAgainstOthers<T>(
  view: View,
  allowance: TrackedLimit,
  lease: Lease,
  allocations: readonly Allocation[],
  judge: (subject: LimitCase) => T,
): T | null {
  const { now, state } = view;
  const use = allowance.useOf(allocations, Math.max(lease.start, now), endOf(lease));
  if (!use) return null;
  const stored = state.records.leases.get(lease.id);
  const before = stored && allowance.useOf(allocationsOf(stored), Math.max(stored.start, now), endOf(stored));
  if (!stored || !before) return judge({ allowance, lease, now, use, granted: null, allocations });
  // A hold that is being confirmed is checked like a new lease, and so is a lease that comes into another account.
  const isTransferred = allowance.limit.perUser === true && stored.user !== lease.user;
  const isNew = isTransferred || (isTentative(stored) && !isTentative(lease));
  const granted = isNew ? null : { lease: stored, use: before };
  const { held } = allowance.accountOf(stored.user);
  return state.journal.whatIf(() => {
    held.add(before.start, before.end, before.row, -1);
    state.journal.record(() => held.add(before.start, before.end, before.row));
    return judge({ allowance, lease, now, use, granted, allocations });
  });
}

function excessOf(subject: LimitCase): Excess | null {
  let excess = overDuration(subject) ?? overAhead(subject);
  for (const column of subject.allowance.classes.keys())
    excess ??= overConcurrent(subject, column) ?? overBudget(subject, column);
  return excess;
}

export function breachUnder(
  view: View,
  allowance: TrackedLimit,
  lease: Lease,
  allocations: readonly Allocation[],
): Breach | null {
  const exempt = exemptUntil(view, allowance);
  const excess = endOf(lease) > exempt && judgeAgainstOthers(view, allowance, lease, allocations, excessOf);
  if (!excess) return null;
  const waivedAt = endOf(lease) - (exempt - view.now);
  const passesAt = Math.min(excess.passesAt ?? Infinity, waivedAt <= lease.start ? waivedAt : Infinity);
  const lastExemptStart = lease.end === null ? -Infinity : exempt - (lease.end - lease.start);
  // An earlier start may keep enough of the lease out of dates that are still to come.
  const lastFreeStart = allowance.dates.start > view.now ? lease.start - 1 : -Infinity;
  const holdsFrom = Math.max(excess.holdsFrom, lastExemptStart + 1, lastFreeStart + 1);
  return {
    ...excess,
    allowance,
    passesAt,
    holdsFrom,
    retryAt: Math.min(excess.retryAt, allowance.dates.end),
  };
}

/**
 * Returns the first limit that a lease would break with these allocations. An edit breaks a limit only by
 * what it adds.
 */
export function breachOf(view: View, lease: Lease, allocations: readonly Allocation[]): Breach | null {
  for (const allowance of allowancesOn(view, lease)) {
    const breach = breachUnder(view, allowance, lease, allocations);
    if (breach) return breach;
  }
  return null;
}

/**
 * For a lease that passes its limits, returns an end up to which it is assumed to pass if its window is moved
 * later.
 */
export function passesUntil(view: View, lease: Lease, allocations: readonly Allocation[]): number {
  const end = endOf(lease);
  const until = (subject: LimitCase): number => {
    const { allowance, use } = subject;
    const { held } = allowance.accountOf(lease.user);
    const step = Math.ceil((allowance.limit.budget?.perSeconds ?? 0) * BUDGET_SEARCH_STEP);
    const { maxDurationSeconds = Infinity, maxAheadSeconds = Infinity } = allowance.limit;
    // A lease that begins before the limit's dates has more of itself within them the later it is.
    const isEntering = lease.start < use.start;
    const times = allowance.classes.flatMap((_, column) => [
      held.firstOver(use.start, Infinity, boundsForOthers(subject, column)),
      isEntering && step > 0
        ? end + step
        : Math.max(end + step, firstPossibleOverspend(subject, column, Infinity)),
    ]);
    if (isEntering && end - lease.start > maxDurationSeconds) times.push(use.start + maxDurationSeconds);
    if (allowance.dates.end < Infinity) times.push(view.now + maxAheadSeconds + end - lease.start);
    return Math.max(end, exemptUntil(view, allowance), Math.min(...times));
  };
  const untilBound = (allowance: TrackedLimit): number =>
    end <= allowance.dates.start && allowance.rowOf(allocations) ? allowance.dates.start : Infinity;
  return Math.min(
    ...allowancesOn(view, lease).map(
      (allowance) => judgeAgainstOthers(view, allowance, lease, allocations, until) ?? untilBound(allowance),
    ),
  );
}

/**
 * Returns the limit that imposes the shortest `releaseIfIdle` on a placed lease, if that is shorter than the
 * lease's own.
 */
export function idleLimitOn(view: View, lease: Lease): TrackedLimit | undefined {
  const secondsOf = ({ limit }: TrackedLimit): number => limit.releaseIfIdleSeconds ?? Infinity;
  return allowancesOn(view, lease)
    .filter(
      (allowance) =>
        secondsOf(allowance) < (lease.releaseIfIdleSeconds ?? Infinity) &&
        endOf(lease) > exemptUntil(view, allowance),
    )
    .filter((allowance) => allowance.useOf(allocationsOf(lease), lease.start, endOf(lease)))
    .sort((a, b) => secondsOf(a) - secondsOf(b))[0];
}
