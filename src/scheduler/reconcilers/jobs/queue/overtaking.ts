/** A job that can be interrupted may start ahead of a head of the queue. It is recalled when it alone keeps that head waiting. */

import {
  byPriorityThenAge,
  isDivisible,
  type Job,
  type RunningJob,
  remainingSeconds,
} from '../../../../model/job.ts';
import { earliestExit, plannedExit } from '../../../preemption/readiness.ts';
import { takeUntilFit } from '../../../preemption/victims.ts';
import type { View } from '../../../state/draft.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { NewRun } from '../../../transitions/job.ts';
import { yieldsAt } from '../gaps.ts';
import type { Eviction, Opening } from '../serve.ts';
import type { BorrowedPlace } from './place.ts';

const REASON = 'it started ahead of a job that has waited longer, which now needs its capacity';

/** Returns the run of a job that starts ahead of `heads`. A job that is sure to end soon needs no terms for a recall. */
export function runAheadOf(heads: readonly Job[], job: Job, place: BorrowedPlace, now: number): NewRun {
  const { allocations, expectedUntil, claimedFrom } = place;
  const run = { allocations, expectedUntil, deadline: null };
  const { backfillSeconds } = jobSizeOf(job);
  const overtaken = heads.filter(({ id, priority }) => id !== job.id && priority >= job.priority);
  if (overtaken.length === 0 || !isDivisible(job) || remainingSeconds(job) <= backfillSeconds) return run;
  const passed = {
    heads: overtaken.map(({ serial }) => serial),
    // The notice counts as part of the stay. Ending one second early leaves too little for another job to backfill.
    turnEnd: now + backfillSeconds - job.noticeSeconds - 1,
    recallAt: claimedFrom < now + remainingSeconds(job) ? claimedFrom - job.noticeSeconds : null,
  };
  return { ...run, passed };
}

/** Returns the jobs that overtook a head and must leave one provider for it. The oldest stay if they can. */
function overtakersInTheWay(
  now: number,
  head: Job,
  start: number,
  schedule: Schedule,
  load: Load,
): RunningJob[] {
  const staying = [...schedule.loans.values()].filter(({ job }) => plannedExit(job) > start);
  const youngestFirst = staying
    .filter(({ job }) => yieldsAt(job, head, now) <= start)
    .sort((a, b) => byPriorityThenAge(b.job, a.job));
  const total = staying.reduce((sum, loan) => sum.add(loan.load), load.copy());
  const end = start + jobSizeOf(head).gapSeconds + schedule.provider.reclaimMarginSeconds;
  const fits = (): boolean => schedule.unlendable.fits(start, end, total.within(load));
  return takeUntilFit(youngestFirst, total, fits).map(({ job }) => job);
}

/** Returns the jobs to recall for a head's opening, or null if it is too early to give any of them notice. */
export function overtakersToRecall(
  { state, now }: View,
  head: Job,
  { start, loads }: Opening,
): Eviction | null {
  const { recallable } = state.waiting;
  const needsNoticeNow = (job: RunningJob): boolean => earliestExit(job, now) >= start;
  if (![...recallable].some(needsNoticeNow)) return null;
  const inTheWay = [...loads].flatMap(([schedule, load]) =>
    overtakersInTheWay(now, head, start, schedule, load),
  );
  const jobs = [...new Set(inTheWay)];
  const isDue = jobs.every((job) => recallable.has(job)) && jobs.some(needsNoticeNow);
  return isDue ? { jobs, deadline: start, reason: REASON } : null;
}
