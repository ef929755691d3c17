import type { Allocation } from '../../model/allocation.ts';
import { type Grant, holdingIdOf } from '../../model/grant.ts';
import type { Warning } from '../../model/holding.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { isUnderWay } from '../../model/lease-status.ts';
import { graceOf } from '../../model/provider.ts';
import { isSame } from '../../model/values/patch.ts';
import type { Draft, Step, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { recordOf } from '../state/state.ts';
import { holdingsOn } from './grants.ts';
import { grantsBehindFailedTeardown } from './teardowns.ts';

// Keeps the warnings of leases and jobs up to date. A change of them is an event, which tells the holder.

const MOST_WARNINGS = 64;

function graceWarning({ provider }: Schedule): Warning | null {
  const grace = graceOf(provider);
  if (!grace) return null;
  return { provider: provider.name, kind: 'grace', message: grace.reason, until: grace.until };
}

/** Says why a lease that is `starting` has not been given a provider, if that is more than a short wait. */
function startWarning(view: View, lease: Lease, schedule: Schedule): Warning | null {
  const { name, provider, dueGrants } = schedule;
  const about = { provider: name, until: null };
  if (grantsBehindFailedTeardown(view, schedule).some((grant) => grant.lease === lease.id))
    return { ...about, kind: 'teardown', message: 'its driver could not clear up after an earlier occupant' };
  // A driver that comes back and still says nothing has not mended anything, so the warning stays.
  const isLate =
    provider.isUnreachable ||
    lease.warnings.some((each) => each.provider === name && each.kind === 'unconfirmed');
  const isOwed = (grant: Grant): boolean =>
    grant.lease === lease.id && grant.want !== 'absent' && grant.state === null;
  if (!isLate || ![...dueGrants].some(isOwed)) return null;
  return { ...about, kind: 'unconfirmed', message: 'its driver has not confirmed the lease in time' };
}

/** Passes on what a driver said when it reported a job present. */
function driverWarning({ state }: View, job: string, { name }: Schedule): Warning | null {
  const { message } = state.grants.ofHolder(job, name).find(hasWarning) ?? {};
  return message ? { provider: name, kind: 'driver', message, until: null } : null;
}

function hasWarning({ job, want, state, message }: Grant): boolean {
  return job !== null && want !== 'absent' && state === 'present' && Boolean(message);
}

function warningsOn(
  { state }: View,
  allocations: readonly Allocation[],
  warningOn: (schedule: Schedule) => Warning | null,
): Warning[] {
  const names = new Set(allocations.map(({ provider }) => provider));
  return [...names].flatMap((name) => warningOn(state.inventory.get(name)) ?? []).slice(0, MOST_WARNINGS);
}

function warningsOfLease(view: View, lease: Lease): Warning[] {
  if (!isUnderWay(lease)) return [];
  return warningsOn(
    view,
    allocationsOf(lease),
    (schedule) =>
      graceWarning(schedule) ?? (lease.status === 'starting' ? startWarning(view, lease, schedule) : null),
  );
}

function isTroubled({ provider, failedTeardowns }: Schedule): boolean {
  return provider.losses.length > 0 || provider.isUnreachable || failedTeardowns.size > 0;
}

/** Returns the ids of the leases and jobs whose warnings a change on these schedules may affect. */
export function holdingsToWarn(
  draft: Draft,
  { change, undo }: Step,
  schedules: readonly Schedule[],
): string[] {
  const isAnyTroubled = schedules.some(isTroubled);
  if (change.kind === 'leases' || change.kind === 'jobs')
    return isAnyTroubled || change.record.warnings.length > 0 ? [change.record.id] : [];
  const hadGrace = Boolean(recordOf(undo, 'providers')?.losses.length);
  if (change.kind === 'providers')
    return isAnyTroubled || hadGrace ? schedules.flatMap((schedule) => holdingsOn(draft, schedule)) : [];
  if (change.kind !== 'grants') return [];
  const earlier = recordOf(undo, 'grants');
  if (change.record.hasTeardownFailed || earlier?.hasTeardownFailed)
    return schedules.flatMap(({ dueGrants }) => Array.from(dueGrants, holdingIdOf));
  if (hasWarning(change.record) || (earlier && hasWarning(earlier))) return [holdingIdOf(change.record)];
  const lease = draft.state.records.leases.get(change.record.lease ?? '');
  return lease && (isAnyTroubled || lease.warnings.length > 0) ? [lease.id] : [];
}

export function updateWarnings(draft: Draft, ids: readonly string[]): void {
  const { leases, jobs } = draft.state.records;
  for (const lease of ids.flatMap((id) => leases.get(id) ?? [])) {
    const warnings = warningsOfLease(draft, lease);
    if (!isSame(warnings, lease.warnings)) draft.revise('leases', { ...lease, warnings }, 'lease.updated');
  }
  for (const job of ids.flatMap((id) => jobs.get(id) ?? [])) {
    const hasAny = draft.state.grants.someOf(job.id, hasWarning);
    const warnings = warningsOn(
      draft,
      job.run?.allocations ?? [],
      (schedule) => graceWarning(schedule) ?? (hasAny ? driverWarning(draft, job.id, schedule) : null),
    );
    if (!isSame(warnings, job.warnings)) draft.revise('jobs', { ...job, warnings }, 'job.updated');
  }
}
