// The operations that the timeline's keys, buttons and pointer share.

import { toast } from '../../components/messages.tsx';
import { DAY, HOUR, type Period } from '../../format/time.ts';
import { now } from '../../state/clock.ts';
import { type BookingDraft, type DraftPart, type EditDraft, nudgeDraft } from '../geometry/draft.ts';
import { nextGridTime } from '../geometry/time-steps.ts';
import { clamp, lengthOf, panToShow, timeAt, zoomed } from '../geometry/viewport.ts';
import { rowAt, STEP_PIXELS, snapGridOn, type TimelineState } from '../state.ts';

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

/** Zooms to a length around `anchor` if that is visible, and otherwise around the middle. */
export function zoomTo(view: Period, seconds: number, anchor = now()): Period {
  return zoomed(view, seconds, anchor >= view.start && anchor < view.end ? anchor : timeAt(view, 0.5));
}

/** Returns the next zoom level, longer (1) or shorter (-1). */
export function nextZoomLength(view: Period, direction: 1 | -1): number {
  const seconds = lengthOf(view);
  return (
    (direction > 0 ? ZOOMS.find((each) => each > seconds) : ZOOMS.findLast((each) => each < seconds)) ??
    seconds
  );
}

/** Returns a booking draft for the step that holds `time`, or undefined if none can begin there. */
export function bookingAt(timeline: TimelineState, line: number, time: number): BookingDraft | undefined {
  const grid = snapGridOn(timeline, line, STEP_PIXELS.key);
  const end = nextGridTime(grid, Math.floor(time), 1);
  if (!timeline.canBook || !rowAt(timeline, line) || end <= now()) return undefined;
  return { kind: 'booking', line, lastLine: line, start: Math.max(nextGridTime(grid, end, -1), now()), end };
}

export function reveal({ view, show }: TimelineState, time: number): void {
  const wanted = panToShow(view, time);
  if (wanted !== view) show(wanted);
}

/** Moves a part of the draft by one step, and keeps it visible. */
export function nudge(timeline: TimelineState, part: DraftPart, direction: 1 | -1): void {
  if (!timeline.draft) return;
  const draft = nudgeDraft(
    timeline.draft,
    part,
    direction,
    snapGridOn(timeline, timeline.draft.line, STEP_PIXELS.key),
    now(),
  );
  timeline.setDraft(draft);
  if (draft !== timeline.draft) reveal(timeline, part === 'end' ? draft.end - 1 : draft.start);
}

/**
 * Returns an edit that takes its lease to the host on a line, or undefined if the lease is there already. A
 * change of host never changes the times, so a hand that drifts sideways does no harm.
 */
export function editOnLine(timeline: TimelineState, edit: EditDraft, line: number): EditDraft | undefined {
  const [from, to] = [rowAt(timeline, edit.line), rowAt(timeline, line)];
  if (to?.bars.some(({ blocks }) => blocks.some(({ id }) => id === edit.id))) return undefined;
  return { ...edit, ...edit.was, move: from && to && { from: from.name, to: to.name, line } };
}

/** Tells the user why a lease did not follow them to another row. */
export function refuseHostMove({ name }: EditDraft): void {
  toast(`${name} has started, so it stays on its host. You can still change its end.`);
}

/** Moves an edit to the next row below (1) or above (-1), and returns the line that it is then on. */
export function nudgeHost(timeline: TimelineState, edit: EditDraft, direction: 1 | -1): number {
  const present = edit.move?.line ?? edit.line;
  if (edit.hasStarted) refuseHostMove(edit);
  for (let line = present + direction; !edit.hasStarted && timeline.lines.at(line); line += direction) {
    const moved = editOnLine(timeline, edit, line);
    if (!moved?.move && line !== edit.line) continue;
    timeline.setDraft(moved ?? { ...edit, move: undefined });
    return line;
  }
  return present;
}

/** Moves the last line of a booking draft down (1) or up (-1), and returns that line. */
export function stretch({ draft, lines, setDraft }: TimelineState, direction: 1 | -1): number | undefined {
  if (draft?.kind !== 'booking') return undefined;
  const lastLine = clamp(draft.lastLine + direction, 0, lines.count - 1);
  setDraft({ ...draft, lastLine });
  return lastLine;
}
