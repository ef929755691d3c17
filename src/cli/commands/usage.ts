import { type Command, Option } from 'commander';
import type { UsageItem } from '../../client/index.ts';
import { USAGE_KEYS, USAGE_MEASURES } from '../../model/usage.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import { csvLines } from '../../model/values/quoting.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { flag, oneOf, words } from '../../terminal/flags.ts';
import { type Column, table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { hoursText } from '../display/limits.ts';
import { type PeriodFlags, periodFlags, periodFrom } from '../flags/period.ts';
import type { Session } from '../session.ts';
import { commandsOf } from './group.ts';

type Key = (typeof USAGE_KEYS)[number];

interface UsageFlags extends PeriodFlags {
  readonly by?: Key[];
  readonly project?: string;
  readonly class?: string[];
  readonly csv?: boolean;
}

export function addUsageCommand(program: Command, terminal: Terminal): void {
  const add = commandsOf(program, terminal);
  add({
    usage: 'usage',
    description: 'sum the resource-hours that were leased, used, idle and borrowed',
    flags: [
      ...periodFlags(),
      flag<Key[]>(
        '--by <keys>',
        'project, user or both; class alone gives totals (default: project)',
        (text, previous) => words(text, previous).map(oneOf(USAGE_KEYS)),
      ),
      flag('-p, --project <name>', 'only this project'),
      flag('--class <classes>', 'only these, such as gpu,hosts', words),
      new Option('--csv', 'print CSV, for a spreadsheet'),
    ],
    examples: [
      'leasehold usage --last 7d',
      'leasehold usage --project vision --by user --class gpu',
      'leasehold usage --month last --by project,user --csv > usage.csv',
    ],
    run: report,
  });
}

/** One item for each value of the keys. Only those keys of it, and its sums, mean anything. */
function summed(items: readonly UsageItem[], keys: readonly Key[]): UsageItem[] {
  const groups = groupBy(items, (item) => keys.map((key) => item[key] ?? '').join('\0'));
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => {
      const total = { ...(group[0] as UsageItem) };
      for (const measure of USAGE_MEASURES)
        total[measure] = Number(sumBy(group, (item) => item[measure]).toFixed(6));
      return total;
    });
}

function columnsFor(keys: readonly Key[]): Column<UsageItem>[] {
  return [
    ...keys.map((key): Column<UsageItem> => ({ title: key.toUpperCase(), cell: (item) => item[key] ?? '' })),
    ...USAGE_MEASURES.map(
      (measure): Column<UsageItem> => ({
        title: measure.toUpperCase(),
        cell: (item) => hoursText(item.class, item[measure]),
        align: 'right',
      }),
    ),
  ];
}

async function report({ client, clock, json, print }: Session, flags: UsageFlags): Promise<void> {
  if (flags.csv && json) throw usageFailure('Give --csv or --json, not both.');
  const { from, to, items } = await client.usage({ ...periodFrom(flags, clock), project: flags.project });
  const keys = USAGE_KEYS.filter((key) => key === 'class' || (flags.by ?? ['project']).includes(key));
  const rows = summed(
    items.filter((item) => flags.class?.includes(item.class) ?? true),
    keys,
  );
  const names = [...keys, ...USAGE_MEASURES];
  const plain = rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));
  const range = `from ${clock.local(from)} to ${clock.withZone(to)}`;
  print({ from, to, items: plain }, () => {
    if (flags.csv) return csvLines(names, rows);
    if (rows.length === 0) return `Nothing was leased or borrowed ${range}.`;
    return [`Resource-hours ${range}`, '', ...table(rows, columnsFor(keys))];
  });
}
