import type { Lease } from '../../client/index.ts';
import { DAY, HOUR, MINUTE, type Period, secondsOf } from '../format/time.ts';
import type { Zone } from '../format/zone.ts';

/** An open-ended lease counts as an hour long. */
export function spanOf({ start, end }: Pick<Lease, 'start' | 'end'>): Period {
  return { start: secondsOf(start), end: end === null ? secondsOf(start) + HOUR : secondsOf(end) };
}

/**
 * The window, whole steps of days later at the same local time, once both it and now are past. It is in
 * whole minutes, and never begins before the first has ended.
 */
export function nextLike(span: Period, stepDays: number, zone: Zone, now: number): Period {
  const step = stepDays * DAY;
  const later = span.start + Math.ceil((Math.max(span.end, now + HOUR) - span.start) / step) * step;
  const sameTime = later + zone.offsetSeconds(span.start) - zone.offsetSeconds(later);
  const start = Math.ceil(Math.max(sameTime, span.end) / MINUTE) * MINUTE;
  return { start, end: start + Math.max(1, Math.floor((span.end - span.start) / MINUTE)) * MINUTE };
}
