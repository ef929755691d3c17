import { DAY, formatDuration, HOUR, MINUTE } from '../../model/time/durations.ts';

const MOST_MARKS = 12;
const STEPS_SECONDS = [
  1,
  10,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  DAY,
  2 * DAY,
  5 * DAY,
  10 * DAY,
];

interface Mark {
  readonly time: number;
  readonly label: string;
}

function dateLabel(time: number, parts: Intl.DateTimeFormatOptions): string {
  return new Date(time * 1000).toLocaleString('en-US', { ...parts, hourCycle: 'h23', timeZone: 'UTC' });
}

function monthMarks(start: number, end: number): Mark[] {
  const first = new Date(start * 1000);
  const step = Math.ceil((end - start) / (31 * DAY * MOST_MARKS));
  return Array.from(
    { length: MOST_MARKS + 2 },
    (_, index) => Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + index * step) / 1000,
  )
    .filter((time) => time >= start && time <= end)
    .map((time) => ({ time, label: dateLabel(time, { month: 'short', year: 'numeric' }) }));
}

/** Round times to label: dates in UTC, or else lengths from the start. */
export function marksBetween(start: number, end: number, dated: boolean): Mark[] {
  const least = (end - start) / MOST_MARKS;
  const round = STEPS_SECONDS.find((seconds) => seconds >= least);
  if (dated && round === undefined) return monthMarks(start, end);
  const step = round ?? Math.ceil(least / (10 * DAY)) * 10 * DAY;
  const first = dated ? Math.ceil(start / step) * step : start;
  return Array.from({ length: Math.floor((end - first) / step) + 1 }, (_, index) => {
    const time = first + index * step;
    if (!dated) return { time, label: time === start ? '0' : formatDuration(time - start) };
    return {
      time,
      label: dateLabel(
        time,
        time % DAY === 0
          ? { month: 'short', day: 'numeric' }
          : { timeStyle: step < MINUTE ? 'medium' : 'short' },
      ),
    };
  });
}
