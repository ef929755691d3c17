// The commands that confirm, renew and delete a lease, and the steps that all lease commands share.
import { endOf, type Lease } from '../../../model/lease.ts';
import { isCalledOff, isOpenLease, isTentative, isUnfinishedLease } from '../../../model/lease-status.ts';
import type { Caller } from '../../../model/people.ts';
import { refusalWith } from '../../../model/refusal.ts';
import { requireChangeable } from '../../access/rights.ts';
import { nextRenewBy } from '../../admission/holdings.ts';
import { admit } from '../../admission/planning.ts';
import { settle } from '../../reconcilers/settle.ts';
import { leaseEndsAt } from '../../state/agenda.ts';
import type { Draft } from '../../state/draft.ts';
import { advanceIfDue, releaseLease, reviseLease } from '../../transitions/lease.ts';
import { closeEntry } from '../../transitions/waitlist.ts';

/** Runs all that follows from the command, including a start or a warning that is due, and returns the lease as it then is. */
export function settleLease(draft: Draft, lease: Lease): Lease {
  settle(draft);
  draft.asSystem(() => advanceIfDue(draft, draft.latest('leases', lease)));
  settle(draft);
  return draft.latest('leases', lease);
}

/** Finds a lease, and refuses unless the caller may change it. */
export function leaseToChange(draft: Draft, caller: Caller, id: string): Lease {
  return requireChangeable(caller, 'lease', id, draft.find('leases', id));
}

/** Refuses a lease that is over, even if no tick has changed its status yet. */
export function requireOpenLease(draft: Draft, lease: Lease, verb: string): void {
  if (isOpenLease(lease) && leaseEndsAt(lease) > draft.now) return;
  const status = isTentative(lease) ? 'expired' : isUnfinishedLease(lease) ? 'ending' : lease.status;
  throw refusalWith('conflict', `This lease is ${status}, so it cannot be ${verb}; book a new one`, {
    kind: 'over',
    status,
  });
}

export function confirmLease(draft: Draft, caller: Caller, id: string): Lease {
  const stored = leaseToChange(draft, caller, id);
  if (!isTentative(stored) && !isCalledOff(stored)) return stored;
  requireOpenLease(draft, stored, 'confirmed');
  const start = Math.max(stored.start, draft.now);
  const renewBy = stored.renewWithinSeconds === null ? null : start + stored.renewWithinSeconds;
  const confirmed = admit(draft, { ...stored, status: 'pending', start, holdUntil: null, renewBy });
  return settleLease(draft, reviseLease(draft, confirmed, 'lease.pending'));
}

export function renewLease(draft: Draft, caller: Caller, id: string): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireOpenLease(draft, stored, 'renewed');
  const renewBy = nextRenewBy(draft, 'lease', stored, stored.start);
  return renewBy === stored.renewBy ? stored : draft.revise('leases', { ...stored, renewBy });
}

/**
 * Cancels the lease, or ends it if it has started. With a grace, a lease that has become active ends that much
 * later, unless it ends sooner anyway.
 */
export function deleteLease(draft: Draft, caller: Caller, id: string, graceSeconds = 0): Lease {
  const stored = leaseToChange(draft, caller, id);
  if (!isUnfinishedLease(stored)) return stored;
  const isInUse = stored.activeSince !== null && isOpenLease(stored) && leaseEndsAt(stored) > draft.now;
  if (graceSeconds === 0 || !isInUse) return settleLease(draft, releaseLease(draft, stored));
  // A change that was still waiting could otherwise extend the lease past its grace.
  for (const entry of draft.state.waiters.changesTo(id))
    draft.asSystem(() =>
      closeEntry(draft, draft.latest('waitlist', entry), 'lapsed', 'its lease is being ended'),
    );
  const end = draft.now + graceSeconds;
  if (end >= endOf(stored)) return stored;
  return settleLease(draft, reviseLease(draft, admit(draft, { ...stored, end }), 'lease.updated'));
}
