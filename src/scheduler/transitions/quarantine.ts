import { type Fault, type Grant, holdingIdOf } from '../../model/grant.ts';
import type { Job, JobPlace, RunningJob } from '../../model/job.ts';
import { type FailedLaunch, type Provider, type Quarantine, withStatusFlags } from '../../model/provider.ts';
import { groupBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import type { Draft } from '../state/draft.ts';
import type { Inventory } from '../state/inventory.ts';
import type { Schedule } from '../state/schedule.ts';

/**
 * Quarantine takes a provider on which nothing starts out of use, and tries it again later.
 *
 *     up ── 3 failed launches ──► paused ── the pause ends ──► open ── a job starts ──► on trial ── present ──► up
 *                                    ▲                           ▲                        │  │
 *                                    │                           └── it proves nothing ───┘  │
 *                                    └────────── it fails, and the pause doubles ────────────┘
 */

const FAILURES_TO_QUARANTINE = 3;
const FIRST_PAUSE_SECONDS = 600;

function setQuarantine(draft: Draft, provider: Provider, quarantine: Quarantine | null): void {
  const next = withStatusFlags({ ...provider, quarantine, failedLaunches: [] }, {});
  draft.asSystem(() => draft.revise('providers', next, 'provider.updated'));
}

/** Stores the count without a new version, since no reply shows it. */
function setFailedLaunches(draft: Draft, provider: Provider, failedLaunches: readonly FailedLaunch[]): void {
  if (!isSame(failedLaunches, provider.failedLaunches))
    draft.put('providers', { ...provider, failedLaunches });
}

/** Failures that name no fault, and are all one submitter's, may well be that submitter's own mistake. */
function blamesProvider(failures: readonly FailedLaunch[]): boolean {
  if (failures.length < FAILURES_TO_QUARANTINE) return false;
  return (
    failures.some(({ isHostFault }) => isHostFault) ||
    new Set(failures.map(({ submitter }) => submitter)).size > 1
  );
}

function submitterOf({ user, project }: Pick<Job, 'user' | 'project'>): string {
  return user ?? `programs of ${project}`;
}

/** Returns the providers whose last launches were all of this job's submitter, and on which one more failure would count. */
export function providersInDoubt(inventory: Inventory, job: Job): readonly Schedule[] {
  const bySubmitter = inventory.memo('providers in doubt', () =>
    groupBy(
      inventory
        .matching()
        .filter(
          ({ provider: { failedLaunches: failures } }) =>
            failures.length >= FAILURES_TO_QUARANTINE - 1 &&
            failures.every(({ submitter }) => submitter === failures[0]?.submitter),
        ),
      ({ provider }) => provider.failedLaunches[0]?.submitter,
    ),
  );
  return bySubmitter.get(submitterOf(job)) ?? [];
}

/** Counts the first report on a grant that was wanted present. A fault of the work says nothing about the provider. */
export function countLaunch(draft: Draft, grant: Grant, hasFailed: boolean, fault: Fault | undefined): void {
  if (hasFailed && fault === 'work') return;
  const { provider } = draft.state.inventory.get(grant.allocation.provider);
  const { quarantine } = provider;
  const pausedFor = (pauseSeconds: number): Quarantine => ({
    since: quarantine?.since ?? draft.now,
    pauseSeconds,
    retryAt: draft.now + pauseSeconds,
    trialJob: null,
    message: grant.message,
    project: grant.project,
  });
  const holding = holdingIdOf(grant);
  if (quarantine) {
    if (quarantine.trialJob === holding)
      setQuarantine(draft, provider, hasFailed ? pausedFor(2 * quarantine.pauseSeconds) : null);
  } else if (hasFailed) {
    // The copies of one lease or job are one launch.
    const failures = [
      ...provider.failedLaunches.filter((failure) => failure.holding !== holding),
      { holding, submitter: submitterOf(grant), isHostFault: fault === 'host' },
    ].slice(-FAILURES_TO_QUARANTINE);
    if (blamesProvider(failures)) setQuarantine(draft, provider, pausedFor(FIRST_PAUSE_SECONDS));
    else setFailedLaunches(draft, provider, failures);
  } else setFailedLaunches(draft, provider, []);
}

/** Opens a quarantined provider to one job, if its pause is over. */
export function endPause(draft: Draft, provider: Provider): void {
  const { quarantine } = provider;
  if (quarantine && (quarantine.retryAt ?? Infinity) <= draft.now)
    setQuarantine(draft, provider, { ...quarantine, retryAt: null });
}

function passTrial(draft: Draft, { allocations }: JobPlace, from: string | null, to: string | null): void {
  for (const { provider: name } of allocations) {
    const provider = draft.state.records.providers.get(name);
    if (provider?.quarantine?.retryAt === null && provider.quarantine.trialJob === from)
      setQuarantine(draft, provider, { ...provider.quarantine, trialJob: to });
  }
}

/** Makes a job that starts the trial of the quarantined providers that it is on, which closes them to other jobs. */
export function beginTrial(draft: Draft, job: RunningJob): void {
  passTrial(draft, job.run, null, job.id);
}

/** Opens a provider to another job, when its trial job has left without showing whether the provider works. */
export function abandonTrial(draft: Draft, job: Job): void {
  if (job.run) passTrial(draft, job.run, job.id, null);
}
