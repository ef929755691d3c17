import { provenMarks } from '../../importers/numbers.ts';
import { Problems, refuse } from '../../importers/problems.ts';
import { readTable } from '../../importers/tables/read-table.ts';
import type { Row, Table } from '../../importers/tables/table.ts';
import { ParseError } from '../../model/refusal.ts';
import { quote } from '../../model/values/quoting.ts';
import { isDate, mayBeSerialDay, type Notation, readTime } from './cells.ts';
import { Skipped, type Trace } from './trace.ts';

const NO_VALUE = /^(?:|-|null|none|n\/?a|nan|nat|undefined|unknown|unlimited|\\N)$/i;

/** For each column that a reader knows, the headers that name it, best first. */
type Headers<Key extends string> = Readonly<Record<Key, readonly string[]>>;

/**
 * Normalises a header, so that `Job Start-Date`, `job_start_date` and `JobStartDate` are equal. A unit of
 * seconds at its end is dropped.
 */
function plainHeader(header: string): string {
  return header
    .toLowerCase()
    .replace(/(?<![ _([])[ _([]+(?:s|secs?|seconds|utc)[)\]]?$/, '')
    .replace(/[^\p{L}\d]|seconds$/gu, '');
}

class BadCell extends ParseError {
  readonly column: string;

  constructor(column: string, message: string) {
    super(message);
    this.column = column;
  }
}

/** A table whose columns are found by their usual names. */
export class Sheet<Key extends string> {
  private readonly table: Table;
  private readonly known: Headers<Key>;
  private readonly columns = new Map<Key, number>();
  private readonly notation: Notation;
  /** Whether its times are dates, as the first one read decides. */
  private dated: boolean | undefined;
  /** Whether every time so far could be a spreadsheet's number for a date. */
  private serialDays: boolean | undefined;

  constructor(text: string, known: Headers<Key>, timeZone: string) {
    const plainNames = new Set(Object.values<readonly string[]>(known).flat().map(plainHeader));
    this.table = readTable(text, (header) => plainNames.has(plainHeader(header)));
    this.known = known;
    for (const key of Object.keys(known) as Key[]) this.findColumn(key);
    const cells = this.table.rows.flatMap((row) =>
      [...this.columns.keys()].map((key) => this.text(row, key)),
    );
    const marks = provenMarks(cells.filter((cell) => cell !== null && /[.,]/.test(cell)) as string[]);
    this.notation = { timeZone, decimalMark: marks.length === 1 ? marks[0] : undefined };
  }

  /** Refuses a table that has none of these columns. */
  require(what: string, ...keys: readonly Key[]): void {
    if (keys.some((key) => this.columns.has(key))) return;
    const { headers, headerPlace } = this.table;
    const names = keys.map((key) => quote(this.known[key][0])).join(' or ');
    const found = headers.slice(0, 20).map(quote).join(', ');
    refuse(`no column gives ${what}; name one ${names} (the columns are ${found})`, headerPlace);
  }

  /** Returns a cell's text, or null if the cell is empty or the column is missing. */
  text({ cells }: Row, key: Key): string | null {
    const text = String(cells[this.columns.get(key) ?? -1] ?? '');
    return NO_VALUE.test(text) ? null : text;
  }

  value(row: Row, key: Key, read: (text: string, notation: Notation) => number): number | null {
    const text = this.text(row, key);
    try {
      return text === null ? null : read(text, this.notation);
    } catch (error) {
      throw error instanceof ParseError ? this.fault(key, error.message) : error;
    }
  }

  time(row: Row, key: Key): number | null {
    const time = this.value(row, key, readTime);
    if (time === null) return null;
    this.dated ??= isDate(time);
    this.serialDays = this.serialDays !== false && mayBeSerialDay(time);
    if (this.dated === isDate(time)) return time;
    throw this.fault(key, 'the file mixes dates with seconds from its start; write every time in one way');
  }

  fault(key: Key, message: string): ParseError {
    return new BadCell(this.table.headers[this.columns.get(key) ?? -1] ?? key, message);
  }

  /** Reads each row as an item, or as the reason to skip it. Throws an ImportError for rows that are neither. */
  read<T extends object>(itemOf: (row: Row) => T | string): Trace<T> {
    if (this.table.rows.length === 0) refuse('the file has a header and no rows');
    const items: T[] = [];
    const skipped = new Skipped();
    const problems = new Problems();
    for (const row of this.table.rows) {
      try {
        const item = itemOf(row);
        if (typeof item === 'string') skipped.add(item);
        else items.push(item);
      } catch (error) {
        if (!(error instanceof BadCell)) throw error;
        problems.add({ place: row.place, column: error.column, message: error.message });
      }
    }
    problems.throwIfAny();
    if (this.serialDays)
      refuse(
        'its times look like a spreadsheet’s day numbers; format them as dates, or count seconds from 0',
      );
    return { dated: this.dated ?? false, items, skipped };
  }

  private findColumn(key: Key): void {
    const headers = this.table.headers.map(plainHeader);
    const name = this.known[key].map(plainHeader).find((each) => headers.includes(each));
    if (name === undefined) return;
    const index = headers.indexOf(name);
    if (headers.lastIndexOf(name) !== index)
      refuse(`two columns are named ${quote(this.table.headers[index])}; remove one`, this.table.headerPlace);
    this.columns.set(key, index);
  }
}
