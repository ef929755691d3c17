import type { Allocation, CopyId, Items } from '../../../model/allocation.ts';
import { endOf, hasFailedOn, hasReplaced, type Lease } from '../../../model/lease.ts';
import type { FilterName } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { groupBy } from '../../../model/values/lists.ts';
import type { View } from '../../state/draft.ts';
import { defined } from '../../state/invariants.ts';
import type { Schedule } from '../../state/schedule.ts';
import { Candidates, candidatesFor } from '../candidates/candidates.ts';
import { missingItem } from '../candidates/filters.ts';
import { needOf } from '../candidates/need.ts';
import { itemsIn } from '../candidates/shares.ts';

/** Interchangeable copies of one reservation that need a place. */
export interface PlacementRequest {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
  /** The copies to place, with standbys last. */
  readonly copies: readonly CopyId[];
  readonly candidates: Candidates;
  /** The start of what is left of the lease's window. */
  readonly start: number;
  /** Jobs may not keep these copies waiting past this instant. */
  readonly readyBy: number;
  /** The items that the copy must get. This and the fields below are for a request with one copy. */
  readonly items?: Items | undefined;
  /**
   * The copy's home, which is the allocation that it had before. It is tried first, even if it is no
   * candidate.
   */
  readonly home?: Allocation | undefined;
  /** What the copy must keep, because its holder is using it or has pinned it. */
  readonly mustKeep?: 'provider' | 'home' | undefined;
  /** True if the kept provider was checked against the lease's other copies when it was granted. */
  readonly skipsRelations?: boolean | undefined;
}

/** Returns the end of a request's window on one provider, including its cleaning time. */
export function endOn(request: PlacementRequest, schedule: Schedule): number {
  return endOf(request.lease) + schedule.provider.cleaningSeconds;
}

/** Returns the copy of a request that is known to be for one copy. */
export function onlyCopyOf({ copies }: PlacementRequest): CopyId {
  return defined(copies[0], 'a copy to place');
}

export function reservationAt(lease: Lease, index: number): Reservation {
  return defined(lease.reservations[index], 'a reservation at this index');
}

/** The part of a `Trial` that requests are built from. */
export interface PlacementContext {
  readonly view: View;
  readonly subject: Lease;
  readonly ignored: readonly FilterName[];
}

/** Returns the items of one copy. The `skipped` copies before it take the first items of each class. */
function itemsOfCopy(
  items: Items | undefined,
  { resources = {} }: Reservation,
  skipped: number,
): Items | undefined {
  const byClass = Object.entries(items ?? {}).flatMap(([className, names]) => {
    const { count } = itemsIn(resources[className] ?? 0);
    const taken = names.slice(skipped * count, (skipped + 1) * count);
    return taken.length > 0 ? [[className, taken] as const] : [];
  });
  return byClass.length > 0 ? Object.fromEntries(byClass) : undefined;
}

/**
 * Returns the items that a reservation names for one copy. A standby has none, as it is on another provider.
 */
export function namedItems(reservation: Reservation, { copy, role }: CopyId): Items | undefined {
  return role ? undefined : itemsOfCopy(reservation.items, reservation, copy);
}

/** Builds the request for interchangeable copies. Jobs may delay them until just before the lease ends. */
export function requestCopies(
  context: PlacementContext,
  lease: Lease,
  index: number,
  copies: readonly CopyId[],
): PlacementRequest {
  const reservation = reservationAt(lease, index);
  const items = copies.length === 1 && copies[0] ? namedItems(reservation, copies[0]) : undefined;
  const all = candidatesFor(
    context.view.state.inventory,
    needOf(context.view, lease, reservation),
    context.ignored,
  );
  const isAble = (schedule: Schedule): boolean =>
    missingItem(schedule, items) === undefined && !hasFailedOn(lease, schedule.name);
  const candidates = items || lease.failures.length > 0 ? all.narrowed(isAble) : all;
  const start = Math.max(lease.start, context.view.now);
  return { lease, index, reservation, copies, candidates, items, start, readyBy: endOf(lease) - 1 };
}

/**
 * Builds the requests for any copies of the subject. A copy gets a request of its own if it names items, or
 * if the other of its standby pair is placed already.
 */
export function requestSubjectCopies(
  context: PlacementContext,
  index: number,
  copies: readonly CopyId[],
): PlacementRequest[] {
  const lease = context.subject;
  const reservation = reservationAt(lease, index);
  const alike: CopyId[] = [];
  const singles: PlacementRequest[] = [];
  for (const pair of groupBy(copies, ({ copy }) => copy).values()) {
    const isLone = reservation.standby === true && pair.length === 1;
    if (!isLone && !pair.some((copyId) => namedItems(reservation, copyId))) alike.push(...pair);
    else singles.push(...pair.map((copyId) => requestCopies(context, lease, index, [copyId])));
  }
  const standbysLast = [...alike.filter(({ role }) => !role), ...alike.filter(({ role }) => role)];
  return alike.length > 0 ? [...singles, requestCopies(context, lease, index, standbysLast)] : singles;
}

/** Ties a copy to exactly the allocation that it has. */
export function tiedToAllocation(
  context: PlacementContext,
  request: PlacementRequest,
  home: Allocation,
): PlacementRequest {
  return {
    ...request,
    mustKeep: 'home',
    home,
    items: home.items,
    candidates: Candidates.only([context.view.state.inventory.get(home.provider)]),
  };
}

/** Ties a copy to its provider, and to as many of the `kept` items as it still needs. */
export function tiedToProvider(
  context: PlacementContext,
  request: PlacementRequest,
  home: Allocation,
  kept: Items | undefined,
): PlacementRequest {
  const schedule = context.view.state.inventory.get(home.provider);
  const { inventory } = context.view.state;
  const { where: _, ...anywhere } = request.reservation;
  const items = { ...itemsOfCopy(kept, request.reservation, 0), ...request.items };
  const isAble =
    candidatesFor(inventory, anywhere, ['status']).has(schedule) && !missingItem(schedule, items);
  return { ...request, mustKeep: 'provider', items, candidates: Candidates.only(isAble ? [schedule] : []) };
}

/**
 * Returns the requests without the providers that are a last resort, or null if they have none. The ranking
 * already puts those last, but it does not know that another rack, or a move of another lease, would avoid them.
 */
export function withoutLastResorts(
  { state }: View,
  requests: readonly PlacementRequest[],
): PlacementRequest[] | null {
  const narrowed = requests.map((request) => {
    const { lease, reservation, candidates, mustKeep } = request;
    const hasAny =
      state.grants.withFailedTeardown.size > 0 || lease.reservations.some(({ replaced }) => replaced);
    if (mustKeep || !hasAny) return request;
    const isUnclean = ({ failedTeardowns }: Schedule): boolean =>
      [...failedTeardowns].some(({ allocation }) => allocation.whole || !reservation.resources);
    const rest = candidates.narrowed(
      (schedule) => !hasReplaced(lease, schedule.name) && !isUnclean(schedule),
    );
    return rest === candidates ? request : { ...request, candidates: rest };
  });
  return narrowed.some((request, index) => request !== requests[index]) ? narrowed : null;
}
