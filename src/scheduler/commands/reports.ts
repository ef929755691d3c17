import type { Fault, Grant, GrantState } from '../../model/grant.ts';
import type { Job } from '../../model/job.ts';
import type { LogSource } from '../../model/job-log.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import { isSame } from '../../model/values/patch.ts';
import { notFound, requireDriver, requireVersion } from '../access/rights.ts';
import { setUnreachable, storeGrant } from '../reconcilers/grants.ts';
import { settle } from '../reconcilers/settle.ts';
import type { Draft, View } from '../state/draft.ts';
import { endJob, reclaimNow, requeueAfterFailure } from '../transitions/job.ts';
import { countLaunch } from '../transitions/quarantine.ts';

const MOST_FAILURES_KEPT = 64;

/** A driver's report on one grant. */
export interface Report {
  readonly state: GrantState;
  readonly busy?: boolean | undefined;
  readonly exitCode?: number | undefined;
  readonly checkpoint?: string | undefined;
  readonly message?: string | undefined;
  readonly fault?: Fault | undefined;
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
  // The `source` of a job's grant begins with the number of times that the job had been reclaimed.
  const run = Number.parseInt(source, 10) + 1;
  return { job, grant: id, provider: allocation.provider, copy: allocation.copy, run };
}

/**
 * Records on a lease that one of its grants has failed, or works again. Healing then moves or degrades the
 * lease.
 */
function applyToLease(draft: Draft, lease: Lease, grant: Grant): void {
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

/**
 * Applies a report to a job. If one copy fails, the whole job fails, or waits again if the fault is the provider's. Once all copies are gone, the job has
 * finished, or has answered its notice.
 */
function applyToJob(draft: Draft, job: Job, grant: Grant, report: Report, hadStarted: boolean): void {
  const { exitCode, checkpoint, fault } = report;
  const { provider } = grant.allocation;
  const isNoticed = job.status === 'reclaiming';
  const ended = { ...job, exitCode: exitCode ?? null };
  if (grant.state === 'failed' && fault === 'host' && job.run) {
    requeueAfterFailure(
      draft,
      job,
      { provider, message: grant.message ?? 'its driver could not run it' },
      hadStarted,
    );
  } else if (grant.state === 'failed') {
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

/**
 * Stores a reported checkpoint on the job. After the deadline it is stored only for a job that keeps its
 * progress.
 */
function withCheckpoint(draft: Draft, job: Job, grant: Grant, checkpoint: string | undefined): Job {
  const isKept = grant.want !== 'absent' || job.onReclaim === 'shelve';
  return checkpoint === undefined || checkpoint === job.checkpoint || !isKept
    ? job
    : draft.revise('jobs', { ...job, checkpoint });
}

/**
 * Stores a driver's report on a grant. For an upcoming grant, `present` means only that it is prepared, and
 * confirms nothing.
 */
export function reportGrant(draft: Draft, caller: Caller, driver: string, id: string, report: Report): Grant {
  const stored = grantOf(draft, caller, driver, id);
  if (report.fault !== undefined && report.state !== 'failed')
    throw invalid('fault', 'it goes only with the state failed; leave it out');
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
    hasTeardownFailed: stored.want === 'absent' && (report.state === 'failed' || stored.hasTeardownFailed),
  });
  // A job that ends before its driver has said `present` was launched too, as its exit code shows.
  const isLaunch =
    stored.want === 'present' &&
    stored.state === null &&
    (report.state !== 'absent' || report.exitCode === 0);
  if (isLaunch) countLaunch(draft, grant, report.state === 'failed', report.fault);
  const lease = leases.get(grant.lease ?? '');
  const running = jobs.get(grant.job ?? '');
  const job = running && withCheckpoint(draft, running, grant, report.checkpoint);
  if (lease && grant.want !== 'absent') applyToLease(draft, lease, grant);
  if (job && grant.want !== 'absent') applyToJob(draft, job, grant, report, stored.state === 'present');
  return grant;
}

/** One report of a batch. With `ifVersion`, it is refused unless its grant is still at that version. */
interface NamedReport extends Report {
  readonly id: string;
  readonly ifVersion?: number | undefined;
}

/**
 * Stores many reports, each as if it came alone, and returns the refusals. Their consequences are worked out
 * together, so that a lease on a thousand providers is looked at once.
 */
export function reportGrants(
  draft: Draft,
  caller: Caller,
  driver: string,
  reports: readonly NamedReport[],
): { id: string; refusal: Refusal }[] {
  requireDriver(caller, driver);
  const { jobs } = draft.state.records;
  return reports.flatMap(({ id, ifVersion, ...report }) => {
    const savepoint = draft.savepoint();
    try {
      const grant = grantOf(draft, caller, driver, id);
      requireVersion(grant, ifVersion);
      const job = jobs.get(grant.job ?? '');
      reportGrant(draft, caller, driver, id, report);
      // Once a report has ended a job's run, the job's other grants must be released before they are reported.
      if (job && jobs.get(job.id) !== job) settle(draft);
      return [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      draft.rollBack(savepoint);
      return { id, refusal: error };
    }
  });
}
