import { type Allocation, type CopyId, copyIdOf } from '../../model/allocation.ts';
import type { Lease } from '../../model/lease.ts';
import { itemNamesOf } from '../../model/provider.ts';
import { copiesOf } from '../../model/reservation.ts';
import { groupBy, valueAt } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { shareOn } from '../placement/candidates/shares.ts';
import { isMovable, requestToMove } from '../placement/moves/movable.ts';
import type { PlacementRequest } from '../placement/request/request.ts';
import type { Trial } from '../placement/request/trial.ts';
import { Relations } from '../placement/search/relations.ts';
import { canTakeAllocation } from '../placement/search/search.ts';
import { slotOf } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Strategy } from './request.ts';

// A plan is the outcome of an admission on a copy of the site. The site may have changed since, so a plan is
// only a suggestion: every allocation in it is checked again before it is booked.

/** One copy of another lease that makes room. */
interface Move {
  readonly lease: string;
  readonly slot: number;
  readonly to: Allocation;
}

/** Where the copies of a lease go, and which copies of other leases move for them. */
export interface Plan {
  readonly counts: readonly number[];
  readonly bySlot: ReadonlyMap<number, Allocation>;
  readonly moves: readonly Move[];
}

function allocationsBySlot({ reservations }: Lease): Map<number, Allocation> {
  return new Map(
    reservations.flatMap(({ allocations }, index) => allocations.map((each) => [slotOf(index, each), each])),
  );
}

/** Returns the plan that gives a placed lease. `view` must still have the moved leases in their old places. */
export function planOf({ state }: View, placed: Lease, moved: readonly Lease[]): Plan {
  const moves = moved.flatMap((lease) => {
    const before = allocationsBySlot(valueAt(state.records.leases, lease.id));
    return [...allocationsBySlot(lease)].flatMap(([slot, to]) =>
      isSame(before.get(slot), to) ? [] : { lease: lease.id, slot, to },
    );
  });
  return { counts: placed.reservations.map(copiesOf), bySlot: allocationsBySlot(placed), moves };
}

/** Whether an allocation gives a copy just what its request would get on that provider today. */
function meetsTerms(request: PlacementRequest, schedule: Schedule, allocation: Allocation): boolean {
  const { reservation, items } = request;
  const share = shareOn(schedule, reservation, copyIdOf(allocation));
  const hasNamed = (className: string): boolean =>
    itemNamesOf(items, className).every((name) => itemNamesOf(allocation.items, className).includes(name));
  return (
    share.whole === allocation.whole &&
    isSame(share.resources, allocation.resources) &&
    (share.whole ? isSame(share.items, allocation.items) : schedule.shape.canStillHold(allocation)) &&
    Boolean(reservation.numa) === Boolean(allocation.numa) &&
    Object.keys(items ?? {}).every(hasNamed)
  );
}

/** Places each copy of a request where it was planned, if it fits there. Returns requests for the others. */
function placeAsPlanned(
  trial: Trial,
  request: PlacementRequest,
  plannedFor: (copyId: CopyId) => Allocation | undefined,
): PlacementRequest[] {
  if (request.mustKeep === 'home') return [request];
  const relations = new Relations(trial, request);
  const left = request.copies.filter((copyId) => {
    const planned = plannedFor(copyId);
    const schedule = planned && trial.view.state.inventory.find(planned.provider);
    if (!planned || !schedule || !request.candidates.has(schedule)) return true;
    const { awaited: _, broken: __, ...allocation } = planned;
    if (
      !meetsTerms(request, schedule, allocation) ||
      !canTakeAllocation(trial, request, allocation, relations)
    )
      return true;
    trial.place(request, allocation);
    relations.count(allocation, 1);
    return false;
  });
  if (left.length === 0) return [];
  // The search takes a request's standbys for the pairs of its own copies, so a broken pair is asked for singly.
  return request.reservation.standby
    ? left.map((copyId) => ({ ...request, copies: [copyId] }))
    : [{ ...request, copies: left }];
}

/** Unbooks the copies that the plan moves, unless they are gone or may no longer move. */
function unbookMoved(trial: Trial, moves: readonly Move[]): { request: PlacementRequest; to: Allocation }[] {
  return [...groupBy(moves, ({ lease }) => lease)].flatMap(([lease, own]) => {
    const targets = new Map(own.map(({ slot, to }) => [slot, to]));
    return trial.bookingsOf(lease).flatMap((booking) => {
      const to = targets.get(booking.slot);
      if (!to || !isMovable(trial, booking)) return [];
      const request = requestToMove(trial, booking);
      trial.unbook(booking);
      return { request, to };
    });
  });
}

/**
 * Returns a strategy that books all of a plan that still fits. What another booking has taken meanwhile is
 * left to the usual search.
 */
export function following({ bySlot, moves }: Plan, strategy: Strategy): Strategy {
  return (trial, counts) => {
    const displaced = unbookMoved(trial, moves).flatMap(({ request, to }) =>
      placeAsPlanned(trial, request, () => to),
    );
    const unplaced = strategy(trial, counts).flatMap((request) =>
      placeAsPlanned(trial, request, (copyId) => bySlot.get(slotOf(request.index, copyId))),
    );
    return [...displaced, ...unplaced];
  };
}

/** Returns the steps that it takes to check and book a plan. */
export function stepsToFollow({ bySlot, moves }: Plan): number {
  return 16 * (bySlot.size + 2 * moves.length);
}
