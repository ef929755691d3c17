import type { Lease } from '../../../model/lease.ts';
import {
  hasStarted,
  isCalledOff,
  isOpenLease,
  isTentative,
  isUnfinishedLease,
} from '../../../model/lease-status.ts';
import type { Caller } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import { type Moment, resolveMoment } from '../../../model/time/instants.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../../model/values/patch.ts';
import type { LabelValue } from '../../../model/values/selectors.ts';
import { requireVersion } from '../../access/records.ts';
import { changeable, requireAdmin } from '../../access/rights.ts';
import { admit } from '../../admission/admit.ts';
import { requireIdleLimit } from '../../admission/limits/refusal.ts';
import { settle } from '../../engine.ts';
import { withIdleTerms } from '../../reconcilers/inside/idle.ts';
import { leaseEndsAt, leaseWarnsAt } from '../../state/agenda.ts';
import { Draft, type View } from '../../state/draft.ts';
import { advanceLease, releaseLease, reviseLease } from '../../transitions/lease.ts';
import { checkLabelCount, renewedBy } from '../holdings.ts';
import { patchReservations, type ReservationPatch } from './reservations.ts';
import { askedEnd, askedStart, checkEnd, type EndInput } from './window.ts';

export type LeasePatch = EndInput &
  Fields<{
    name: string | null;
    labels: MapPatch<LabelValue> | null;
    start: Moment;
    reservations: readonly ReservationPatch[];
    warnBeforeSeconds: number;
    lendIdle: boolean;
    overrideLimits: boolean;
    releaseIfIdleSeconds: number | null;
  }>;

/** The lease once all that follows from the command has happened, which includes a start or a warning that is due. */
export function settled(draft: Draft, lease: Lease): Lease {
  settle(draft);
  const latest = draft.latest('leases', lease);
  // While earlier work is overdue, the tick starts it, after the leases that must end first.
  const isNext = isUnfinishedLease(latest) && draft.state.agenda.next >= latest.start;
  const isStartDue = isNext && latest.status === 'pending' && latest.start <= draft.now;
  if (!isStartDue && leaseWarnsAt(latest) > draft.now) return latest;
  draft.asSystem(() => advanceLease(draft, latest));
  settle(draft);
  return draft.latest('leases', latest);
}

export function leaseToChange(draft: Draft, caller: Caller, id: string): Lease {
  return changeable(caller, 'lease', id, draft.find('leases', id));
}

/** Refuses a lease that is over, whether or not a tick has said so yet. */
export function requireUnfinished(draft: Draft, lease: Lease, verb: string): void {
  if (isOpenLease(lease) && leaseEndsAt(lease) > draft.now) return;
  const status = isTentative(lease) ? 'expired' : isUnfinishedLease(lease) ? 'ending' : lease.status;
  throw new Refusal('conflict', `This lease is ${status}, so it cannot be ${verb}; book a new one`);
}

function withWindow(lease: Lease, patch: LeasePatch, now: number): Lease {
  const isMoved = patch.start !== undefined && resolveMoment(patch.start, now) !== lease.start;
  if (isMoved && hasStarted(lease)) {
    throw new Refusal(
      'conflict',
      'This lease has started, so it keeps its start; change its end, or book another',
    );
  }
  const asked = isMoved && patch.start !== undefined ? askedStart(patch.start, now) : lease.start;
  const start = isMoved ? Math.max(asked, now) : lease.start;
  const given = askedEnd(patch, asked, now);
  const end = given === undefined ? lease.end : given;
  if (!hasStarted(lease) || end !== now) checkEnd(start, end, now, lease.renewWithinSeconds !== null);
  const renewBy =
    isMoved && lease.renewWithinSeconds !== null ? start + lease.renewWithinSeconds : lease.renewBy;
  return { ...lease, start, end, renewBy };
}

/** The lease as a patch would have it, not yet placed. */
export function patchedLease(draft: Draft, caller: Caller, stored: Lease, patch: LeasePatch): Lease {
  const { overrideLimits = false } = patch;
  if (overrideLimits) requireAdmin(caller, 'override limits');
  const wanted = withFields(withIdleTerms(withWindow(stored, patch, draft.now), patch, draft.now), {
    name: patch.name,
    labels: checkLabelCount(mergeMap(stored.labels, patch.labels)),
    warnBeforeSeconds: patch.warnBeforeSeconds,
    reservations: patch.reservations && patchReservations(draft, stored.reservations, patch.reservations),
  });
  if (!overrideLimits) requireIdleLimit(draft, stored, wanted);
  return keepsCapacity(stored, wanted, patch) ? wanted : { ...wanted, overridesLimits: overrideLimits };
}

export function keepsCapacity(stored: Lease, wanted: Lease, patch: LeasePatch): boolean {
  return wanted.start === stored.start && wanted.end === stored.end && !patch.reservations;
}

/** The same, for a question that changes nothing. */
export function imaginedEdit(view: View, caller: Caller, id: string, patch: LeasePatch): Lease {
  let ids = 0;
  const draft = new Draft(view, () => `imagined-${ids++}`);
  const stored = leaseToChange(draft, caller, id);
  requireUnfinished(draft, stored, 'changed');
  return patchedLease(draft, caller, stored, patch);
}

export function editLease(
  draft: Draft,
  caller: Caller,
  id: string,
  patch: LeasePatch,
  ifVersion?: number,
): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireVersion(stored, ifVersion);
  requireUnfinished(draft, stored, 'changed');
  const wanted = patchedLease(draft, caller, stored, patch);
  if (isSame(wanted, stored)) return stored;
  if (wanted.end === draft.now) {
    return settled(draft, releaseLease(draft, { ...stored, name: wanted.name, labels: wanted.labels }));
  }
  const placed = keepsCapacity(stored, wanted, patch) ? wanted : admit(draft, wanted);
  return settled(draft, reviseLease(draft, placed, 'lease.updated'));
}

export function confirmLease(draft: Draft, caller: Caller, id: string): Lease {
  const stored = leaseToChange(draft, caller, id);
  if (!isTentative(stored) && !isCalledOff(stored)) return stored;
  requireUnfinished(draft, stored, 'confirmed');
  const start = Math.max(stored.start, draft.now);
  const renewBy = stored.renewWithinSeconds === null ? null : start + stored.renewWithinSeconds;
  const confirmed = admit(draft, { ...stored, status: 'pending', start, holdUntil: null, renewBy });
  return settled(draft, reviseLease(draft, confirmed, 'lease.pending'));
}

export function renewLease(draft: Draft, caller: Caller, id: string): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireUnfinished(draft, stored, 'renewed');
  const renewBy = renewedBy(draft, 'lease', stored, stored.start);
  return renewBy === stored.renewBy ? stored : draft.revise('leases', { ...stored, renewBy });
}

/** Cancels the lease, or ends it now if it has started. */
export function deleteLease(draft: Draft, caller: Caller, id: string): Lease {
  const stored = leaseToChange(draft, caller, id);
  return isUnfinishedLease(stored) ? settled(draft, releaseLease(draft, stored)) : stored;
}
