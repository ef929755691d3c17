// Finds the table in a page of Markdown, and removes the marks that only style its cells.
import { refuse } from '../problems.ts';
import { checkSeparatorCount } from './records.ts';
import { type KnowsHeader, type SkippedRow, tidy } from './table.ts';

const RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/;
const SPACE = /&nbsp;|&#160;|<br ?\/?>/gi;
const LINK = /\[((?:[^[\]|]|\[[^[\]|]*\])*)\]\([^()|]*\)/g;
const FOOTNOTE = /<sup>[^<|]*<\/sup>|\[\^\w+\]/g;
const STYLE = /\*\*|`|<\/?(?:b|i|em|strong|code)>|\\(?=[_*#[\]])/g;
/** Matches a cell that is wholly in italics, or in bold with underscores. */
const EMPHASISED = /^(\*|__?)(.+)\1$/;
const BOLD = /^\*\*.+\*\*$/;

interface MarkdownTable {
  /** The table as plain pipe-separated text. Its other lines are blank, so that rows keep their numbers. */
  readonly text: string;
  readonly firstLine: number;
  readonly skipped: readonly SkippedRow[];
}

function cellsIn(line: string): string[] {
  return line.replace(SPACE, ' ').replaceAll('\\|', '/').split('|').map(tidy);
}

function plainCells(line: string): string[] {
  if (!/[*_`<\\\]]/.test(line)) return cellsIn(line);
  return cellsIn(line).map((cell) =>
    cell.replace(FOOTNOTE, '').replace(LINK, '$1').replace(STYLE, '').replace(EMPHASISED, '$2'),
  );
}

/** A row that has only one cell, in bold, heads the rows below it. */
function isHeading(line: string, header: readonly string[]): boolean {
  if (!line.includes('**')) return false;
  const [first = '', ...rest] = cellsIn(line).filter(Boolean);
  return rest.length === 0 && BOLD.test(first) && header.filter(Boolean).length > 1;
}

/** Returns the header of each table by the index of its line. */
function headersIn(lines: readonly string[]): Map<number, string[]> {
  const headers = new Map<number, string[]>();
  for (const [index, line] of lines.entries()) {
    const isFirstRow = line.includes('|') && !lines[index - 1]?.includes('|');
    if (isFirstRow && RULE.test(lines[index + 1] ?? '')) headers.set(index, plainCells(line));
  }
  return headers;
}

/**
 * Returns the rows of the tables that have known columns, or undefined if the text has no Markdown table.
 * Those tables must all have the same header.
 */
export function findMarkdownTable(lines: readonly string[], knows: KnowsHeader): MarkdownTable | undefined {
  if (!lines.some((line) => RULE.test(line))) return undefined;
  checkSeparatorCount(lines.join('\n'), '|');
  const headers = headersIn(lines);
  const withKnown = (least: number): [number, string[]][] =>
    [...headers].filter(([, cells]) => cells.filter(knows).length >= least);
  const [first, ...others] = [2, 1].map(withKnown).find(({ length }) => length > 0) ?? [];
  if (!first) return undefined;
  const [start, header] = first;
  const unlike = others.find(([, cells]) => cells.join('|') !== header.join('|'));
  if (unlike) {
    const message = `another table starts in row ${unlike[0] + 1}; put all under one header, or in two files`;
    refuse(message, `row ${start + 1}`);
  }
  const wanted = new Set([first, ...others].map(([index]) => index));
  const skipped: SkippedRow[] = [];
  let [isWanted, isOutside] = [false, false];
  const rows = lines.map((line, index) => {
    if (headers.has(index)) isWanted = wanted.has(index);
    if (line.trim() === '') return '';
    const wasOutside = isOutside;
    const isRow = wanted.has(index) || (wasOutside ? /^\s*\|/.test(line) : line.includes('|'));
    isOutside = !(isWanted && isRow);
    const place = `row ${index + 1}`;
    if (isOutside && !wasOutside) skipped.push({ place, reason: 'outside the table', text: tidy(line) });
    if (isOutside) return '';
    if (!isHeading(line, header)) return plainCells(line).join('|');
    skipped.push({ place, reason: 'heading', text: plainCells(line).join('') });
    return '';
  });
  return { text: rows.slice(start).join('\n'), firstLine: start + 1, skipped };
}
