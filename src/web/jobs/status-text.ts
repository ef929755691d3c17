// Puts a job's status, and what happens to it next, into words.
import type { Job } from '../../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../../model/job.ts';
import { demandText } from '../format/amounts.ts';
import { localSentence } from '../format/errors.ts';
import { selectorText } from '../format/selector.ts';
import { capitalised } from '../format/text.ts';
import { secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

const AFTER_RECLAIM: Record<Job['onReclaim'], string> = {
  shelve: 'It is then shelved, and resumes when there is room.',
  requeue: 'It then queues again, and starts from nothing.',
  stop: 'It then stops for good.',
};

export function isUnfinished({ status }: Job): boolean {
  return UNFINISHED_JOB_STATUSES.some((each) => each === status);
}

export function requestText(job: Job): string {
  if (job.lease !== null && !job.resources)
    return job.count === 1 ? 'A copy of its lease' : `${job.count} copies of its lease`;
  return job.where ? `${demandText(job)} (${selectorText(job.where)})` : demandText(job);
}

/** Returns the next instant that matters to a job, with the label for the countdown to it. */
export function nextMilestone(job: Job): { readonly label: string; readonly at: string } | null {
  if (job.deadline) return { label: 'Reclaimed in', at: job.deadline };
  if (job.status === 'running' && job.expectedUntil)
    return { label: 'Needed back in', at: job.expectedUntil };
  return job.expectedStart ? { label: 'Expected to start in', at: job.expectedStart } : null;
}

export function headlineOf({ status, exitCode }: Job): string {
  const code = exitCode === null ? '' : ` with exit code ${exitCode}`;
  const headlines: Record<Job['status'], string> = {
    queued: 'Waiting to start',
    running: 'Running',
    reclaiming: 'It has notice to leave',
    shelved: 'Waiting to resume',
    preempted: 'Stopped by a reclaim',
    finished: `Finished${code}`,
    failed: `Failed${code}`,
    expired: 'Its time ran out',
    cancelled: 'Cancelled',
  };
  return headlines[status];
}

/** Explains why the job waits, is being reclaimed, or has ended. */
export function reasonText({ reason, status }: Job, zone: Zone): string | null {
  return reason === null || status === 'running' ? null : capitalised(localSentence(reason, zone));
}

function runningText({ lease, expectedUntil, guaranteedUntil }: Job, zone: Zone, now: number): string[] {
  if (lease !== null && guaranteedUntil === expectedUntil)
    return ['It runs inside a lease, and is safe until that ends.'];
  if (lease !== null)
    return ['It runs in someone else’s lease, and gives way to their jobs, with its notice.'];
  const isSafe = guaranteedUntil !== null && secondsOf(guaranteedUntil) > now;
  return [
    isSafe ? `It is safe until ${zone.dayAndTime(guaranteedUntil)}.` : '',
    expectedUntil
      ? `The calendar needs its capacity back on ${zone.dayAndTime(expectedUntil)}.`
      : 'Nothing that is booked needs its capacity, though a new lease may.',
  ];
}

export function explanationOf(job: Job, zone: Zone, now: number): string {
  return [
    reasonText(job, zone),
    ...(job.status === 'running' ? runningText(job, zone, now) : []),
    job.deadline && `It loses its capacity at ${zone.time(job.deadline)}. ${afterReclaimText(job)}`,
    isUnfinished(job) && job.renewBy && `It ends on ${zone.dayAndTime(job.renewBy)} unless it is renewed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function afterReclaimText({ onReclaim }: Job): string {
  return AFTER_RECLAIM[onReclaim];
}
