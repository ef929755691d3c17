/** The statuses of a job, and the only functions that move a job from one to another. */

import { type Failure, NONE } from '../../model/holding.ts';
import {
  type EndedJob,
  isGivingWay,
  isUnfinishedJob,
  isWaiting,
  type Job,
  type JobStatus,
  jobCost,
  pastFairShare,
  type Run,
  type RunningJob,
  type WaitingJob,
  withoutSecrets,
  workKindOf,
} from '../../model/job.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { earliestExit } from '../preemption/readiness.ts';
import { jobReclaimsAt, jobStopsAt } from '../state/agenda.ts';
import type { Draft } from '../state/draft.ts';
import { priceOfRun } from '../state/prices.ts';
import { abandonTrial, beginTrial } from './quarantine.ts';
import { closeRun } from './usage.ts';

const AFTER_WAITING = ['running', 'failed', 'expired', 'cancelled'] as const;
const AFTER_RUNNING = [
  'reclaiming',
  'queued',
  'shelved',
  'preempted',
  'finished',
  'failed',
  'expired',
  'cancelled',
] as const;

/** The statuses that a job may go to from each status. */
const NEXT_STATUSES: Readonly<Record<JobStatus, readonly JobStatus[]>> = {
  queued: AFTER_WAITING,
  shelved: AFTER_WAITING,
  running: AFTER_RUNNING,
  // When a lease is extended, the notice of a job inside it is taken back or given anew.
  reclaiming: ['running', ...AFTER_RUNNING],
  preempted: [],
  finished: [],
  failed: [],
  expired: [],
  cancelled: [],
};

const STATUS_AFTER_RECLAIM = { shelve: 'shelved', requeue: 'queued', stop: 'preempted' } as const;
const NO_PLACE = { run: null, claim: null, earmark: null, warnings: NONE } as const;

/** Returns what a job has paid and how long it first waited, once it has its next status. */
function accountsAfter({ state, now }: Draft, before: Job, job: Job): Pick<Job, 'price' | 'firstWait'> {
  const isFirstWait = before.status === 'queued' && before.reclaims === 0;
  const firstWait = isFirstWait
    ? (before.firstWait ?? { seconds: now - before.createdAt, isServed: job.run !== null })
    : before.firstWait;
  if (job.run && !before.run) return { price: priceOfRun(state, before, job.run.allocations), firstWait };
  const { price } = before;
  return {
    price: price && !job.run ? { ...price, hourly: NONE, spent: jobCost(before, now) } : price,
    firstWait,
  };
}

/** Stores a job with a new status, and sends that status's event. It throws if the table forbids the change. */
function changeStatus<T extends Job>(draft: Draft, job: T): T {
  const before = draft.find('jobs', job.id);
  if (!before || !NEXT_STATUSES[before.status].includes(job.status))
    throw new Error(`Job ${job.id} cannot go from ${before?.status} to ${job.status}`);
  const work = isUnfinishedJob(job) ? job.work : withoutSecrets(job.work);
  const accounted = { ...job, ...accountsAfter(draft, before, job), work };
  const { version } = draft.revise('jobs', accounted, `job.${job.status}`);
  return { ...accounted, version };
}

/** A run as a scheduling pass proposes it. */
export type NewRun = Omit<Run, 'start'>;

/** These ports are below those that Linux gives to outgoing connections, and above those of most services. */
const GANG_PORTS = { first: 20_000, count: 7000 };

/** Chooses a port on a gang's first host that no other job has there. */
function gangPort({ state }: Draft, job: Job, { allocations: [first] }: NewRun): Pick<Run, 'port'> {
  if (!first || job.demand.count === 1 || workKindOf(job) !== 'command') return {};
  const taken = new Set<number | undefined>();
  for (const grant of state.inventory.get(first.provider).grants)
    taken.add(state.records.jobs.get(grant.job ?? '')?.run?.port);
  // Beginning at the sequence number avoids a port that a job which has just ended may still have open.
  let offset = state.seq % GANG_PORTS.count;
  for (let tries = taken.size; tries > 0 && taken.has(GANG_PORTS.first + offset); tries--)
    offset = (offset + 1) % GANG_PORTS.count;
  return { port: GANG_PORTS.first + offset };
}

export function startJob(draft: Draft, job: WaitingJob, newRun: NewRun): RunningJob {
  const run = {
    start: draft.now,
    ...newRun,
    ...(job.fairShare?.isClaiming && { isFairShare: true }),
    ...gangPort(draft, job, newRun),
  };
  const started: RunningJob = {
    ...job,
    ...NO_PLACE,
    status: 'running',
    run,
    reason: null,
    fairShare: pastFairShare(job),
  };
  const stored = changeStatus(draft, started);
  beginTrial(draft, stored);
  return stored;
}

/**
 * Tells a running job to leave.
 * - A borrower must go by `wanted`, or as soon after it as its notice and minimum run allow.
 * - An inside job must go at its lease's end, even if the notice is late, so that the next lease never waits.
 */
export function giveNotice(draft: Draft, job: RunningJob, reason: string, wanted = draft.now): void {
  const earliest = Math.max(wanted, earliestExit(job, draft.now));
  const isBorrower = job.lease === null;
  const run = isBorrower ? { ...job.run, deadline: earliest } : job.run;
  const warned = changeStatus(draft, { ...job, status: 'reclaiming', run, reason });
  if (isBorrower && earliest <= draft.now) reclaimNow(draft, warned, reason);
}

