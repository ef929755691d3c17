import { DAY, HOUR } from '../../format/time.ts';
import { now } from '../../state/now.ts';
import { stepped } from '../geometry/grid.ts';
import { clamp, lengthOf, type Period, revealing, timeAt, zoomed } from '../geometry/period.ts';
import { type Booking, nudged, type Part } from '../geometry/plan.ts';
import { gridOn, rowAt, type Scene, STEP_PIXELS } from '../scene.ts';

export const ZOOMS = [
  HOUR,
  3 * HOUR,
  6 * HOUR,
  DAY,
  3 * DAY,
  7 * DAY,
  14 * DAY,
  30 * DAY,
  90 * DAY,
  180 * DAY,
  366 * DAY,
];

/** Now stays in place while it is in sight, and otherwise the middle does. */
export function atLength(view: Period, seconds: number, anchor = now()): Period {
  return zoomed(view, seconds, anchor >= view.start && anchor < view.end ? anchor : timeAt(view, 0.5));
}

/** The next length, longer (1) or shorter (-1). */
export function zoomAfter(view: Period, direction: 1 | -1): number {
  const seconds = lengthOf(view);
  return (
    (direction > 0 ? ZOOMS.find((each) => each > seconds) : ZOOMS.findLast((each) => each < seconds)) ??
    seconds
  );
}

/** A booking of the step that holds this time, if one can begin there. */
export function bookingAt(scene: Scene, line: number, time: number): Booking | undefined {
  const grid = gridOn(scene, line, STEP_PIXELS.key);
  const end = stepped(grid, Math.floor(time), 1);
  if (!scene.canBook || !rowAt(scene, line) || end <= now()) return undefined;
  return { kind: 'booking', line, lastLine: line, start: Math.max(stepped(grid, end, -1), now()), end };
}

export function reveal({ view, show }: Scene, time: number): void {
  const wanted = revealing(view, time);
  if (wanted !== view) show(wanted);
}

/** Moves a part of the plan by one step, and keeps it in sight. */
export function nudge(scene: Scene, part: Part, direction: 1 | -1): void {
  if (!scene.plan) return;
  const plan = nudged(scene.plan, part, direction, gridOn(scene, scene.plan.line, STEP_PIXELS.key), now());
  scene.draw(plan);
  if (plan !== scene.plan) reveal(scene, part === 'end' ? plan.end - 1 : plan.start);
}

/** Moves the far end of a booking's lines, and gives that line. */
export function stretch({ plan, lines, draw }: Scene, direction: 1 | -1): number | undefined {
  if (plan?.kind !== 'booking') return undefined;
  const lastLine = clamp(plan.lastLine + direction, 0, lines.count - 1);
  draw({ ...plan, lastLine });
  return lastLine;
}
