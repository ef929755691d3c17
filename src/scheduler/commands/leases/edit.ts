// The commands that change a lease: a patch, and the replacement of one provider.

import { type Allocation, copyIdOf } from '../../../model/allocation.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { isSame } from '../../../model/values/patch.ts';
import { parseSelector, writeSelector } from '../../../model/values/selectors.ts';
import { notFound, requireVersion } from '../../access/rights.ts';
import { findOffers, type Offers, shiftedTo } from '../../admission/offers.ts';
import { admit } from '../../admission/planning.ts';
import { relocationRequest } from '../../admission/request.ts';
import type { ResumableSearch } from '../../admission/resumable-search.ts';
import { latestEndOf } from '../../admission/terms/new-lease.ts';
import { keepsCapacity, type LeasePatch, patchedLease } from '../../admission/terms/patch.ts';
import { type PlacementRequest, requestSubjectCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import { Draft, type View } from '../../state/draft.ts';
import { releaseLease, reviseLease } from '../../transitions/lease.ts';
import { admitEarliest, withinLimits } from './create.ts';
import { leaseToChange, requireOpenLease, settleLease } from './lifecycle.ts';

export type { LeasePatch };

/** Returns the patched lease for a forecast. It changes nothing. */
export function hypotheticalEdit(view: View, caller: Caller, id: string, patch: LeasePatch): Lease {
  let ids = 0;
  const draft = new Draft(view, () => `imagined-${ids++}`);
  const stored = leaseToChange(draft, caller, id);
  requireOpenLease(draft, stored, 'changed');
  return patchedLease(draft, caller, stored, patch);
}

/** Finds the first start at which a patch with `start: 'earliest'` would fit. */
export function offersForEdit(
  view: View,
  caller: Caller,
  id: string,
  patch: LeasePatch,
): ResumableSearch<Offers> {
  const lease = hypotheticalEdit(view, caller, id, patch);
  const isStale = ({ state }: View): boolean => state.records.leases.get(id)?.version !== lease.version;
  return withinLimits(
    lease,
    findOffers(view, { lease, notAfter: latestEndOf(patch, view.now), limit: 1, isStale }),
  );
}

function admitEdit(
  draft: Draft,
  stored: Lease,
  wanted: Lease,
  patch: LeasePatch,
  searchedUntil: number,
): Lease {
  if (patch.start !== 'earliest') return admit(draft, wanted);
  const notAfter = latestEndOf(patch, draft.now);
  // A search that was cut short must not send the lease past the start that it has, if that one will do.
  const isAlike = !patch.reservations && isSame(shiftedTo(wanted, stored.start).end, stored.end);
  const mayStay = isAlike && wanted.start <= stored.start && endOf(stored) <= notAfter;
  return admitEarliest(draft, wanted, notAfter, Math.min(searchedUntil, mayStay ? stored.start : Infinity));
}

/** Changes a lease. For `earliest`, `searchedUntil` is the first offer that `offersForEdit` found outside the lock. */
export function editLease(
  draft: Draft,
  caller: Caller,
  id: string,
  patch: LeasePatch,
  ifVersion?: number,
  searchedUntil = -Infinity,
): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireVersion(stored, ifVersion);
  requireOpenLease(draft, stored, 'changed');
  const wanted = patchedLease(draft, caller, stored, patch);
  if (isSame(wanted, stored) && patch.start !== 'earliest') return stored;
  if (wanted.end === draft.now) {
    return settleLease(draft, releaseLease(draft, { ...stored, name: wanted.name, labels: wanted.labels }));
  }
  const placed = keepsCapacity(stored, wanted, patch)
    ? wanted
    : admitEdit(draft, stored, wanted, patch, searchedUntil);
  if (patch.start === 'earliest' && isSame(placed, stored)) return stored;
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
