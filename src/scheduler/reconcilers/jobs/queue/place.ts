/** Chooses where a borrower starts now, among the gaps that the providers have. */

import type { Allocation } from '../../../../model/allocation.ts';
import { isDivisible, type Job, remainingSeconds } from '../../../../model/job.ts';
import type { Lease } from '../../../../model/lease.ts';
import { groupBy, sortedBy } from '../../../../model/values/lists.ts';
import type { View } from '../../../state/draft.ts';
import { groupKeyOf } from '../../../state/job-queue.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import { type Gap, gapsOn, isLongEnough } from '../gaps.ts';
import { hasRelations, withinRelations } from '../relations.ts';
import type { PassClaims } from '../serve.ts';
import { swapsFor } from '../spare-jobs.ts';
import { type CountedGap, countedGaps, horizonFor, mayCount } from './by-count.ts';
import { providersFor } from './order.ts';

export interface BorrowedPlace {
  readonly allocations: readonly Allocation[];
  readonly expectedUntil: number | null;
  /** The time from which a head of the queue has claimed some of the place. */
  readonly claimedFrom: number;
  /** The pending leases that must move before the job starts. */
  readonly moved?: readonly Lease[];
}

function providerOf({ allocation }: Gap): string {
  return allocation.provider;
}

/** Returns the gaps that last until `end`, shortest first. A provider's gaps stay together, as each assumes those before it. */
function shortestFirst(gaps: readonly Gap[], end: number): Gap[] {
  const enough = gaps.filter(({ goneBy, claimedFrom }) => Math.min(goneBy, claimedFrom) >= end);
  return sortedBy(groupBy(enough, providerOf).values(), ([first]) => [(first as Gap).goneBy]).flat();
}

/** Counts the waiting jobs to which this job leaves the longer gaps, when there are too few gaps for them all. */
function countRivals({ state }: View, job: Job): number {
  return job.durationSeconds === null ? 0 : (state.waiting.groups.get(groupKeyOf(job))?.size ?? 1) - 1;
}

/**
 * Chooses one gap for each copy:
 * 1. A job that must resume where it ran sends each copy back to the provider that has its checkpoint.
 * 2. Any other job prefers its project's own providers, and then the longest gaps.
 * 3. If gaps are scarce, a job with a duration takes the shortest gaps that let it run just as long.
 */
function chooseGaps(view: View, job: Job, gaps: readonly Gap[]): Gap[] {
  if (job.homes) {
    const byHome = groupBy(gaps, providerOf);
    return job.homes.map((home) => byHome.get(home)?.shift() as Gap);
  }
  const { count } = job.demand;
  const own = new Set(view.state.inventory.ownedBy(job.project).map(({ name }) => name));
  const end = view.now + remainingSeconds(job);
  const lastsUntil = ({ goneBy, claimedFrom }: Gap): number =>
    Math.min(goneBy, claimedFrom < end ? claimedFrom : Infinity);
  const bestFirst = sortedBy(gaps, (gap) => [Number(!own.has(providerOf(gap))), -lastsUntil(gap)]);
  const longest = bestFirst.slice(0, count);
  if (own.size > 0 || gaps.length >= count + countRivals(view, job)) return longest;
  return shortestFirst(gaps, Math.min(end, ...longest.map(lastsUntil))).slice(0, count);
}

/** Keeps the gaps among which any choice obeys a job's `together` and `apart`. The gaps are given best first. */
function related<G extends Gap>({ state }: View, job: Job, gaps: readonly G[]): readonly G[] {
  return job.homes ? gaps : withinRelations(job.demand, gaps, (gap) => state.inventory.get(providerOf(gap)));
}

function placeIn(
  chosen: readonly Gap[],
  neededAt = Math.min(...chosen.map((gap) => gap.neededAt)),
): BorrowedPlace {
  return {
    allocations: chosen.map(({ allocation }, copy) => ({ ...allocation, copy })),
    expectedUntil: neededAt === Infinity ? null : neededAt,
    claimedFrom: Math.min(...chosen.map((gap) => gap.claimedFrom)),
  };
}

/** Returns a place for a job whose gaps are too short as they are, if it fits by count. The fewest leases should move. */
function placeByCount(
  view: View,
  job: Job,
  gaps: readonly Gap[],
  passClaims: PassClaims | null,
): BorrowedPlace | null {
  const { now, state } = view;
  const { count } = job.demand;
  const size = jobSizeOf(job);
  // A job that may be recalled for a head must know which hosts that head will take.
  const terms = { horizon: horizonFor(now, size), passClaims, mayPassClaim: !isDivisible(job) };
  const counted = countedGaps(view, providersFor(state.inventory, job).all, gaps, terms);
  const usable = counted.filter((gap) => isLongEnough(gap, size, now));
  const chosen = related<CountedGap>(
    view,
    job,
    sortedBy(usable, ({ neededAt }) => [-neededAt]),
  ).slice(0, count);
  if (chosen.length < count) return null;
  const hosts = new Map(chosen.map((gap) => [state.inventory.get(providerOf(gap)), gap.partners]));
  const swaps = swapsFor(view, job, hosts, now + size.gapSeconds);
  return swaps && { ...placeIn(chosen, swaps.neededAt), moved: swaps.moved };
}

/** Returns the best place for a job, or null if its copies cannot all start now without delaying a head of the queue. */
export function placeJob(
  view: View,
  job: Job,
  passClaims: PassClaims | null = null,
  among = providersFor(view.state.inventory, job).all,
): BorrowedPlace | null {
  const { inventory } = view.state;
  const { demand } = job;
  const size = jobSizeOf(job);
  const seen: Gap[] = [];
  const usable: Gap[] = [];
  // Nothing is better than a gap with no end, except a gap on a provider that the job's project owns.
  let endlessWanted =
    inventory.ownedBy(job.project).length > 0 || hasRelations(demand)
      ? Infinity
      : demand.count + countRivals(view, job);
  for (const schedule of among) {
    if (demand.resources && !schedule.shape.covers(demand.resources)) continue;
    for (const gap of gapsOn(view, schedule, demand, passClaims, job)) {
      seen.push(gap);
      if (!isLongEnough(gap, size, view.now)) break;
      usable.push(gap);
      if (gap.goneBy === Infinity && gap.claimedFrom === Infinity) endlessWanted--;
    }
    if (endlessWanted <= 0) break;
  }
  const allowed = hasRelations(demand)
    ? related(
        view,
        job,
        sortedBy(usable, ({ goneBy }) => [-goneBy]),
      )
    : usable;
  if (allowed.length >= demand.count) return placeIn(chooseGaps(view, job, allowed));
  return seen.length >= demand.count && mayCount(view, job)
    ? placeByCount(view, job, seen, passClaims)
    : null;
}
