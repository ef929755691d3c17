import type { Command } from 'commander';
import { collect, LeaseholdError, type NamedProviderRequest, type Preview } from '../../client/index.ts';
import { IMPORT_BOUNDS } from '../../importers/bounds.ts';
import { type Entry, type Totals, totalsOf } from '../../importers/entry.ts';
import type { Mapping } from '../../importers/inventory/columns.ts';
import type { Inventory } from '../../importers/inventory/read-inventory.ts';
import { applyEntry, type Difference, type Plan, planImport } from '../../importers/plan.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Failure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import { each, examples, flag, once, oneOf, withFlags } from '../../terminal/flags.ts';
import { printerFor } from '../../terminal/output.ts';
import { atMost, describeInventory, parseMapping, refusingFile, sourceName } from '../../terminal/reading.ts';
import { findLogin } from '../../terminal/saved-login.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted, shortened } from '../../terminal/text.ts';
import { amountText, titleOf } from '../display/values.ts';
import { type ConfirmFlags, confirm, inSession, type Session, yesFlag } from '../session.ts';

const DECIMAL_MARKS = { point: '.', comma: ',' } as const;

interface Flags extends ConfirmFlags {
  readonly dryRun?: true;
  readonly map?: Mapping[];
  readonly ignore?: string[];
  readonly decimal?: keyof typeof DECIMAL_MARKS;
}

async function read(
  terminal: Terminal,
  file: string,
  { map = [], ignore = [], decimal }: Flags,
): Promise<Inventory> {
  const bytes = await readInputFile(terminal, file, IMPORT_BOUNDS.fileBytes);
  const mappings = [...map, ...ignore.map((column) => ({ column, target: 'ignore' }))];
  const { readInventory } = await import('../../importers/inventory/read-inventory.ts');
  return refusingFile(file, async () =>
    readInventory(bytes, { mappings, decimalMark: decimal && DECIMAL_MARKS[decimal] }),
  );
}

interface Outcome {
  readonly plan: Plan;
  /** Null if no stored provider changes, or if the server does not say. */
  readonly affected: Preview | null;
}

/** A dry run needs no administrator, and an earlier server has no preview. Neither should stop the command. */
async function previewOf({ client, hint }: Session, items: NamedProviderRequest[]): Promise<Preview | null> {
  try {
    return await client.preview({ operation: 'putProviders', body: { items } });
  } catch (error) {
    if (!(error instanceof LeaseholdError) || ![403, 404].includes(error.status)) throw error;
    hint(`The server did not say which leases and jobs this affects: ${error.detail}`);
    return null;
  }
}

/** Compares the entries with the server's providers and, unless it is a dry run, stores what differs. */
async function submit(session: Session, entries: readonly Entry[], flags: Flags): Promise<Outcome> {
  const { client } = session;
  const { plan, items } = planImport(entries, await collect(client.providers.all()));
  const affected = plan.changed.length > 0 ? await previewOf(session, items) : null;
  if (flags.dryRun || items.length === 0) return { plan, affected };
  const lines = describeAffected(affected, true);
  if (lines.length > 0 && !flags.yes && session.terminal.interactive) {
    for (const line of lines) session.hint(line);
    await confirm(session, flags, 'Import it?');
  }
  await client.providers.putMany(items);
  return { plan, affected };
}

async function runImport(terminal: Terminal, command: Command, file: string, flags: Flags): Promise<void> {
  const { print, hint } = printerFor(terminal, command);
  const dryRun = flags.dryRun === true;
  const { entries, report } = await read(terminal, file, flags);
  // Standard input cannot give both the file and an answer.
  const choices = { ...flags, yes: flags.yes || file === '-' };
  const submitted = findLogin(terminal.env).then((login) =>
    inSession(terminal, command, login, (session) => submit(session, entries, choices)),
  );
  const { plan, affected } = await submitted.catch((error: unknown) => {
    if (!dryRun || !(error instanceof Failure) || ['invalid-request', 'conflict'].includes(error.code))
      throw error;
    hint(`Not compared with a server. ${error.message.split('\n')[0]}`);
    return { plan: null, affected: null };
  });
  const totals = totalsOf(entries);
  // The items can be far larger than the file, and only --json shows them.
  const items = { toJSON: () => entries.map((entry) => applyEntry(entry)) };
  print({ dryRun, ...report, totals, plan, affected, items }, () => [
    ...describeInventory(sourceName(file), report),
    '',
    describeTotals(totals),
    ...describeStatuses(entries),
    ...(plan ? describePlan(plan, dryRun) : []),
    ...describeAffected(affected, dryRun),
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
    yesFlag(),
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

const MOST_AFFECTED = 50;

function describeAffected(affected: Preview | null, isAhead: boolean): string[] {
  const { leases = [], jobs = [] } = affected ?? {};
  const who = (noun: string, holding: Preview['leases' | 'jobs'][number]): string =>
    `  ${noun} ${titleOf(holding)} of ${holding.user ?? holding.project}: ${holding.effect}`;
  const listed = (word: string, names: readonly string[]): string =>
    names.length > 0 ? ` ${word} ${atMost(MOST_NAMES, names).join(', ')}` : '';
  const lines = [
    ...leases
      .toSorted((a, b) => Number(b.effect === 'degraded') - Number(a.effect === 'degraded'))
      .map((lease) => who('lease', lease) + listed('from', lease.from) + listed('to', lease.to)),
    ...jobs.map((job) => who('job', job)),
  ];
  if (lines.length === 0) return [];
  const title = `${isAhead ? 'Would affect' : 'Affected'} ${counted(leases.length, 'lease')} and ${counted(jobs.length, 'job')}:`;
  return [title, ...atMost(MOST_AFFECTED, lines, '  ')];
}
