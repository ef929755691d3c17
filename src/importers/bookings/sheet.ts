// Reads a lab's sheet of bookings: who, which host, how many GPUs, from when to when, and a note.
import { ParseError } from '../../model/refusal.ts';
import { DAY, parseDuration } from '../../model/time/durations.ts';
import { dayOf, formatInstant, instantAt, wallTimeAt } from '../../model/time/instants.ts';
import { quote } from '../../model/values/quoting.ts';
import { type Problem, Problems, refuse, UnclearCell } from '../problems.ts';
import { NamedColumns, plainHeader } from '../tables/columns.ts';
import { type DateOrder, provenOrder, readDate } from '../tables/dates.ts';
import type { Row } from '../tables/table.ts';
import {
  type Booking,
  type BookingFile,
  type BookingOptions,
  checkBookingCount,
  type Gpus,
  readGpuIndexes,
} from './booking.ts';

// biome-ignore format: each column's headers read best as one list
export const BOOKING_HEADERS = {
  who: ['who', 'user', 'username', 'person', 'holder', 'booked for', 'reserved for', 'name', 'your name', 'full name',
    'student', 'researcher', 'member', 'owner', 'booked by', 'reserved by', 'requested by', 'requester', 'by'],
  email: ['email', 'mail', 'email address', 'contact'],
  host: ['host', 'hosts', 'hostname', 'server', 'servers', 'server name', 'machine', 'machines', 'node', 'nodes',
    'workstation', 'computer', 'box', 'resource'],
  gpus: ['gpus', 'gpu', 'number of gpus', 'no. of gpus', 'num gpus', 'n gpus', 'gpu count', 'gpus needed', 'cards'],
  gpuIds: ['gpu-ids', 'gpu id', 'gpu index', 'gpu indexes', 'gpu indices', 'which gpus', 'devices', 'device',
    'cuda visible devices'],
  date: ['date', 'day'],
  start: ['from', 'start', 'start date', 'starts', 'begin', 'from date', 'date from', 'starts at', 'since'],
  startTime: ['start-time', 'from time', 'time from', 'begin time'],
  end: ['to', 'end', 'end date', 'until', 'till', 'ends', 'finish', 'to date', 'date to', 'ends at', 'expected end'],
  endTime: ['end-time', 'to time', 'time to', 'finish time'],
  duration: ['duration', 'length', 'hours', 'days'],
  note: ['note', 'notes', 'purpose', 'comment', 'comments', 'description', 'reason', 'what', 'task', 'experiment',
    'title', 'remarks', 'project'],
} as const;

type Key = keyof typeof BOOKING_HEADERS;

const WHOLE_HOST = /^(?:all|whole|full|entire)\b/i;
const ANY_HOST = /^any\b/i;
const COUNT =
  /^(?:(\d+(?:[.,]\d+)?)(?: ?[x×])?(?: ?(?:gpus?|cards?))?(?:(?<=[x× ]) ?(\p{L}.*)| (\p{L}.*))?)$/iu;
