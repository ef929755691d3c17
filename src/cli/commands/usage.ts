import { type Command, Option } from 'commander';
import { Temporal } from 'temporal-polyfill';
import type { UsageItem, UsageQuery } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { moneyText, summed } from '../../model/statement.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { USAGE_KEYS, USAGE_MEASURES, USAGE_SPLITS, type UsageKey } from '../../model/usage.ts';
import { sumBy } from '../../model/values/lists.ts';
import { csvLines } from '../../model/values/quoting.ts';
import type { Clock } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { flag, once, oneOf, parseForFlag, parseTypedDuration, words } from '../../terminal/flags.ts';
import { type Column, table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { commandAdder } from '../command-tree.ts';
import { hoursText } from '../display/values.ts';
import { timeOf } from '../flags/time.ts';
import type { Session } from '../session.ts';

type Key = (typeof USAGE_KEYS)[number];

interface UsageFlags extends PeriodFlags {
  readonly by?: Key[];
  readonly project?: string;
  readonly class?: string[];
  readonly providerLabel?: string;
  readonly label?: string;
  readonly csv?: boolean;
}

export function addUsageCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'usage',
    description: 'sum the resource-hours that were leased, used, idle and borrowed, and their cost',
    flags: [
      ...periodFlags(),
      flag<Key[]>(
        '--by <keys>',
        'project, user or both; class alone gives totals (default: project)',
        (text, previous) => words(text, previous).map(oneOf(USAGE_KEYS)),
      ),
      flag('-p, --project <name>', 'only this project'),
      flag('--class <classes>', 'only these, such as gpu,hosts', words),
      flag('--provider-label <key>', 'split by this label of the providers, such as model'),
      flag('--label <key>', 'split by this label of the leases and jobs, such as grant'),
      new Option('--csv', 'print CSV, for a spreadsheet'),
    ],
    examples: [
      'leasehold usage --last 7d',
      'leasehold usage --project vision --by user --class gpu',
      'leasehold usage --month last --by project,user --csv > usage.csv',
      'leasehold usage --month last --by user --provider-label model --label grant',
    ],
    run: report,
  });
}

function columnsFor(
  keys: readonly UsageKey[],
  flags: UsageFlags,
  currency: string | null,
): Column<UsageItem>[] {
  const titleOf = (key: UsageKey): string =>
    key === 'label' || key === 'providerLabel' ? (flags[key] ?? key) : key;
  const cost: Column<UsageItem> = {
    title: `COST (${currency})`,
    cell: (item) => moneyText(item.cost),
    align: 'right',
  };
  return [
    ...keys.map(
      (key): Column<UsageItem> => ({
        title: titleOf(key).toUpperCase(),
        cell: (item) => String(item[key] ?? ''),
      }),
    ),
    ...USAGE_MEASURES.map(
      (measure): Column<UsageItem> => ({
        title: measure.toUpperCase(),
        cell: (item) => hoursText(item.class, item[measure]),
        align: 'right',
      }),
    ),
    ...(currency === null ? [] : [cost]),
  ];
}

async function report({ client, clock, json, print }: Session, flags: UsageFlags): Promise<void> {
  if (flags.csv && json) throw usageFailure('Give --csv or --json, not both.');
  const { project, providerLabel, label } = flags;
  const usage = await client.usage({ ...periodFrom(flags, clock), project, providerLabel, label });
  const { from, to, items, currency = null } = usage;
  const keys = USAGE_KEYS.filter((key) => key === 'class' || (flags.by ?? ['project']).includes(key));
  const splits = USAGE_SPLITS.filter((split) => flags[split] !== undefined);
  const allKeys = [...keys.slice(0, -1), ...splits, 'class' as const];
  const rows = summed(
    items.filter((item) => flags.class?.includes(item.class) ?? true),
    allKeys,
  );
  const names = [...keys, ...USAGE_MEASURES, ...(currency === null ? [] : (['cost'] as const)), ...splits];
  const plain = rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));
  const range = `from ${clock.local(from)} to ${clock.withZone(to)}`;
  print({ from, to, currency: currency ?? undefined, items: plain }, () => {
    if (flags.csv) return csvLines(names, rows);
    if (rows.length === 0) return `Nothing was leased or borrowed ${range}.`;
    const total =
      currency === null
        ? []
        : [
            '',
            `In all: ${moneyText(
              sumBy(rows, ({ cost }) => cost),
              currency,
            )}`,
          ];
    return [`Resource-hours ${range}`, '', ...table(rows, columnsFor(allKeys, flags, currency)), ...total];
  });
}

const MONTH = /^[12]\d{3}-(?:0[1-9]|1[0-2])$/;

/** The flags that choose the period of the report. */
export interface PeriodFlags {
  readonly from?: string;
  readonly to?: string;
  /** The length of the period, in seconds. */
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
    const first = parseForFlag('--month', () => monthOf(month, clock));
    return { from: startOf(first, clock), to: startOf(first.add({ months: 1 }), clock) };
  }
  if (last !== undefined)
    return { from: formatInstant(Math.max(0, clock.now - last)), to: formatInstant(clock.now) };
  const start = timeOf('--from', from, clock);
  return { from: start?.text, to: timeOf('--to', to, clock, start?.seconds)?.text };
}
