import type { Calendar } from '../../client/index.ts';
import { formatDuration } from '../../model/time/durations.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { isSame } from '../../model/values/patch.ts';
import { type Clock, secondsOf, type Time } from '../../terminal/clock.ts';
import { type Column, table } from '../../terminal/output.ts';
import { counted, padded, widthOf } from '../../terminal/text.ts';
import { amountIn, amountText, classesIn } from '../display/values.ts';
import { Axis, type Range, type Step } from './axis.ts';

const MOST_CHANGES = 12;

type Slot = Calendar['slots'][number];

export interface View {
  readonly range: Range;
  /** The resource class to draw, or `hosts` for whole hosts. */
  readonly className: string;
  /** Whether to leave no row out. */
  readonly isFull: boolean;
  readonly width: number;
  readonly clock: Clock;
}

function startText(time: Time, clock: Clock): string {
  return secondsOf(time) === clock.now ? 'now' : clock.local(time);
}

export function rangeText({ range, clock }: View): string {
  return `From ${startText(range.start, clock)} to ${clock.withZone(range.end)}`;
}

/** Draws how much of one class is free over time, and under the chart a table of the exact amounts. */
export function overview(calendar: Calendar, view: View): string[] {
  const { range, className, width, clock } = view;
  const capacity = amountIn(calendar.capacity, className);
  const steps = calendar.slots.map(({ start, end, free }) => ({
    start: secondsOf(start),
    end: secondsOf(end),
    value: amountIn(free, className),
  }));
  return [
    `Free ${className}, out of ${amountText(className, capacity)}`,
    rangeText(view),
    '',
    ...chart({ ...range, className, capacity, steps }, width, clock),
    '',
    ...changes(calendar, view),
  ];
}

function changes({ capacity, slots }: Calendar, { className, isFull, width, clock }: View): string[] {
  const changed = slots.filter(({ free }, index) => !isSame(free, slots[index - 1]?.free));
  const shown = isFull ? slots : changed.slice(0, MOST_CHANGES);
  const others = classesIn([capacity]).filter((name) => name !== className && amountIn(capacity, name) > 0);
  const columns: Column<Slot>[] = [
    { title: 'FREE FROM', cell: ({ start }) => startText(start, clock) },
    ...[className, ...others].map((name) => ({
      title: name.toUpperCase(),
      align: 'right' as const,
      cell: ({ free }: Slot) => amountText(name, amountIn(free, name)),
    })),
  ];
  while (columns.length > 2 && widthOf(table(shown, columns)[0] ?? '') > width) columns.pop();
  const hidden = changed.length - shown.length;
  return [
    ...table(shown, columns),
    ...(hidden > 0 ? [`… and ${counted(hidden, 'more change')}; --all lists them.`] : []),
  ];
}

const MOST_ROWS = 8;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';
const NARROWEST = 16;

/** How much of one class is free over a range. */
interface Series extends Range {
  readonly className: string;
  readonly capacity: number;
  readonly steps: readonly Step[];
}

interface Scale {
  /** The amount at the foot of the chart. */
  readonly floor: number;
  readonly rows: number;
  readonly perRow: number;
}

/** Two hosts booked out of 1,523 would not show on a scale from zero, so a shallow dip is magnified. */
function scaleFor({ className, capacity }: Series, lowest: number): Scale {
  const isCounted = !isByteClass(className) && Number.isInteger(capacity);
  if (isCounted && capacity <= MOST_ROWS) return { floor: 0, rows: capacity, perRow: 1 };
  const dip = capacity - lowest;
  if (dip === 0) return { floor: 0, rows: 1, perRow: capacity };
  if (dip > capacity / 4) return { floor: 0, rows: MOST_ROWS, perRow: capacity / MOST_ROWS };
  const perRow = isCounted ? Math.ceil(dip / (MOST_ROWS - 1)) : dip / 4;
  const rows = Math.round(dip / perRow + 0.49) + 1;
  return { floor: capacity - rows * perRow, rows, perRow };
}

/**
 * Returns a column's height in eighths of a row. A column is full only if everything is free, and empty only
 * if nothing is.
 */
function heightOf(free: number, capacity: number, { floor, rows, perRow }: Scale): number {
  if (free >= capacity) return rows * 8;
  return free <= 0 ? 0 : Math.min(rows * 8 - 1, Math.max(1, Math.round(((free - floor) / perRow) * 8)));
}

/**
 * Returns the amount at the top of a row, or an empty label where it would be a fraction of a counted class.
 */
function rowLabel({ className, capacity }: Series, { rows, perRow }: Scale, row: number): string {
  const amount = capacity - (rows - row) * perRow;
  const isWorthIt = row === rows || row === 0 || isByteClass(className) || Number.isInteger(amount);
  return isWorthIt ? amountText(className, row === rows ? capacity : Math.max(0, amount)) : '';
}

/** Draws a column chart that is at most `width` wide. Each column shows the least that is free during it. */
export function chart(series: Series, width: number, clock: Clock): string[] {
  const { capacity, steps } = series;
  const scale = scaleFor(series, Math.min(capacity, ...steps.map(({ value }) => value)));
  const labels = Array.from({ length: scale.rows + 1 }, (_, row) => rowLabel(series, scale, row));
  const margin = Math.max(...labels.map(({ length }) => length));
  const axis = new Axis(series, Math.max(NARROWEST, width - margin - 2), clock);
  const heights = axis.sample(steps, capacity, Math.min).map((free) => heightOf(free, capacity, scale));
  const ruler = axis.ruler('┬');
  const rows = labels.map((label, row) => {
    const cells = heights.map((height) => EIGHTHS[Math.max(0, Math.min(8, height - (row - 1) * 8))]);
    const body = row === 0 ? `└${ruler.line}` : `${label ? '┤' : '│'}${cells.join('')}`;
    return `${padded(label, margin, 'right')} ${body}`.trimEnd();
  });
  return [
    ...rows.reverse(),
    ' '.repeat(margin + 2) + ruler.labels,
    '',
    `A column is the least free in ${formatDuration(axis.columnSeconds)}.`,
    ...(scale.floor > 0 ? [`The scale starts at ${labels[0]}.`] : []),
  ];
}
