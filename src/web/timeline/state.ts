import type { Period } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';
import type { RowPages } from './data/row-pages.ts';
import type { Bar, Row } from './geometry/bars.ts';
import type { Draft, EditDraft } from './geometry/draft.ts';
import type { Group, Lines } from './geometry/lines.ts';
import { type SnapGrid, stepFor } from './geometry/time-steps.ts';
import { lengthOf } from './geometry/viewport.ts';

/** The least that a step spans: a pointer's, and a key's or a button's. */
export const STEP_PIXELS = { pointer: 6, key: 24 };

/** Where the keyboard is. */
export interface Cursor {
  readonly line: number;
  readonly time: number;
  /** Which piece, where several are at that time. */
  readonly key?: string | undefined;
}

export interface Selection {
  readonly line: number;
  readonly row: Row;
  readonly bar: Bar;
}

/** What the timeline shows at this moment, and what a pointer, a key or a button can do to it. */
export interface TimelineState {
  readonly zone: Zone;
  readonly view: Period;
  /** Of the part that time runs across. */
  readonly widthPixels: number;
  /** The label that the rows are grouped by. */
  readonly groupBy: string | undefined;
  readonly lines: Lines;
  readonly rows: RowPages;
  readonly canBook: boolean;
  readonly selection: Selection | undefined;
  readonly draft: Draft | undefined;
  /** A pointer holds the plan, or it was dropped and awaits its answer. Nothing else may touch it. */
  readonly isLocked: boolean;
  show(view: Period): void;
  toggle(group: Group): void;
  select(row?: Row, bar?: Bar): void;
  /** Without a plan, it cancels. */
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

export function snapGridOn(timeline: TimelineState, line: number, stepPixels: number): SnapGrid {
  const edges = (rowAt(timeline, line)?.bars ?? [])
    .flatMap(({ look, start, end }) => (look === 'lent' ? [] : [start, end]))
    .filter(Number.isFinite);
  return { zone: timeline.zone, stepSeconds: stepFor(stepPixels, secondsPerPixel(timeline)), edges };
}

/** The change that begins at a piece, if it is a lease that the reader may change. */
export function editDraftOf(
  { blocks: [block, another], start, end }: Bar,
  line: number,
): EditDraft | undefined {
  const { kind, id, name, status, changeable } = block;
  if (another || kind !== 'lease' || !id || !changeable || status === 'ending') return undefined;
  const hasStarted = status === 'starting' || status === 'active';
  return { kind: 'edit', id, name: name ?? 'the lease', line, start, end, was: { start, end }, hasStarted };
}
