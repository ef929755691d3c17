import { refuse } from './problems.ts';

/** The limits on the size of a file that is imported. */
export const IMPORT_BOUNDS = {
  fileBytes: 16 * 2 ** 20,
  /** The lines of a delimited file, or the records of a JSON one. */
  rows: 100_000,
  lineLength: 65_536,
  columns: 256,
  /** The most rows times columns. It is enough for the most providers with the most columns. */
  cells: 5_120_000,
  /** How far down a file its header may stand. */
  headerLines: 50,
  jsonDepth: 8,
} as const;

export function checkRowCount(rows: readonly unknown[]): void {
  if (rows.length > IMPORT_BOUNDS.rows) refuse(`a file has at most ${IMPORT_BOUNDS.rows} rows; split it`);
}

/** Refuses a table with too many cells. Rows may leave cells out, so a small file can make a huge table. */
export function checkCellCount(rows: readonly unknown[], headers: readonly string[]): void {
  if (rows.length * headers.length > IMPORT_BOUNDS.cells) refuseCellCount();
}

export function refuseCellCount(): never {
  refuse(`a table has at most ${IMPORT_BOUNDS.cells} cells, rows times columns; split it`);
}

/**
 * Limits a file's size once its shorthand is written out. Ranges, defaults and aliases let a short file stand
 * for a huge one.
 */
export class ExpansionBudget {
  private left: number = IMPORT_BOUNDS.fileBytes;
  private readonly shorthand: string;

  constructor(shorthand: string) {
    this.shorthand = shorthand;
  }

  spend(characters: number, place?: string): void {
    this.left -= characters;
    if (this.left >= 0) return;
    const most = `${IMPORT_BOUNDS.fileBytes / 2 ** 20} MiB`;
    refuse(`with its ${this.shorthand} written out, the file is over ${most}; split it`, place);
  }
}
