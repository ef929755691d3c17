// Chooses the ticks and labels of the time axis for a zoom level.
import { DAY, HOUR, type Period } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';
import { cellsOf, MONTH, stepFor, WEEK, YEAR } from './time-steps.ts';
import { lengthOf } from './viewport.ts';

/** The width that each kind of label needs. */
const PIXELS = { time: 60, weekday: 46, date: 22, month: 30, weekend: 5 };

export interface Mark extends Period {
  readonly label: string;
}

/** The two tiers of an axis, and the days to shade. */
export interface Scale {
  readonly coarse: readonly Mark[];
  readonly fine: readonly Mark[];
  readonly weekend: readonly Period[];
}

type Tier = readonly [stepSeconds: number, label: (cell: Period) => string];

function tiersFor(zone: Zone, secondsPerPixel: number): readonly [coarse: Tier, fine: Tier] {
  const tier = (step: number, options: Intl.DateTimeFormatOptions): Tier => [
    step,
    ({ start }) => zone.format(start, options),
  ];
  const hasRoom = (step: number, pixels: number): boolean => step >= pixels * secondsPerPixel;
  const clockStep = stepFor(PIXELS.time, secondsPerPixel);
  if (clockStep < DAY) {
    const oddLength = (day: Period): string =>
      lengthOf(day) === DAY ? '' : ` (${lengthOf(day) / HOUR} hours)`;
    return [
      [DAY, (day) => zone.day(day.start) + oddLength(day)],
      [clockStep, ({ start }) => zone.time(start)],
    ];
  }
  const months = tier(MONTH, { month: hasRoom(MONTH, 120) ? 'long' : 'short', year: 'numeric' });
  const [, weekday] = tier(DAY, { weekday: 'short' });
  const [, date] = tier(DAY, { day: 'numeric' });
  if (hasRoom(DAY, PIXELS.weekday)) return [months, [DAY, (day) => `${weekday(day)} ${date(day)}`]];
  if (hasRoom(WEEK, PIXELS.date)) return [months, [hasRoom(DAY, PIXELS.date) ? DAY : WEEK, date]];
  return [
    tier(YEAR, { year: 'numeric' }),
    tier(MONTH, { month: hasRoom(MONTH, PIXELS.month) ? 'short' : 'narrow' }),
  ];
}

function isWeekend(zone: Zone, { start }: Period): boolean {
  return new Date((start + zone.offsetSeconds(start)) * 1000).getUTCDay() % 6 === 0;
}

export function scaleOf(zone: Zone, period: Period, secondsPerPixel: number): Scale {
  const marks = ([step, label]: Tier): Mark[] =>
    cellsOf(zone, period, step).map((cell) => ({ label: label(cell), ...cell }));
  const [coarse, fine] = tiersFor(zone, secondsPerPixel);
  const days = DAY >= PIXELS.weekend * secondsPerPixel ? cellsOf(zone, period, DAY) : [];
  return { coarse: marks(coarse), fine: marks(fine), weekend: days.filter((day) => isWeekend(zone, day)) };
}
