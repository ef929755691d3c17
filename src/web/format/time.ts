import { parseDuration } from '../../model/time/durations.ts';
import { countText } from './text.ts';

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

/** An instant as the API writes it, or in seconds since 1970. */
export type Instant = string | number;

/** A span of time in seconds since 1970. It excludes its end, which is `Infinity` if none is known. */
export interface Period {
  readonly start: number;
  readonly end: number;
}

export function secondsOf(instant: Instant): number {
  return typeof instant === 'number' ? instant : Date.parse(instant) / 1000;
}

/** Formats a time for the API: `2027-03-01T09:00:00Z`. */
export function instantOf(seconds: number): string {
  return `${new Date(seconds * 1000).toISOString().slice(0, -5)}Z`;
}

/** Formats a start for the API. A start that is missing or has passed becomes `now`. */
export function startText(start: number | undefined, now: number): string {
  return start === undefined || start <= now ? 'now' : instantOf(start);
}

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
  ['second', 1],
] as const;

/** Formats seconds, or a duration such as `PT76H`, in its largest units: `3 days 4 hours`. */
export function durationText(duration: number | string, mostUnits = 2): string {
  const seconds = typeof duration === 'string' ? parseDuration(duration) : Math.round(duration);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  if (first < 0) return '0 seconds';
  return UNITS.map(([unit, size], index) => ({
    unit,
    count: Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size),
  }))
    .slice(first, first + mostUnits)
    .filter(({ count }) => count > 0)
    .map(({ unit, count }) => countText(count, unit))
    .join(' ');
}

/** Formats an instant relative to now: `in 3 hours`, `2 days ago`, `now`. */
export function relativeText(instant: Instant, now: number): string {
  const ahead = secondsOf(instant) - now;
  const distance = Math.abs(ahead);
  if (distance < MINUTE) return 'now';
  const size = distance >= DAY ? HOUR : MINUTE;
  const text = durationText(Math.round(distance / size) * size);
  return ahead > 0 ? `in ${text}` : `${text} ago`;
}
