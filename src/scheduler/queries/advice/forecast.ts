// Forecasts whether a lease would fit, and explains how near it comes if it would not.

import type { Allocation } from '../../../model/allocation.ts';
import type { Lease } from '../../../model/lease.ts';
import { hasStarted } from '../../../model/lease-status.ts';
import type { FilterName } from '../../../model/provider.ts';
import { copiesOf, type Reservation } from '../../../model/reservation.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import {
  type FittingCounts,
  matchSelectors,
  placeMost,
  raiseCount,
  readAdmitted,
} from '../../admission/admit.ts';
import { requestDisplacing } from '../../admission/displacement.ts';
import { unavoidableBreach } from '../../admission/limits/placement.ts';
import { LimitExceeded } from '../../admission/limits/refusal.ts';
import type { AdmissionRequest } from '../../admission/request.ts';
import { arrange, type PlacementFailure } from '../../placement/arrange.ts';
import type { Breach } from '../../placement/request/limit-breach.ts';
import { endOn, type PlacementRequest, requestCopies } from '../../placement/request/request.ts';
import { Trial } from '../../placement/request/trial.ts';
import { rankProviders } from '../../placement/search/ranking.ts';
import { Relations } from '../../placement/search/relations.ts';
import { placeWithoutMoves } from '../../placement/search/search.ts';
import { type Booking, reservationIndexOf } from '../../state/booking.ts';
import type { View } from '../../state/draft.ts';
import { withPrice } from '../../state/prices.ts';
import type { Work } from '../../state/work.ts';
import { type Rejections, rejectionsOf, rejectionsOfHomes } from './rejections.ts';

function* tryToPlace(trial: Trial, placement: PlacementRequest): Work<boolean> {
  return trial.isOverBudget
    ? yield* placeWithoutMoves(trial, placement)
    : !(yield* arrange(trial, [placement]));
}

/** Places as many of the copies as fit, by bisection, and returns a request for the rest, if any. */
function* placeSome(trial: Trial, placement: PlacementRequest): Work<PlacementRequest[]> {
  const copies = [...new Set(placement.copies.map(({ copy }) => copy))];
  const forCopies = (from: number, to?: number): PlacementRequest => {
    const chosen = new Set(copies.slice(from, to));
    return { ...placement, copies: placement.copies.filter(({ copy }) => chosen.has(copy)) };
  };
  let [fitting, tooMany, place] = [0, copies.length + 1, (): void => {}];
  while (fitting + 1 < tooMany) {
    const guess = Math.floor((fitting + tooMany) / 2);
    const mark = trial.mark();
    if (yield* tryToPlace(trial, forCopies(0, guess))) [fitting, place] = [guess, trial.undoTo(mark)];
    else tooMany = guess;
    yield trial.takeSteps();
  }
  place();
  return fitting < copies.length ? [forCopies(fitting)] : [];
}

/**
 * Places what fits of a refused change to a lease whose copies stay where they are, and returns the requests
 * that are left. Each is tried separately, because one blocked copy says nothing about another.
 */
function* placeEachThatFits(trial: Trial, { strategies, most }: AdmissionRequest): Work<PlacementRequest[]> {
  const placements = strategies.slice(0, 1).flatMap((strategy) => strategy(trial, most));
  const left: PlacementRequest[] = [];
  for (const placement of sortedBy(placements, ({ mustKeep }) => [Number(!mustKeep)]))
    left.push(...(yield* placeSome(trial, placement)));
  return left;
}

const DEFAULT_SUGGESTIONS = 10;

/** These filters are ignored by removing from the reservation the field that they check. */
const FIELD_BY_FILTER: Partial<Record<FilterName, keyof Reservation>> = {
  selector: 'where',
  numa: 'numa',
  items: 'items',
  together: 'together',
  apart: 'apart',
  standby: 'standby',
};

export interface ReservationForecast extends Rejections {
  readonly requested: number;
  /** How many copies fit beside those of the earlier reservations. */
  readonly possible: number;
  readonly allocations: readonly Allocation[];
  /** The providers on which a copy fits, the best first. */
  readonly candidates: readonly { readonly provider: string; readonly readyAt: number }[];
}

interface Forecast {
  readonly fits: boolean;
  readonly exhaustive: boolean;
  /** The time at which the lease would be ready, or null if it does not fit. */
  readonly readyAt: number | null;
  /** The lease as it would be stored, with its price, or null if it does not fit. */
  readonly placed: Lease | null;
  /** How many other leases would move. */
  readonly moves: number;
  /** The limit that refuses the lease, if any. */
  readonly breach: Breach | undefined;
  readonly reservations: readonly ReservationForecast[];
}

export interface ForecastOptions {
  readonly suggestionLimit?: number | undefined;
  readonly ignoreFilters?: readonly FilterName[] | undefined;
  /** The ids of the leases that would be cancelled for it. */
  readonly displaces?: string[] | undefined;
}

/**
 * Places what fits of a refused request, to show how near it comes. For a lease that stays in place, it
 * returns the unplaced rest.
 */
