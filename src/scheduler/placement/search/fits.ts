// Answers whether, and with which allocation, one copy fits on one provider as things are.
import type { Allocation, CopyId } from '../../../model/allocation.ts';
import { lendsUntil } from '../../../model/lease.ts';
import { readyWhileLending } from '../../preemption/idle-lending.ts';
import { readyFrom } from '../../preemption/readiness.ts';
import type { Schedule } from '../../state/schedule.ts';
import { shareOn } from '../candidates/shares.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { allCells, itemChoices, pinChoices } from './slice-choices.ts';

/** A look for a slice takes this many steps more than one for a whole host. */
const STEPS_FOR_SLICE = 3;

/**
 * Returns a copy's share of a provider. If a forecast ignores `size`, a slice takes all of a provider that is
 * too small.
 */
function baseShare(
  trial: Trial,
  { reservation }: PlacementRequest,
  schedule: Schedule,
  copyId: CopyId,
): Allocation {
  const { resources } = reservation;
  return resources && trial.ignores('size') && !schedule.shape.covers(resources)
    ? { provider: schedule.name, ...copyId, resources, whole: true }
    : shareOn(schedule, reservation, copyId);
}

/**
 * Returns the first instant at which a copy exceeds the provider's totals, or `Infinity`. A scan calls this
 * once for each provider.
 */
export function firstShortage(trial: Trial, request: PlacementRequest, schedule: Schedule): number {
  trial.steps++;
  const end = endOn(request, schedule);
  if (!request.reservation.resources) return schedule.booked.firstUse(request.start, end);
  trial.addOverhead(STEPS_FOR_SLICE);
  const load = schedule.shape.loadOf(baseShare(trial, request, schedule, { copy: 0 }));
  return schedule.booked.firstClash(request.start, end, load);
}

/** Yields every allocation that fits beside the provider's bookings, the best first. */
export function* freeShares(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  copyId: CopyId,
): Generator<Allocation> {
  if (firstShortage(trial, request, schedule) < Infinity) return;
  const share = baseShare(trial, request, schedule, copyId);
  const { numa } = request.reservation;
  if (share.whole) return yield numa ? { ...share, numa: allCells(schedule) } : share;
  for (const items of itemChoices(trial, request, schedule, share.resources)) {
    const named = items ? { ...share, items } : share;
    if (!numa) yield named;
    else {
      let isPinned = false;
      for (const pins of pinChoices(schedule, request.start, endOn(request, schedule), share.resources)) {
        isPinned = true;
        yield { ...named, numa: pins };
      }
      if (!isPinned) return;
    }
  }
}

/** Returns the time at which the jobs on its provider let an allocation be handed over. */
export function readyAtOn(trial: Trial, request: PlacementRequest, allocation: Allocation): number {
  const schedule = trial.scheduleOf(allocation);
  if (schedule.loans.size === 0 || trial.ignores('jobs')) return request.start;
  if (lendsUntil(request.lease) !== null)
    return readyWhileLending(trial.view, request.lease, schedule, request.start);
  return readyFrom(
    trial.view.now,
    schedule,
    request.start,
    endOn(request, schedule),
    schedule.shape.loadOf(allocation),
  );
}

function isReadyInTime(trial: Trial, request: PlacementRequest, allocation: Allocation): boolean {
  if (readyAtOn(trial, request, allocation) <= request.readyBy) return true;
  trial.wasStoppedByJobs = true;
  return false;
}

/**
 * Yields the free shares that jobs leave in time. Shares come in order of readiness, so the first late one
 * ends the list.
 */
export function* fitsOn(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  copyId: CopyId,
): Generator<Allocation> {
  for (const allocation of freeShares(trial, request, schedule, copyId)) {
    if (!isReadyInTime(trial, request, allocation)) return;
    yield allocation;
  }
}

export function bestFitOn(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  copyId: CopyId,
): Allocation | undefined {
  const [allocation] = fitsOn(trial, request, schedule, copyId);
  return allocation;
}

/** Whether exactly this allocation fits beside the provider's bookings and jobs. */
export function fitsExactly(trial: Trial, request: PlacementRequest, allocation: Allocation): boolean {
  trial.steps++;
  const schedule = trial.scheduleOf(allocation);
  const load = schedule.shape.loadOf(allocation);
  return (
    schedule.booked.fits(request.start, endOn(request, schedule), load) &&
    isReadyInTime(trial, request, allocation)
  );
}
