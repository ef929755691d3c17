import { type Allocation, byProvider } from '../../model/allocation.ts';
import type { Job, JobStatus, Passing, Run } from '../../model/job.ts';
import { planReclaims } from '../reconcilers/jobs/reclaim.ts';
import { jobReclaimsAt, jobReviewAt, jobStopsAt } from '../state/agenda.ts';
import type { Draft } from '../state/draft.ts';
import { warnOfEnd } from './inside-runs.ts';
import { closeRun } from './usage.ts';

const STATUS_AFTER_RECLAIM = { shelve: 'shelved', requeue: 'queued', stop: 'preempted' } as const;

export function startRun(
  draft: Draft,
  job: Job,
  allocations: readonly Allocation[],
  expectedUntil: number | null,
  passed?: Passing,
): Job {
  const run = { start: draft.now, allocations, expectedUntil, deadline: null, ...(passed && { passed }) };
  return draft.revise('jobs', { ...job, status: 'running', run, claim: null, reason: null }, 'job.running');
}

function ranBy(job: Job, now: number): number {
  return job.ranSeconds + (job.run ? Math.min(now, jobStopsAt(job)) - job.run.start : 0);
}

export function endJob(draft: Draft, job: Job, status: JobStatus, reason: string | null): Job {
  const ended = draft.revise(
    'jobs',
    { ...job, status, run: null, claim: null, earmark: null, ranSeconds: ranBy(job, draft.now), reason },
    `job.${status}`,
  );
  closeRun(draft, job);
  return ended;
}

function homesOf({ resumeOn, run }: Job): Job['homes'] {
  return resumeOn === 'same-host' && run ? run.allocations.map(({ provider }) => provider) : null;
}

/** Strikes out the times that have come. The change sets off a pass over the queue. */
function review(draft: Draft, job: Job): void {
  const run = job.run as Run;
  const { heads, turnEnd, recallAt } = run.passed as Passing;
  const ahead = (time: number | null): number | null => (time !== null && time > draft.now ? time : null);
  const passed = { heads, turnEnd: ahead(turnEnd), recallAt: ahead(recallAt) };
  draft.revise('jobs', { ...job, run: { ...run, passed } });
}

function expire(draft: Draft, job: Job): Job {
  return endJob(draft, job, 'expired', 'its duration ran out');
}

/** Takes a job's capacity back at once, and does with it what its `onReclaim` says. */
export function reclaimNow(draft: Draft, job: Job, reason: string | null): Job {
  if (jobStopsAt(job) <= draft.now) return expire(draft, job);
  const status = STATUS_AFTER_RECLAIM[job.onReclaim];
  const progress =
    job.onReclaim === 'requeue'
      ? { ranSeconds: 0, checkpoint: null }
      : { ranSeconds: ranBy(job, draft.now), homes: homesOf(job) };
  closeRun(draft, job);
  return draft.revise(
    'jobs',
    { ...job, ...progress, status, run: null, reclaims: job.reclaims + 1, reason },
    `job.${status}`,
  );
}

/** Does what the clock says is due for a job. */
export function advanceJob(draft: Draft, job: Job): void {
  const { now, state } = draft;
  if (jobStopsAt(job) <= now) expire(draft, job);
  else if ((job.renewBy ?? Infinity) <= now) endJob(draft, job, 'expired', 'it was not renewed in time');
  else if (jobReviewAt(job) <= now) review(draft, job);
  else if (jobReclaimsAt(job) > now) return;
  else if (job.status === 'reclaiming') reclaimNow(draft, job, job.reason);
  else if (job.lease !== null) warnOfEnd(draft, job);
  else
    planReclaims(
      draft,
      Array.from(byProvider(job.run?.allocations ?? []).keys(), (name) => state.inventory.get(name)),
    );
}
