import { type Allocation, copyIdOf } from '../../../model/allocation.ts';
import { allocationsOf, type Lease } from '../../../model/lease.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import { admit } from '../../admission/admit.ts';
import { requestToRehouse } from '../../admission/request.ts';
import { type PlacementRequest, requestSubjectCopies } from '../../placement/request/request.ts';
import type { Trial } from '../../placement/request/trial.ts';
import type { Draft } from '../../state/draft.ts';
import { reviseLease } from '../../transitions/lease.ts';
import { leaseToChange, requireUnfinished, settled } from './commands.ts';

const MOST_REMEMBERED = 32;

interface ReplaceInput {
  readonly provider: string;
  /** Narrows the reservation's own selector, for this once. */
  readonly where?: string | undefined;
}

/** Swaps one provider of a lease for another, or changes nothing. */
export function replaceProvider(
  draft: Draft,
  caller: Caller,
  id: string,
  { provider, where }: ReplaceInput,
): Lease {
  const stored = leaseToChange(draft, caller, id);
  requireUnfinished(draft, stored, 'changed');
  const leaves = (allocation: Allocation): boolean => allocation.provider === provider;
  if (!allocationsOf(stored).some(leaves)) {
    const some = [...new Set(allocationsOf(stored).map((allocation) => allocation.provider))].slice(0, 5);
    throw invalid(
      'provider',
      `the lease has nothing on ${provider}; name one of its providers, such as ${some.join(', ')}`,
    );
  }
  const reservations = stored.reservations.map((reservation) =>
    reservation.allocations.some(leaves)
      ? { ...reservation, replaced: [...(reservation.replaced ?? []), provider].slice(-MOST_REMEMBERED) }
      : reservation,
  );
  const asksOf = (trial: Trial): PlacementRequest[] => {
    const allowed = trial.view.state.inventory.matchingSet(where ?? '');
    return reservations
      .flatMap(({ allocations }, index) =>
        requestSubjectCopies(trial, index, allocations.filter(leaves).map(copyIdOf)),
      )
      .map((ask) => ({
        ...ask,
        candidates: ask.candidates.narrowed((each) => each.name !== provider && allowed.has(each)),
      }));
  };
  const wanted = { ...stored, reservations };
  return settled(
    draft,
    reviseLease(
      draft,
      admit(draft, wanted, { ...requestToRehouse(wanted, leaves, asksOf), heedsLimits: true }),
      'lease.moved',
    ),
  );
}
