import type { Mapping } from '../../importers/inventory/columns.ts';
import { provenMarks } from '../../importers/numbers.ts';
import { Problems, refuse } from '../../importers/problems.ts';
import { type Headers, NamedColumns, type Reading } from '../../importers/tables/columns.ts';
import { type DateOrder, provenOrder } from '../../importers/tables/dates.ts';
import type { Row } from '../../importers/tables/table.ts';
import { ParseError } from '../../model/refusal.ts';
import { DAY, HOUR } from '../../model/time/durations.ts';
import { quote } from '../../model/values/quoting.ts';
import { isDate, mayBeSerialDay, type Notation, readLength, readTime } from './cells.ts';
import type { Supply } from './supply.ts';
import { Skipped, type Trace } from './trace.ts';

/** Matches the headers of what a job or a lease may ask for. A person is warned if such a column is not read. */
const NOT_REPLAYED = /gpu|[gt]res(?![a-z])|model|mem(?!ber)|constraint|feature/i;

/** How a person says that a trace is to be read. */
export interface TraceOptions {
  readonly timeZone: string;
  readonly dateOrder?: DateOrder | undefined;
  readonly mappings?: readonly Mapping[];
  /** What the replay's hosts have. */
  readonly supply: Supply;
}

const MOST_WARNINGS = 10;
/** These columns prove nothing about numbers, though they may hold text such as the id 101.0. */
const NOT_NUMBERS = ['id', 'resources', 'where', 'model'];
const UNIT_SECONDS: Readonly<Record<string, number>> = { m: 60, h: HOUR, d: DAY };

class BadCell extends ParseError {
  readonly column: string;

  constructor(column: string, message: string) {
    super(message);
    this.column = column;
  }
}

/** A table of jobs or leases, with the notation of its numbers and times. */
export class Sheet<Key extends string> extends NamedColumns<Key> {
  private readonly notation: Notation;
  /** Whether its times are dates, as the first one read decides. */
  private dated: boolean | undefined;
  /** Whether every time so far could be a spreadsheet's number for a date. */
  private serialDays: boolean | undefined;
  private readonly leftOut = new Set<string>();

  constructor(text: string, known: Headers<Key>, { timeZone, dateOrder, mappings = [] }: TraceOptions) {
    super(text, known, mappings);
    const cells = this.keys().flatMap((key) => (NOT_NUMBERS.includes(key) ? [] : this.texts(key)));
    const marks = provenMarks(cells.filter((cell) => /[.,]/.test(cell)));
    const decimalMark = marks.length === 1 ? marks[0] : undefined;
    this.notation = { timeZone, decimalMark, dateOrder: dateOrder ?? provenOrder(cells) };
  }

  value<T>(row: Row, key: Key, read: (text: string, notation: Notation) => T): T | null {
    const text = this.text(row, key);
    try {
      return text === null ? null : read(text, this.notation);
    } catch (error) {
      throw error instanceof ParseError ? this.fault(key, error.message) : error;
    }
  }

  length(row: Row, key: Key): number | null {
    const unitSeconds = UNIT_SECONDS[this.unitOf(key)] ?? 1;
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

  /** Notes something that rows ask for and the replay cannot give, for a warning. */
  leaveOut(what: string): void {
    if (this.leftOut.size < MOST_WARNINGS) this.leftOut.add(what);
  }

  fault(key: Key, message: string): ParseError {
    return new BadCell(this.headerOf(key), message);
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

  override reading(): Reading {
    const reading = super.reading();
    const { decimalMark, dateOrder } = this.notation;
    const lost = reading.columns.filter(
      ({ header, readAs, byHand }) => readAs === 'ignored' && !byHand && NOT_REPLAYED.test(header),
    );
    const headers = lost.map(({ header }) => quote(header)).join(', ');
    const warnings = [
      ...(headers
        ? [
            `${headers}; a column counts if the hosts have what it asks for, and its header is known or mapped`,
          ]
        : []),
      ...this.leftOut,
    ].map((what) => ({ message: `the replay leaves out ${what}` }));
    const manner = [
      ...reading.manner,
      decimalMark === ',' ? 'decimal commas' : [],
      dateOrder ? `${dateOrder} dates` : [],
    ].flat();
    return { ...reading, manner, warnings };
  }
}
