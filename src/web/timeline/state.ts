// The state that every part of the timeline reads, and the operations that change it.
import type { Period } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import type { RowPages } from './data/row-pages.ts';
import type { Bar, Row } from './geometry/bars.ts';
import type { Draft, EditDraft } from './geometry/draft.ts';
import type { Group, Lines } from './geometry/lines.ts';
import { type SnapGrid, stepFor } from './geometry/time-steps.ts';
import { lengthOf } from './geometry/viewport.ts';

/** The least width of one step in time, for dragging and for a key or a button. */
export const STEP_PIXELS = { pointer: 6, key: 24 };

/** The position of the keyboard's cursor. */
export interface Cursor {
  readonly line: number;
  readonly time: number;
  /** The key of the bar that the cursor is on, since several bars can cover one time. */
  readonly key?: string | undefined;
}

export interface Selection {
  readonly line: number;
  readonly row: Row;
  readonly bar: Bar;
}

/** What the timeline shows now, and what a pointer, a key or a button can do to it. */
export interface TimelineState {
  readonly zone: Zone;
  /** The visible period. */
  readonly view: Period;
  /** The width of the time axis. */
  readonly widthPixels: number;
  /** The label that the rows are grouped by. */
  readonly groupBy: string | undefined;
  readonly lines: Lines;
  readonly rows: RowPages;
  readonly canBook: boolean;
  readonly selection: Selection | undefined;
  readonly draft: Draft | undefined;
  /** True while the draft is being dragged or has been submitted. Other input must not change it then. */
  readonly isLocked: boolean;
  show(view: Period): void;
  toggle(group: Group): void;
  select(row?: Row, bar?: Bar): void;
  /** Shows a draft, or cancels the current one if none is given. */
  setDraft(draft?: Draft, isLocked?: boolean): void;
  submitDraft(draft: Draft): void;
}

export function rowAt(
  { lines, rows }: Pick<TimelineState, 'lines' | 'rows'>,
  index: number,
): Row | undefined {
  const line = lines.at(index);
  return line && 'offset' in line ? rows.at(line.offset) : undefined;
}

export function secondsPerPixel({ view, widthPixels }: TimelineState): number {
  return lengthOf(view) / widthPixels;
}

/** Returns the grid that a draft snaps to on a line: round times, and the edges of leases and maintenance. */
export function snapGridOn(timeline: TimelineState, line: number, stepPixels: number): SnapGrid {
  const edges = (rowAt(timeline, line)?.bars ?? [])
    .flatMap(({ look, start, end }) => (look === 'lent' ? [] : [start, end]))
    .filter(Number.isFinite);
  return { zone: timeline.zone, stepSeconds: stepFor(stepPixels, secondsPerPixel(timeline)), edges };
}

/** Returns a draft that edits the bar's lease, or undefined if the user may not change it. */
export function editDraftOf(
  { blocks: [block, another], start, end }: Bar,
  line: number,
): EditDraft | undefined {
  const { kind, id, version = 0, name, status, changeable } = block;
  if (another || kind !== 'lease' || !id || !changeable || status === 'ending') return undefined;
  const hasStarted = status === 'starting' || status === 'active';
  return {
    kind: 'edit',
    id,
    version,
    name: name ?? 'the lease',
    line,
    start,
    end,
    was: { start, end },
    hasStarted,
  };
}
