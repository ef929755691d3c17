import type { Calendar } from '../../client/index.ts';
import { isSame } from '../../model/values/patch.ts';
import { type Clock, secondsOf, type Time } from '../../terminal/clock.ts';
import { type Column, table } from '../../terminal/output.ts';
import { counted, widthOf } from '../../terminal/text.ts';
import { amountIn, amountText, classesIn } from '../display/values.ts';
import type { Range } from './axis.ts';
import { chart } from './chart.ts';

const MOST_CHANGES = 12;

type Slot = Calendar['slots'][number];

export interface View {
  readonly range: Range;
  /** `hosts`, or a class. */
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

/** The chart of one class, and under it the exact amounts from each change on. */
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
