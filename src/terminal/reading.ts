// Tells a person how a file was read, for every command that reads a table.

import { ParseError } from '../model/refusal.ts';
import { table } from './output.ts';
import { counted, shortened } from './text.ts';

const MOST_LINES = 10;
const EXAMPLE_WIDTH = 40;

/** Reads `column=target`. It splits at the last `=`, since a header may contain one and a target cannot. */
export function parseMapping(text: string): { column: string; target: string } {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new ParseError(`${JSON.stringify(text)} is not a pair; write it like COLUMN=TARGET`);
  return { column: text.slice(0, at), target: text.slice(at + 1) };
}

export function atMost(most: number, lines: readonly string[], indent = ''): string[] {
  const rest = lines.length - most;
  return rest > 0
    ? [...lines.slice(0, most), `${indent}and ${rest.toLocaleString('en-US')} more`]
    : [...lines];
}

interface Reading {
  readonly rows: number;
  /** The format, the encoding, and the like. */
  readonly manner: readonly string[];
  readonly skipped: readonly { readonly place: string; readonly reason: string; readonly text: string }[];
  readonly columns: readonly {
    readonly header: string;
    readonly readAs: string;
    readonly example: string | null;
  }[];
}

export function readingLines(source: string, { rows, manner, skipped, columns }: Reading): string[] {
  const skips = skipped.map(
    ({ place, reason, text }) => `Skipped ${place} (${reason}): ${shortened(text, EXAMPLE_WIDTH)}`,
  );
  return [
    `Read ${counted(rows, 'row')} from ${source} (${manner.join(', ')}).`,
    ...atMost(MOST_LINES, skips),
    '',
    ...table(columns, [
      { title: 'COLUMN', cell: ({ header }) => shortened(header, EXAMPLE_WIDTH) },
      { title: 'READ AS', cell: ({ readAs }) => readAs },
      { title: 'EXAMPLE', cell: ({ example }) => shortened(example ?? '', EXAMPLE_WIDTH) },
    ]),
  ];
}
