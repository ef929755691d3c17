import { Temporal } from 'temporal-polyfill';
import { ParseError } from '../refusal.ts';
import { quote } from '../values/quoting.ts';
import { DAY } from './durations.ts';

/** A time in seconds since 1970, or `now`, which the scheduler resolves when it decides. */
export type Moment = number | 'now';

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.\d{1,9})?(Z|[+-]\d\d:\d\d)?$/i;

/** This is twice the longest name of a time zone. Looking up a huge text would take seconds. */
const LONGEST_TIME_ZONE = 64;
const FIRST_INSTANT = Date.parse('0000-01-01T00:00:00Z') / 1000;
const LAST_INSTANT = Date.parse('9999-12-31T23:59:59Z') / 1000;

export function resolveMoment(moment: Moment, now: number): number {
  return moment === 'now' ? now : moment;
}

function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : `${value}`;
}

/** Writes a time in UTC and whole seconds, such as `2027-03-01T09:00:00Z`. */
export function formatInstant(seconds: number): string {
  const at = new Date(seconds * 1000);
  const year = at.getUTCFullYear();
  // toISOString takes twice as long, so it is kept for years without four digits.
  if (!(year >= 1000 && year <= 9999)) return `${at.toISOString().slice(0, -5)}Z`;
  const date = `${year}-${twoDigits(at.getUTCMonth() + 1)}-${twoDigits(at.getUTCDate())}`;
  return `${date}T${twoDigits(at.getUTCHours())}:${twoDigits(at.getUTCMinutes())}:${twoDigits(at.getUTCSeconds())}Z`;
}

/** Refuses a time that its offset has moved out of the years that RFC 3339 can write. */
export function checkedYearRange(seconds: number): number {
  if (seconds >= FIRST_INSTANT && seconds <= LAST_INSTANT) return seconds;
  throw new ParseError('in UTC it is outside the years 0000 to 9999; choose a nearer time');
}

function isTimeZone(text: string): boolean {
  try {
    return text.length <= LONGEST_TIME_ZONE && new Temporal.ZonedDateTime(0n, text).timeZoneId !== '';
  } catch {
    return false;
  }
}

export function checkTimeZone(timeZone: string): void {
  if (isTimeZone(timeZone)) return;
  throw new ParseError(`${quote(timeZone)} is not a time zone; use an IANA name such as "Europe/Paris"`);
}

/**
 * V8 stores a quotient as a heap number, and then does so for every field that ever holds one. Rounding gives
 * an integer, which Node stores inline until 2038.
 */
function secondsAt(text: string): number {
  return Math.floor(Date.parse(text) / 1000);
}

/** Reads RFC 3339, `now`, or a local time in `timeZone`. A fraction of a second is dropped. */
export function parseMoment(text: string, timeZone?: string): Moment {
  if (text === 'now') return text;
  const [, date, time, seconds = ':00', offset] = DATE_TIME.exec(text) ?? [];
  const local = `${date}T${time}${seconds}`;
  const asUtc = secondsAt(`${local}Z`);
  const instant = offset ? secondsAt(local + offset.toUpperCase()) : asUtc;
  // Date.parse rolls 30 February over into March, which writing it back reveals.
  if (Number.isNaN(instant) || formatInstant(asUtc) !== `${local}Z`) {
    throw new ParseError(`${quote(text)} is not a time; write it like "2027-03-01T09:00:00Z", or "now"`);
  }
  if (offset) return checkedYearRange(instant);
  if (timeZone === undefined) {
    throw new ParseError(
      `${text} has no time zone; add an offset such as "Z" or "+01:00", or give a timeZone`,
    );
  }
  return checkedYearRange(localInstant(Temporal.PlainDateTime.from(local), timeZone));
}

/** Returns the instant at which clocks in `timeZone` show `local`. Throws unless there is exactly one. */
export function localInstant(local: Temporal.PlainDateTime, timeZone: string): number {
  checkTimeZone(timeZone);
  const earlier = local.toZonedDateTime(timeZone, { disambiguation: 'earlier' });
  const later = local.toZonedDateTime(timeZone, { disambiguation: 'later' });
  if (earlier.equals(later)) return earlier.epochMilliseconds / 1000;
  throw new ParseError(
    earlier.toPlainDateTime().equals(local)
      ? `${local} is ambiguous: a clock change repeats it in ${timeZone}; add the offset ${earlier.offset} or ${later.offset}`
      : `${local} does not exist: a clock change skips it in ${timeZone}; choose another time`,
  );
}

/**
 * Returns the wall time of an instant: what clocks in `timeZone` show, as the seconds since 1970 at which a
 * UTC clock shows the same. On that scale every day has 24 hours.
 */
export function wallTimeAt(instant: number, timeZone: string): number {
  const zoned = Temporal.Instant.fromEpochMilliseconds(instant * 1000).toZonedDateTimeISO(timeZone);
  return instant + zoned.offsetNanoseconds / 1e9;
}

/**
 * Returns the instant of a wall time, by RFC 5545, section 3.3.5:
 * - A time that a clock change skips is read with the offset from before the change.
 * - A time that a clock change repeats is the first of the two, unless that is before `notBefore`.
 */
export function instantAt(wallTime: number, timeZone: string, notBefore = -Infinity): number {
  const local = Temporal.PlainDateTime.from(new Date(wallTime * 1000).toISOString().slice(0, -1));
  const resolved = (disambiguation: 'compatible' | 'later'): number =>
    local.toZonedDateTime(timeZone, { disambiguation }).epochMilliseconds / 1000;
  const first = resolved('compatible');
  return first >= notBefore ? first : resolved('later');
}

/** Returns the wall time at which an instant's local day began. */
export function dayOf(instant: number, timeZone: string): number {
  return Math.floor(wallTimeAt(instant, timeZone) / DAY) * DAY;
}
