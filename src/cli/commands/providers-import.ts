import type { Command } from 'commander';
import { collect } from '../../client/index.ts';
import { IMPORT_BOUNDS } from '../../importers/bounds.ts';
import { type Entry, type Totals, totalsOf } from '../../importers/entry.ts';
import type { Mapping } from '../../importers/inventory/columns.ts';
import type { ColumnReport, Inventory, Report } from '../../importers/inventory/read-inventory.ts';
import { targetOf } from '../../importers/inventory/roles.ts';
import { applyEntry, type Difference, type Plan, planImport } from '../../importers/plan.ts';
import { describeProblem, ImportError, type Suggestion } from '../../importers/problems.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Failure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import { each, examples, flag, once, oneOf, withFlags } from '../../terminal/flags.ts';
import { printerFor } from '../../terminal/output.ts';
import { atMost, parseMapping, readingLines } from '../../terminal/reading.ts';
import { findLogin } from '../../terminal/saved-login.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted, shortened } from '../../terminal/text.ts';
import { amountText } from '../display/values.ts';
import { inSession } from '../session.ts';

const DECIMAL_MARKS = { point: '.', comma: ',' } as const;

interface Flags {
  readonly dryRun?: true;
  readonly map?: Mapping[];
  readonly ignore?: string[];
  readonly decimal?: keyof typeof DECIMAL_MARKS;
}

function sourceName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

async function read(
  terminal: Terminal,
  file: string,
  { map = [], ignore = [], decimal }: Flags,
): Promise<Inventory> {
  const bytes = await readInputFile(terminal, file, IMPORT_BOUNDS.fileBytes);
  const mappings = [...map, ...ignore.map((column) => ({ column, target: 'ignore' }))];
  const { readInventory } = await import('../../importers/inventory/read-inventory.ts');
  try {
    return readInventory(bytes, { mappings, decimalMark: decimal && DECIMAL_MARKS[decimal] });
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    const { problems, count } = error;
    throw new Failure('invalid-request', describeRefusal(sourceName(file), error), { problems, count });
  }
}

/** Compares the entries with the server's providers and, unless it is a dry run, stores what differs. */
async function submit(
  terminal: Terminal,
  command: Command,
  entries: readonly Entry[],
  dryRun: boolean,
): Promise<Plan> {
  return inSession(terminal, command, await findLogin(terminal.env), async ({ client }) => {
    const { plan, items } = planImport(entries, await collect(client.providers.all()));
    if (!dryRun && items.length > 0) await client.providers.putMany(items);
    return plan;
  });
}

async function runImport(terminal: Terminal, command: Command, file: string, flags: Flags): Promise<void> {
  const { print, hint } = printerFor(terminal, command);
  const dryRun = flags.dryRun === true;
  const { entries, report } = await read(terminal, file, flags);
  const plan = await submit(terminal, command, entries, dryRun).catch((error: unknown) => {
    if (!dryRun || !(error instanceof Failure) || error.code === 'invalid-request') throw error;
    hint(`Not compared with a server. ${error.message.split('\n')[0]}`);
    return null;
  });
  const totals = totalsOf(entries);
  // The items can be far larger than the file, and only --json shows them.
  const items = { toJSON: () => entries.map((entry) => applyEntry(entry)) };
  print({ dryRun, ...report, totals, plan, items }, () => [
    ...describeReading(sourceName(file), report),
    ...describeWarnings(report),
    '',
    describeTotals(totals),
    ...describeStatuses(entries),
    ...(plan ? describePlan(plan, dryRun) : []),
    ...(dryRun ? ['This was a dry run: nothing was imported.'] : []),
  ]);
}

export function addProvidersImport(providers: Command, terminal: Terminal): void {
  const command = providers
    .command('import')
    .summary('add or update providers from a table, or a cluster’s list of nodes')
    .description(
      'Add or update providers from CSV, TSV, JSON, slurm.conf, or Slurm’s or Kubernetes’ list of nodes, all or none. What the file has no column for stays as it is.',
    )
    .argument('<file>', 'the file, or - for standard input')
    .option('-n, --dry-run', 'show how the file reads and what would change; needs no server');
  withFlags(
    command,
    flag(
      '--map <column=target>',
      'read a column as name, kind, status, owner, CLASS[:UNIT], label[:KEY], cleaningTime[:UNIT] or reclaimMargin[:UNIT] (repeatable)',
      each(parseMapping),
    ),
    flag('--ignore <column>', 'leave a column out, by header or position (repeatable)', each(String)),
    flag(
      '--decimal <mark>',
      'point or comma, where the file does not show it',
      once(oneOf(['point', 'comma'])),
    ),
  )
    .addHelpText(
      'after',
      examples(
        'leasehold providers import hosts.csv --dry-run',
        'leasehold providers import hosts.csv --map Box=name --map RAM=memory:GiB --ignore Notes',
        "printf 'name,cpu,memory\\ngpu[01-16],64,512Gi\\n' | leasehold providers import -",
      ),
    )
    .action((file: string, flags: Flags) => runImport(terminal, command, file, flags));
}

