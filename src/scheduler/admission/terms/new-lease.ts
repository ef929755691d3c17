// Turns a request for a new lease into the lease that it describes.
import { NONE } from '../../../model/holding.ts';
import type { Lease } from '../../../model/lease.ts';
import { DEFAULT_LEASE_OPTIONS, type LeaseOptions, mergeLeaseOptions } from '../../../model/lease-options.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import type { ReservationSpec } from '../../../model/reservation.ts';
import { formatInstant, type Moment, resolveMoment } from '../../../model/time/instants.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { requireAdmin } from '../../access/rights.ts';
import type { Draft } from '../../state/draft.ts';
import { type HoldingInput, newHolding } from '../holdings.ts';
import { newReservations } from './reservations.ts';
import { askedEnd, askedStart, checkEnd, checkHorizon, type EndInput } from './window.ts';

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
  /** True if no reservation may be split over hosts, because each stands for one that exists. */
  readonly keepsReservations?: boolean | undefined;
}

export function latestEndOf({ notAfter }: Pick<LeaseInput, 'notAfter'>, now: number): number {
  return notAfter === undefined ? Infinity : resolveMoment(notAfter, now);
}

/**
 * Returns the start from which the duration counts. For `earliest`, this is the first start that may be
 * tried.
 */
function startOf(input: LeaseInput, now: number): number {
  if (input.start !== 'earliest') {
    refuseStrayBounds(input, typeof input.moveUpSeconds === 'number');
    return askedStart(input.start, now);
  }
  return firstStartToTry(input, now);
}

type SearchBounds = Pick<LeaseInput, 'notAfter' | keyof EndInput> & {
  readonly notBefore?: Moment | null | undefined;
};

/** Refuses the bounds of a search in a request that makes none. `notBefore` also bounds moving up. */
export function refuseStrayBounds({ notBefore, notAfter }: SearchBounds, isMovingUp: boolean): void {
  const stray = notBefore && !isMovingUp ? 'notBefore' : notAfter === undefined ? null : 'notAfter';
  if (stray)
    throw invalid(stray, 'it bounds the search for start: "earliest"; leave it out with a start of your own');
}

/** Checks a request for `earliest`, and returns the start at which its search begins. */
export function firstStartToTry(input: SearchBounds, now: number): number {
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
    reservations: newReservations(draft, input.reservations, !input.keepsReservations),
    holdUntil: input.holdForSeconds === undefined ? null : now + input.holdForSeconds,
    warnedEnd: null,
    overridesLimits: input.overrideLimits ?? false,
    waivedLimits: NONE,
    notBefore: input.notBefore === undefined ? null : resolveMoment(input.notBefore, now),
    retry: null,
    resizedAt: null,
    price: null,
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
