import { NONE } from '../../../model/holding.ts';
import { type Lease, lendsUntil } from '../../../model/lease.ts';
import {
  haveSamePlacementOptions,
  type LeaseOptions,
  mergeLeaseOptions,
} from '../../../model/lease-options.ts';
import { hasStarted } from '../../../model/lease-status.ts';
import type { Limit } from '../../../model/limit.ts';
import type { Caller } from '../../../model/people.ts';
import { refusalWith } from '../../../model/refusal.ts';
import { type Moment, resolveMoment } from '../../../model/time/instants.ts';
import { type Fields, type MapPatch, mergeMap, withFields } from '../../../model/values/patch.ts';
import type { LabelValue } from '../../../model/values/selectors.ts';
import { holderAfter } from '../../access/holders.ts';
import { requireAdmin } from '../../access/rights.ts';
import type { Draft } from '../../state/draft.ts';
import { checkLabelCount } from '../holdings.ts';
import { requireIdleLimit } from '../limits/refusal.ts';
import { firstStartToTry, refuseStrayBounds } from './new-lease.ts';
import { patchReservations, type ReservationPatch } from './reservations.ts';
import { askedEnd, askedStart, checkEnd, type EndInput } from './window.ts';

export type LeasePatch = EndInput &
  Fields<LeaseOptions> &
  Fields<{
    name: string | null;
    labels: MapPatch<LabelValue> | null;
    start: Moment | 'earliest';
    notBefore: Moment | null;
    notAfter: Moment;
    /** The person who gets the lease. Null gives it to the project. */
    user: string | null;
    reservations: readonly ReservationPatch[];
    overrideLimits: boolean;
  }>;

/** Returns a patch with a time in place of `earliest`: the first start to try. The lease keeps its length. */
function withFirstStart(
  lease: Lease,
  patch: LeasePatch,
  now: number,
): EndInput & { start?: Moment | undefined } {
  const { start, end } = patch;
  if (start !== 'earliest') {
    refuseStrayBounds(patch, mergeLeaseOptions(lease, patch).moveUpSeconds !== null);
    return { ...patch, start };
  }
  const ownSeconds = lease.end === null || end === null ? undefined : lease.end - lease.start;
  const durationSeconds = patch.durationSeconds ?? ownSeconds;
  const bounds = { ...patch, notBefore: lease.notBefore, durationSeconds };
  return { start: firstStartToTry(bounds, now), end, durationSeconds };
}

function withWindow(stored: Lease, asGiven: LeasePatch, now: number): Lease {
  const notBefore = asGiven.notBefore && resolveMoment(asGiven.notBefore, now);
  const lease = withFields(stored, { notBefore });
  const patch = withFirstStart(lease, asGiven, now);
  const isMoved = patch.start !== undefined && resolveMoment(patch.start, now) !== lease.start;
  if ((isMoved || asGiven.start === 'earliest') && hasStarted(lease)) {
    throw refusalWith(
      'conflict',
      'This lease has started, so it keeps its start; change its end, or book another',
      { kind: 'started' },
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

/** Returns the lease with the patch's options, and with the fields that depend on an option brought in line. */
function withOptions(lease: Lease, patch: LeasePatch, now: number): Lease {
  const options = mergeLeaseOptions(lease, patch);
  const stopsLending = lendsUntil(lease) !== null && !(options.lendIdle && !lease.isBusy);
  return {
    ...lease,
    ...options,
    // `reviseLease` replaces `now` with the time at which the last borrower leaves.
    lentUntil: stopsLending ? (lease.lentUntil ?? now) : null,
    // A change of `releaseIfIdleSeconds` allows another idle warning.
    idleWarnedAt: options.releaseIfIdleSeconds === lease.releaseIfIdleSeconds ? lease.idleWarnedAt : null,
  };
}

/**
 * Checks a patch and returns the lease with the patch applied, not yet placed. `waived` are the limits that an
 * approval has waived for this change.
 */
export function patchedLease(
  draft: Draft,
  caller: Caller,
  stored: Lease,
  patch: LeasePatch,
  waived: readonly Limit[] = NONE,
): Lease {
  const { overrideLimits = false } = patch;
  if (overrideLimits) requireAdmin(caller, 'override limits');
  const wanted = withFields(withOptions(withWindow(stored, patch, draft.now), patch, draft.now), {
    ...holderAfter(draft, caller, stored, patch.user),
    name: patch.name,
    labels: checkLabelCount(mergeMap(stored.labels, patch.labels)),
    reservations: patch.reservations && patchReservations(draft, stored.reservations, patch.reservations),
  });
  const waivedLimits = waived.length > 0 ? [...stored.waivedLimits, ...waived] : stored.waivedLimits;
  if (!overrideLimits) requireIdleLimit(draft, stored, { ...wanted, waivedLimits });
  if (keepsCapacity(stored, wanted, patch)) return { ...wanted, waivedLimits };
  return { ...wanted, overridesLimits: overrideLimits, waivedLimits: waived };
}

/** Whether an edit leaves the placement and the holder alone, so that it need not pass admission. */
export function keepsCapacity(stored: Lease, wanted: Lease, patch: LeasePatch): boolean {
  return (
    wanted.start === stored.start &&
    wanted.end === stored.end &&
    patch.start !== 'earliest' &&
    wanted.user === stored.user &&
    !patch.reservations &&
    haveSamePlacementOptions(stored, wanted)
  );
}
