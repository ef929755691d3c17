import type { Allocation, CopyId } from '../../model/allocation.ts';
import { lendsUntil } from '../../model/lease.ts';
import { readyWhileLending } from '../preemption/guests.ts';
import { readyFrom } from '../preemption/readiness.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Ask, endOn } from './ask.ts';
import { itemChoices } from './items.ts';
import { allCells, pinChoices } from './numa.ts';
import { shareOn } from './shares.ts';
import type { Trial } from './trial.ts';

/** A slice takes the whole of a provider that is too small for it, which only a forecast that ignores `size` tries. */
function baseShare(trial: Trial, { reservation }: Ask, schedule: Schedule, seat: CopyId): Allocation {
  const { resources } = reservation;
  return resources && trial.ignores('size') && !schedule.shape.covers(resources)
    ? { provider: schedule.name, ...seat, resources, whole: true }
    : shareOn(schedule, reservation, seat);
}

/** The first instant at which the provider's totals leave no room for a copy, or `Infinity`. This is what a scan costs. */
export function firstShortage(trial: Trial, ask: Ask, schedule: Schedule): number {
  trial.steps++;
  const end = endOn(ask, schedule);
  if (!ask.reservation.resources) return schedule.booked.firstUse(ask.start, end);
  const load = schedule.shape.loadOf(baseShare(trial, ask, schedule, { copy: 0 }));
  return schedule.booked.firstClash(ask.start, end, load);
}

/** Every allocation that the provider's bookings leave room for, the best first. */
export function* freeShares(trial: Trial, ask: Ask, schedule: Schedule, seat: CopyId): Generator<Allocation> {
  if (firstShortage(trial, ask, schedule) < Infinity) return;
  const share = baseShare(trial, ask, schedule, seat);
  const { numa } = ask.reservation;
  if (share.whole) return yield numa ? { ...share, numa: allCells(schedule) } : share;
  for (const items of itemChoices(trial, ask, schedule, share.resources)) {
    const named = items ? { ...share, items } : share;
    if (!numa) yield named;
    else {
      let isPinned = false;
      for (const pins of pinChoices(schedule, ask.start, endOn(ask, schedule), share.resources)) {
        isPinned = true;
        yield { ...named, numa: pins };
      }
      if (!isPinned) return;
    }
  }
}

/** When the jobs on its provider let an allocation be handed over. */
export function readyAtOn(trial: Trial, ask: Ask, allocation: Allocation): number {
  const schedule = trial.scheduleOf(allocation);
  if (schedule.loans.size === 0 || trial.ignores('jobs')) return ask.start;
  if (lendsUntil(ask.lease) !== null) return readyWhileLending(trial.view, ask.lease, schedule, ask.start);
  return readyFrom(
    trial.view.now,
    schedule,
    ask.start,
    endOn(ask, schedule),
    schedule.shape.loadOf(allocation),
  );
}

function isReadyInTime(trial: Trial, ask: Ask, allocation: Allocation): boolean {
  if (readyAtOn(trial, ask, allocation) <= ask.readyBy) return true;
  trial.wasStoppedByJobs = true;
  return false;
}

/** The free shares that jobs leave in time. They come readiest first, so the first that is late ends them. */
export function* fitsOn(trial: Trial, ask: Ask, schedule: Schedule, seat: CopyId): Generator<Allocation> {
  for (const allocation of freeShares(trial, ask, schedule, seat)) {
    if (!isReadyInTime(trial, ask, allocation)) return;
    yield allocation;
  }
}

export function bestFitOn(trial: Trial, ask: Ask, schedule: Schedule, seat: CopyId): Allocation | undefined {
  const [allocation] = fitsOn(trial, ask, schedule, seat);
  return allocation;
}

/** Whether bookings and jobs leave room for this very allocation. */
export function fitsExactly(trial: Trial, ask: Ask, allocation: Allocation): boolean {
  trial.steps++;
  const schedule = trial.scheduleOf(allocation);
  const load = schedule.shape.loadOf(allocation);
  return schedule.booked.fits(ask.start, endOn(ask, schedule), load) && isReadyInTime(trial, ask, allocation);
}