function* placeWhatFits(
  trial: Trial,
  request: AdmissionRequest,
  failure: PlacementFailure,
): Work<PlacementRequest[]> {
  trial.isOnlyExplaining = true;
  if (request.isRelocation || hasStarted(request.lease)) return yield* placeEachThatFits(trial, request);
  let fit: FittingCounts = { counts: request.most.map(() => 0), place: () => {}, exhaustive: true };
  for (const index of request.most.keys()) fit = yield* raiseCount(trial, request, fit, index, failure);
  fit.place();
  return [];
}

function explainReservation(
  trial: Trial,
  request: AdmissionRequest,
  placed: Reservation,
  index: number,
  suggestions: number,
  unplaced: readonly PlacementRequest[],
): ReservationForecast {
  const { allocations } = placed;
  const requested = request.most[index] as number;
  const left = unplaced.filter((placement) => placement.index === index);
  const blocked = new Set(left.flatMap(({ copies }) => copies.map(({ copy }) => copy)));
  const possible = blocked.size > 0 ? requested - blocked.size : copiesOf(placed);
  const tied = left.filter(({ mustKeep }) => mustKeep);
  if (tied.length > 0)
    return { requested, possible, allocations, candidates: [], ...rejectionsOfHomes(trial, index, tied) };
  const placement =
    left[0] ?? requestCopies(trial, trial.subject, index, [{ copy: possible < requested ? possible : 0 }]);
  const relations = new Relations(trial, placement);
  const mark = trial.mark();
  for (const booking of trial.bookingsOf(trial.subject.id))
    if (reservationIndexOf(booking) === index) trial.unbook(booking);
  const used = new Set(allocations.map(({ provider }) => provider));
  const candidates: { provider: string; readyAt: number }[] = [];
  for (const { schedule, readyAt } of suggestions > 0
    ? rankProviders(trial, placement, placement.candidates, suggestions)
    : []) {
    if (!used.has(schedule.name) && relations.violation(schedule, { copy: -1 })) continue;
    if (candidates.push({ provider: schedule.name, readyAt }) === suggestions) break;
  }
  const rejections = rejectionsOf(trial, placement, relations, used);
  trial.undoTo(mark);
  return { requested, possible, allocations, candidates, ...rejections };
}

/** Removes from the trial the bookings whose filter is ignored. */
function unbookIgnored(trial: Trial): void {
  const isIgnored = ({ kind }: Booking): boolean => trial.ignores(kind === 'maintenance' ? kind : 'busy');
  if (!trial.ignores('busy') && !trial.ignores('maintenance')) return;
  for (const index of trial.subject.reservations.keys()) {
    const placement = requestCopies(trial, trial.subject, index, []);
    for (const schedule of placement.candidates.all) {
      for (const booking of schedule.bookings.overlapping(placement.start, endOn(placement, schedule)))
        if (isIgnored(booking)) trial.unbook(booking);
    }
  }
  trial.renewBudget();
}

/** A change to a lease that has started counts only from now on, so its earlier hours keep their cost. */
function resizedNow({ now }: View, lease: Lease): Lease {
  return hasStarted(lease) ? { ...lease, resizedAt: now } : lease;
}

/** Runs admission on a request, and reports the outcome with its reasons. It books nothing. */
export function* explain(
  view: View,
  request: AdmissionRequest,
  options: ForecastOptions = {},
): Work<Forecast> {
  const { suggestionLimit = DEFAULT_SUGGESTIONS, ignoreFilters: ignored = [] } = options;
  function* look(trial: Trial): Work<Forecast> {
    unbookIgnored(trial);
    const outcome = yield* placeMost(trial, request);
    const unplaced = 'unplaced' in outcome ? yield* placeWhatFits(trial, request, outcome) : [];
    const { inventory } = view.state;
    const reservations: ReservationForecast[] = [];
    for (const [index, placed] of trial.placed(trial.subject).reservations.entries()) {
      const before = inventory.selectorSteps;
      reservations.push(explainReservation(trial, request, placed, index, suggestionLimit, unplaced));
      yield trial.takeSteps() + inventory.selectorSteps - before;
    }
    const admitted = 'unplaced' in outcome ? null : readAdmitted(trial);
    const [readyAt, moves] = [admitted?.lease.readyAt ?? null, admitted?.moved.length ?? 0];
    return {
      fits: admitted !== null,
      exhaustive: outcome.exhaustive,
      readyAt,
      placed: admitted && withPrice(view.state, resizedNow(view, admitted.lease)),
      moves,
      reservations,
      breach: 'unplaced' in outcome ? (outcome.breach ?? unavoidableBreach(trial, request.least)) : undefined,
    };
  }
  yield* matchSelectors(view, request.lease);
  return yield* Trial.runInSteps(view, request.lease, look, { ignored });
}

/**
 * Reports what would happen if a lease were booked now. It throws if a limit refuses the lease at every
 * start.
 */
export function* forecast(view: View, lease: Lease, options: ForecastOptions = {}): Work<Forecast> {
  const fields = (options.ignoreFilters ?? []).flatMap((filter) => FIELD_BY_FILTER[filter] ?? []);
  const reservations = lease.reservations.map((reservation) => {
    const asked = { ...reservation };
    for (const field of fields) Reflect.deleteProperty(asked, field);
    return asked;
  });
  const request = requestDisplacing(view, { ...lease, reservations }, options.displaces ?? []);
  const found = yield* explain(view, request, options);
  if (found.breach?.holdsFrom === -Infinity) throw new LimitExceeded(lease, found.breach);
  return found;
}