const MOST_LINES = 10;
const MOST_NAMES = 3;
const EXAMPLE_WIDTH = 40;

function describeColumn(column: ColumnReport): string {
  const unit = 'unit' in column ? column.unit : undefined;
  const unitName = unit === 'm' ? (column.as === 'class' ? 'thousandths' : 'min') : unit;
  const target = column.as === 'ignore' ? 'ignored' : targetOf(column);
  const isModel = column.as === 'label' && column.isModel;
  return [
    isModel ? `label model, and ${column.key}` : target,
    unitName && `in ${unitName}`,
    column.byHand && '(by hand)',
  ]
    .filter(Boolean)
    .join(' ');
}

function describeReading(source: string, report: Report): string[] {
  const manner = [report.format, report.encoding, ...(report.decimalMark === ',' ? ['decimal commas'] : [])];
  const columns = report.columns.map((column) => ({ ...column, readAs: describeColumn(column) }));
  return readingLines(source, { ...report, manner, columns });
}

function describeWarnings({ warnings }: Report): string[] {
  const lines = warnings.map((warning) => {
    const flag = warning.suggestion ? ` (${asFlag(warning.suggestion)})` : '';
    return `Warning: ${describeProblem(warning)}${flag}`;
  });
  return lines.length > 0 ? ['', ...atMost(2 * MOST_LINES, lines)] : [];
}

function describeStatuses(entries: readonly Entry[]): string[] {
  return [...groupBy(entries, ({ status = 'up' }) => status)].flatMap(([status, alike]) => {
    const names = atMost(
      MOST_NAMES,
      alike.map(({ name }) => name),
    ).join(', ');
    return status === 'up' ? [] : `${alike.length.toLocaleString('en-US')} ${status}: ${names}`;
  });
}

function describeTotals({ hosts, pools, resources }: Totals): string {
  const providers = [hosts > 0 && counted(hosts, 'host'), pools > 0 && counted(pools, 'pool')].filter(
    Boolean,
  );
  const amounts = Object.entries(resources).map(([key, amount]) => `${amountText(key, amount)} ${key}`);
  return `${providers.join(' and ')}: ${amounts.join(', ') || 'no resources'}`;
}

function describeDifference({ field, from, to }: Difference): string {
  const className = /^resources\.(.+)$/.exec(field)?.[1];
  const show = (value: Difference['to']): string => {
    if (value === null) return 'none';
    return className ? amountText(className, Number(value)) : shortened(String(value), EXAMPLE_WIDTH);
  };
  return `${className ?? field.replace(/^labels\./, 'label ')} ${show(from)} → ${show(to)}`;
}

function describePlan({ created, changed, unchanged, unlisted, respelled }: Plan, dryRun: boolean): string[] {
  const [create, change, leave] = dryRun
    ? (['Would create', 'Would change', 'Would leave alone'] as const)
    : (['Created', 'Changed', 'Left alone'] as const);
  const examples = atMost(MOST_NAMES, created).join(', ');
  const changes = changed.map(
    ({ name, differences }) => `  ${name}: ${differences.map(describeDifference).join(', ')}`,
  );
  const twins = respelled.map(
    ({ name, stored }) => `${name} is taken for ${stored}, which differs only in case.`,
  );
  return [
    ...atMost(MOST_LINES, twins),
    ...(created.length > 0 ? [`${create} ${counted(created.length, 'provider')}: ${examples}`] : []),
    ...(changed.length > 0 ? [`${change} ${counted(changed.length, 'provider')}:`] : []),
    ...atMost(MOST_LINES, changes, '  '),
    ...(unchanged.length > 0 ? [`${leave} ${counted(unchanged.length, 'provider')} with no change.`] : []),
    ...(unlisted.length > 0 ? [`${leave} ${counted(unlisted.length, 'provider')} not in the file.`] : []),
  ];
}

/**
 * Words a suggestion as a flag to paste. The value is quoted for a shell, because it contains text from the
 * file.
 */
function asFlag({ option, value }: Suggestion): string {
  if (option === 'decimal') return '--decimal point or --decimal comma';
  return `--map ${/^[\w=:./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`}`;
}

function describeRefusal(source: string, { problems, count }: ImportError): string {
  const flags = new Set(problems.flatMap(({ suggestion }) => (suggestion ? [asFlag(suggestion)] : [])));
  return [
    `Nothing was imported: ${source} has ${counted(count, 'problem')}.`,
    ...problems.map((problem) => `  ${describeProblem(problem)}`),
    ...(count > problems.length ? [`  and ${(count - problems.length).toLocaleString('en-US')} more`] : []),
    ...(flags.size > 0 ? ['Flags that may help, if they say what the file means:'] : []),
    ...[...flags].map((text) => `  ${text}`),
  ].join('\n');
}
