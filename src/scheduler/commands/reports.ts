import type { Grant, GrantState } from '../../model/grant.ts';
import type { Job } from '../../model/job.ts';
import type { LogSource } from '../../model/job-log.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import { isSame } from '../../model/values/patch.ts';
import { notFound, requireDriver } from '../access/rights.ts';
import { setUnreachable, storeGrant } from '../reconcilers/grants.ts';
import type { Draft, View } from '../state/draft.ts';
import { endJob, reclaimNow } from '../transitions/job.ts';

const MOST_FAILURES_KEPT = 64;

/** What a driver says is so. */
export interface Report {
  readonly state: GrantState;
  readonly busy?: boolean | undefined;
  readonly exitCode?: number | undefined;
  readonly checkpoint?: string | undefined;
  readonly message?: string | undefined;
}

export function grantOf({ state }: View, caller: Caller, driver: string, id: string): Grant {
  requireDriver(caller, driver);
  const grant = state.records.grants.get(id);
  if (grant?.driver !== driver) throw notFound('grant', id);
  return grant;
}

export function logSourceOf(view: View, caller: Caller, driver: string, id: string): LogSource {
  const { job, source, allocation } = grantOf(view, caller, driver, id);
  if (job === null) throw new Refusal('conflict', "This is a lease's grant, and only a job has a log");
  // A job's source begins with how often it had been reclaimed.
  const run = Number.parseInt(source, 10) + 1;
  return { job, grant: id, provider: allocation.provider, copy: allocation.copy, run };
}

/** Healing moves or degrades a lease that has a failure on one of its providers. */
function tellLease(draft: Draft, lease: Lease, grant: Grant): void {
  const { provider } = grant.allocation;
  const others = lease.failures.filter((failure) => failure.provider !== provider);
  const hasFailed = ({ state, want, allocation }: Grant): boolean =>
    allocation.provider === provider && want !== 'absent' && (state === 'failed' || state === 'absent');
  let failures = lease.failures;
  if (hasFailed(grant)) {
    const message = grant.message ?? `its driver reported it ${grant.state}`;
    failures = [...others, { provider, message }].slice(-MOST_FAILURES_KEPT);
  } else if (others.length < failures.length && !draft.state.grants.someOf(lease.id, hasFailed))
    failures = others;
  if (!isSame(failures, lease.failures)) draft.revise('leases', { ...lease, failures }, 'lease.updated');
}

/** A job is over, or has answered its notice, when all its copies are gone. One that fails takes the rest along. */
function tellJob(draft: Draft, job: Job, grant: Grant, { exitCode, checkpoint }: Report): void {
  const { provider } = grant.allocation;
  const isNoticed = job.status === 'reclaiming';
  const ended = { ...job, exitCode: exitCode ?? null };
  if (grant.state === 'failed') {
    endJob(draft, ended, 'failed', grant.message ?? `the driver of ${provider} could not run it`);
  } else if (grant.state !== 'absent') return;
  else if (!isNoticed && exitCode) {
    endJob(draft, ended, 'failed', grant.message ?? `it exited with code ${exitCode} on ${provider}`);
  } else if (draft.state.grants.someOf(job.id, ({ want, state }) => want !== 'absent' && state !== 'absent'))
    return;
  else if (!isNoticed || (exitCode === 0 && checkpoint === undefined && job.demand.count === 1)) {
    endJob(draft, ended, 'finished', null);
  } else reclaimNow(draft, job, job.reason);
}

/** The job with a reported checkpoint, which may come after its deadline but is of use only if it keeps its progress. */
function withCheckpoint(draft: Draft, job: Job, grant: Grant, checkpoint: string | undefined): Job {
  const isKept = grant.want !== 'absent' || job.onReclaim === 'shelve';
  return checkpoint === undefined || checkpoint === job.checkpoint || !isKept
    ? job
    : draft.revise('jobs', { ...job, checkpoint });
}

/** Takes a driver's word on a grant. `present` for one that is upcoming says that it is prepared, and confirms nothing. */
export function reportGrant(draft: Draft, caller: Caller, driver: string, id: string, report: Report): Grant {
  const stored = grantOf(draft, caller, driver, id);
  if (stored.state === 'absent') {
    if (report.state === 'absent') return stored;
    throw new Refusal('conflict', 'This grant was reported absent, which is final; list the grants again');
  }
  if (stored.want === 'upcoming' && report.state === 'absent') {
    throw new Refusal(
      'conflict',
      'This grant is upcoming, and absent is final; report it failed, or wait until it is wanted absent',
    );
  }
  const { leases, jobs } = draft.state.records;
  setUnreachable(draft, draft.state.inventory.get(stored.allocation.provider).provider, false);
  const grant = storeGrant(draft, {
    ...draft.latest('grants', stored),
    state: stored.want === 'upcoming' && report.state === 'present' ? null : report.state,
    busy: report.busy ?? stored.busy,
    message: report.message ?? null,
  });
  const lease = leases.get(grant.lease ?? '');
  const running = jobs.get(grant.job ?? '');
  const job = running && withCheckpoint(draft, running, grant, report.checkpoint);
  if (lease && grant.want !== 'absent') tellLease(draft, lease, grant);
  if (job && grant.want !== 'absent') tellJob(draft, job, grant, report);
  return grant;
}
