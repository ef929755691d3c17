import { type Allocation, copyIdOf } from '../../../model/allocation.ts';
import { hasReplaced } from '../../../model/lease.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { type Booking, reservationIndexOf } from '../../state/booking.ts';
import { defined } from '../../state/invariants.ts';
import type { Schedule } from '../../state/schedule.ts';
import { candidatesWithinLimits } from '../request/limit-steering.ts';
import { type PlacementRequest, requestCopies } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';

/** A request for a new place for one copy that has a place now. */
export type MoveRequest = PlacementRequest & { readonly home: Allocation };

/**
 * Whether a booking may be moved. It must be of a lease that has not started, or be an untied copy that the
 * trial placed.
 */
export function isMovable(trial: Trial, booking: Booking): boolean {
  const { owner, reservation, start, allocation } = booking;
  if (owner === trial.subject.id) {
    const request = trial.requestBehind(booking);
    return request !== undefined && request.mustKeep === undefined;
  }
  return reservation !== null && start > trial.view.now && !reservation.pinned && !allocation.broken;
}

/**
 * Adds the terms of a move from `homes` that the holder did not ask for:
 * - The lease is ready no later.
 * - It counts no more under any limit.
 * - It does not go back to a provider that was replaced.
 */
export function withMoveTerms(
  trial: Trial,
  request: PlacementRequest,
  homes: readonly Allocation[],
): PlacementRequest {
  const { lease } = request;
  const allowed = candidatesWithinLimits(trial.view, request, homes);
  const candidates = lease.reservations.some(({ replaced }) => replaced)
    ? allowed.narrowed(({ name }) => !hasReplaced(lease, name))
    : allowed;
  return { ...request, candidates, readyBy: request.lease.readyAt };
}

/** Builds the request for a new place for a movable booking, in the same window and on the same terms. */
export function requestToMove(trial: Trial, booking: Booking): MoveRequest {
  const home = booking.allocation;
  const copies = [copyIdOf(home)];
  const known = trial.requestBehind(booking);
  if (known) return { ...known, copies, home };
  const lease = defined(trial.view.state.records.leases.get(booking.owner), 'the lease of a movable booking');
  return Object.assign(
    withMoveTerms(trial, requestCopies(trial, lease, reservationIndexOf(booking), copies), [home]),
    {
      home,
    },
  );
}

/**
 * Yields the providers whose cost is finite. They are sorted in batches, so that a caller who stops early
 * pays little.
 */
export function* cheapestFirst(
  trial: Trial,
  schedules: readonly Schedule[],
  batchSize: number,
  costOf: (schedule: Schedule) => number,
): Generator<Schedule> {
  const costs = new Map<Schedule, number>();
  const isAffordable = (schedule: Schedule): boolean => {
    trial.steps++;
    const cost = costOf(schedule);
    if (cost < Infinity) costs.set(schedule, cost);
    return cost < Infinity;
  };
  const takeBatch = (): Schedule[] => {
    const batch = sortedBy(costs, ([, cost]) => [cost]).map(([schedule]) => schedule);
    costs.clear();
    return batch;
  };
  for (const _ of trial.scan(schedules, isAffordable)) if (costs.size >= batchSize) yield* takeBatch();
  yield* takeBatch();
}
