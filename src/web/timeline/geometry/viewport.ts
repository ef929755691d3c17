// Pans and zooms the visible period (the `view`), and converts times to positions in it.
import { DAY, HOUR, MINUTE, type Period } from '../../format/time.ts';

const SHORTEST_SECONDS = HOUR;
const LONGEST_SECONDS = 366 * DAY;

export function lengthOf({ start, end }: Period): number {
  return end - start;
}

export function overlap(a: Period, b: Period): boolean {
  return a.start < b.end && b.start < a.end;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function shifted({ start, end }: Period, seconds: number): Period {
  return { start: start + seconds, end: end + seconds };
}

export function clampViewLength(seconds: number): number {
  return clamp(Math.round(seconds / MINUTE) * MINUTE, SHORTEST_SECONDS, LONGEST_SECONDS);
}

/** Returns the view at another length, with `anchor` at the same position on the screen. */
export function zoomed(view: Period, seconds: number, anchor: number): Period {
  const length = clampViewLength(seconds);
  const start = Math.round(anchor - fractionOf(view, anchor) * length);
  return { start, end: start + length };
}

/** Returns the position of an instant in the view: 0 at its start, and 1 at its end. */
export function fractionOf(view: Period, time: number): number {
  return (time - view.start) / lengthOf(view);
}

export function timeAt(view: Period, fraction: number): number {
  return view.start + fraction * lengthOf(view);
}

/** Returns the CSS position of the visible part of a period. */
export function positionStyle(view: Period, { start, end }: Period): { left: string; width: string } {
  const [left, right] = [clamp(fractionOf(view, start), 0, 1), clamp(fractionOf(view, end), 0, 1)];
  return { left: `${left * 100}%`, width: `${(right - left) * 100}%` };
}

/** Pans until the instant is a tenth inside the nearer edge, unless it is already visible. */
export function panToShow(view: Period, time: number): Period {
  if (time >= view.start && time < view.end) return view;
  return shifted(view, Math.round(time - timeAt(view, time < view.start ? 0.1 : 0.9)));
}

/** Returns the period to load. It stays the same during a small pan or zoom, which avoids a reload. */
export function paddedPeriod(view: Period): Period {
  const grid = 2 ** Math.floor(Math.log2(lengthOf(view) / 4));
  return { start: (Math.floor(view.start / grid) - 1) * grid, end: (Math.ceil(view.end / grid) + 1) * grid };
}

export interface Level extends Period {
  readonly amount: number;
}

/** Returns the SVG path of a step chart, 1000 wide and 100 high. A closed path is the area under the line. */
export function stepChartPath(
  levels: readonly Level[],
  view: Period,
  capacity: number,
  isClosed: boolean,
): string {
  const x = (time: number): number => Math.round(clamp(fractionOf(view, time), 0, 1) * 10_000) / 10;
  const y = (amount: number): number => Math.round((1 - amount / capacity) * 1000) / 10;
  const [first] = levels;
  if (!first) return '';
  const steps = levels.map(({ end, amount }) => `V${y(amount)}H${x(end)}`).join('');
  return isClosed ? `M${x(first.start)} 100${steps}V100z` : `M${x(first.start)} ${y(first.amount)}${steps}`;
}
