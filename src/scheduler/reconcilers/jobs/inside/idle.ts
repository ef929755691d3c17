/** Follows whether a lease is in use, for its options `lendIdle` and `releaseIfIdle`. */

import { type Lease, lendsUntil } from '../../../../model/lease.ts';
import { isUsable } from '../../../../model/lease-status.ts';
import { mayBeBusy } from '../../../preemption/clearance.ts';
import { lastBorrowerLeavesAt } from '../../../preemption/idle-lending.ts';
import type { Draft, View } from '../../../state/draft.ts';

/** Whether no part of a lease is in use. A job that waits only for borrowers to leave counts as use. */
function isIdle(view: View, lease: Lease): boolean {
  return isUsable(lease) && view.state.insideJobs.placedIn(lease.id).length === 0 && !mayBeBusy(view, lease);
}

/** Starts or stops the clock of `releaseIfIdle`. The agenda then sends the warning and ends the lease. */
export function trackIdleness(draft: Draft, lease: Lease): void {
  const counts = lease.releaseIfIdleSeconds !== null && isIdle(draft, lease);
  if (counts === (lease.idleSince !== null)) return;
  draft.revise(
    'leases',
    { ...lease, idleSince: counts ? draft.now : null, idleWarnedAt: null },
    lease.idleWarnedAt === null ? null : 'lease.updated',
  );
}

/** Stops a lease lending while a driver says that it is in use, and lets it lend again once none does. */
export function trackBusyness(draft: Draft, lease: Lease): Lease {
  const isBusy = lease.lendIdle && mayBeBusy(draft, lease);
  if (isBusy === lease.isBusy) return lease;
  if (!isBusy)
    return draft.revise('leases', { ...lease, isBusy, lentUntil: lease.lendIdle ? null : lease.lentUntil });
  const lentUntil =
    lendsUntil(lease) && lastBorrowerLeavesAt(draft, { ...lease, isBusy, lentUntil: draft.now });
  return draft.revise('leases', { ...lease, isBusy, lentUntil }, lentUntil === null ? null : 'lease.updated');
}
