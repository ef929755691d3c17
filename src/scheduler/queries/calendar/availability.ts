import type { Window } from '../../../capacity/interval-tree.ts';
import type { Row } from '../../../capacity/load-tree.ts';
import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Caller } from '../../../model/people.ts';
import { takesLeases } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import { canSee } from '../../access/rights.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';

/** Amounts by key. `hosts` is a count, and every other key is a class in its integer form. */
export type Amounts = Readonly<Record<string, number>>;

/** Sums over providers how the used amounts change over time, with one column for each key of `Amounts`. */
class UsageTotals {
  readonly capacity = [0];
  readonly changes = new Map<number, number[]>();
  private readonly keys = ['hosts'];
  /**
   * These describe the current provider, by its own columns: the matching column of the totals, the capacity,
   * and the amount used.
   */
  private readonly targets = [0];
  private readonly sizes: Float64Array;
  private readonly counted: Float64Array;
  private columns = 0;

  constructor(schedules: readonly Schedule[]) {
    for (const { provider, shape } of schedules) {
      if (provider.kind === 'host') this.capacity[0] = (this.capacity[0] as number) + 1;
      shape.classes.forEach((name, index) => {
        const target = this.targetOf(name);
        this.capacity[target] = (this.capacity[target] ?? 0) + (shape.capacity[index + 1] as number);
      });
    }
    this.sizes = new Float64Array(this.keys.length);
    this.counted = new Float64Array(this.keys.length);
  }

  /** Starts to count another provider, of which nothing is used yet. */
  begin({ provider, shape }: Schedule): void {
    this.columns = shape.capacity.length;
    for (let column = 0; column < this.columns; column++) {
      this.counted[column] = 0;
      this.sizes[column] = column > 0 ? (shape.capacity[column] as number) : Number(provider.kind === 'host');
      if (column > 0) this.targets[column] = this.targetOf(shape.classes[column - 1] as string);
    }
  }

  /** Counts this load on the current provider from `time` on, in place of its previous load. */
  count(time: number, load: Row): void {
    const { columns, targets, sizes, counted } = this;
    let change: number[] | undefined;
    for (let column = 0; column < columns; column++) {
      const amount = Math.min(load[column] as number, sizes[column] as number);
      if (amount === counted[column]) continue;
      change ??= this.changeAt(time);
      const target = targets[column] as number;
      change[target] = (change[target] as number) + (amount - (counted[column] as number));
      counted[column] = amount;
    }
  }

  amounts(row: Row): Amounts {
    const amounts: Record<string, number> = {};
    this.keys.forEach((key, column) => {
      amounts[key] = row[column] as number;
    });
    return amounts;
  }

  private targetOf(className: string): number {
    const known = this.keys.indexOf(className, 1);
    return known > 0 ? known : this.keys.push(className) - 1;
  }

  private changeAt(time: number): number[] {
    const known = this.changes.get(time);
    if (known) return known;
    const change = this.keys.map(() => 0);
    this.changes.set(time, change);
    return change;
  }
}

interface CalendarQuery extends Window {
  readonly where?: string | undefined;
  readonly stepSeconds?: number | undefined;
}

interface Availability {
  readonly capacity: Amounts;
  readonly slots: readonly (Window & { readonly free: Amounts })[];
}

export function checkRange({ start, end }: Window): void {
  if (end <= start) throw invalid('to', 'it must be after from');
}

function tooManySlots(path: string, remedy: string): Error {
  return invalid(
    path,
    `a calendar has at most ${BOUNDS.calendarSlots} slots (calendarSlots); ${remedy}`,
    pastBound('calendarSlots'),
  );
}

/** Returns the start of the slot that contains an instant. */
function slotAt(time: number, start: number, step: number): number {
  return start + Math.floor((time - start) / step) * step;
}

/**
 * Counts each bucket at its peak. A step of the load raises the bucket that it starts in, and alone fills
 * those up to the next step, so the work follows the steps and not the buckets.
 *
 *     load     ____|‾‾‾‾‾‾‾‾‾‾|__|‾|______
 *     buckets  [     )[     )[     )[     )
 *                peak   step   peak   step
 */
function countBuckets(
  { booked, shape }: Schedule,
  { start, end }: Window,
  step: number,
  taken: UsageTotals,
): void {
  const peak = shape.none().row;
  const last = shape.none().row;
  let bucket = start;
  booked.visit(start, end, (time, load) => {
    const here = slotAt(time, start, step);
    if (here > bucket) taken.count(bucket, peak);
    if (here > bucket + step) taken.count(bucket + step, last);
    for (let column = 0; column < peak.length; column++) {
      const before = here === bucket ? peak[column] : time === here ? 0 : last[column];
      peak[column] = Math.max(before as number, load[column] as number);
      last[column] = load[column] as number;
    }
    bucket = here;
  });
  taken.count(bucket, peak);
  if (bucket + step < end) taken.count(bucket + step, last);
}

/**
 * Returns the capacity that no lease has booked over a range, on the matching providers that the caller could
 * lease.
 */
export function availability({ state, now }: View, caller: Caller, query: CalendarQuery): Availability {
  const { start, end, stepSeconds } = query;
  checkRange(query);
  const buckets = stepSeconds === undefined ? 0 : Math.ceil((end - start) / stepSeconds);
  if (buckets > BOUNDS.calendarSlots) throw tooManySlots('step', 'use a longer step');
  const closesAt = ({ provider: { owner, openWithinSeconds } }: Schedule): number =>
    owner === null || canSee(caller, { project: owner }) ? Infinity : now + openWithinSeconds;
  const schedules = state.inventory
    .matching(query.where)
    .filter((schedule) => takesLeases(schedule.provider) && closesAt(schedule) > Math.max(start, now));
  const taken = new UsageTotals(schedules);
  for (const schedule of schedules) {
    const close = closesAt(schedule);
    const open = { start, end: close < end ? slotAt(close, start, stepSeconds ?? 1) : end };
    taken.begin(schedule);
    if (stepSeconds === undefined)
      schedule.booked.visit(start, open.end, (time, load) => taken.count(time, load));
    else countBuckets(schedule, open, stepSeconds, taken);
    // From the time when an owned provider closes to the caller, all of it counts as used.
    if (close < end) taken.count(open.end, schedule.shape.capacity);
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
