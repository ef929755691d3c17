import { type Command, Option } from 'commander';
import type { Lease, Maintenance } from '../../client/index.ts';
import { quoteValue } from '../../model/values/selectors.ts';
import type { Clock } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { duration, flag, once, whereFlag } from '../../terminal/flags.ts';
import { type Column, fields, table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted, listed, shortened } from '../../terminal/text.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { endText } from '../display/lease.ts';
import { shortId, titleOf } from '../display/values.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import type { WindowFlags } from '../flags/window.ts';
import { findMaintenance } from '../lookup.ts';
import { printList, type Session } from '../session.ts';
import { retypeCommand, without } from '../suggestions.ts';

const MOST_LEASES = 20;
const PROVIDERS_IN_BRIEF = 4;

interface AddFlags extends Pick<WindowFlags, 'start' | 'end' | 'for'> {
  readonly where?: string;
  readonly name?: string;
  readonly dryRun?: boolean;
}

export function addMaintenanceCommand(program: Command, terminal: Terminal): void {
  const description = 'close providers for a time, and move leases out of the way';
  const example = 'leasehold maintenance add --where rack=r2 --start "saturday 8:00" --for 4h --dry-run';
  const add = commandAdder(addGroup(program, 'maintenance', description, example), terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the windows that are not over',
    examples: ['leasehold maintenance list'],
    run: list,
  });
  add({
    usage: 'show <window>',
    description: 'show a window, by its name or the start of its id',
    examples: ['leasehold maintenance show firmware'],
    run: show,
  });
  add({
    usage: 'add [provider]',
    aliases: ['create'],
    description: 'plan a window: leases that have not started move if they can, and the others are degraded',
    flags: [
      whereFlag('providers'),
      flag('-s, --start <time>', 'when it starts'),
      flag('-e, --end <time>', 'when it ends').conflicts('for'),
      flag('-f, --for <duration>', 'how long it lasts', once(duration)),
      flag('--name <name>', 'what it is for; everyone can read it'),
      new Option('--dry-run', 'tell who would move and who would be degraded, and change nothing'),
    ],
    notes: TIME_NOTES,
    examples: [example, 'leasehold maintenance add gpu01 --start now --end 5pm --name firmware'],
    run: plan,
  });
  add({
    usage: 'remove <window>',
    aliases: ['rm', 'delete', 'cancel'],
    description: 'call a window off, or end it now',
    examples: ['leasehold maintenance remove firmware'],
    run: remove,
  });
}

function list(session: Session): Promise<void> {
  const whenEmpty = 'No maintenance is planned.';
  return printList(
    session,
    session.client.maintenance.all(),
    () => maintenanceColumns(session.clock),
    whenEmpty,
  );
}

async function show(session: Session, key: string): Promise<void> {
  const window = await findMaintenance(session, key);
  session.print(window, () => maintenanceDetails(window, session.clock, Infinity));
}

function leasesToName({ client, json }: Session, ids: readonly string[]): Promise<Lease[]> {
  return Promise.all(ids.slice(0, json ? 0 : MOST_LEASES).map((id) => client.leases.get(id)));
}

async function plan(session: Session, provider: string | undefined, flags: AddFlags): Promise<void> {
  const { client, clock, command } = session;
  const { name, dryRun } = flags;
  const where = [provider && `name=${quoteValue(provider)}`, flags.where].filter(Boolean).join(',');
  if (where === '')
    throw usageFailure('Name a provider, or choose several with --where (such as --where rack=r2).');
  const start = timeOf('--start', flags.start, clock);
  const end = timeOf('--end', flags.end, clock, start?.seconds)?.text;
  if (!start || !(end ?? flags.for)) throw usageFailure('Say when, with --start and either --for or --end.');
  const window = await client.maintenance.create({
    name,
    where,
    start: start.text,
    end,
    duration: flags.for,
    dryRun,
  });
  // A lease that moves in part, and is degraded too, is listed once.
  const degradedIds = new Set(window.degraded);
  const movedIds = window.moved.filter((id) => !degradedIds.has(id));
  const [moved, degraded] = [
    await leasesToName(session, movedIds),
    await leasesToName(session, window.degraded),
  ];
  const closed = counted(window.providers.length, 'provider');
  session.print(window, () => [
    dryRun ? `It would close ${closed}. Nothing was changed.` : `Planned maintenance of ${closed}.`,
    '',
    ...maintenanceDetails(window, clock, PROVIDERS_IN_BRIEF),
    ...affectedLines(dryRun ? 'It would move' : 'It moved', movedIds.length, moved, clock),
    ...affectedLines(dryRun ? 'It would degrade' : 'It degraded', window.degraded.length, degraded, clock),
    ...(moved.length + degraded.length === 0 ? ['', 'No lease is in its way.'] : []),
  ]);
  if (dryRun) session.hint(`To plan it: ${retypeCommand(command, without('--dry-run'))}`);
}

async function remove(session: Session, key: string): Promise<void> {
  const window = await session.client.maintenance.delete((await findMaintenance(session, key)).id);
  session.print(
    window,
    () => `Removed maintenance ${titleOf(window)}. Leases that it moved stay where they are.`,
  );
}

const WIDEST_CELL = 40;

function maintenanceColumns(clock: Clock): Column<Maintenance>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: clock.columnTitle('START'), cell: ({ start }) => clock.local(start) },
    { title: 'END', cell: ({ end }) => clock.local(end) },
    { title: 'PROVIDERS', cell: ({ providers }) => listed(providers, 2) },
  ];
}

function maintenanceDetails(
  window: Omit<Maintenance, 'id'> & { readonly id: string | null },
  clock: Clock,
  mostProviders: number,
): string[] {
  return fields([
    ['Maintenance', window.id],
    ['Name', window.name],
    ['Start', clock.withDistance(window.start)],
    ['End', endText(window, clock)],
    ['Where', window.where],
    ['Providers', listed(window.providers, mostProviders)],
  ]);
}

/** Lists the leases that a window affects. There are `count` in all, and `leases` holds the first of them. */
function affectedLines(heading: string, count: number, leases: readonly Lease[], clock: Clock): string[] {
  if (count === 0) return [];
  const lines = table(leases, [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => shortened(name ?? '', WIDEST_CELL) },
    { title: 'PROJECT', cell: ({ project }) => project },
    { title: 'USER', cell: ({ user }) => user ?? '', optional: true },
    { title: 'STATUS', cell: ({ status }) => status },
    { title: clock.columnTitle('START'), cell: ({ start }) => clock.local(start) },
  ]);
  const more = count > leases.length ? [`… and ${count - leases.length} more; --json lists every id`] : [];
  return ['', `${heading} ${counted(count, 'lease')}:`, ...lines, ...more];
}
