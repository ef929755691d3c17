// A draft is a booking, or a change to a lease, that the user is drawing and has not sent. This file moves
// and resizes one.
import type { Period } from '../../format/time.ts';
import { nextGridTime, type SnapGrid, snapToGrid } from './time-steps.ts';
import { lengthOf } from './viewport.ts';

interface Placed extends Period {
  /** The line on which the draft began. */
  readonly line: number;
}

export interface BookingDraft extends Placed {
  readonly kind: 'booking';
  /** The line at the other end of the booking, which may be above or below `line`. */
  readonly lastLine: number;
}

export interface EditDraft extends Placed {
  readonly kind: 'edit';
  readonly id: string;
  readonly name: string;
  /** The lease's version, and its period, as they were drawn. */
  readonly version: number;
  readonly was: Period;
  readonly hasStarted: boolean;
  /** Set while the draft is on another host's row. It then keeps its period. */
  readonly move?: HostMove | undefined;
}

/** The host that a lease would leave, and the host and the line that it would go to. */
export interface HostMove {
  readonly from: string;
  readonly to: string;
  readonly line: number;
}

export type Draft = BookingDraft | EditDraft;

export type DraftPart = 'start' | 'body' | 'end';

/** What the pointer grabbed, and at which time. A `new` booking grows in either direction from there. */
export interface DragStart {
  readonly draft: Draft;
  readonly part: DraftPart | 'new';
  readonly time: number;
}

export function canChange(draft: Draft, part: DraftPart): boolean {
  if (draft.kind === 'booking') return true;
  if (draft.move) return false;
  return part === 'end' ? draft.end < Infinity : !draft.hasStarted;
}

export function isUnchanged(draft: Draft): boolean {
  return (
    draft.kind === 'edit' && !draft.move && draft.start === draft.was.start && draft.end === draft.was.end
  );
}

/** Moves one part of a draft to a time. The draft never starts in the past, and never becomes empty. */
function withPartAt(draft: Draft, part: DraftPart, time: number, grid: SnapGrid, now: number): Draft {
  if (!canChange(draft, part)) return draft;
  if (part === 'end')
    return { ...draft, end: Math.max(time, nextGridTime(grid, Math.max(draft.start, now), 1)) };
  if (part === 'start') {
    const latest = draft.end < Infinity ? nextGridTime(grid, draft.end, -1) : Infinity;
    return { ...draft, start: Math.max(Math.min(time, latest), now) };
  }
  const start = Math.max(time, now);
  return { ...draft, start, end: start + lengthOf(draft) };
}

function edgeOf(draft: Draft, part: DraftPart): number {
  return part === 'end' ? draft.end : draft.start;
}

/** Returns the draft after the pointer has dragged it to a time and a line. */
export function dragDraft(
  dragStart: DragStart,
  to: { time: number; line: number },
  grid: SnapGrid,
  now: number,
): Draft {
  const { draft, part } = dragStart;
  if (part !== 'new')
    return withPartAt(
      draft,
      part,
      snapToGrid(grid, edgeOf(draft, part) + to.time - dragStart.time),
      grid,
      now,
    );
  const [from, until] = [snapToGrid(grid, dragStart.time), snapToGrid(grid, to.time)];
  const start = Math.max(Math.min(from, until), now);
  const end = Math.max(from, until, nextGridTime(grid, start, 1));
  return { kind: 'booking', line: draft.line, lastLine: to.line, start, end };
}

/** Returns the draft with one part moved a step later (1) or earlier (-1). */
export function nudgeDraft(
  draft: Draft,
  part: DraftPart,
  direction: 1 | -1,
  grid: SnapGrid,
  now: number,
): Draft {
  if (!canChange(draft, part)) return draft;
  return withPartAt(draft, part, nextGridTime(grid, edgeOf(draft, part), direction), grid, now);
}
