/** Makes a gap longer for a job, by trading a pending lease from an idle host to a busy one. */

import { isDivisible, type Job } from '../../../../model/job.ts';
import { jobStopsAt } from '../../../state/agenda.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { Gap } from '../gaps.ts';
import { planReclaims } from '../reclaim.ts';
import { moveLeaseToSpareJobs } from '../spare-jobs.ts';

/**
 * Whether pending leases may be moved for a job. That is worth it only if the job needs whole hosts for its
 * whole duration.
 */
export function mayTrade({ policy }: View, job: Job): boolean {
  return policy.makeRoom && !isDivisible(job) && !job.demand.resources && job.reclaims === 0;
}

/**
 * Returns when a host is next booked after `time`, or null if that booking is not free to go on any other
 * host.
 */
function nextTradable({ unlendable, bookings }: Schedule, time: number): number | null {
  const next = unlendable.firstUse(time, Infinity);
  if (next === Infinity) return next;
  const isMovable = bookings
    .overlapping(next, next + 1)
    .every(
      ({ reservation, start }) => reservation && start >= time && !reservation.pinned && !reservation.where,
    );
  return isMovable ? next : null;
}

/** Returns when the jobs and the lease that are on a host now will have ended. */
function vacantFrom({ loans, bookings }: Schedule, now: number): number {
  let time = now;
  for (const { job } of loans.values()) time = Math.max(time, jobStopsAt(job));
  for (const { end } of bookings.overlapping(now, now + 1)) time = Math.max(time, end);
  return time;
}

/**
 * Returns the gaps that idle hosts would have if they traded their next leases to hosts that are busy now and
 * vacant by then. Each busy host takes the earliest lease that it can, which leaves the latest to the idle.
 *
 *     idle  .....[lease]....        idle  ................
 *     busy  ===.............   →    busy  ===..[lease]....
 */
export function tradedGaps(
  { now, policy, state }: View,
  hosts: readonly Schedule[],
  gaps: readonly Gap[],
): Gap[] {
  // If the lease does not move after all, the job's notice and `minRun` must still be kept.
  const safeUntil = now + Math.max(policy.maxNoticeSeconds, policy.maxMinRunSeconds) + 1;
  const trades = ({ allocation, goneBy }: Gap): boolean =>
    goneBy > safeUntil && nextTradable(state.inventory.get(allocation.provider), now) !== null;
  const idle = gaps.filter(trades).sort((a, b) => a.goneBy - b.goneBy || 0);
  const nexts = idle.map(({ goneBy }) => goneBy);
  const vacancies: number[] = [];
  for (const schedule of (nexts[0] ?? Infinity) < Infinity ? hosts : []) {
    const vacant = vacantFrom(schedule, now);
    const next = vacant > now && vacant < Infinity ? nextTradable(schedule, vacant) : null;
    if (next === null) continue;
    vacancies.push(vacant);
    nexts.push(Math.max(vacant, next - schedule.provider.reclaimMarginSeconds));
  }
  const inOrder = new Float64Array(vacancies).sort();
  let taken = 0;
  const left = new Float64Array(nexts).sort().filter((next) => {
    const isTaken = (inOrder[taken] ?? Number.NaN) <= next;
    if (isTaken) taken++;
    return !isTaken;
  });
  const traded = new Map(idle.map((gap, at) => [gap, { ...gap, goneBy: left[at] as number }]));
  return gaps.map((gap) => traded.get(gap) ?? gap);
}

/** Moves the pending leases that stand in the way of a job that has just started on traded gaps. */
export function completeTrades(draft: Draft, started: Job): void {
  let job = draft.latest('jobs', started);
  const schedules = (job.run?.allocations ?? []).map(({ provider }) => draft.state.inventory.get(provider));
  while (
    job.run &&
    (job.run.expectedUntil ?? Infinity) < jobStopsAt(job) &&
    moveLeaseToSpareJobs(draft, [job])
  ) {
    planReclaims(draft, schedules);
    job = draft.latest('jobs', job);
  }
}
