import type { Command } from 'commander';
import { collect } from '../../client/index.ts';
import { IMPORT_BOUNDS } from '../../importers/bounds.ts';
import { type Entry, totalsOf } from '../../importers/entry.ts';
import type { Mapping } from '../../importers/inventory/columns.ts';
import { type Inventory, readInventory } from '../../importers/inventory/read-inventory.ts';
import { applyEntry, type Plan, planImport } from '../../importers/plan.ts';
import { ImportError } from '../../importers/problems.ts';
import { ParseError } from '../../model/refusal.ts';
import { Failure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import { each, examples, flag, once, oneOf, withFlags } from '../../terminal/flags.ts';
import { printerFor } from '../../terminal/output.ts';
import { findLogin } from '../../terminal/saved-login.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { describePlan, describeReading, describeRefusal, describeTotals } from '../output/import-report.ts';
import { inSession } from '../session.ts';

const DECIMAL_MARKS = { point: '.', comma: ',' } as const;

interface Flags {
  readonly dryRun?: true;
  readonly map?: Mapping[];
  readonly ignore?: string[];
  readonly decimal?: keyof typeof DECIMAL_MARKS;
}

/** Cuts at the last `=`, since a header may hold one and a target cannot. */
function mapping(text: string): Mapping {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new ParseError(`${JSON.stringify(text)} is not a pair; write it like RAM=memory:GiB`);
  return { column: text.slice(0, at), target: text.slice(at + 1) };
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
  print({ dryRun, ...report, totals, plan, items: entries.map((entry) => applyEntry(entry)) }, () => [
    ...describeReading(sourceName(file), report),
    '',
    describeTotals(totals),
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
      each(mapping),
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
