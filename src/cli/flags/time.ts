import { Temporal } from 'temporal-polyfill';
import { BOUNDS, START_GRACE_SECONDS } from '../../model/bounds.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatDuration } from '../../model/time/durations.ts';
import {
  checkedYearRange,
  formatInstant,
  localInstant,
  type Moment,
  parseMoment,
  resolveMoment,
} from '../../model/time/instants.ts';
import { clipped, quote } from '../../model/values/quoting.ts';
import { type Clock, WEEKDAYS, weekdayOf } from '../../terminal/clock.ts';
import { duration, parseForFlag, parseTypedDuration } from '../../terminal/flags.ts';

export const TIME_NOTES = `Times are in your zone: now, 9am, "tomorrow 9:00", "friday 14:00", "in 2h",
"2027-03-01 09:00". An end such as 5pm or friday is the first after the start.`;

interface TypedTime {
  readonly seconds: number;
  /** The time as the API takes it. */
  readonly text: string;
}

/** Reads the time that a flag gave, if it gave one. To read an end, pass the `start` that it follows. */
export function timeOf(flag: string, text: string, clock: Clock, start?: number): TypedTime;
export function timeOf(
  flag: string,
  text: string | undefined,
  clock: Clock,
  start?: number,
): TypedTime | undefined;
export function timeOf(
  flag: string,
  text: string | undefined,
  clock: Clock,
  start?: number,
): TypedTime | undefined {
  if (text === undefined) return undefined;
  const moment: Moment = parseForFlag(flag, () => parseTypedTime(text, clock, start));
  return {
    seconds: resolveMoment(moment, clock.now),
    text: moment === 'now' ? moment : formatInstant(moment),
  };
}

const DURATION = /^(?:P|[\d.]+ ?(?![ap]m)[a-z])/i;

export function expiry(text: string | undefined, clock: Clock): string | undefined {
  if (text !== undefined && DURATION.test(text)) return parseForFlag('--expires', () => duration(text));
  return timeOf('--expires', text, clock)?.text;
}

