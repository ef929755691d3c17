import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { type Calendar, type CalendarQuery, collect, LeaseholdError } from '../../client/index.ts';
import { parseDuration } from '../../model/time/durations.ts';
import { formatInstant } from '../../model/time/instants.ts';
import type { Clock } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { duration, flag, once, whereFlag } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import type { Range } from '../calendar/axis.ts';
import { overview, type View } from '../calendar/overview.ts';
import { providerRows } from '../calendar/provider-rows.ts';
import { commandAdder } from '../command-tree.ts';
import { type Amounts, amountIn, classesIn } from '../display/values.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import type { Session } from '../session.ts';

const DEFAULT_LENGTH = '7d';
const BUCKETS_WHEN_CROWDED = 1000;

interface CalendarFlags {
  readonly from?: string;
  readonly to?: string;
  readonly for?: string;
  readonly where?: string;
  readonly class?: string;
  readonly step?: string;
  readonly providers?: boolean;
  readonly all?: boolean;
}

export function addCalendarCommand(program: Command, terminal: Terminal): void {
  const add = commandAdder(program, terminal);
  add({
    usage: 'calendar',
    description: 'chart what is free to book, and when',
    flags: [
      flag('--from <time>', 'where it starts (default: now)'),
      flag('--to <time>', 'where it ends').conflicts('for'),
      flag('-f, --for <duration>', `how far it reaches (default: ${DEFAULT_LENGTH})`, once(duration)),
      whereFlag('providers'),
      flag('-c, --class <class>', 'chart this class, such as gpu, in place of whole hosts'),
      flag('--step <duration>', 'count only what stays free throughout each step', once(duration)).conflicts(
        'providers',
      ),
      new Option('--providers', 'draw a line for each provider'),
      new Option('-a, --all', 'leave no slot or provider out'),
    ],
    notes: TIME_NOTES,
    examples: [
      'leasehold calendar',
      'leasehold calendar --class gpu --where model=A100 --from monday --for 2w',
      'leasehold calendar --providers --for 24h',
    ],
    run: (session, flags: CalendarFlags) => (flags.providers ? drawProviders : drawOverview)(session, flags),
  });
}

function rangeFrom(flags: CalendarFlags, clock: Clock): Range {
  const start = timeOf('--from', flags.from ?? 'now', clock).seconds;
  const end =
    timeOf('--to', flags.to, clock, start)?.seconds ?? start + parseDuration(flags.for ?? DEFAULT_LENGTH);
  if (end > start) return { start, end };
  throw usageFailure(
    `The calendar must end after it starts, ${clock.withZone(start)}. Give a later --to or --for.`,
  );
}

function queryFor({ start, end }: Range, { where }: CalendarFlags): CalendarQuery {
  return { from: formatInstant(start), to: formatInstant(end), where };
}

function viewFor({ terminal, clock }: Session, flags: CalendarFlags, range: Range, className: string): View {
  return { range, className, isFull: flags.all ?? false, width: terminal.width, clock };
}

function classesWithCapacity(capacities: readonly Amounts[]): string[] {
  return classesIn(capacities).filter((name) => capacities.some((amounts) => amountIn(amounts, name) > 0));
}

function checkClass(wanted: string | undefined, classes: readonly string[]): void {
  if (wanted === undefined || classes.length === 0 || classes.includes(wanted)) return;
  throw usageFailure(
    `--class: these providers have no ${JSON.stringify(wanted)}; choose from ${classes.join(', ')}`,
  );
}

function nothingToDraw({ where }: CalendarFlags): string {
  return where
    ? `No provider that can be booked matches ${where}. "leasehold providers" shows their labels.`
    : 'There is nothing to book yet. Add providers with "leasehold providers add" or "import".';
}

/**
 * Fetches the calendar. If the range has more changes than fit in one reply, it is fetched again in equal
 * steps.
 */
async function calendarOf(client: Client, query: CalendarQuery, { start, end }: Range): Promise<Calendar> {
  try {
    return await client.calendar.get(query);
  } catch (error) {
    const isCrowded = error instanceof LeaseholdError && error.detail.includes('calendarSlots');
    if (!isCrowded || query.step !== undefined) throw error;
    return client.calendar.get({ ...query, step: `${Math.ceil((end - start) / BUCKETS_WHEN_CROWDED)}s` });
  }
}

async function drawOverview(session: Session, flags: CalendarFlags): Promise<void> {
  const range = rangeFrom(flags, session.clock);
  const calendar = await calendarOf(session.client, { ...queryFor(range, flags), step: flags.step }, range);
  const classes = classesWithCapacity([calendar.capacity]);
  checkClass(flags.class, classes);
  const [first] = classes;
  session.print(calendar, () =>
    first ? overview(calendar, viewFor(session, flags, range, flags.class ?? first)) : nothingToDraw(flags),
  );
}

async function drawProviders(session: Session, flags: CalendarFlags): Promise<void> {
  const { client } = session;
  const range = rangeFrom(flags, session.clock);
  const className = flags.class ?? 'hosts';
  const [rows, providers] = await Promise.all([
    collect(client.calendar.providers.all(queryFor(range, flags))),
    collect(client.providers.all({ where: flags.where })),
  ]);
  checkClass(flags.class, ['hosts', ...classesWithCapacity(providers.map(({ resources }) => resources))]);
  const having = providers.filter(
    ({ resources }) => className === 'hosts' || amountIn(resources, className) > 0,
  );
  const names = new Set(having.map(({ name }) => name));
  const items = rows.filter(({ name }) => names.has(name));
  session.print({ items }, () =>
    items.length > 0
      ? providerRows(items, having, viewFor(session, flags, range, className))
      : nothingToDraw(flags),
  );
}
