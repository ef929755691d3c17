import { endOf, type Lease } from '../../../model/lease.ts';
import { type Caller, roleIn } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import { projectNamedBy } from '../../access/holders.ts';
import { projectFor } from '../../access/rights.ts';
import { LimitExceeded } from '../../admission/limits/refusal.ts';
import { findOffers, type Offers, shiftedTo } from '../../admission/offers.ts';
import { admit, isBounded, startOver } from '../../admission/planning.ts';
import { asWork, type ResumableSearch } from '../../admission/resumable-search.ts';
import { type LeaseInput, latestEndOf, leaseFromInput } from '../../admission/terms/new-lease.ts';
import { Draft, type View } from '../../state/draft.ts';
import { Budget, quickBudgetOf } from '../../state/work.ts';
import { settleLease } from './lifecycle.ts';

export type { LeaseInput };

/**
 * The steps that the search for the earliest start may take under the lock. It continues from where the
 * search outside the lock stopped.
 */
const RECHECK_BUDGET = 100_000;

/**
 * Returns the lease that a request describes, for a forecast or an offer. Nothing is booked, so a reader may
 * ask too.
 */
export function hypotheticalLease(view: View, caller: Caller, input: LeaseInput): Lease {
  let ids = 0;
  const project = projectFor(view, caller, projectNamedBy(view, caller, input));
  const isReader = roleIn(caller, project) === 'reader';
  const asMember: Caller = isReader ? { ...caller, projects: { [project]: 'member' } } : caller;
  // Assignees have no bearing on placement, and checking them would tell a reader which users exist.
  const reservations = isReader
    ? input.reservations.map(({ assignTo: _, ...rest }) => rest)
    : input.reservations;
  return leaseFromInput(new Draft(view, () => `imagined-${ids++}`), asMember, {
    ...input,
    project,
    reservations,
  });
}

/** Runs the search for offers, and throws if a limit would refuse the lease at every start. */
export function* withinLimits(lease: Lease, search: ResumableSearch<Offers>): ResumableSearch<Offers> {
  const offers = yield* search;
  if (offers.breach) throw new LimitExceeded(lease, offers.breach);
  return offers;
}

/**
 * Finds the starts at which a request for `earliest` would fit. If `notBefore` and `notAfter` are too close
 * for the duration, there are none.
 */
export function offersFor(
  view: View,
  caller: Caller,
  input: LeaseInput,
  limit: number,
): ResumableSearch<Offers> {
  const lease = hypotheticalLease(view, caller, { ...input, notAfter: undefined });
  const notAfter = latestEndOf(input, view.now);
  if (notAfter <= lease.start)
    throw invalid('notAfter', `the search begins at ${formatInstant(lease.start)}; allow a later end`);
  return withinLimits(lease, findOffers(view, { lease, notAfter, limit }));
}

/**
 * Returns the first start that fits, from that of `lease` on. It is undefined if there is none, and `unknown`
 * if the command has too few steps left to tell.
 */
function firstOffer(draft: Draft, lease: Lease, notAfter: number): number | undefined | 'unknown' {
  const search = withinLimits(
    lease,
    findOffers(draft, { lease, notAfter, limit: 1, budget: RECHECK_BUDGET }),
  );
  const offers = new Budget(isBounded(draft) ? quickBudgetOf(draft) : Infinity).spendOn(
    asWork(draft, search),
  );
  return offers ? offers.starts[0] : 'unknown';
}

/** Admits a lease at its first offer. With no offer it stays where it is, so that admission explains why it does not fit. */
export function admitEarliest(draft: Draft, lease: Lease, notAfter: number, searchedUntil: number): Lease {
  if (searchedUntil === Infinity) return admit(draft, lease);
  const offered = shiftedTo(lease, Math.max(lease.start, searchedUntil));
  const start = firstOffer(draft, offered, notAfter);
  if (start !== 'unknown') return admit(draft, start === undefined ? lease : shiftedTo(lease, start));
  try {
    return admit(draft, endOf(offered) <= notAfter ? offered : lease);
  } catch (error) {
    // Another booking has taken the offer, so the search outside the lock must find the next.
    if (error instanceof Refusal) startOver(draft);
    throw error;
  }
}

/**
 * Books a lease. For `earliest`, `searchedUntil` is the first offer that `offersFor` found outside the lock,
 * or `Infinity` if it found none. If another booking has taken that offer, the search continues from there.
 */
export function createLease(
  draft: Draft,
  caller: Caller,
  input: LeaseInput,
  searchedUntil = -Infinity,
): Lease {
  const described = leaseFromInput(draft, caller, input);
  const placed =
    input.start === 'earliest'
      ? admitEarliest(draft, described, latestEndOf(input, draft.now), searchedUntil)
      : admit(draft, described);
  return settleLease(draft, draft.put('leases', placed, 'lease.created'));
}
