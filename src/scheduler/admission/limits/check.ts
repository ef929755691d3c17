import type { Allocation } from '../../../model/allocation.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { isTentative } from '../../../model/lease-status.ts';
import type { Breach, Excess, LimitCase } from '../../placement/request/limit-breach.ts';
import type { View } from '../../state/draft.ts';
import type { TrackedLimit } from '../../state/limits.ts';
import { firstDoubt, overBudget } from './budget.ts';
import { overAhead, overConcurrent, overDuration, roomBeside } from './rules.ts';

/** Where the quick bound is in doubt, offers look for the end of a stretch in steps of this share of a budget's window. */
const DOUBTFUL_STEP = 1 / 64;

export function allowancesOn({ state }: View, lease: Lease): readonly TrackedLimit[] {
  return lease.overridesLimits ? [] : state.limits.of(lease.project);
}

function exemptUntil({ now }: View, { limit }: TrackedLimit): number {
  return now + (limit.exemptWithinSeconds ?? -Infinity);
}

/** Runs `judge` while the lease's account holds only the others, and its own past. Null if the limit binds none of it. */
function judged<T>(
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
  // A hold that is being confirmed is looked at afresh.
  const granted = isTentative(stored) && !isTentative(lease) ? null : { lease: stored, use: before };
  const { held } = allowance.accountOf(lease.user);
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
  const excess = endOf(lease) > exempt && judged(view, allowance, lease, allocations, excessOf);
  if (!excess) return null;
  const waivedAt = endOf(lease) - (exempt - view.now);
  const passesAt = Math.min(excess.passesAt ?? Infinity, waivedAt <= lease.start ? waivedAt : Infinity);
  const lastExemptStart = lease.end === null ? -Infinity : exempt - (lease.end - lease.start);
  return { ...excess, allowance, passesAt, holdsFrom: Math.max(excess.holdsFrom, lastExemptStart + 1) };
}

/** The first limit that a lease would break with these allocations. An edit breaks one only by what it adds. */
export function breachOf(view: View, lease: Lease, allocations: readonly Allocation[]): Breach | null {
  for (const allowance of allowancesOn(view, lease)) {
    const breach = breachUnder(view, allowance, lease, allocations);
    if (breach) return breach;
  }
  return null;
}

/** An end up to which a lease that passes, if it were slid later, is taken to go on passing. */
export function passesUntil(view: View, lease: Lease, allocations: readonly Allocation[]): number {
  const end = endOf(lease);
  const until = (subject: LimitCase): number => {
    const { allowance, use } = subject;
    const { held } = allowance.accountOf(lease.user);
    const step = Math.ceil((allowance.limit.budget?.perSeconds ?? 0) * DOUBTFUL_STEP);
    const times = allowance.classes.flatMap((_, column) => [
      held.firstOver(use.start, Infinity, roomBeside(subject, column)),
      Math.max(end + step, firstDoubt(subject, column, Infinity)),
    ]);
    return Math.max(end, exemptUntil(view, allowance), Math.min(...times));
  };
  return Math.min(
    ...allowancesOn(view, lease).map(
      (allowance) => judged(view, allowance, lease, allocations, until) ?? Infinity,
    ),
  );
}

/** The limit with the shortest `releaseIfIdle` of those that bind a placed lease. */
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
