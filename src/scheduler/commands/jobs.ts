import type { Demand } from '../../model/allocation.ts';
import { isUnfinishedJob, type Job } from '../../model/job.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { formatResources } from '../../model/values/amounts.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../model/values/patch.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import { requireAdmin, requireChangeable, requireVersion } from '../access/rights.ts';
import {
  checkedDemand,
  checkLabelCount,
  type HoldingInput,
  newHolding,
  nextRenewBy,
} from '../admission/holdings.ts';
import { copiesWhenEmpty } from '../placement/candidates/shares.ts';
import { settle } from '../reconcilers/settle.ts';
import type { Draft } from '../state/draft.ts';
import { endJob, reclaimNow } from '../transitions/job.ts';
import { leaseToRunIn, requireRoomInside } from './jobs-inside.ts';

const DEFAULT_NOTICE_SECONDS = 120;

export interface JobInput
  extends HoldingInput,
    Fields<
      Pick<
        Job,
        'noticeSeconds' | 'minRunSeconds' | 'durationSeconds' | 'onReclaim' | 'resumeOn' | 'priority' | 'work'
      >
    > {
  readonly demand: Demand;
  readonly lease?: string | undefined;
}

type JobPatch = Fields<{ name: string | null; labels: MapPatch<LabelValue> | null }>;

function settled(draft: Draft, job: Job): Job {
  settle(draft);
  return draft.latest('jobs', job);
}

function capped(path: string, seconds: number, most: number): number {
  if (seconds <= most) return seconds;
  throw invalid(
    path,
    `this site allows at most ${formatDuration(most)} (${path}); ask for less, or book a lease`,
  );
}

/** A refusal of a job that no set of providers could hold. It keeps the job, for advice outside the lock. */
export class NeverFits extends Refusal {
  readonly job: Job;

  constructor(job: Job, detail: string) {
    super('no-capacity', detail, { exhaustive: true });
    this.job = job;
  }
}

function requireHoldable(draft: Draft, job: Job): void {
  const { demand } = job;
  const matching = draft.state.inventory.matching(demand.where);
  let most = 0;
  for (const schedule of matching) {
    most += copiesWhenEmpty(schedule, demand);
    if (most >= demand.count) return;
  }
  const what = demand.resources ? formatResources(demand.resources) : 'a whole host';
  throw new NeverFits(
    job,
    `This job could never run: it needs ${demand.count} × ${what}, and the ${matching.length} provider(s) that match hold ${most} when empty; ask for less, or widen its selector`,
  );
}

export function createJob(draft: Draft, caller: Caller, input: JobInput): Job {
  const { maxNoticeSeconds, maxMinRunSeconds } = draft.policy;
  const lease = input.lease === undefined ? null : leaseToRunIn(draft, caller, input.lease, input.project);
  const job: Job = {
    status: 'queued',
    ...newHolding(draft, caller, lease ? { ...input, project: lease.project } : input, draft.now),
    demand: checkedDemand(draft, input.demand, ''),
    noticeSeconds: capped(
      'notice',
      input.noticeSeconds ?? Math.min(DEFAULT_NOTICE_SECONDS, maxNoticeSeconds),
      maxNoticeSeconds,
    ),
    minRunSeconds: capped('minRun', input.minRunSeconds ?? 0, maxMinRunSeconds),
    durationSeconds: input.durationSeconds ?? null,
    onReclaim: input.onReclaim ?? 'shelve',
    resumeOn: input.resumeOn ?? 'any',
    homes: null,
    priority: input.priority ?? 0,
    lease: lease?.id ?? null,
    earmark: null,
    run: null,
    claim: null,
    ranSeconds: 0,
    reclaims: 0,
    checkpoint: null,
    work: input.work ?? null,
    exitCode: null,
    reason: null,
  };
  if (job.priority > 0) requireAdmin(caller, 'give a job a priority above 0');
  if (lease) requireRoomInside(draft, lease, job);
  else requireHoldable(draft, job);
  return settled(draft, draft.put('jobs', job, 'job.created'));
}

function jobToChange(draft: Draft, caller: Caller, id: string): Job {
  return requireChangeable(caller, 'job', id, draft.find('jobs', id));
}

function wrongStatus(job: Job, rule: string): Refusal {
  return new Refusal('conflict', `This job is ${job.status}, and ${rule}`);
}

export function editJob(draft: Draft, caller: Caller, id: string, patch: JobPatch, ifVersion?: number): Job {
  const job = jobToChange(draft, caller, id);
  requireVersion(job, ifVersion);
  if (!isUnfinishedJob(job)) throw wrongStatus(job, 'only an unfinished job can be changed');
  const edited = withFields(job, {
    name: patch.name,
    labels: checkLabelCount(mergeMap(job.labels, patch.labels)),
  });
  return isSame(edited, job) ? job : draft.revise('jobs', edited);
}

/** Answers a notice before its deadline. The reply shows the job as the release left it, even if it resumes at once. */
export function releaseJob(draft: Draft, caller: Caller, id: string, checkpoint?: string): Job {
  const job = jobToChange(draft, caller, id);
  if (job.status !== 'reclaiming')
    throw wrongStatus(job, 'a release answers a notice; finish or delete it to stop it');
  return reclaimNow(draft, { ...job, checkpoint: checkpoint ?? job.checkpoint }, job.reason);
}

export function finishJob(draft: Draft, caller: Caller, id: string): Job {
  const job = jobToChange(draft, caller, id);
  if (job.status === 'finished') return job;
  if (!job.run) throw wrongStatus(job, 'only a running job can finish; delete one that is no longer needed');
  return endJob(draft, job, 'finished', null);
}

export function renewJob(draft: Draft, caller: Caller, id: string): Job {
  const job = jobToChange(draft, caller, id);
  if (!isUnfinishedJob(job)) throw wrongStatus(job, 'cannot be renewed; submit a new one');
  const renewBy = nextRenewBy(draft, 'job', job, draft.now);
  return renewBy === job.renewBy ? job : draft.revise('jobs', { ...job, renewBy });
}

export function deleteJob(draft: Draft, caller: Caller, id: string): Job {
  const job = jobToChange(draft, caller, id);
  return isUnfinishedJob(job) ? endJob(draft, job, 'cancelled', null) : job;
}
