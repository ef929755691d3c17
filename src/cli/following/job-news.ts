import type { Job } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { placesText } from '../display/values.ts';

const PLACES_IN_BRIEF = 4;

function because({ reason }: Job): string {
  return reason === null ? '.' : `: ${reason}.`;
}

function waiting(job: Job, clock: Clock): string {
  const start = job.expectedStart ? ` Expected to start ${clock.withZone(job.expectedStart)}.` : '';
  return `${job.status === 'shelved' ? 'Shelved' : 'Waiting'}${because(job)}${start}`;
}

function running(job: Job, clock: Clock): string {
  const again = job.onReclaim === 'shelve' ? 'Resumed' : 'Started again';
  const until = job.expectedUntil ? ` It is needed back ${clock.withZone(job.expectedUntil)}.` : '';
  return `${job.reclaims > 0 ? again : 'Running'} on ${placesText(job.allocations, PLACES_IN_BRIEF)}.${until}`;
}

/** How a job stands, in a line for someone who follows it. */
export function newsOf(job: Job, clock: Clock): string {
  switch (job.status) {
    case 'queued':
    case 'shelved':
      return clock.localised(waiting(job, clock));
    case 'running':
      return running(job, clock);
    case 'reclaiming':
      return clock.localised(`Given notice to leave by ${job.deadline}${because(job)}`);
    default:
      return clock.localised(`The job ${ENDINGS[job.status]}${because(job)}`);
  }
}

const ENDINGS = {
  finished: 'finished',
  failed: 'failed',
  expired: 'expired',
  cancelled: 'was cancelled',
  preempted: 'was preempted',
};

/** An estimate moves with the clock, so it is no news by itself. */
export function isNews(job: Job, before: Job | undefined): boolean {
  const gist = ({ status, reason, reclaims, deadline, expectedUntil }: Job): string =>
    JSON.stringify([status, reason, reclaims, deadline, expectedUntil]);
  return before === undefined || gist(job) !== gist(before);
}
