import { readyFrom } from '../lending/readiness.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Ask, endOn } from './ask.ts';
import { candidatesFor } from './candidates.ts';
import { shareOn } from './shares.ts';
import type { Trial } from './trial.ts';

function placeOn(trial: Trial, ask: Ask, schedule: Schedule, copy: number): boolean {
  if (!schedule.shape.covers(ask.reservation.resources ?? {})) return false;
  const allocation = shareOn(schedule, ask.reservation, copy);
  const load = schedule.shape.loadOf(allocation);
  const end = endOn(ask, schedule);
  if (!schedule.booked.fits(ask.start, end, load)) return false;
  if (readyFrom(trial.view.now, schedule, ask.start, end, load) > ask.readyBy) return false;
  trial.place(ask.lease, ask.index, allocation);
  return true;
}

function providersFor(trial: Trial, ask: Ask): readonly Schedule[] {
  const candidates = candidatesFor(trial.view.state.inventory, ask.reservation);
  if (ask.homes.length === 0) return candidates;
  const homes = new Set(ask.homes.map((home) => trial.scheduleOf(home)));
  const kept = candidates.filter((schedule) => homes.has(schedule));
  return ask.isTied ? kept : [...kept, ...candidates.filter((schedule) => !homes.has(schedule))];
}

/** Places as many of an ask's copies as fit, and says how many that is. */
export function fill(trial: Trial, ask: Ask): number {
  let placed = 0;
  for (const schedule of providersFor(trial, ask)) {
    while (placed < ask.copies.length && placeOn(trial, ask, schedule, ask.copies[placed] as number))
      placed++;
    if (placed === ask.copies.length) break;
  }
  return placed;
}

/** Places every ask, the one with the fewest providers to choose from first. Returns one that does not fit. */
export function arrange(trial: Trial, asks: readonly Ask[]): { ask: Ask; possible: number } | null {
  const choice = (ask: Ask): number => providersFor(trial, ask).length;
  for (const ask of asks.toSorted((a, b) => choice(a) - choice(b))) {
    const possible = fill(trial, ask);
    if (possible < ask.copies.length) return { ask, possible };
  }
  return null;
}
