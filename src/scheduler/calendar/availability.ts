import type { Window } from '../../capacity/interval-tree.ts';
import type { Row } from '../../capacity/load-tree.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Caller } from '../../model/people.ts';
import { invalid } from '../../model/refusal.ts';
import { canSee } from '../access.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';

export interface CalendarQuery extends Window {
  readonly where?: string | undefined;
  readonly stepSeconds?: number | undefined;
}

/** `hosts` is a count; every other key is a class, in its integer form. */
export type Amounts = Readonly<Record<string, number>>;

export interface Availability {
  readonly capacity: Amounts;
  readonly slots: readonly (Window & { readonly free: Amounts })[];
}

/** Adds `sign` times what one provider loses to a load, from `time` on. */
type Tally = (time: number, load: Row, sign: number) => void;

export function checkRange({ start, end }: Window): void {
  if (end <= start) throw invalid('to', 'it must be after from');
}

function tooManySlots(path: string, remedy: string): Error {
  return invalid(path, `a calendar has at most ${BOUNDS.calendarSlots} slots (calendarSlots); ${remedy}`);
}

function tallyExactly(schedule: Schedule, { start, end }: Window, tally: Tally): void {
  let previous: Row | undefined;
  schedule.booked.visit(start, end, (time, load) => {
    if (previous) tally(time, previous, -1);
    tally(time, load, 1);
    previous = [...load];
  });
}

/**
 * Counts each bucket at its peak. A step of the load raises the bucket that it starts in, and alone fills
 * those up to the next step, so the work follows the steps and not the buckets.
 *
 *     load     ____|‾‾‾‾‾‾‾‾‾‾|__|‾|______
 *     buckets  [     )[     )[     )[     )
 *                peak   step   peak   step
 */
function tallyBuckets(schedule: Schedule, { start, end }: Window, step: number, tally: Tally): void {
  const peak = schedule.shape.none().row;
  const last = [...peak];
  let bucket = start;
  const closeBucket = (): void => {
    tally(bucket, peak, 1);
    tally(bucket + step, peak, -1);
    tally(bucket + step, last, 1);
  };
  schedule.booked.visit(start, end, (time, load) => {
    const here = time - ((time - start) % step);
    if (here !== bucket) {
      closeBucket();
      tally(here, last, -1);
    }
    for (let column = 0; column < peak.length; column++) {
      const before = here === bucket ? peak[column] : time === here ? 0 : last[column];
      peak[column] = Math.max(before as number, load[column] as number);
      last[column] = load[column] as number;
    }
    bucket = here;
  });
  closeBucket();
}

/** How the amounts that are taken change over time, summed over providers, with one column for each key. */
class Taken {
  readonly keys = ['hosts'];
  readonly capacity = [0];
  readonly changes = new Map<number, number[]>();

  constructor(schedules: readonly Schedule[]) {
    const totals = new Map<string, number>();
    for (const { provider, shape } of schedules) {
      if (provider.kind === 'host') this.capacity[0] = (this.capacity[0] as number) + 1;
      for (const name of shape.classes)
        totals.set(name, (totals.get(name) ?? 0) + (shape.resources[name] as number));
    }
    this.keys.push(...totals.keys());
    this.capacity.push(...totals.values());
  }

  tallyFor({ provider, shape }: Schedule): Tally {
    const targets = [0, ...shape.classes.map((name) => this.keys.indexOf(name))];
    const most = [provider.kind === 'host' ? 1 : 0, ...shape.capacity.slice(1)];
    return (time, load, sign) => {
      if (load[0] === 0) return;
      let change = this.changes.get(time);
      if (!change) {
        change = this.keys.map(() => 0);
        this.changes.set(time, change);
      }
      for (let column = 0; column < most.length; column++) {
        const target = targets[column] as number;
        change[target] =
          (change[target] as number) + sign * Math.min(load[column] as number, most[column] as number);
      }
    };
  }

  amounts(row: Row): Amounts {
    const amounts: Record<string, number> = {};
    this.keys.forEach((key, column) => {
      amounts[key] = row[column] as number;
    });
    return amounts;
  }
}

/** Counts a provider as wholly taken from `time` on, whatever is booked there. */
function closedFrom(time: number, { shape }: Schedule, tally: Tally): Tally {
  tally(time, shape.capacity, 1);
  return (at, load, sign) => {
    if (at >= time) return;
    tally(at, load, sign);
    tally(time, load, -sign);
  };
}

/** The start of the slot that holds an instant. */
function slotAt(time: number, { start, stepSeconds = 1 }: CalendarQuery): number {
  return time - ((time - start) % stepSeconds);
}

/** What is free of leases over a range, on the matching providers that the caller could lease. */
export function availability({ state, now }: View, caller: Caller, query: CalendarQuery): Availability {
  const { start, end, stepSeconds } = query;
  checkRange(query);
  const buckets = stepSeconds === undefined ? 0 : Math.ceil((end - start) / stepSeconds);
  if (buckets > BOUNDS.calendarSlots) throw tooManySlots('step', 'use a longer step');
  const closesAt = ({ provider: { owner, openWithinSeconds } }: Schedule): number =>
    owner === null || canSee(caller, { project: owner }) ? Infinity : now + openWithinSeconds;
  const schedules = state.inventory
    .matching(query.where)
    .filter((schedule) => schedule.provider.status === 'up' && closesAt(schedule) > Math.max(start, now));
  const taken = new Taken(schedules);
  for (const schedule of schedules) {
    const [open, close] = [taken.tallyFor(schedule), closesAt(schedule)];
    const tally = close < end ? closedFrom(slotAt(close, query), schedule, open) : open;
    if (stepSeconds === undefined) tallyExactly(schedule, query, tally);
    else tallyBuckets(schedule, query, stepSeconds, tally);
    if (taken.changes.size > 4 * BOUNDS.calendarSlots)
      throw tooManySlots('to', 'give a step, or a shorter range');
  }
  const isCut = ([time, change]: [number, number[]]): boolean =>
    time > start && change.some((amount) => amount !== 0);
  const cuts =
    stepSeconds === undefined
      ? [start, ...[...taken.changes].filter(isCut).map(([time]) => time)].sort((a, b) => a - b)
      : Array.from({ length: buckets }, (_, index) => start + index * stepSeconds);
  if (cuts.length > BOUNDS.calendarSlots) throw tooManySlots('to', 'give a step, or a shorter range');
  let free = taken.capacity;
  const slots = cuts.map((cut, index) => {
    const change = taken.changes.get(cut);
    if (change) free = free.map((amount, column) => amount - (change[column] as number));
    return { start: cut, end: cuts[index + 1] ?? end, free: taken.amounts(free) };
  });
  return { capacity: taken.amounts(taken.capacity), slots };
}
