import type { Zone } from '../format/zone.ts';
import type { RowPages } from './data/row-pages.ts';
import { stepFor } from './geometry/boundaries.ts';
import type { Grid } from './geometry/grid.ts';
import type { Group, Lines } from './geometry/lines.ts';
import { lengthOf, type Period } from './geometry/period.ts';
import type { Piece, Row } from './geometry/pieces.ts';
import type { Edit, Plan } from './geometry/plan.ts';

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
  readonly piece: Piece;
}

/** What the timeline shows at this moment, and what a pointer, a key or a button can do to it. */
export interface Scene {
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
  readonly plan: Plan | undefined;
  /** A pointer holds the plan, or it was dropped and awaits its answer. Nothing else may touch it. */
  readonly isHeld: boolean;
  show(view: Period): void;
  toggle(group: Group): void;
  select(row?: Row, piece?: Piece): void;
  /** Without a plan, it cancels. */
  draw(plan?: Plan, isHeld?: boolean): void;
  drop(plan: Plan): void;
}

export function rowAt({ lines, rows }: Pick<Scene, 'lines' | 'rows'>, index: number): Row | undefined {
  const line = lines.at(index);
  return line && 'offset' in line ? rows.at(line.offset) : undefined;
}

export function secondsPerPixel({ view, widthPixels }: Scene): number {
  return lengthOf(view) / widthPixels;
}

export function gridOn(scene: Scene, line: number, stepPixels: number): Grid {
  const edges = (rowAt(scene, line)?.pieces ?? [])
    .flatMap(({ look, start, end }) => (look === 'lent' ? [] : [start, end]))
    .filter(Number.isFinite);
  return { zone: scene.zone, stepSeconds: stepFor(stepPixels, secondsPerPixel(scene)), edges };
}

/** The change that begins at a piece, if it is a lease that the reader may change. */
export function editOf({ blocks: [block, another], start, end }: Piece, line: number): Edit | undefined {
  const { kind, id, name, status, changeable } = block;
  if (another || kind !== 'lease' || !id || !changeable || status === 'ending') return undefined;
  const hasStarted = status === 'starting' || status === 'active';
  return { kind: 'edit', id, name: name ?? 'the lease', line, start, end, was: { start, end }, hasStarted };
}
