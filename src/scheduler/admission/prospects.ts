// Works out what stands between a refused lease and a booking, and so whether waiting or an approval can help.
import { allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { hasStarted } from '../../model/lease-status.ts';
import type { ReservationSpec } from '../../model/reservation.ts';
import { sumBy } from '../../model/values/lists.ts';
import type { PlacementFailure } from '../placement/arrange.ts';
import type { Breach } from '../placement/request/limit-breach.ts';
import { requestCopies } from '../placement/request/request.ts';
import { Trial } from '../placement/request/trial.ts';
import type { View } from '../state/draft.ts';
import type { Work } from '../state/work.ts';
import { type Admitted, findAdmission, matchSelectors, placeCounts } from './admit.ts';
import { allowancesOn, breachUnder } from './limits/check.ts';
import { cheapestAllocations } from './limits/placement.ts';
import { findOffers, shiftedTo } from './offers.ts';
import { admissionRequestFor } from './request.ts';
import { asWork } from './resumable-search.ts';

/** The steps that each search for a waiting request may take. After those it makes only quick moves. */
const BUDGET = 100_000;

/** A lease that is wanted, and the latest start that will do. For a fixed window, that is its own start. */
export interface Wish {
  readonly lease: Lease;
  readonly lastStart: number;
}

/** Why a wish cannot be granted now. */
export interface Obstacles {
  /** The failure at each start that was tried. */
  readonly failures: readonly PlacementFailure[];
  /** False if a start may have been missed. */
  readonly exhaustive: boolean;
}

function* firstOffer(
  view: View,
  { lease, lastStart }: Wish,
): Work<Obstacles & { start: number | undefined }> {
  const failures: PlacementFailure[] = [];
  const notAfter = lastStart + (lease.end === null ? 0 : lease.end - lease.start);
  const onFailure = (failure: PlacementFailure): number => failures.push(failure);
  const search = findOffers(view, { lease, notAfter, limit: 1, budget: BUDGET, onFailure });
  const { starts, exhaustive } = yield* asWork(view, search);
  return { start: starts[0], failures, exhaustive };
}

/** Finds the admission of a wish at its earliest start. It changes nothing. */
export function* findPlace(view: View, wish: Wish): Work<Admitted | Obstacles> {
  let { lease } = wish;
  if (wish.lastStart > lease.start) {
    const offer = yield* firstOffer(view, wish);
    if (offer.start === undefined) return offer;
    lease = shiftedTo(lease, offer.start);
  }
  const outcome = yield* findAdmission(view, admissionRequestFor(view, lease), { budget: BUDGET });
  if ('lease' in outcome) return outcome;
  return { failures: [outcome], exhaustive: outcome.exhaustive && lease === wish.lease };
}

/** Returns the limits that would refuse a lease in its window wherever it went, even if there is no room. */
function certainBreaches(view: View, lease: Lease): Breach[] {
  const allowances = allowancesOn(view, lease);
  if (allowances.length === 0) return [];
  const { least } = admissionRequestFor(view, lease);
  const keepsPlace =
    hasStarted(lease) && view.state.records.leases.get(lease.id)?.reservations === lease.reservations;
  const context = { view, subject: lease, ignored: ['status'] as const };
  return allowances.flatMap((allowance) => {
    const copies = keepsPlace
      ? allocationsOf(lease)
      : least.flatMap((count, index) =>
          cheapestAllocations(requestCopies(context, lease, index, []), count, allowance),
        );
    return breachUnder(view, allowance, lease, copies) ?? [];
  });
}

/** Returns one breach for each limit that would have to be waived for a wish to be granted. */
export function* findBreaches(view: View, wish: Wish, { failures }: Obstacles): Work<Breach[]> {
  const hasRoom = failures.some(({ breach }) => breach);
  let { lease } = wish;
  if (wish.lastStart > lease.start) {
    const unbound = { ...wish, lease: { ...lease, overridesLimits: true } };
    const start = hasRoom ? (yield* firstOffer(view, unbound)).start : undefined;
    if (start === undefined)
      return certainBreaches(view, lease).filter(({ retryAt }) => retryAt === Infinity);
    lease = shiftedTo(lease, start);
  }
  const breaches = certainBreaches(view, lease);
  // A limit that binds only some providers shows itself only when the lease is placed, one limit at a time.
  while (hasRoom) {
    const waivedLimits = [...lease.waivedLimits, ...breaches.map(({ allowance }) => allowance.limit)];
    const waived = { ...lease, waivedLimits };
    if (allowancesOn(view, waived).length === 0) break;
    const outcome = yield* findAdmission(view, admissionRequestFor(view, waived), { budget: BUDGET });
    if ('lease' in outcome || !outcome.breach) break;
    breaches.push(outcome.breach);
  }
  return breaches;
}

/** Whether there would be enough for a slice if the items that are down now were repaired. */
function fitsOnceRepaired(
  { state }: View,
  { where, resources, count, minCount = count }: ReservationSpec,
): boolean {
  const providers = state.inventory.matching(where).map(({ provider }) => provider);
  if (!resources || providers.every(({ downItems }) => Object.keys(downItems).length === 0)) return false;
  const copiesOn = (has: Readonly<Record<string, number>>): number =>
    Math.min(...Object.entries(resources).map(([name, amount]) => Math.floor((has[name] ?? 0) / amount)));
  return sumBy(providers, (provider) => copiesOn(provider.resources)) >= minCount;
}

/**
 * Whether some set of providers could hold a lease, if nothing else were booked and every provider were up.
 * It is true if the search cannot tell.
 */
export function* couldEverFit(view: View, wanted: Lease): Work<boolean> {
  // The question is asked at a time after every booking that has an end, so that few must be set aside.
  const later: View = { ...view, now: view.now + 2 ** 31 };
  const reservations = wanted.reservations.map((reservation) => ({ ...reservation, allocations: [] }));
  const lease: Lease = {
    ...shiftedTo(wanted, later.now),
    id: 'imagined',
    status: 'pending',
    activeSince: null,
    overridesLimits: true,
    reservations,
  };
  const request = admissionRequestFor(later, lease);
  function* look(trial: Trial): Work<PlacementFailure | null> {
    for (const index of reservations.keys()) {
      for (const { bookings } of requestCopies(trial, lease, index, []).candidates.all)
        for (const booking of bookings.overlapping(lease.start, endOf(lease))) trial.unbook(booking);
    }
    return yield* placeCounts(trial, request, request.least);
  }
  yield* matchSelectors(later, lease);
  const failure = yield* Trial.runInSteps(later, lease, look, {
    ignored: ['status', 'jobs'],
    budget: BUDGET,
  });
  if (!failure) return true;
  // On a site that moves no lease, a failure is never called exhaustive. Here there is nothing to move.
  const isCertain = failure.exhaustive || !view.policy.makeRoom;
  return !isCertain || fitsOnceRepaired(view, failure.unplaced.reservation);
}
