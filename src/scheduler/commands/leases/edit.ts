// The commands that change a lease: a patch, and the replacement of one provider.
import { type Allocation, copyIdOf } from '../../../model/allocation.ts';
import { allocationsOf, type Lease, lendsUntil } from '../../../model/lease.ts';
import {
  haveSamePlacementOptions,
  type LeaseOptions,
  mergeLeaseOptions,
} from '../../../model/lease-options.ts';
import { hasStarted } from '../../../model/lease-status.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid, refusalWith } from '../../../model/refusal.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { type Moment, resolveMoment } from '../../../model/time/instants.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../../model/values/patch.ts';
import { type LabelValue, parseSelector, writeSelector } from '../../../model/values/selectors.ts';
import { notFound, requireAdmin, requireVersion } from '../../access/rights.ts';
import { checkLabelCount } from '../../admission/holdings.ts';
import { requireIdleLimit } from '../../admission/limits/refusal.ts';
import { admit } from '../../admission/planning.ts';
import { relocationRequest } from '../../admission/request.ts';
import { type PlacementRequest, requestSubjectCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import { Draft, type View } from '../../state/draft.ts';
import { releaseLease, reviseLease } from '../../transitions/lease.ts';
import { leaseToChange, requireOpenLease, settleLease } from './lifecycle.ts';
import { patchReservations, type ReservationPatch } from './reservations.ts';
import { askedEnd, askedStart, checkEnd, type EndInput } from './window.ts';

export type LeasePatch = EndInput &
  Fields<LeaseOptions> &
  Fields<{
    name: string | null;
    labels: MapPatch<LabelValue> | null;
    start: Moment;
    reservations: readonly ReservationPatch[];
    overrideLimits: boolean;
  }>;

function withWindow(lease: Lease, patch: LeasePatch, now: number): Lease {
  const isMoved = patch.start !== undefined && resolveMoment(patch.start, now) !== lease.start;
  if (isMoved && hasStarted(lease)) {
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

/** Checks a patch and returns the lease with the patch applied, not yet placed. */
export function patchedLease(draft: Draft, caller: Caller, stored: Lease, patch: LeasePatch): Lease {
  const { overrideLimits = false } = patch;
  if (overrideLimits) requireAdmin(caller, 'override limits');
  const wanted = withFields(withOptions(withWindow(stored, patch, draft.now), patch, draft.now), {
    name: patch.name,
    labels: checkLabelCount(mergeMap(stored.labels, patch.labels)),
    reservations: patch.reservations && patchReservations(draft, stored.reservations, patch.reservations),
  });
  if (!overrideLimits) requireIdleLimit(draft, stored, wanted);
  return keepsCapacity(stored, wanted, patch) ? wanted : { ...wanted, overridesLimits: overrideLimits };
}

/** Whether an edit leaves the placement alone, so that it need not pass admission. */
export function keepsCapacity(stored: Lease, wanted: Lease, patch: LeasePatch): boolean {
  return (
    wanted.start === stored.start &&
    wanted.end === stored.end &&
    !patch.reservations &&
    haveSamePlacementOptions(stored, wanted)
  );
}

/** Returns the patched lease for a forecast. It changes nothing. */
export function hypotheticalEdit(view: View, caller: Caller, id: string, patch: LeasePatch): Lease {
  let ids = 0;
  const draft = new Draft(view, () => `imagined-${ids++}`);
  const stored = leaseToChange(draft, caller, id);
  requireOpenLease(draft, stored, 'changed');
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
  requireOpenLease(draft, stored, 'changed');
  const wanted = patchedLease(draft, caller, stored, patch);
  if (isSame(wanted, stored)) return stored;
  if (wanted.end === draft.now) {
    return settleLease(draft, releaseLease(draft, { ...stored, name: wanted.name, labels: wanted.labels }));
  }
  const placed = keepsCapacity(stored, wanted, patch) ? wanted : admit(draft, wanted);
  return settleLease(draft, reviseLease(draft, placed, 'lease.updated'));
}

interface ReplaceInput {
  readonly provider: string;
  /** A selector that narrows the reservation's own, for this replacement only. */
  readonly where?: string | undefined;
  /** The only provider that will do. */
  readonly to?: string | undefined;
}

/** Returns a selector that names `to` wherever it named `from`. */
function renamedIn(where: string, from: string, to: string): string {
  const selector = parseSelector(where);
  const renamed = selector.map((each) =>
    each.key === 'name' && each.operator === 'in' && each.values.includes(from) && !each.values.includes(to)
      ? { ...each, values: each.values.map((name) => (name === from ? to : name)) }
      : each,
  );
  return isSame(renamed, selector) ? where : writeSelector(renamed);
}

/**
 * Returns a reservation that asks for `to` in place of `from`. A reservation that names its hosts could
 * otherwise go nowhere else. Its other requirements still hold.
 */
function redirected({ state }: View, reservation: Reservation, from: string, to: string): Reservation {
  if (!state.records.providers.has(to)) throw notFound('provider', to);
  const where = reservation.where && renamedIn(reservation.where, from, to);
  const prefer = reservation.prefer && renamedIn(reservation.prefer, from, to);
  if (where && !state.inventory.matchingSet(where).has(state.inventory.get(to))) {
    throw invalid('to', `${to} does not match ${where}; choose another, or change the reservation's where`, {
      kind: 'not-matching',
      provider: to,
      where,
    });
  }
  const replaced = reservation.replaced?.filter((name) => name !== to);
  return {
    ...reservation,
    ...(where && { where }),
    ...(prefer && { prefer }),
    ...(replaced && { replaced }),
  };
}

/** Swaps one provider of a lease for another. It throws a refusal if no other will do. */
export function replaceProvider(
  draft: Draft,
  caller: Caller,
  id: string,
  { provider, where, to }: ReplaceInput,
): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireOpenLease(draft, stored, 'changed');
  const isLeaving = (allocation: Allocation): boolean => allocation.provider === provider;
  if (!allocationsOf(stored).some(isLeaving)) {
    const some = [...new Set(allocationsOf(stored).map((allocation) => allocation.provider))].slice(0, 5);
    throw invalid(
      'provider',
      `the lease has nothing on ${provider}; name one of its providers, such as ${some.join(', ')}`,
      { kind: 'not-there', provider },
    );
  }
  if (to === provider) throw invalid('to', 'it is the provider to leave; name another');
  const reservations = stored.reservations
    .map((each) =>
      to !== undefined && each.allocations.some(isLeaving) ? redirected(draft, each, provider, to) : each,
    )
    .map((reservation) =>
      reservation.allocations.some(isLeaving)
        ? { ...reservation, replaced: [...new Set(reservation.replaced).add(provider)] }
        : reservation,
    );
  const requestsFor = (trial: Trial): PlacementRequest[] => {
    const allowed = trial.view.state.inventory.matchingSet(where ?? '');
    return reservations
      .flatMap(({ allocations }, index) =>
        requestSubjectCopies(trial, index, allocations.filter(isLeaving).map(copyIdOf)),
      )
      .map((request) => ({
        ...request,
        candidates: request.candidates.narrowed(
          (each) => each.name !== provider && each.name === (to ?? each.name) && allowed.has(each),
        ),
      }));
  };
  const wanted = { ...stored, reservations };
  return settleLease(
    draft,
    reviseLease(
      draft,
      admit(draft, wanted, { ...relocationRequest(wanted, isLeaving, requestsFor), checksLimits: true }),
      'lease.moved',
    ),
  );
}
