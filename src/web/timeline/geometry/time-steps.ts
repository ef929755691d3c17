// Divides time into round steps of a zone's local time, and snaps times to them.
import { DAY, HOUR, MINUTE, type Period } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';

export const WEEK = 7 * DAY;
/** `MONTH` and `YEAR` stand for calendar months and years, whatever their real length. */
export const MONTH = 31 * DAY;
export const YEAR = 366 * DAY;

const FIRST_MONDAY = 4 * DAY;

/** The steps that divide a day evenly. */
const CLOCK_STEPS = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY];

/** Returns the shortest step that is at least `pixels` wide, or a day if none is. */
export function stepFor(pixels: number, secondsPerPixel: number): number {
  return CLOCK_STEPS.find((step) => step >= pixels * secondsPerPixel) ?? DAY;
}

/**
 * Rounds a wall time down to a step, and adds `steps` steps. A wall time is what a local clock shows, counted
 * in seconds as if it were UTC.
 */
function addWallClockSteps(wallTime: number, stepSeconds: number, steps: number): number {
  const date = new Date(wallTime * 1000);
  if (stepSeconds === YEAR) return Date.UTC(date.getUTCFullYear() + steps, 0) / 1000;
  if (stepSeconds === MONTH) return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + steps) / 1000;
  return (Math.floor((wallTime - FIRST_MONDAY) / stepSeconds) + steps) * stepSeconds + FIRST_MONDAY;
}

/**
 * Returns the instants at which a zone's clocks show a wall time. A clock change can give two, or none. A
 * date always gets one, even if its midnight is repeated or skipped.
 */
function instantsOf(zone: Zone, wallTime: number, isDate: boolean): number[] {
  const [before, after] = [
    wallTime - zone.offsetSeconds(wallTime - DAY),
    wallTime - zone.offsetSeconds(wallTime + DAY),
  ];
  if (before === after) return [before];
  const found = [before, after].filter((time) => time + zone.offsetSeconds(time) === wallTime);
  return isDate ? [found[0] ?? before] : found;
}

/** Returns the start of each step, from the last at or before the period to the first after it. */
export function boundariesOf(zone: Zone, { start, end }: Period, stepSeconds: number): number[] {
  const offsets = [start - DAY, start, end, end + DAY].map((time) => zone.offsetSeconds(time));
  const [first, last] = [start + Math.min(...offsets), end + Math.max(...offsets)];
  const stop = addWallClockSteps(last, stepSeconds, 2);
  const times = new Set<number>();
  for (
    let wallTime = addWallClockSteps(first, stepSeconds, -1);
    wallTime <= stop;
    wallTime = addWallClockSteps(wallTime, stepSeconds, 1)
  )
    for (const time of instantsOf(zone, wallTime, stepSeconds >= DAY)) times.add(time);
  const sorted = [...times].sort((a, b) => a - b);
  return sorted.slice(
    sorted.findLastIndex((time) => time <= start),
    sorted.findIndex((time) => time > end) + 1,
  );
}

/** Returns the steps that overlap a period. */
export function cellsOf(zone: Zone, period: Period, stepSeconds: number): Period[] {
  const times = boundariesOf(zone, period, stepSeconds);
  return times
    .slice(1)
    .map((end, index) => ({ start: times[index] as number, end }))
    .filter(({ start }) => start < period.end);
}

export function cellAt(zone: Zone, time: number, stepSeconds: number): Period {
  const [start = time, end = time + stepSeconds] = boundariesOf(
    zone,
    { start: time, end: time },
    stepSeconds,
  );
  return { start, end };
}

/** The times that the edge of a draft can snap to. */
export interface SnapGrid {
  readonly zone: Zone;
  readonly stepSeconds: number;
  /** The edges of nearby blocks, so that a draft can meet one exactly. */
  readonly edges: readonly number[];
}

/** Returns the nearest time on the grid. A block's edge wins if it is within half a step. */
export function snapToGrid({ zone, stepSeconds, edges }: SnapGrid, time: number): number {
  const { start, end } = cellAt(zone, Math.floor(time), stepSeconds);
  const nearest = (times: readonly number[]): number =>
    times.reduce((best, each) => (Math.abs(each - time) < Math.abs(best - time) ? each : best), Infinity);
  const edge = nearest(edges);
  return Math.abs(edge - time) <= stepSeconds / 2 ? edge : nearest([start, end]);
}

/** Returns the next time on the grid, later (1) or earlier (-1). */
export function nextGridTime(
  { zone, stepSeconds, edges }: SnapGrid,
  time: number,
  direction: 1 | -1,
): number {
  if (direction > 0)
    return Math.min(cellAt(zone, time, stepSeconds).end, ...edges.filter((edge) => edge > time));
  return Math.max(cellAt(zone, time - 1, stepSeconds).start, ...edges.filter((edge) => edge < time));
}
