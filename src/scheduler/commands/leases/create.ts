import { NONE } from '../../../model/holding.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import { DEFAULT_LEASE_OPTIONS, type LeaseOptions, mergeLeaseOptions } from '../../../model/lease-options.ts';
import { type Caller, roleIn } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import type { ReservationSpec } from '../../../model/reservation.ts';
import { formatInstant, type Moment, resolveMoment } from '../../../model/time/instants.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { projectNamedBy } from '../../access/holders.ts';
import { projectFor, requireAdmin } from '../../access/rights.ts';
import { type HoldingInput, newHolding } from '../../admission/holdings.ts';
import { LimitExceeded } from '../../admission/limits/refusal.ts';
import { admit, isBounded, startOver } from '../../admission/planning.ts';
import { findOffers, type Offers, shiftedTo } from '../../queries/advice/offers.ts';
import { asWork, type ResumableSearch } from '../../queries/advice/resumable-search.ts';
import { Draft, type View } from '../../state/draft.ts';
import { Budget, quickBudgetOf } from '../../state/work.ts';
import { settleLease } from './lifecycle.ts';
import { newReservations } from './reservations.ts';
import { askedEnd, askedStart, checkEnd, checkHorizon, type EndInput } from './window.ts';

/**
 * The steps that the search for the earliest start may take under the lock. It continues from where the
 * search outside the lock stopped.
 */
const RECHECK_BUDGET = 100_000;

export interface LeaseInput extends HoldingInput, EndInput, Fields<LeaseOptions> {
  readonly start: Moment | 'earliest';
  /**
   * With `start: 'earliest'`, the lease starts no earlier than `notBefore` and ends no later than `notAfter`.
   */
  readonly notBefore?: Moment | undefined;
  readonly notAfter?: Moment | undefined;
  readonly reservations: readonly ReservationSpec[];
  readonly holdForSeconds?: number | undefined;
  readonly overrideLimits?: boolean | undefined;
}

function latestEndOf({ notAfter }: LeaseInput, now: number): number {
  return notAfter === undefined ? Infinity : resolveMoment(notAfter, now);
}

/**
 * Returns the start from which the duration counts. For `earliest`, this is the first start that may be
 * tried.
 */
function startOf(input: LeaseInput, now: number): number {
  if (input.start !== 'earliest') {
    const stray = (['notBefore', 'notAfter'] as const).find((bound) => input[bound] !== undefined);
    if (stray)
      throw invalid(
        stray,
        'it bounds the search for start: "earliest"; leave it out with a start of your own',
      );
    return askedStart(input.start, now);
  }
  if (input.end !== undefined && input.end !== null)
    throw invalid('end', 'with start: "earliest", give duration; notAfter bounds the end');
  const start = Math.max(now, resolveMoment(input.notBefore ?? now, now));
  checkHorizon('notBefore', start, now);
  if (start + (input.durationSeconds ?? Infinity) > latestEndOf(input, now)) {
    throw invalid(
      'notAfter',
      `a lease this long that starts at ${formatInstant(start)} ends after it; allow a later end`,
    );
  }
  return start;
}

/** Checks a request and returns the lease that it describes, not yet placed. */
export function leaseFromInput(draft: Draft, caller: Caller, input: LeaseInput): Lease {
  const { now } = draft;
  if (input.overrideLimits) requireAdmin(caller, 'override limits');
  const asked = startOf(input, now);
  const start = Math.max(asked, now);
  const end = askedEnd(input, asked, now);
  if (end === undefined) throw invalid('end', 'give end or duration');
  checkEnd(start, end, now, input.renewWithinSeconds !== undefined);
  const holding = newHolding(draft, caller, input, start);
  return {
    status: input.holdForSeconds === undefined ? 'pending' : 'held',
    start,
    end,
    readyAt: start,
    activeSince: null,
    degraded: false,
    reservations: newReservations(draft, input.reservations),
    holdUntil: input.holdForSeconds === undefined ? null : now + input.holdForSeconds,
    warnedEnd: null,
    overridesLimits: input.overrideLimits ?? false,
    resizedAt: null,
    revisedAt: null,
    owedRepair: null,
    isConfirming: false,
    failures: NONE,
    warnings: NONE,
    isBusy: false,
    lentUntil: null,
    idleSince: null,
    idleWarnedAt: null,
    series: null,
    blazar: null,
    ...mergeLeaseOptions(DEFAULT_LEASE_OPTIONS, input),
    ...holding,
  };
}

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
function* withinLimits(lease: Lease, search: ResumableSearch<Offers>): ResumableSearch<Offers> {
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
function admitEarliest(draft: Draft, lease: Lease, notAfter: number, searchedUntil: number): Lease {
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
