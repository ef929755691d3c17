import type { Option } from 'commander';
import { Temporal } from 'temporal-polyfill';
import type { UsageQuery } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { formatInstant } from '../../model/time/instants.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag, once, parseTypedDuration, reading } from '../../terminal/flags.ts';
import { timeOf } from './time.ts';

const MONTH = /^[12]\d{3}-(?:0[1-9]|1[0-2])$/;

/** A stretch of time to report on. */
export interface PeriodFlags {
  readonly from?: string;
  readonly to?: string;
  /** In seconds. */
  readonly last?: number;
  readonly month?: string;
}

export function periodFlags(): Option[] {
  return [
    flag('--last <duration>', 'this long, up to now (default: 30d)', once(parseTypedDuration)).conflicts([
      'from',
      'to',
    ]),
    flag('--month <month>', 'a calendar month: this, last, or such as 2027-03').conflicts([
      'from',
      'to',
      'last',
    ]),
    flag('--from <time>', 'such as yesterday, "3d ago" or 2027-03-01'),
    flag('--to <time>', 'up to this time, which may be ahead (default: now)'),
  ];
}

function monthOf(text: string, clock: Clock): Temporal.PlainYearMonth {
  const current = clock.zoned(clock.now).toPlainDate().toPlainYearMonth();
  if (text === 'this') return current;
  if (text === 'last') return current.subtract({ months: 1 });
  if (MONTH.test(text)) return Temporal.PlainYearMonth.from(text);
  throw new ParseError(`${JSON.stringify(text)} is not a month; write this, last, or one like 2027-03`);
}

function startOf(month: Temporal.PlainYearMonth, { timeZone }: Clock): string {
  return formatInstant(month.toPlainDate({ day: 1 }).toZonedDateTime(timeZone).epochMilliseconds / 1000);
}

export function periodFrom(
  { from, to, last, month }: PeriodFlags,
  clock: Clock,
): Pick<UsageQuery, 'from' | 'to'> {
  if (month !== undefined) {
    const first = reading('--month', () => monthOf(month, clock));
    return { from: startOf(first, clock), to: startOf(first.add({ months: 1 }), clock) };
  }
  if (last !== undefined)
    return { from: formatInstant(Math.max(0, clock.now - last)), to: formatInstant(clock.now) };
  const start = timeOf('--from', from, clock);
  return { from: start?.text, to: timeOf('--to', to, clock, start?.seconds)?.text };
}
