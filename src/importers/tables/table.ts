import type { Problem } from '../problems.ts';

/**
 * One value of a table. Empty text means "none". Undefined means "not mentioned", as when a JSON record lacks
 * the key.
 */
export type Cell = string | number | boolean | undefined;

export interface Row {
  /** Where the row is in the file, such as `row 7` or `item 3`. */
  readonly place: string;
  /** The row has one cell for each header. */
  readonly cells: readonly Cell[];
}

export interface SkippedRow {
  readonly place: string;
  readonly reason:
    | 'above the header'
    | 'comment'
    | 'repeated header'
    | 'totals'
    | 'note'
    | 'heading'
    | 'outside the table'
    | 'names nobody'
    | 'names no host and no GPUs'
    | 'an Include is not followed'
    | 'only its Gres, which is not name:count or name:type:count';
  readonly text: string;
}

/** The common form into which every file format is read. */
export interface Table {
  readonly format:
    | `${SeparatorName}-separated`
    | 'JSON'
    | 'JSON lines'
    | 'Kubernetes node list'
    | 'slurm.conf'
    | 'scontrol show nodes'
    | 'sinfo';
  readonly headerPlace: string;
  readonly headers: readonly string[];
  readonly rows: readonly Row[];
  /** The rows that were skipped, not counting blank ones. */
  readonly skipped: readonly SkippedRow[];
  /** What the file's reader had to assume, or what a person would not expect. */
  readonly warnings?: readonly Problem[];
}

export type SeparatorName = 'comma' | 'semicolon' | 'tab' | 'pipe' | 'colon' | 'space';

/**
 * Says whether the table's reader knows a column of this name. It is used to tell the header from a title.
 */
export type KnowsHeader = (header: string) => boolean;

export function isEmpty(cell: Cell): cell is '' | undefined {
  return cell === '' || cell === undefined;
}

/**
 * Drops what a person cannot see: zero-width marks, all white space but single inner spaces, and the difference
 * between kinds of hyphen.
 */
export function tidy(text: string): string {
  if (!/[^!-~]/.test(text)) return text;
  return text
    .replace(/[\u2010\u2011]/g, '-')
    .replace(/[\u00ad\u200b\u200e\u200f\u2060]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .normalize();
}
