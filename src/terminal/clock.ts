import type { Command } from 'commander';
import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, MINUTE } from '../model/time/durations.ts';
import { checkTimeZone } from '../model/time/instants.ts';
import { parseForFlag } from './flags.ts';
import type { Terminal } from './terminal.ts';

const UTC_INSTANT = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

export const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** A time as the API writes it, or in seconds since 1970. */
export type Time = string | number;

export function secondsOf(time: Time): number {
  return typeof time === 'number' ? time : Date.parse(time) / 1000;
}

export function weekdayOf({ dayOfWeek }: { readonly dayOfWeek: number }): string {
  return WEEKDAYS[dayOfWeek - 1]?.slice(0, 3) ?? '';
}

/** Formats times for the person who typed a command. It knows their time zone, and when they typed it. */
export class Clock {
  readonly now: number;
  readonly timeZone: string;

  constructor(now: number, timeZone: string) {
    checkTimeZone(timeZone);
    this.now = now;
    this.timeZone = timeZone;
  }

  zoned(time: Time): Temporal.ZonedDateTime {
    return Temporal.Instant.fromEpochMilliseconds(secondsOf(time) * 1000).toZonedDateTimeISO(this.timeZone);
  }

  /**
   * Returns a time such as `Mon 2027-03-01 09:00`, which a flag accepts too. In the hour that a clock change
   * repeats, the offset is added.
   */
  local(time: Time, precision: 'auto' | 'second' = 'auto'): string {
    const zoned = this.zoned(time);
    const plain = zoned.toPlainDateTime();
    const smallestUnit = precision === 'auto' && zoned.second === 0 ? 'minute' : 'second';
    const isRepeated = (['earlier', 'later'] as const).some(
      (disambiguation) => !plain.toZonedDateTime(this.timeZone, { disambiguation }).equals(zoned),
    );
    const text = plain.toString({ smallestUnit }).replace('T', ' ');
    return `${weekdayOf(zoned)} ${text}${isRepeated ? zoned.offset : ''}`;
  }

  /** Returns the local time and the zone's name. A table names the zone only once, with `columnTitle`. */
  withZone(time: Time): string {
    return `${this.local(time)} ${this.timeZone}`;
  }

  columnTitle(title: string): string {
    return `${title} (${this.timeZone})`;
  }

  /** Returns the local time without its weekday, for use in a suggested command. */
  typed(time: Time): string {
    return this.local(time).replace(/^\S+ /, '');
  }

  /** Says roughly how far the time is from now, such as `in 3h20m`. */
  distance(time: Time): string {
    const ahead = secondsOf(time) - this.now;
    if (Math.abs(ahead) <= 1) return 'now';
    return ahead > 0 ? `in ${roughly(ahead)}` : `${roughly(-ahead)} ago`;
  }

  /** Returns a time such as `Mon 2027-03-01 09:00 Europe/Paris (in 3h20m)`. */
  withDistance(time: Time): string {
    return `${this.withZone(time)} (${this.distance(time)})`;
  }

  /** Rewrites each UTC time in a message from the server in this zone. */
  localiseTimes(text: string): string {
    return text.replace(UTC_INSTANT, (time) => this.withZone(time));
  }
}

function roughly(seconds: number): string {
  const parts = [
    [seconds / DAY, 'd'],
    [(seconds % DAY) / HOUR, 'h'],
    [(seconds % HOUR) / MINUTE, 'm'],
    [seconds % MINUTE, 's'],
  ] as const;
  const first = parts.findIndex(([count]) => count >= 1);
  return parts
    .slice(first, first + 2)
    .map(([count, unit]) => (count >= 1 ? `${Math.floor(count)}${unit}` : ''))
    .join('');
}

export function clockFor(terminal: Terminal, command: Command): Clock {
  const chosen: string | undefined = command.optsWithGlobals().timeZone;
  return parseForFlag(
    chosen ? '--time-zone' : 'TZ',
    () => new Clock(terminal.now(), chosen ?? terminal.timeZone),
  );
}
