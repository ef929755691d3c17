import { Temporal } from 'temporal-polyfill';
import { DAY } from '../time-units.ts';

/**
 * What clocks in `timeZone` show at an instant, as the seconds since 1970 at which a UTC clock shows the
 * same. On that scale every day has 24 hours.
 */
export function wallTimeAt(instant: number, timeZone: string): number {
  const zoned = Temporal.Instant.fromEpochMilliseconds(instant * 1000).toZonedDateTimeISO(timeZone);
  return instant + zoned.offsetNanoseconds / 1e9;
}

/**
 * The instant of a wall time, by RFC 5545, section 3.3.5: one that a clock change skips is read with the
 * offset from before the change, and one that it repeats is the first, unless that is before `notBefore`.
 */
export function instantAt(wallTime: number, timeZone: string, notBefore = -Infinity): number {
  const local = Temporal.PlainDateTime.from(new Date(wallTime * 1000).toISOString().slice(0, -1));
  const resolved = (disambiguation: 'compatible' | 'later'): number =>
    local.toZonedDateTime(timeZone, { disambiguation }).epochMilliseconds / 1000;
  const first = resolved('compatible');
  return first >= notBefore ? first : resolved('later');
}

/** The wall time at which an instant's local day began. */
export function dayOf(instant: number, timeZone: string): number {
  return Math.floor(wallTimeAt(instant, timeZone) / DAY) * DAY;
}
