import type { Allocation, CopyId, Items } from '../../../model/allocation.ts';
import { endOf, hasFailedOn, type Lease } from '../../../model/lease.ts';
import type { FilterName } from '../../../model/provider.ts';
import type { Reservation } from '../../../model/reservation.ts';
import { groupBy } from '../../../model/values/lists.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import { Candidates, candidatesFor } from '../candidates/candidates.ts';
import { missingItem } from '../candidates/filters.ts';
import { needOf } from '../candidates/need.ts';
import { itemsIn } from '../candidates/shares.ts';

/** Copies of one reservation that need a place, any of which could take another's. */
export interface PlacementRequest {
  readonly lease: Lease;
  readonly index: number;
  readonly reservation: Reservation;
  /** Standbys come last. */
  readonly copies: readonly CopyId[];
  readonly candidates: Candidates;
  /** The start of what is left of the lease's window. */
  readonly start: number;
  /** Jobs may not keep these copies waiting past this instant. */
  readonly readyBy: number;
  /** Items that the only copy must get. */
  readonly items?: Items | undefined;
  /** Where the only copy was. It is tried first, candidate or not. */
  readonly home?: Allocation | undefined;
  /** What the only copy must keep, because its holder is using it or pinned it. */
  readonly mustKeep?: 'provider' | 'home' | undefined;
  /** The provider that it keeps was held against the lease's other copies when it was granted. */
  readonly skipsRelations?: boolean | undefined;
}

/** The end of a request's window on one provider, which includes the cleaning time. */
export function endOn(request: PlacementRequest, schedule: Schedule): number {
  return endOf(request.lease) + schedule.provider.cleaningSeconds;
}

/** The part of a `Trial` that requests are built from. */
export interface PlacementContext {
  readonly view: View;
  readonly subject: Lease;
  readonly ignored: readonly FilterName[];
}

/** As many items of each class as one copy takes, after those of `skipped` copies. */
function itemsOfCopy(
  items: Items | undefined,
  { resources = {} }: Reservation,
  skipped: number,
): Items | undefined {
  const hands = Object.entries(items ?? {}).flatMap(([className, names]) => {
    const { count } = itemsIn(resources[className] ?? 0);
    const hand = names.slice(skipped * count, (skipped + 1) * count);
    return hand.length > 0 ? [[className, hand] as const] : [];
  });
  return hands.length > 0 ? Object.fromEntries(hands) : undefined;
}

/** The items that a reservation names for one copy. A standby is elsewhere, so it has others. */
export function namedItems(reservation: Reservation, { copy, role }: CopyId): Items | undefined {
  return role ? undefined : itemsOfCopy(reservation.items, reservation, copy);
}

/** Asks for copies that are alike. Jobs may delay them by anything short of the whole lease. */
export function requestCopies(
  context: PlacementContext,
  lease: Lease,
  index: number,
  copies: readonly CopyId[],
): PlacementRequest {
  const reservation = lease.reservations[index] as Reservation;
  const items = copies.length === 1 ? namedItems(reservation, copies[0] as CopyId) : undefined;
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

/** Asks for any copies of the subject. One that names items, or whose twin is placed, is like no other. */
export function requestSubjectCopies(
  context: PlacementContext,
  index: number,
  copies: readonly CopyId[],
): PlacementRequest[] {
  const lease = context.subject;
  const reservation = lease.reservations[index] as Reservation;
  const alike: CopyId[] = [];
  const singles: PlacementRequest[] = [];
  for (const twins of groupBy(copies, ({ copy }) => copy).values()) {
    const isLone = reservation.standby === true && twins.length === 1;
    if (!isLone && !twins.some((copyId) => namedItems(reservation, copyId))) alike.push(...twins);
    else singles.push(...twins.map((copyId) => requestCopies(context, lease, index, [copyId])));
  }
  const standbysLast = [...alike.filter(({ role }) => !role), ...alike.filter(({ role }) => role)];
  return alike.length > 0 ? [...singles, requestCopies(context, lease, index, standbysLast)] : singles;
}

/** Ties a copy to its very allocation. */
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

/** Ties a copy to its provider, and to as many of `kept` as it still needs. */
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
