import type { Mapping } from '../../importers/inventory/columns.ts';
import { provenMarks } from '../../importers/numbers.ts';
import { Problems, refuse } from '../../importers/problems.ts';
import { readTable } from '../../importers/tables/read-table.ts';
import { isEmpty, type Row, type Table } from '../../importers/tables/table.ts';
import { ParseError } from '../../model/refusal.ts';
import { DAY, HOUR } from '../../model/time/durations.ts';
import { quote } from '../../model/values/quoting.ts';
import type { Reading } from '../../terminal/reading.ts';
import { isDate, mayBeSerialDay, type Notation, readLength, readTime } from './cells.ts';
import { findColumns, type Headers, plainHeader, type TraceColumn } from './columns.ts';
import { type DateOrder, provenOrder } from './dates.ts';
import { Skipped, type Trace } from './trace.ts';

const NO_VALUE =
  /^(?:|-|null|none|n\/?a|nan|nat|undefined|unknown|unlimited|infinite|partition_limit|invalid|\\N)$/i;

/** Matches the headers of what a job or a lease may ask for, and a replay does not simulate. */
const NOT_REPLAYED = /gpu|[gt]res(?![a-z])|model|mem(?!ber)|constraint|feature/i;

/** How a person says that a trace is to be read. */
export interface TraceOptions {
  readonly timeZone: string;
  readonly dateOrder?: DateOrder | undefined;
  readonly mappings?: readonly Mapping[];
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { m: 60, h: HOUR, d: DAY };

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
  private readonly columns: ReadonlyMap<Key, TraceColumn>;
  private readonly byHand: ReadonlySet<number>;
  private readonly notation: Notation;
  /** Whether its times are dates, as the first one read decides. */
  private dated: boolean | undefined;
  /** Whether every time so far could be a spreadsheet's number for a date. */
  private serialDays: boolean | undefined;

  constructor(text: string, known: Headers<Key>, { timeZone, dateOrder, mappings = [] }: TraceOptions) {
    const names = [
      ...Object.values<readonly string[]>(known).flat(),
      ...mappings.map(({ column }) => column),
    ];
    const plainNames = new Set(names.map(plainHeader).filter((name) => /\D/.test(name)));
    this.table = readTable(text, (header) => plainNames.has(plainHeader(header)));
    this.known = known;
    ({ columns: this.columns, byHand: this.byHand } = findColumns(this.table, known, mappings));
    // A job's id, such as 101.0, proves nothing about numbers.
    const cells = [...this.columns.keys()].flatMap((key) => (key === 'id' ? [] : this.texts(key)));
    const marks = provenMarks(cells.filter((cell) => /[.,]/.test(cell)));
    const decimalMark = marks.length === 1 ? marks[0] : undefined;
    this.notation = { timeZone, decimalMark, dateOrder: dateOrder ?? provenOrder(cells) };
  }

  has(key: Key): boolean {
    return this.columns.has(key);
  }

  /** Returns every cell of a column that has a value. */
  texts(key: Key): string[] {
    return this.table.rows.flatMap((row) => this.text(row, key) ?? []);
  }

  /** Refuses a table that has none of these columns. */
  require(what: string, ...keys: readonly Key[]): void {
    if (keys.some((key) => this.columns.has(key))) return;
    const { headers, headerPlace } = this.table;
    const names = keys.map((key) => quote(this.known[key][0])).join(' or ');
    const found = headers.slice(0, 20).map(quote).join(', ');
    refuse(
      `no column gives ${what}; name one ${names}, or use --map (the columns are ${found})`,
      headerPlace,
    );
  }

  /** Returns a cell's text, or null if the cell is empty or the column is missing. */
  text({ cells }: Row, key: Key): string | null {
    const text = String(cells[this.columns.get(key)?.index ?? -1] ?? '');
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

  length(row: Row, key: Key): number | null {
    const unitSeconds = UNIT_SECONDS[this.columns.get(key)?.unit ?? 's'] ?? 1;
    return this.value(row, key, (text, notation) => readLength(text, notation, unitSeconds));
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
    return new BadCell(this.table.headers[this.columns.get(key)?.index ?? -1] ?? key, message);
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
    return { dated: this.dated ?? false, items, skipped, reading: this.reading() };
  }

  private reading(): Reading {
    const { format, headers, rows, skipped } = this.table;
    const { decimalMark, dateOrder } = this.notation;
    const uses = new Map(
      [...this.columns].map(([key, { index, unit }]) => {
        const target = this.known[key][0] ?? key;
        return [index, unit === 's' ? target : `${target} in ${unit === 'm' ? 'min' : unit}`];
      }),
    );
    const columns = headers.map((header, index) => ({
      header: header || String(index + 1),
      readAs: uses.get(index) ?? 'ignored',
      byHand: this.byHand.has(index),
      example: rows.find(({ cells }) => !isEmpty(cells[index]))?.cells[index]?.toString() ?? null,
    }));
    const lost = columns.filter(
      ({ header, readAs, byHand }) => readAs === 'ignored' && !byHand && NOT_REPLAYED.test(header),
    );
    const message = `a replay counts only hosts and cores, so it leaves out ${lost.map(({ header }) => quote(header)).join(', ')}`;
    const manner = [
      format,
      decimalMark === ',' ? 'decimal commas' : [],
      dateOrder ? `${dateOrder} dates` : [],
    ].flat();
    return { rows: rows.length, manner, skipped, columns, warnings: lost.length > 0 ? [{ message }] : [] };
  }
}
