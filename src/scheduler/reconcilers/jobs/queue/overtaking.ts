import {
  comesBefore,
  isDivisible,
  type Job,
  type Passing,
  type Run,
  remainingSeconds,
} from '../../../../model/job.ts';
import { earliestExit } from '../../../preemption/readiness.ts';
import type { Draft } from '../../../state/draft.ts';
import { sizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { reclaimNow } from '../../../transitions/job.ts';
import { leavesAt, yieldsAt } from './holds.ts';
import type { Opening } from './opening.ts';

const REASON = 'it started ahead of a job that has waited longer, which now needs its capacity';

/** The terms on which a job starts ahead of these heads. One that will have left by the end of its turn needs none. */
export function passing(job: Job, heads: readonly Job[], heldFrom: number, now: number): Passing | undefined {
  const { turnSeconds } = sizeOf(job);
  const ahead = heads.filter(({ id, priority }) => id !== job.id && priority >= job.priority);
  if (ahead.length === 0 || !isDivisible(job) || remainingSeconds(job) <= turnSeconds) return undefined;
  return {
    heads: ahead.map(({ serial }) => serial),
    // The notice is part of the turn. A second short, it leaves no whole turn for one that follows at once.
    turnEnd: now + turnSeconds - job.noticeSeconds - 1,
    recallAt: heldFrom < now + remainingSeconds(job) ? heldFrom - job.noticeSeconds : null,
  };
}

/** The jobs that passed a head and must leave one provider for it: the oldest stay if they can. */
function inTheWay(now: number, head: Job, start: number, schedule: Schedule, load: Load): Job[] {
  const staying = [...schedule.loans.values()].filter(({ job }) => leavesAt(job) > start);
  const yielding = staying.filter(({ job }) => yieldsAt(job, head, now) <= start);
  const together = load.copy();
  for (const loan of staying) if (!yielding.includes(loan)) together.add(loan.load);
  const end = start + sizeOf(head).gapSeconds + schedule.provider.reclaimMarginSeconds;
  return yielding
    .sort((a, b) => comesBefore(a.job, b.job))
    .filter((loan) => {
      if (schedule.claimed.fits(start, end, together.add(loan.load).within(load))) return false;
      together.add(loan.load, -1);
      return true;
    })
    .map(({ job }) => job);
}

/** Gives notice to the jobs that passed a head, once they alone keep it waiting. Says whether it gave any. */
export function recallOvertakers(draft: Draft, head: Job, { start, loads }: Opening): boolean {
  const { now, state } = draft;
  if (![...state.waiting.overstaying].some((job) => earliestExit(job, now) >= start)) return false;
  const jobs = [
    ...new Set([...loads].flatMap(([schedule, load]) => inTheWay(now, head, start, schedule, load))),
  ];
  const isDue =
    jobs.every((job) => state.waiting.overstaying.has(job)) &&
    jobs.some((job) => earliestExit(job, now) >= start);
  if (!isDue) return false;
  for (const job of jobs) {
    const run = { ...(job.run as Run), deadline: Math.max(start, earliestExit(job, now)) };
    const warned = draft.revise(
      'jobs',
      { ...job, status: 'reclaiming', run, reason: REASON },
      'job.reclaiming',
    );
    if (run.deadline <= now) reclaimNow(draft, warned, REASON);
  }
  return true;
}
