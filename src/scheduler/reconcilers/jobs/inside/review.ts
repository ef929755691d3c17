/** Brings a lease up to date after a change: the jobs inside it, whether it is idle, and what it lends. */

import type { Allocation } from '../../../../model/allocation.ts';
import type { Write } from '../../../../model/change.ts';
import { isWaiting, type RunningJob } from '../../../../model/job.ts';
import { type Lease, lendsUntil } from '../../../../model/lease.ts';
import { isUsable } from '../../../../model/lease-status.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { mayBeBusy } from '../../../preemption/clearance.ts';
import { lastBorrowerLeavesAt } from '../../../preemption/idle-lending.ts';
import { leaseEndsAt } from '../../../state/agenda.ts';
import type { Draft, View } from '../../../state/draft.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { followLeaseEnd, reclaimNow } from '../../../transitions/job.ts';
import { setClaim } from '../serve.ts';
import { Occupancy } from './copies.ts';
import { yieldsToHolder } from './holder.ts';
import { scheduleInsideJobs } from './pass.ts';

/** Whether no part of a lease is in use. A job that waits only for borrowers to leave counts as use. */
function isIdle(view: View, lease: Lease): boolean {
  return isUsable(lease) && view.state.insideJobs.placedIn(lease.id).length === 0 && !mayBeBusy(view, lease);
}

/** Starts or stops the clock of `releaseIfIdle`. The agenda then sends the warning and ends the lease. */
function trackIdleness(draft: Draft, lease: Lease): void {
  const counts = lease.releaseIfIdleSeconds !== null && isIdle(draft, lease);
  if (counts === (lease.idleSince !== null)) return;
  draft.revise(
    'leases',
    { ...lease, idleSince: counts ? draft.now : null, idleWarnedAt: null },
    lease.idleWarnedAt === null ? null : 'lease.updated',
  );
}

/** Stops a lease lending while a driver says that it is in use, and lets it lend again once none does. */
function trackBusyness(draft: Draft, lease: Lease): Lease {
  const isBusy = lease.lendIdle && mayBeBusy(draft, lease);
  if (isBusy === lease.isBusy) return lease;
  if (!isBusy)
    return draft.revise('leases', { ...lease, isBusy, lentUntil: lease.lendIdle ? null : lease.lentUntil });
  const lentUntil =
    lendsUntil(lease) && lastBorrowerLeavesAt(draft, { ...lease, isBusy, lentUntil: draft.now });
  return draft.revise('leases', { ...lease, isBusy, lentUntil }, lentUntil === null ? null : 'lease.updated');
}

function needsReview({ state }: View, lease: Lease): boolean {
  const watchesIdleness =
    lease.releaseIfIdleSeconds !== null || lease.idleSince !== null || lease.lendIdle || lease.isBusy;
  return watchesIdleness || lease.lentUntil !== null || state.insideJobs.has(lease.id);
}

/**
 * Returns the ids of the leases whose inside jobs or lending may be affected by a write on these schedules.
 */
export function leasesToReview(view: View, write: Write, schedules: readonly Schedule[]): string[] {
  const { state, now } = view;
  if (write.kind === 'jobs' && write.record.lease !== null) return [write.record.lease];
  // A change to another lease or job on the same provider matters only to a lease that lends.
  const nearby = schedules
    .filter(({ awaiting }) => !state.insideJobs.isEmpty || awaiting.size > 0)
    .flatMap(({ bookings }) => bookings.overlapping(now, now + 1))
    .flatMap(({ owner }) => state.records.leases.get(owner) ?? [])
    .filter((lease) => write.kind === 'providers' || lendsUntil(lease) !== null);
  if (write.kind === 'leases') nearby.push(write.record);
  const granted = write.kind === 'grants' && state.records.leases.get(write.record.lease ?? '');
  if (granted) nearby.push(granted);
  return nearby.filter((lease) => needsReview(view, lease)).map(({ id }) => id);
}

function reasonToLeave({ state }: View, { provider }: Allocation): string {
  const isDown = state.inventory.find(provider)?.provider.status === 'down';
  return isDown ? `${provider} went down` : `its lease no longer has room for it on ${provider}`;
}

/** Brings up to date whether a job gives way to the holder's, which a transfer or a new assignee can change. */
function followHolder(draft: Draft, lease: Lease, occupancy: Occupancy, job: RunningJob): RunningJob {
  const yields = yieldsToHolder(lease, occupancy, job, job.run);
  if (yields === (job.run.yieldsToHolder ?? false)) return job;
  const revised = { ...job, run: { ...job.run, yieldsToHolder: yields } };
  return { ...revised, version: draft.revise('jobs', revised).version };
}

/**
 * Counts the jobs that the lease still has room for, running jobs and high priorities first. The others lose
 * their place at once.
 */
function keepWhatFits(draft: Draft, lease: Lease): Occupancy {
  const occupancy = new Occupancy(draft, lease);
  const placed = draft.state.insideJobs.placedIn(lease.id);
  for (const job of sortedBy(placed, ({ run, priority, serial }) => [Number(!run), -priority, serial])) {
    const lost = occupancy.enter(job);
    if (job.run && lost) reclaimNow(draft, job, reasonToLeave(draft, lost));
    else if (job.run) followLeaseEnd(draft, lease, followHolder(draft, lease, occupancy, job));
    else if (lost && isWaiting(job)) setClaim(draft, job, null);
  }
  return occupancy;
}

/** Brings `lentUntil` up to date for a lease that has stopped lending. */
function updateLentUntil(draft: Draft, lease: Lease): Lease {
  if (lease.lentUntil === null) return lease;
  const lentUntil = lastBorrowerLeavesAt(draft, lease);
  const hasChanged =
    lentUntil === null ||
    lentUntil < lease.lentUntil ||
    (lease.lentUntil <= draft.now && lentUntil > draft.now);
  return hasChanged ? draft.revise('leases', { ...lease, lentUntil }, 'lease.updated') : lease;
}

/** Brings the jobs inside each of these leases up to date. Running it again is harmless. */
export function reviewInsideJobs(draft: Draft, leaseIds: readonly string[]): void {
  const leases = leaseIds.flatMap((id) => draft.state.records.leases.get(id) ?? []);
  for (const stored of leases.sort((a, b) => a.serial - b.serial)) {
    if (stored.activeSince === null) continue;
    const occupancy = keepWhatFits(draft, stored);
    if (leaseEndsAt(stored) <= draft.now) continue;
    const lease = updateLentUntil(draft, trackBusyness(draft, stored));
    scheduleInsideJobs(draft, lease, occupancy);
    trackIdleness(draft, lease);
  }
}
