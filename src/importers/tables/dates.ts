// Reads dates as programs and spreadsheets write them.

import { DAY } from '../../model/time/durations.ts';
import { parseMoment, wallTimeAt } from '../../model/time/instants.ts';
import { quote } from '../../model/values/quoting.ts';
import { UnclearCell } from '../problems.ts';

export const DATE_ORDERS = ['day-first', 'month-first'] as const;

export type DateOrder = (typeof DATE_ORDERS)[number];

const LONGEST_DATE = 64;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const DAY_AND_TIME =
  /^(.*?)(?:(?:T|,? )(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)?)? ?(Z|UTC|GMT|(?<=:\d\d(?:\.\d+)? ?)[+-]\d\d(?::?\d\d)?)?$/i;
/** Matches a day whose year is last. With hyphens and a short year, the year could as well be first. */
const YEAR_LAST = /^(\d\d?)([/.]|-(?=\d+-\d{4}))(\d\d?)\2(\d{4}|\d\d)(?!\d)/;
const OTHER_DAYS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)$/,
  /^(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ -](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3})[a-z]* (?<day>\d\d?),? (?<year>\d{4})$/i,
];

/** Returns the order that the cells prove, as `13/03/2027` does, unless they prove none or both. */
export function provenOrder(cells: Iterable<string>): DateOrder | undefined {
  const orders = new Set<DateOrder>();
  for (const cell of cells) {
    const [, first, , second] = YEAR_LAST.exec(cell.replace(WEEKDAY, '')) ?? [];
    if (Number(first) > 12) orders.add('day-first');
    if (Number(second) > 12) orders.add('month-first');
  }
  return orders.size === 1 ? [...orders][0] : undefined;
}

function partsOf(text: string, order: DateOrder | undefined): Record<string, string | undefined> | undefined {
  const [whole, first, mark, second, year] = YEAR_LAST.exec(text) ?? [];
  if (whole !== text) return OTHER_DAYS.map((form) => form.exec(text)).find(Boolean)?.groups;
  // Nobody who writes points puts the month first.
  const known = order ?? (mark === '.' || Number(first) === Number(second) ? 'day-first' : undefined);
  if (known)
    return known === 'day-first' ? { day: first, month: second, year } : { day: second, month: first, year };
  throw new UnclearCell(
    `the file does not show whether ${quote(text)} has its day or its month first; give --date-order day-first or --date-order month-first`,
    { option: 'date-order', value: '' },
  );
}

function twoDigits(value: string | number): string {
  return String(value).padStart(2, '0');
}

/** Looking up a zone is slow, and a trace has many times on each day. */
const offsetsByDay = new Map<string, number>();

/** Returns the zone's offset from UTC, unless its clocks change within about a day of this wall time. */
function steadyOffset(wallTime: number, timeZone: string): number | undefined {
  const [before, after] = [-1, 2].map((days) => {
    const instant = (Math.floor(wallTime / DAY) + days) * DAY;
    const key = `${timeZone} ${instant}`;
    const offset = offsetsByDay.get(key) ?? wallTimeAt(instant, timeZone) - instant;
    offsetsByDay.set(key, offset);
    return offset;
  });
  return before === after ? before : undefined;
}

/** Returns a date as seconds since 1970, or undefined if the text is no date. */
export function readDate(text: string, timeZone: string, order?: DateOrder): number | undefined {
  if (text.length > LONGEST_DATE) return undefined;
  const [, date = '', hour = '0', rest = ':00', half, zone] =
    DAY_AND_TIME.exec(text.replace(WEEKDAY, '')) ?? [];
  const { year, month = '', day = '' } = partsOf(date, order) ?? {};
  if (year === undefined || (half && Number(hour) > 12)) return undefined;
  // Spreadsheets put a short year between 1930 and 2029, but no trace is older than 1970.
  const century = year.length === 4 ? '' : Number(year) < 70 ? '20' : '19';
  const mm = /\d/.test(month) ? month : MONTHS.indexOf(month.toLowerCase()) + 1;
  const hh = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const numeric = /^([+-]\d\d):?(\d\d)?$/.exec(zone ?? '');
  const offset = numeric ? `${numeric[1]}:${numeric[2] ?? '00'}` : zone || timeZone === 'UTC' ? 'Z' : '';
  const written = `${century}${year}-${twoDigits(mm)}-${twoDigits(day)}T${twoDigits(hh)}${rest}${offset}`;
  if (offset) return Number(parseMoment(written));
  const wallTime = Number(parseMoment(`${written}Z`));
  const steady = steadyOffset(wallTime, timeZone);
  return steady === undefined ? Number(parseMoment(written, timeZone)) : wallTime - steady;
}
