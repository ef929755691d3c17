import { checkCellCount, checkRowCount, IMPORT_BOUNDS } from '../bounds.ts';
import { Problems, refuse } from '../problems.ts';
import { COMMENT_MARK, findLayout } from './layout.ts';
import { findMarkdownTable } from './markdown.ts';
import { splitRecords, type TextRecord } from './records.ts';
import type { KnowsHeader, Row, SkippedRow, Table } from './table.ts';

const EXCEL_SEPARATOR_LINE = /^"?sep=([,;\t|: ])"?[,;\t ]*\n/i;
/** Matches an empty cell, or part of the line that Markdown and psql draw under a header. */
const BLANK = /^[-=+:| ]*$/;
const TOTALS = /^(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale)(?: ?:| \(.*\))?$/i;
const NOTE =
  /^(?:\*|\(?\d+ (?:rows?|records?)\b|(?:notes?|source) ?:|(?:generated|exported|printed|last updated|end of)[ :])/i;
/** Matches words that head the rows below them, such as `GPU nodes`, and that cannot be a name. */
const HEADING = /^\p{L}+ [\p{L} :]+$/u;

const NO_TABLE = `this does not look like CSV, TSV or JSON: its rows differ in length, and none of the first ${IMPORT_BOUNDS.headerLines} is a header such as name,cpu,memory`;

function isBlank({ cells }: TextRecord): boolean {
  return cells.every((cell) => BLANK.test(cell));
}

function reasonToSkip({ cells }: TextRecord, headers: readonly string[]): SkippedRow['reason'] | undefined {
  const [first = '', ...rest] = cells.filter((cell) => cell !== '');
  if (COMMENT_MARK.test(cells[0] ?? '')) return 'comment';
  if (headers.every((header, index) => header === cells[index])) return 'repeated header';
  if (TOTALS.test(first) && rest.every((cell) => /^[\d-]/.test(cell) || TOTALS.test(cell))) return 'totals';
  if (NOTE.test(first) && rest.length <= 1) return 'note';
  return rest.length === 0 && cells.length > 2 && HEADING.test(first) ? 'heading' : undefined;
}

function skip({ place, cells }: TextRecord, reason: SkippedRow['reason']): SkippedRow {
  return { place, reason, text: cells.join(' ').trim() };
}

/**
 * Says what is wrong with a row's length, if anything. A row may omit its last cells, unless spaces separate
 * them, since it is then unclear which are missing.
 */
function shapeProblem(cells: readonly string[], width: number, separator: string): string | undefined {
  const filled = cells.findLastIndex((cell) => cell !== '') + 1;
  const counts = `the header has ${width} cells and this row has ${Math.min(cells.length, Math.max(filled, width))}`;
  if (filled > width) return `${counts}; put quotes around a value that holds ${JSON.stringify(separator)}`;
  if (cells.length < width && (separator === ' ' || cells.length === 1)) {
    return `${counts}; fill it in with the header's separator, or start it with # if it is a comment`;
  }
  return undefined;
}

function checkSize(lines: readonly string[]): void {
  checkRowCount(lines);
  const long = lines.findIndex((line) => line.length > IMPORT_BOUNDS.lineLength);
  if (long >= 0)
    refuse(`a line has at most ${IMPORT_BOUNDS.lineLength} characters; shorten it`, `line ${long + 1}`);
}

/**
 * Refuses a file with two tables. An earlier header with numbers under it starts another table, whose rows
 * must not be skipped as a title.
 */
function checkOneTable(titles: readonly TextRecord[], header: TextRecord, knows: KnowsHeader): void {
  const lines = titles.filter(({ cells }) => !COMMENT_MARK.test(cells[0] ?? ''));
  const earlier = lines.find(
    ({ cells }, index) =>
      cells.filter(knows).length > 1 && lines[index + 1]?.cells.slice(1).some((cell) => /^\d/.test(cell)),
  );
  if (earlier) {
    refuse(
      `another table starts in ${header.place}; put all under one header, or in two files`,
      earlier.place,
    );
  }
}

/**
 * Reads CSV, TSV and similar text. It finds the separator and the header, and skips the rows that have no
 * data.
 */
export function readDelimited(text: string, knows: KnowsHeader): Table {
  const lines = text.split('\n', IMPORT_BOUNDS.rows + 1);
  checkSize(lines);
  const markdown = findMarkdownTable(lines, knows);
  const [separatorLine = '', declared] = EXCEL_SEPARATOR_LINE.exec(text) ?? [];
  const body = markdown?.text ?? text.slice(separatorLine.length);
  const { separator, separatorName, headerIndex } = findLayout(body, knows, markdown ? '|' : declared);
  const firstRow = markdown?.firstLine ?? 1;
  const records = splitRecords(body, separator, { firstRow, firstLine: firstRow + (declared ? 1 : 0) });
  const header = records[headerIndex] ?? refuse(NO_TABLE);
  const width = header.cells.findLastIndex((cell) => cell !== '') + 1;
  if (width > IMPORT_BOUNDS.columns) {
    refuse(`a table has at most ${IMPORT_BOUNDS.columns} columns; remove some`, header.place);
  }
  const headers = header.cells
    .slice(0, IMPORT_BOUNDS.columns)
    .map((cell, index) => (index === 0 ? cell.replace(COMMENT_MARK, '') : cell));
  checkCellCount(records.slice(headerIndex + 1), headers);
  const titles = records.slice(0, headerIndex).filter((record) => !isBlank(record));
  checkOneTable(titles, header, knows);
  const skipped = [...(markdown?.skipped ?? []), ...titles.map((record) => skip(record, 'above the header'))];
  const rows: Row[] = [];
  const problems = new Problems();
  for (const record of records.slice(headerIndex + 1).filter((record) => !isBlank(record))) {
    const { place, cells } = record;
    const reason = reasonToSkip(record, headers);
    const message = shapeProblem(cells, headers.length, separator);
    if (reason) skipped.push(skip(record, reason));
    else if (message && !headers.some(knows)) refuse(NO_TABLE);
    else if (message) problems.add({ place, message });
    else rows.push({ place, cells: headers.map((_, index) => cells[index] ?? '') });
  }
  problems.throwIfAny();
  return { format: `${separatorName}-separated`, headerPlace: header.place, headers, rows, skipped };
}
