// The periods, scales and number formats of the capacity chart.
import type { Capacity, Split } from '../../../client/index.ts';
import { isByteClass } from '../../../model/values/amounts.ts';
import type { Option } from '../../components/field.tsx';
import { quantityText } from '../../format/amounts.ts';
import { DAY, HOUR, MINUTE, type Period, secondsOf } from '../../format/time.ts';
import type { Zone } from '../../format/zone.ts';
import { cellsOf, MONTH } from '../../timeline/geometry/time-steps.ts';

/** A period to chart. The chart reaches `seconds` back from now, and as far ahead. */
export interface Span extends Option {
  readonly seconds: number;
  readonly stepSeconds: number;
  readonly tickSeconds: number;
}

const WEEK: Span = {
  value: '7d',
  label: '7 days',
  seconds: 7 * DAY,
  stepSeconds: 2 * HOUR,
  tickSeconds: 2 * DAY,
};

export const SPANS: readonly Span[] = [
  { value: '1d', label: '24 hours', seconds: DAY, stepSeconds: 15 * MINUTE, tickSeconds: 6 * HOUR },
  WEEK,
  { value: '30d', label: '30 days', seconds: 30 * DAY, stepSeconds: 12 * HOUR, tickSeconds: 7 * DAY },
  { value: '90d', label: '90 days', seconds: 90 * DAY, stepSeconds: DAY, tickSeconds: 21 * DAY },
];

export function spanNamed(name: string | null): Span {
  return SPANS.find(({ value }) => value === name) ?? WEEK;
}

const MONTHS_OFFERED = 13;

/** Returns this calendar month and those before it, latest first. Each `value` is like `2027-03`. */
export function recentMonths(zone: Zone, now: number): (Option & Period)[] {
  const months = cellsOf(zone, { start: now - MONTHS_OFFERED * MONTH, end: now + 1 }, MONTH);
  return months
    .slice(-MONTHS_OFFERED)
    .reverse()
    .map((month) => ({
      ...month,
      value: zone.toInput(month.start).slice(0, 7),
      label: zone.format(month.start, { month: 'long', year: 'numeric' }),
    }));
}

export type Bucket = Capacity['buckets'][number];

/** The chart's bands, from the bottom up. */
const PARTS = ['leased', 'lent', 'idle', 'maintenance'] as const;

/** Returns the parts to show. Maintenance is left out if there is none. */
export function partsIn(splits: readonly Split[]): readonly (typeof PARTS)[number][] {
  return splits.some(({ maintenance }) => maintenance > 0) ? PARTS : PARTS.slice(0, -1);
}

/** The API counts maintenance as a part of `idle`. The page shows the two apart, so that the bands add up. */
export function withMaintenanceApart(capacity: Capacity): Capacity {
  const apart = <Each extends Split>(split: Each): Each => ({
    ...split,
    idle: split.idle - split.maintenance,
  });
  const present = Object.entries(capacity.present).map(([name, split]) => [name, apart(split)]);
  return { ...capacity, present: Object.fromEntries(present), buckets: capacity.buckets.map(apart) };
}

const MAX_LEVELS = 5;

export function totalOf({ leased, lent, idle, maintenance }: Split): number {
  return leased + lent + idle + maintenance;
}

/** Returns round amounts for the grid lines, from 0 to at least `most`. */
export function gridLevels(most: number, className: string): number[] {
  const least = Math.max(1, most / MAX_LEVELS);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = isByteClass(className)
    ? 2 ** Math.ceil(Math.log2(least))
    : decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

/** Converts times to percent from the left, and amounts to percent from the top. */
export class Scale {
  readonly start: number;
  readonly end: number;
  private readonly top: number;

  constructor(buckets: readonly Bucket[], top: number) {
    this.start = secondsOf(buckets[0]?.start ?? 0);
    this.end = secondsOf(buckets.at(-1)?.end ?? 1);
    this.top = top;
  }

  x(instant: string | number): number {
    return (100 * (secondsOf(instant) - this.start)) / (this.end - this.start);
  }

  y(amount: number): number {
    return 100 - (100 * amount) / this.top;
  }

  /** Returns the CSS clip path of one band, which is stacked on the bands before it. */
  band(buckets: readonly Bucket[], index: number): string {
    const edge = (parts: number): string[] =>
      buckets.flatMap((bucket) => {
        const y = this.y(PARTS.slice(0, parts).reduce((sum, part) => sum + bucket[part], 0)).toFixed(2);
        return [bucket.start, bucket.end].map((time) => `${this.x(time).toFixed(2)}% ${y}%`);
      });
    return `polygon(${[...edge(index + 1), ...edge(index).reverse()].join()})`;
  }
}

/** Formats a mean, with at most one decimal. */
export function meanText(className: string, amount: number): string {
  return quantityText(className, Math.round(amount * 10) / 10);
}

/** Formats a share. It says 0% or 100% only if that is exact. */
export function percentText(part: number, total: number): string {
  const percent = total > 0 ? (100 * part) / total : 0;
  if (percent > 0 && percent < 1) return '<1%';
  return percent > 99 && percent < 100 ? '>99%' : `${Math.round(percent)}%`;
}
