import type { Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import type { ReservationSpec } from '../../../model/reservation.ts';
import { requireAdmin } from '../../access/rights.ts';
import { NoCapacity } from '../../admission/admit.ts';
import { admit } from '../../admission/planning.ts';
import type { AdmissionRequest, Strategy } from '../../admission/request.ts';
import { type LeaseInput, leaseFromInput } from '../../admission/terms/new-lease.ts';
import { requestCopies, requestSubjectCopies, tiedToProvider } from '../../placement/request/request.ts';
import type { Draft, View } from '../../state/draft.ts';
import { settleLease } from './lifecycle.ts';

/** A lease that another calendar has granted. */
export interface LeaseImport extends LeaseInput {
  readonly id: string;
  /**
   * For each reservation, the provider of each of its copies. A reservation with no list is placed as usual.
   */
  readonly homes: readonly (readonly string[] | undefined)[];
}

function checkHomes(
  { state }: View,
  { count, minCount = count, standby }: ReservationSpec,
  homes: readonly string[],
  path: string,
): void {
  const unknown = homes.find((name) => !state.records.providers.has(name));
  if (unknown !== undefined)
    throw invalid(path, `there is no provider ${JSON.stringify(unknown)}; add it first`);
  if (standby) throw invalid(path, 'it cannot go with standby; add the standby once the lease is imported');
  if (homes.length < minCount || homes.length > count) {
    const wanted = minCount === count ? count : `${minCount} to ${count}`;
    throw invalid(path, `it names ${homes.length}; name one provider for each of the ${wanted} copies`);
  }
}

/**
 * Returns a request that ties each copy to its provider, as for a started lease. The provider's status and
 * labels are not checked.
 */
function requestAt(lease: Lease, homes: LeaseImport['homes']): AdmissionRequest {
  const atHomes: Strategy = (trial, counts) =>
    counts.flatMap((count, index) => {
      const copies = Array.from({ length: count }, (_, copy) => ({ copy }));
      const tied = homes[index]?.map((provider, copy) =>
        tiedToProvider(
          trial,
          requestCopies(trial, lease, index, [{ copy }]),
          { copy, provider, resources: {} },
          undefined,
        ),
      );
      return tied ?? requestSubjectCopies(trial, index, copies);
    });
  return {
    lease,
    least: lease.reservations.map(({ count, minCount }, index) => homes[index]?.length ?? minCount ?? count),
    most: lease.reservations.map(({ count }, index) => homes[index]?.length ?? count),
    strategies: [atHomes],
    isRelocation: true,
    checksLimits: false,
  };
}

/**
 * Admits an imported lease. Another time or other providers would not help, so a refusal comes without that
 * advice.
 */
function admitAt(draft: Draft, wanted: Lease, homes: LeaseImport['homes']): Lease {
  try {
    return admit(draft, wanted, requestAt(wanted, homes));
  } catch (error) {
    if (!(error instanceof NoCapacity)) throw error;
    throw new Refusal(
      'no-capacity',
      'What it holds is taken or too small here for some of its window; look at its providers in the calendar',
      { ...error.extras, reservations: [], earliestStart: null },
    );
  }
}

/**
 * Books a lease with the id and the providers that it has in another calendar. It was already promised, so no
 * limit refuses it.
 */
export function importLease(draft: Draft, caller: Caller, input: LeaseImport): Lease {
  requireAdmin(caller, 'import a lease');
  const { id, homes } = input;
  if (draft.find('leases', id) ?? draft.find('jobs', id))
    throw new Refusal(
      'conflict',
      `The id ${id} is taken; if this lease was imported before, change that one`,
    );
  const wanted = {
    ...leaseFromInput(draft, caller, { ...input, overrideLimits: true, keepsReservations: true }),
    id,
  };
  wanted.reservations.forEach((reservation, index) => {
    if (homes[index]) checkHomes(draft, reservation, homes[index], `reservations.${index}.providers`);
  });
  return settleLease(draft, draft.put('leases', admitAt(draft, wanted, homes), 'lease.created'));
}
