import { isWaiting, type Job, type Run } from '../../model/job.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import type { Place } from '../reconcilers/inside/place.ts';
import { jobReclaimsAt, jobStopsAt } from '../state/agenda.ts';
import type { Draft } from '../state/draft.ts';
import { endJob, reclaimNow } from './job.ts';

const LEASE_ENDS = 'its lease ends';

function deadlineIn(lease: Lease, job: Job): number | null {
  return jobStopsAt(job) <= endOf(lease) ? null : lease.end;
}

/** A run that begins with less than its notice left gets none: it would be told to leave as it arrived. */
export function startInside(draft: Draft, lease: Lease, job: Job, { allocations, rooms }: Place): void {
  const run: Run = { start: draft.now, allocations, rooms, expectedUntil: lease.end, deadline: null };
  const hasTime = endOf(lease) - draft.now > job.noticeSeconds;
  const deadline = hasTime ? deadlineIn(lease, { ...job, run }) : null;
  draft.revise(
    'jobs',
    { ...job, status: 'running', run: { ...run, deadline }, earmark: null, reason: null },
    'job.running',
  );
}

/** The deadline stays at the lease's end even if the notice is late, so that the next lease never waits. */
export function warnOfEnd(draft: Draft, job: Job): void {
  draft.revise('jobs', { ...job, status: 'reclaiming', reason: LEASE_ENDS }, 'job.reclaiming');
}

/** Moves a run's end with its lease's. An extension takes back a notice that is no longer due. */
export function followEnd(draft: Draft, lease: Lease, job: Job, run: Run): void {
  if (run.expectedUntil === lease.end) return;
  const moved: Job = {
    ...job,
    status: 'running',
    run: { ...run, expectedUntil: lease.end, deadline: deadlineIn(lease, job) },
    reason: null,
  };
  if (jobReclaimsAt(moved) <= draft.now) warnOfEnd(draft, moved);
  else draft.revise('jobs', moved, job.status === 'running' ? null : 'job.running');
}

/** Ends the jobs of a lease that is about to be over, before anything else can start on its capacity. */
export function endJobsInside(draft: Draft, { id, status }: Lease): void {
  const reason = `its lease ${status === 'cancelled' ? 'was cancelled' : status === 'ending' ? 'ended' : status}`;
  const { insiders } = draft.state;
  const jobs = [...insiders.placedIn(id), ...insiders.waitingIn(id).flat()];
  for (const stored of jobs.sort((a, b) => a.serial - b.serial)) {
    const job = stored.run ? reclaimNow(draft, stored, reason) : stored;
    if (isWaiting(job)) endJob(draft, job, status === 'cancelled' ? 'cancelled' : 'expired', reason);
  }
}