/** Tells an inside job to make room for its lease's holder, as soon as its notice and minimum run allow. */
export function giveWayToHolder(draft: Draft, job: RunningJob): void {
  const [deadline, reason] = [earliestExit(job, draft.now), "its lease's holder needs its capacity"];
  const warned = changeStatus(draft, { ...job, status: 'reclaiming', run: { ...job.run, deadline }, reason });
  if (deadline <= draft.now) reclaimNow(draft, warned, reason);
}

function secondsRunBy(job: Job, now: number): number {
  return job.ranSeconds + (job.run ? Math.min(now, jobStopsAt(job)) - job.run.start : 0);
}

export function endJob(draft: Draft, job: Job, status: EndedJob['status'], reason: string | null): Job {
  const ranSeconds = secondsRunBy(job, draft.now);
  const ended = changeStatus(draft, { ...job, ...NO_PLACE, status, ranSeconds, reason });
  closeRun(draft, job);
  abandonTrial(draft, job);
  return ended;
}

export function expireJob(draft: Draft, job: Job): Job {
  return endJob(draft, job, 'expired', 'its duration ran out');
}

/** Takes a job's capacity back at once. Its `onReclaim` says whether it is shelved, queued again or stopped. */
export function reclaimNow(draft: Draft, job: RunningJob, reason: string | null): Job {
  if (jobStopsAt(job) <= draft.now) return expireJob(draft, job);
  const status = STATUS_AFTER_RECLAIM[job.onReclaim];
  const homes = job.resumeOn === 'same-host' ? job.run.allocations.map(({ provider }) => provider) : null;
  const progress =
    job.onReclaim === 'requeue'
      ? { ranSeconds: 0, checkpoint: null }
      : { ranSeconds: secondsRunBy(job, draft.now), homes };
  return interrupt(draft, job, { ...progress, status, reason });
}

type Interruption = Partial<Pick<Job, 'ranSeconds' | 'checkpoint' | 'homes' | 'failures' | 'reason'>> & {
  readonly status: (typeof STATUS_AFTER_RECLAIM)[Job['onReclaim']];
};

function interrupt(draft: Draft, job: RunningJob, outcome: Interruption): Job {
  closeRun(draft, job);
  const { movesTo } = job.run;
  const isKept = movesTo?.every(({ provider }) => draft.state.inventory.find(provider));
  const claim = isKept && { claim: movesTo, fairShare: { ...job.fairShare, isMoveClaim: true } };
  const stored = changeStatus(draft, {
    ...job,
    ...outcome,
    ...NO_PLACE,
    ...claim,
    reclaims: job.reclaims + 1,
  } as Job);
  abandonTrial(draft, job);
  return stored;
}

/**
 * Sends a job that its provider has failed back to wait, whatever its `onReclaim`. A job that can be shelved keeps
 * its progress, unless that progress is on the provider to which it may not return.
 */
export function requeueAfterFailure(
  draft: Draft,
  job: RunningJob,
  failure: Failure,
  hadStarted: boolean,
): Job {
  if (jobStopsAt(job) <= draft.now) return expireJob(draft, job);
  const failed = {
    failures: [...job.failures, failure],
    reason: `${failure.provider} failed: ${failure.message}`,
  };
  const ranSeconds = hadStarted ? secondsRunBy(job, draft.now) : job.ranSeconds;
  const hasProgress = ranSeconds > 0 || job.checkpoint !== null;
  return job.onReclaim === 'shelve' && job.resumeOn === 'any' && hasProgress
    ? interrupt(draft, job, { ...failed, status: 'shelved', ranSeconds })
    : interrupt(draft, job, { ...failed, status: 'queued', ranSeconds: 0, checkpoint: null, homes: null });
}

export function giveNoticeOfLeaseEnd(draft: Draft, job: RunningJob): void {
  giveNotice(draft, job, 'its lease ends');
}

/** Moves the end of an inside job's run to its lease's end. A notice that is no longer due is taken back. */
export function followLeaseEnd(draft: Draft, lease: Lease, job: RunningJob): void {
  if (job.run.expectedUntil === lease.end) return;
  if (isGivingWay(job) && (job.run.deadline ?? Infinity) < endOf(lease)) {
    draft.revise('jobs', { ...job, run: { ...job.run, expectedUntil: lease.end } });
    return;
  }
  const deadline = jobStopsAt(job) <= endOf(lease) ? null : lease.end;
  const run = { ...job.run, expectedUntil: lease.end, deadline };
  const moved: RunningJob = { ...job, status: 'running', run, reason: null };
  if (jobReclaimsAt(moved) <= draft.now) giveNoticeOfLeaseEnd(draft, moved);
  else if (job.status === 'reclaiming') changeStatus(draft, moved);
  else draft.revise('jobs', moved);
}

/** Ends the jobs of a lease that is about to be over, before anything else can start on its capacity. */
export function endJobsInside(draft: Draft, { id, status }: Lease): void {
  const reason = `its lease ${status === 'cancelled' ? 'was cancelled' : status === 'ending' ? 'ended' : status}`;
  const { insideJobs } = draft.state;
  const jobs = [...insideJobs.placedIn(id), ...insideJobs.waitingIn(id).flat()];
  for (const stored of jobs.sort((a, b) => a.serial - b.serial)) {
    const job = stored.run ? reclaimNow(draft, stored, reason) : stored;
    if (isWaiting(job)) endJob(draft, job, status === 'cancelled' ? 'cancelled' : 'expired', reason);
  }
}
