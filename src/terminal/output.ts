import type { Command } from 'commander';
import type { Terminal } from './terminal.ts';
import { escapeControls, escapeControlsInLines, padded, widthOf } from './text.ts';

/** Prints a command's result: as JSON under --json, and otherwise as text for people. */
export interface Printer {
  readonly json: boolean;
  /** Prints `value` under --json, and otherwise the lines that `describe` makes for people. */
  print(value: unknown, describe: () => string | readonly string[]): void;
  /** Prints a remark for people on standard error. It prints nothing under --json. */
  hint(line: string): void;
}

export function printerFor(terminal: Terminal, command: Command): Printer {
  const json = command.optsWithGlobals().json === true;
  return {
    json,
    print(value, describe) {
      terminal.out(json ? asJson(value) : [describe()].flat().map(escapeControls).join('\n'));
    },
    hint(line) {
      if (!json) terminal.err(escapeControls(line));
    },
  };
}

export function asJson(value: unknown): string {
  return escapeControlsInLines(JSON.stringify(value, null, 2));
}

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => string;
  readonly align?: 'left' | 'right';
  /** An optional column is left out when it is empty in every row. */
  readonly optional?: boolean;
}

export type Field = readonly [name: string, value: string | null | undefined | false];

/**
 * Returns the rows as aligned lines under a header. An empty cell shows a dash, so that a script can still
 * count the columns.
 */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string[] {
  const shown = columns.filter(({ optional, cell }) => !optional || rows.some((row) => cell(row) !== ''));
  return aligned(
    [shown.map(({ title }) => title), ...rows.map((row) => shown.map(({ cell }) => cell(row) || '-'))],
    shown.map(({ align }) => align),
  );
}

/** Returns a line of name and value for each field that has a value. */
export function fields(entries: readonly Field[]): string[] {
  return aligned(entries.flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export function aligned(
  rows: readonly (readonly string[])[],
  aligns: readonly ('left' | 'right' | undefined)[] = [],
): string[] {
  const cells = rows.map((row) => row.map(escapeControls));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, widthOf(cell));
  }
  return cells.map((row) =>
    row
      .map((cell, index) => padded(cell, widths[index] ?? 0, aligns[index]))
      .join('  ')
      .trimEnd(),
  );
}