const MODEL_FIRST = /^(\p{L}.*?) ?[x×] ?(\d+)$/iu;
/** Matches what only a list of indexes can be: a 0, a range or a list. */
const ONLY_INDEXES = /^(?:0|\d+ ?[-–,;+&] ?\d[\d ,;+&–-]*|(?:gpus?|#) ?\d[\d ,-]*)$/i;
const TIME_ONLY = /^\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?$/i;

/** Writes `9am` and `9h30` as a date's reader expects them. */
function withMinutes(text: string): string {
  return text
    .replace(/(?<![:\d])(\d\d?) ?([ap])\.?m\.?$/i, '$1:00 $2m')
    .replace(/(?<![:\d])(\d\d?)h(\d\d)?$/i, (_, hour: string, minutes = '00') => `${hour}:${minutes}`);
}

function readGpuCount(text: string): Gpus {
  const [, before, modelBefore, modelAfter] = COUNT.exec(text) ?? [];
  const [, modelFirst, after] = MODEL_FIRST.exec(text) ?? [];
  const count = Number((before ?? after)?.replace(',', '.'));
  if (count > 0) return { count, model: modelBefore ?? modelAfter ?? modelFirst };
  throw new ParseError(
    `${quote(text)} is not a number of GPUs; write it like 2, or "all" for the whole host`,
  );
}

class BookingSheet {
  readonly problems = new Problems();
  readonly warnings: Problem[] = [];
  readonly columns: NamedColumns<Key>;
  readonly dateOrder: DateOrder | undefined;
  private readonly options: BookingOptions;
  private readonly hasIndexes: boolean;

  constructor(text: string, options: BookingOptions) {
    const columns = new NamedColumns<Key>(text, BOOKING_HEADERS, options.mappings);
    columns.requireTargets(options.mappings);
    columns.require('who booked', 'who', 'email');
    columns.require('the start', 'start', 'date', 'startTime');
    columns.require('the end', 'end', 'endTime', 'duration', 'date');
    if (options.host === undefined) columns.require('the host or the GPUs', 'host', 'gpus');
    this.columns = columns;
    this.options = options;
    const times = (['date', 'start', 'end', 'startTime', 'endTime'] as const).flatMap((key) =>
      columns.texts(key),
    );
    this.dateOrder = options.dateOrder ?? provenOrder(times);
    const list = columns.isByHand('gpus')
      ? undefined
      : columns.texts('gpus').find((cell) => ONLY_INDEXES.test(cell));
    this.hasIndexes = list !== undefined;
    if (list === undefined) return;
    this.warnings.push({
      column: columns.headerOf('gpus'),
      message: `it has ${quote(list)}, so every number in it is read as the index of a GPU, and not as how many`,
      suggestion: { option: 'map', value: `${columns.headerOf('gpus')}=gpus` },
    });
  }

  /** Reads a row's cell. A cell that cannot be read is noted as a problem, and gives undefined. */
  private attempt<T>(row: Row, key: Key, read: () => T): T | undefined {
    return this.problems.attempt({ place: row.place, column: this.columns.headerOf(key) }, read);
  }

  private date(text: string): number {
    const { timeZone } = this.options;
    if (/ 24:00$/.test(text)) return this.dayAfter(this.date(text.replace(/ 24:00$/, '')));
    try {
      const time = readDate(text, timeZone, this.dateOrder);
      if (time !== undefined) return time;
    } catch (error) {
      if (!(error instanceof UnclearCell)) throw error;
      throw new UnclearCell(
        `${quote(text)} could have its day or its month first; say which`,
        error.suggestion,
      );
    }
    if (/^\d{5}(?:[.,]\d+)?$/.test(text))
      throw new ParseError(`${quote(text)} is a spreadsheet’s number for a day; format the column as dates`);
    throw new ParseError(`${quote(text)} is not a date with a year; write it like "2027-03-01 09:00"`);
  }

  private dayAfter(time: number): number {
    const { timeZone } = this.options;
    return instantAt(wallTimeAt(time, timeZone) + DAY, timeZone);
  }

  /** Joins the cells that give a day and a time of day. */
  private written(row: Row, ...keys: Key[]): string {
    const texts = keys.flatMap((key) => this.columns.text(row, key) ?? []).map(withMinutes);
    const day = texts.find((text) => !TIME_ONLY.test(text));
    const time = texts.find((text) => TIME_ONLY.test(text));
    return [day && time ? day.replace(/[ T]00:00(?::00)?$/, '') : day, time].filter(Boolean).join(' ');
  }

  private start(row: Row): number {
    const text = this.written(row, 'start', 'startTime', 'date');
    if (text === '') throw new ParseError('it is empty; give the start');
    return this.date(text);
  }

  private length(text: string): number {
    if (!/^\d+(?:[.,]\d+)?$/.test(text)) return parseDuration(text);
    const header = plainHeader(this.columns.headerOf('duration'));
    const unit = this.columns.unitOf('duration');
    const named = unit === 's' ? { hours: 'h', days: 'd' }[header] : unit;
    if (named === undefined) throw new ParseError(`${text} has no unit; write it like ${text}h or ${text}d`);
    return Math.round(Number(text.replace(',', '.')) * parseDuration(`1${named}`));
  }

  /**
   * Returns a row's end:
   * - A day with no time is included whole.
   * - A time with no day is the first such time after the start.
   */
  private end(row: Row, start: number): number {
    const text = this.written(row, 'end', 'endTime');
    if (TIME_ONLY.test(text)) {
      const day = dayOf(start, this.options.timeZone);
      const on = (wallTime: number): number => this.date(`${formatInstant(wallTime).slice(0, 10)} ${text}`);
      return on(day) > start ? on(day) : on(day + DAY);
    }
    const length = this.columns.text(row, 'duration');
    const isOneDay = this.written(row, 'start', 'startTime') === '';
    if (text === '' && length === null && !isOneDay) throw new ParseError('it is empty; give the end');
    if (text === '') return length === null ? this.dayAfter(start) : start + this.length(length);
    const end = text.includes(':') ? this.date(text) : this.dayAfter(this.date(text));
    if (end <= start) throw new ParseError(`${quote(text)} is not after the start; mend one of them`);
    return end;
  }

  private gpus(row: Row, hosts: readonly string[]): Gpus | null {
    const ids = this.columns.text(row, 'gpuIds');
    const text = ids ?? this.columns.text(row, 'gpus');
    if (text === null || WHOLE_HOST.test(text)) {
      if (hosts.length > 0) return null;
      throw new ParseError('the row names neither a host nor a number of GPUs; give one of them');
    }
    const isCount = ids === null && (!this.hasIndexes || /[x×]|\d ?gpu/i.test(text));
    const gpus = isCount ? readGpuCount(text) : readGpuIndexes(text);
    const model = hosts.length === 0 && gpus.model ? this.options.directory.model(gpus.model) : undefined;
    return { ...gpus, model };
  }

  private user(row: Row): string {
    const { directory } = this.options;
    const texts = (['email', 'who'] as const).flatMap((key) => this.columns.text(row, key) ?? []);
    const text = texts.find((each) => directory.knowsPerson(each)) ?? texts.at(-1);
    if (text === undefined) throw new ParseError('it is empty; say who booked');
    return directory.user(text);
  }

  /** Returns a row's booking. A past row is not read further, since it may name people and hosts that are gone. */
  booking(row: Row): Booking | 'past' | undefined {
    const { columns, options } = this;
    const first = (...keys: Key[]): Key => keys.find((key) => columns.has(key)) ?? 'host';
    const start = this.attempt(row, first('start', 'date', 'startTime'), () => this.start(row));
    if (start === undefined) return undefined;
    const end = this.attempt(row, first('end', 'endTime', 'duration', 'date'), () => this.end(row, start));
    if (end === undefined) return undefined;
    if (end <= options.now) return 'past';
    const user = this.attempt(row, first('who', 'email'), () => this.user(row));
    const hostText = columns.text(row, 'host') ?? options.host ?? 'any';
    const hosts = this.attempt(row, 'host', () =>
      ANY_HOST.test(hostText) ? [] : options.directory.hostList(hostText),
    );
    const gpus = hosts && this.attempt(row, first('gpuIds', 'gpus'), () => this.gpus(row, hosts));
    if (user === undefined || hosts === undefined || gpus === undefined) return undefined;
    return { place: row.place, user, start, end, hosts, gpus, note: columns.text(row, 'note') ?? '' };
  }

  /** Whether a row is a slot that nobody has taken, in a sheet that lists every day beforehand. */
  isFreeSlot(row: Row): boolean {
    const texts = (['who', 'email', 'note'] as const).map((key) => this.columns.text(row, key));
    return texts.every((text) => text === null || /^(?:free|available)$/i.test(text));
  }
}

export function readBookingSheet(text: string, options: BookingOptions): BookingFile {
  const sheet = new BookingSheet(text, options);
  const { columns, problems, warnings, dateOrder } = sheet;
  if (columns.table.rows.length === 0) refuse('the file has a header and no rows');
  const bookings: Booking[] = [];
  const reading = columns.reading();
  const skipped = [...reading.skipped];
  let past = 0;
  for (const row of columns.table.rows) {
    const read = sheet.isFreeSlot(row) ? 'free' : sheet.booking(row);
    if (read === 'free')
      skipped.push({ place: row.place, reason: 'names nobody', text: row.cells.join(' ') });
    else if (read === 'past') past++;
    else if (read) bookings.push(read);
    checkBookingCount(bookings);
  }
  problems.throwIfAny();
  const manner = [...reading.manner, ...(dateOrder ? [`${dateOrder} dates`] : [])];
  return { bookings, past, reading: { ...reading, manner, skipped, warnings } };
}
