import { Option } from 'commander';
import type { Clash, ImportPlan, Outcome } from '../../importers/bookings/book.ts';
import { type Booking, bookedText } from '../../importers/bookings/booking.ts';
import { IMPORT_BOUNDS } from '../../importers/bounds.ts';
import type { Mapping } from '../../importers/inventory/columns.ts';
import { DATE_ORDERS, type DateOrder } from '../../importers/tables/dates.ts';
import type { Clock } from '../../terminal/clock.ts';
import { EXIT, Exit, usageFailure } from '../../terminal/failure.ts';
import { readInputFile } from '../../terminal/files.ts';
import { each, flag, once, oneOf } from '../../terminal/flags.ts';
import { type Column, table } from '../../terminal/output.ts';
import { atMost, describeReading, parseMapping, refusingFile, sourceName } from '../../terminal/reading.ts';
import { counted, shortened } from '../../terminal/text.ts';
import type { AddCommand } from '../command-tree.ts';
import { timeOf } from '../flags/time.ts';
import type { Session } from '../session.ts';

const MOST_SHOWN = 20;
const NOTE_WIDTH = 30;

interface Flags {
  readonly project?: string;
  readonly dryRun?: true;
  readonly skipClashes?: true;
  readonly overrideLimits?: true;
  readonly map?: Mapping[];
  readonly person?: Mapping[];
  readonly host?: string;
  readonly dateOrder?: DateOrder;
  readonly until?: string;
}

export function addLeasesImport(add: AddCommand): void {
  add({
    usage: 'import <file>',
    description: 'book what is in a lab’s sheet or a calendar’s export, each in its holder’s name',
    flags: [
      flag('-p, --project <name>', 'the project to book in (required)'),
      new Option('-n, --dry-run', 'show how the file reads and what would clash, and book nothing'),
      new Option('--skip-clashes', 'book what fits, even if some bookings do not'),
      new Option('--override-limits', 'for an administrator: leave the project’s limits out'),
      flag(
        '--person <name=user>',
        'say which user a name in the file means (repeatable)',
        each(parseMapping),
      ),
      flag('--host <name>', 'the host of the bookings that name none'),
      flag(
        '--map <column=target>',
        'read a column as who, email, host, gpus, gpu-ids, date, from, to, duration, note or ignore (repeatable)',
        each(parseMapping),
      ),
      flag(
        '--date-order <order>',
        'day-first or month-first, where the file does not show it',
        once(oneOf(DATE_ORDERS)),
      ),
      flag('--until <time>', 'book a calendar’s repeating events up to then (default: a year from now)'),
    ],
    notes: 'The file may be - for standard input. Times that name no zone are in --time-zone.',
    examples: [
      'leasehold leases import bookings.csv --project vision --time-zone Europe/Paris --dry-run',
      'leasehold leases import gpu01.ics --project vision --host gpu01',
    ],
    run: importLeases,
  });
}

function bookingColumns(clock: Clock): Column<Booking>[] {
  return [
    { title: 'WHO', cell: ({ user }) => user },
    { title: 'WHAT', cell: bookedText },
    { title: clock.columnTitle('FROM'), cell: ({ start }) => clock.local(start) },
    { title: 'TO', cell: ({ end }) => clock.local(end) },
    { title: 'NOTE', cell: ({ note }) => shortened(note, NOTE_WIDTH) },
  ];
}

function clashLines({ booking, detail }: Clash, clock: Clock): string[] {
  const { place, user, start, end } = booking;
  return [
    `  ${place}: ${user}, ${bookedText(booking)}, ${clock.local(start)} to ${clock.local(end)}`,
    `    ${detail}`,
  ];
}

function describeImport(
  plan: ImportPlan,
  { fitting, clashes }: Outcome,
  isBooked: boolean,
  clock: Clock,
): string[] {
  const [head = '', ...rows] = table(
    fitting.map(({ booking }) => booking),
    bookingColumns(clock),
  );
  const guesses = plan.guesses.map(([written, user]) => `Took ${JSON.stringify(written)} for ${user}.`);
  return [
    ...(guesses.length > 0 ? ['', ...guesses] : []),
    ...(rows.length > 0 ? ['', head, ...atMost(MOST_SHOWN, rows)] : []),
    ...(clashes.length > 0 ? ['', `${counted(clashes.length, 'booking')} cannot be made:`] : []),
    ...clashes.flatMap((clash) => clashLines(clash, clock)),
    '',
    ...(plan.past > 0 ? [`Skipped ${counted(plan.past, 'booking')} in the past.`] : []),
    ...(plan.known > 0 ? [`Skipped ${counted(plan.known, 'booking')} that an earlier import made.`] : []),
    isBooked
      ? `Booked ${counted(fitting.length, 'lease')}.`
      : `${counted(fitting.length, 'lease')} would fit. Nothing was booked.`,
  ];
}

async function importLeases(session: Session, file: string, flags: Flags): Promise<void> {
  const { client, terminal, clock, print, hint } = session;
  const { project, dryRun = false } = flags;
  if (project === undefined) throw usageFailure('Name the project to book in, with --project.');
  const bytes = await readInputFile(terminal, file, IMPORT_BOUNDS.fileBytes);
  const { planLeaseImport, bookPlan } = await import('../../importers/bookings/book.ts');
  const until = timeOf('--until', flags.until, clock)?.seconds;
  const plan = await refusingFile(file, () =>
    planLeaseImport(client, bytes, {
      ...flags,
      project,
      now: terminal.now(),
      timeZone: clock.timeZone,
      mappings: flags.map,
      people: flags.person?.map(({ column, target }) => [column, target]),
      until,
    }),
  );
  const isBooked = !dryRun && (plan.clashes.length === 0 || flags.skipClashes === true);
  const booked = isBooked ? await refusingFile(file, () => bookPlan(client, plan)) : { ...plan, clashes: [] };
  const outcome = { fitting: booked.fitting, clashes: [...plan.clashes, ...booked.clashes] };
  const { reading, past, known } = plan;
  const items = outcome.fitting.map(({ request }) => request);
  print({ booked: isBooked, ...reading, past, known, items, clashes: outcome.clashes }, () => [
    ...describeReading(sourceName(file), reading),
    ...describeImport(plan, outcome, isBooked, clock),
  ]);
  if (outcome.clashes.length === 0 || flags.skipClashes) return;
  hint('Mend the file and run this again, or add --skip-clashes to book the rest.');
  throw new Exit(EXIT.noCapacity);
}
