import type { Allocation, CopyId } from '../../../model/allocation.ts';
import { lendsUntil } from '../../../model/lease.ts';
import { readyWhileLending } from '../../preemption/idle-lending.ts';
import { readyFrom } from '../../preemption/readiness.ts';
import type { Schedule } from '../../state/schedule.ts';
import { shareOn } from '../candidates/shares.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { allCells, itemChoices, pinChoices } from './slice-choices.ts';

/** A slice takes the whole of a provider that is too small for it, which only a forecast that ignores `size` tries. */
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

/** The first instant at which the provider's totals leave no room for a copy, or `Infinity`. This is what a scan costs. */
export function firstShortage(trial: Trial, request: PlacementRequest, schedule: Schedule): number {
  trial.steps++;
  const end = endOn(request, schedule);
  if (!request.reservation.resources) return schedule.booked.firstUse(request.start, end);
  const load = schedule.shape.loadOf(baseShare(trial, request, schedule, { copy: 0 }));
  return schedule.booked.firstClash(request.start, end, load);
}

/** Every allocation that the provider's bookings leave room for, the best first. */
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

/** When the jobs on its provider let an allocation be handed over. */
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

/** The free shares that jobs leave in time. They come readiest first, so the first that is late ends them. */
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

/** Whether bookings and jobs leave room for this very allocation. */
export function fitsExactly(trial: Trial, request: PlacementRequest, allocation: Allocation): boolean {
  trial.steps++;
  const schedule = trial.scheduleOf(allocation);
  const load = schedule.shape.loadOf(allocation);
  return (
    schedule.booked.fits(request.start, endOn(request, schedule), load) &&
    isReadyInTime(trial, request, allocation)
  );
}