const DISTANCE = /^(?:in (?<ahead>.+)|(?:now ?)?\+ ?(?<later>.+)|(?<back>.+) ago)$/i;
const WITH_OFFSET = /^(?:[a-z]{3} )?(\d{4}-\d\d-\d\d)[t ](\d\d?:[\d:.]+) ?(z|utc|[+-]\d\d:\d\d)$/;
const TIME_OF_DAY = /(?:^|(?<=\d)t| )(?:at )?(?:(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?|(noon))(?= |$)/;
const DATE = /^(?:([a-z]+) )?(\d{4})-(\d\d?)-(\d\d?)$/;
const DAYS_FROM_TODAY = new Map([
  ['yesterday', -1],
  ['today', 0],
  ['tomorrow', 1],
]);

/**
 * Reads a time as people type it, in the clock's zone. "now" is kept as it is, for the server's clock to
 * resolve.
 * To read an end, pass its `start`. Then:
 * - a time of day or a weekday means the first one after the start;
 * - `+2h` counts from the start.
 */
export function parseTypedTime(text: string, clock: Clock, start?: number): Moment {
  const words = text.trim().replace(/,? +/g, ' ');
  if (words.toLowerCase() === 'now') return 'now';
  const time =
    byDistance(words, clock, start) ?? byOffset(words.toLowerCase()) ?? byWallClock(words, clock, start);
  if (time !== null) return time === 'now' ? time : checkedYearRange(time);
  throw new ParseError(
    `${quote(text)} is not a time; write it like "tomorrow 9:00", "friday 2pm", "2027-03-01 09:00", "in 2h" or "now"`,
  );
}

/** Reads a time of day such as `9am` or `14:30`, and returns it as the API takes it. */
export function parseTimeOfDay(text: string): string {
  const words = text.trim().toLowerCase();
  const match = TIME_OF_DAY.exec(words);
  const time = match?.[0] === words && timeOfDay(match);
  if (time) return time.toString();
  throw new ParseError(`${quote(text)} is not a time of day; write it like 9am or 14:30`);
}

function byDistance(words: string, { now }: Clock, start = now): number | null {
  const { ahead, later, back } = DISTANCE.exec(words)?.groups ?? {};
  const distance = ahead ?? later ?? back;
  if (distance === undefined) return null;
  const seconds = parseTypedDuration(distance);
  if (seconds > BOUNDS.horizonSeconds) {
    throw new ParseError(
      `${clipped(distance)} is more than ${formatDuration(BOUNDS.horizonSeconds)}; choose a nearer time`,
    );
  }
  return back ? now - seconds : (later ? start : now) + seconds;
}

function byOffset(words: string): Moment | null {
  const [, date, time = '', offset] = WITH_OFFSET.exec(words) ?? [];
  if (offset === undefined) return null;
  return parseMoment(`${date}T${time.replace(/^\d:/, '0$&')}${offset.replace(/utc|z/, 'Z')}`);
}

function byWallClock(words: string, clock: Clock, start: number | undefined): number | null {
  const lower = words.toLowerCase();
  const match = TIME_OF_DAY.exec(lower);
  const time = match ? timeOfDay(match) : undefined;
  const day = lower.replace(TIME_OF_DAY, '').trim();
  if (time === null || (day === '' && !time)) return null;
  // "9:00", typed at two minutes past, means today.
  const after = start ?? clock.now - START_GRACE_SECONDS;
  const date = namedDate(day, clock) ?? nextDate(day, time, clock.zoned(after).toPlainDateTime());
  if (!date) return null;
  return time
    ? localInstant(date.toPlainDateTime(time), clock.timeZone)
    : date.toZonedDateTime(clock.timeZone).epochMilliseconds / 1000;
}

/** Returns null for an impossible time, and for a bare `9`, which could be morning or evening. */
function timeOfDay([, hours, minutes, seconds, half, noon]: RegExpExecArray): Temporal.PlainTime | null {
  if (noon) return new Temporal.PlainTime(12);
  const [hour, minute, second] = [Number(hours), Number(minutes ?? 0), Number(seconds ?? 0)];
  const isHour = half ? hour >= 1 && hour <= 12 : hour <= 23 && minutes !== undefined;
  if (!isHour || minute > 59 || second > 59) return null;
  return new Temporal.PlainTime(half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour, minute, second);
}

function namedDate(text: string, clock: Clock): Temporal.PlainDate | null {
  const days = DAYS_FROM_TODAY.get(text);
  if (days !== undefined) return clock.zoned(clock.now).toPlainDate().add({ days });
  const [, weekday, year, month, day] = DATE.exec(text) ?? [];
  if (year === undefined) return null;
  const date = calendarDate(Number(year), Number(month), Number(day));
  if (weekday === undefined || dayOfWeek(weekday) === date.dayOfWeek) return date;
  throw new ParseError(
    `${date} is a ${weekdayOf(date)}, not ${quote(weekday)}; correct one, or leave the weekday out`,
  );
}

function calendarDate(year: number, month: number, day: number): Temporal.PlainDate {
  try {
    return new Temporal.PlainDate(year, month, day);
  } catch {
    throw new ParseError(`${year} has no day ${day} in month ${month}; a date is year-month-day`);
  }
}

/**
 * Returns the first date on which `time` is later than `after`. If a weekday is named, the date falls on it.
 */
function nextDate(
  weekday: string,
  time: Temporal.PlainTime | undefined,
  after: Temporal.PlainDateTime,
): Temporal.PlainDate | null {
  const isLaterToday = time !== undefined && Temporal.PlainTime.compare(time, after.toPlainTime()) > 0;
  const first = after.toPlainDate().add({ days: isLaterToday ? 0 : 1 });
  if (weekday === '') return first;
  const wanted = dayOfWeek(weekday);
  return wanted === 0 ? null : first.add({ days: (wanted - first.dayOfWeek + 7) % 7 });
}

/** Returns 1 for Monday up to 7 for Sunday, and 0 for a word that is not a weekday. */
function dayOfWeek(word: string): number {
  return WEEKDAYS.findIndex((name) => word.length >= 3 && name.toLowerCase().startsWith(word)) + 1;
}
