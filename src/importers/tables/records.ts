import { CsvError, parse } from 'csv-parse/browser/esm/sync';
import { sumBy } from '../../model/values/lists.ts';
import { IMPORT_BOUNDS, refuseCellCount } from '../bounds.ts';
import { refuse } from '../problems.ts';
import { tidy } from './table.ts';

/** One row of a delimited file. It may be a title, the header or data. */
export interface TextRecord {
  readonly place: string;
  readonly cells: readonly string[];
}

/** The row and the line of the file on which a text starts. */
export interface Origin {
  readonly firstRow: number;
  readonly firstLine: number;
}

/**
 * Names a row's place. A spreadsheet counts rows and an editor counts lines, and the two differ after a cell
 * with a line break.
 */
function placeOf(row: number, line: number): string {
  return row === line ? `row ${row}` : `row ${row} (line ${line})`;
}

/** Rejoins a range such as `gpu[1-4,7]`, which was split at its commas because it had no quotes. */
function rejoinRanges(fields: readonly string[]): string[] {
  const cells: string[] = [];
  let isOpen = false;
  for (const field of fields) {
    const continues: boolean = isOpen && /^ ?\d[\d-]*(?:\]|$)/.test(field);
    cells.push(continues ? `${cells.pop()},${field}` : field);
    isOpen = (continues && !field.includes(']')) || /\[\d[\d, -]*$/.test(field);
  }
  return cells;
}

/** Drops the spaces between a separator and a quote, which would hide that the cell is quoted. */
function withoutPadding(text: string, separator: string): string {
  const spaced = text.replace(separator === '\t' ? /[^\S\n\t]+/g : /[^\S\n]+/g, ' ').replace(/^ | $/gm, '');
  // A doubled quote belongs to a cell's text, unless it is the whole cell.
  const opening = new RegExp(`(?<=[${separator}]) (?="(?!")|""(?: ?[${separator}]|$))`, 'gm');
  const closing = new RegExp(`(?<=[^"]"|(?:^|[${separator}])"") (?=[${separator}])`, 'gm');
  return spaced.replace(opening, '').replace(closing, '');
}

/**
 * Returns the records up to the first quote that never closes, and the place of that quote if there is one.
 */
export function wholeRecords(
  text: string,
  separator: string,
  { firstRow, firstLine }: Origin,
): { records: TextRecord[]; unclosedAt?: string } {
  const records: TextRecord[] = [];
  const hasRanges = text.includes('[');
  let breaksInCells = 0;
  const nextPlace = (emptyLines: number): string => {
    const row = records.length + emptyLines + firstRow;
    return placeOf(row, row - firstRow + firstLine + breaksInCells);
  };
  const keep = (fields: string[], { empty_lines }: { readonly empty_lines: number }): null => {
    const cells = (separator === ',' && hasRanges ? rejoinRanges(fields) : fields).map(tidy);
    records.push({ place: nextPlace(empty_lines), cells });
    breaksInCells += sumBy(fields, (field) => (field.includes('\n') ? field.split('\n').length - 1 : 0));
    return null;
  };
  try {
    parse(withoutPadding(text, separator), {
      delimiter: separator,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record: keep,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { records, unclosedAt: nextPlace(Number(error.empty_lines)) };
  }
  return { records };
}

/** Refuses too many cells by counting the separators outside quotes, which is far quicker than making them. */
export function checkSeparatorCount(text: string, separator: string): void {
  let [count, isQuoted] = [0, false];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') isQuoted = !isQuoted;
    else if (text[at] === '\n') isQuoted = false;
    else if (text[at] === separator && !isQuoted && (separator !== ' ' || text[at - 1] !== ' ')) count++;
  }
  if (count > IMPORT_BOUNDS.cells) refuseCellCount();
}

/** Cuts text at a separator, honouring quotes. */
export function splitRecords(text: string, separator: string, origin: Origin): TextRecord[] {
  checkSeparatorCount(text, separator);
  const { records, unclosedAt } = wholeRecords(text, separator, origin);
  if (unclosedAt) refuse('a quote (") opens here and never closes; close or remove it', unclosedAt);
  return records;
}
