import { type Command, Option } from 'commander';
import { collect, type Limit, type LimitRequest } from '../../client/index.ts';
import { LIMIT_RULES, WAIVERS } from '../../model/limit.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import type { Clock } from '../../terminal/clock.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import {
  atLeast,
  duration,
  flag,
  mapFrom,
  once,
  oneOf,
  parseForFlag,
  resource,
  whereFlag,
  words,
} from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { limitText, limitUsageLines, siteLimitLines } from '../display/limit.ts';
import type { Amounts } from '../display/values.ts';
import { TIME_NOTES, timeOf } from '../flags/time.ts';
import { type ConfirmFlags, confirm, type Session, yesFlag } from '../session.ts';

export function addLimitsCommand(program: Command, terminal: Terminal): void {
  const description = 'see what a project may book and what is left, or set its limits';
  const add = commandAdder(addGroup(program, 'limits', description, 'leasehold limits'), terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'show the site’s limits, and those of each project that you may see',
    examples: ['leasehold limits list'],
    run: list,
  });
  add({
    usage: 'show <project>',
    description: 'show a project’s limits, and what is left under them',
    flags: [flag('--user <name>', 'whose share of a per-user limit to show (default: yours)')],
    examples: ['leasehold limits show vision', 'leasehold limits show vision --user ada'],
    run: show,
  });
  add({
    usage: 'add [project]',
    description: 'add a limit; the leases that exist keep what they have',
    flags: [siteFlag(), ...limitFlags()],
    notes: TIME_NOTES,
    examples: [
      'leasehold limits add vision --max-duration 7d --max-ahead 90d --waivable-by lead',
      'leasehold limits add vision --where model=H100 --budget gpu=2000 --per 30d --exempt-within 24h',
      'leasehold limits add vision --per-user --concurrent hosts=4,gpu=16',
      'leasehold limits add --site --max-duration 2d --from 2027-05-01 --until 2027-05-16',
    ],
    run: append,
  });
  add({
    usage: 'remove <project> [number]',
    aliases: ['rm'],
    description: 'remove one limit, by the number that "show" gives it',
    flags: [siteFlag(), yesFlag()],
    examples: ['leasehold limits remove vision 2', 'leasehold limits remove --site 1'],
    run: remove,
  });
  add({
    usage: 'clear [project]',
    description: 'remove all of a project’s limits, or the site’s',
    flags: [siteFlag(), yesFlag()],
    examples: ['leasehold limits clear vision'],
    run: clear,
  });
}

async function list({ client, clock, print }: Session): Promise<void> {
  const items = [];
  const site = (await client.siteLimits.get()).limits;
  for (const { name, limits } of await collect(client.projects.all()))
    if (limits.length > 0) items.push(await client.projects.limits(name));
  const lines = [
    ...(site.length > 0 ? ['', ...siteLimitLines(site, clock)] : []),
    ...items.flatMap((usage) => ['', ...limitUsageLines(usage, clock)]),
  ].slice(1);
  print({ items, site }, () => (lines.length > 0 ? lines : 'No project that you may see has limits.'));
}

async function show(
  { client, clock, print }: Session,
  name: string,
  { user }: { user?: string } = {},
): Promise<void> {
  const usage = await client.projects.limits(name, { user });
  print(usage, () => limitUsageLines(usage, clock));
}

/** Adds the unit to amounts of bytes. A reply gives none, but a request must give one for a small amount. */
function withUnits(amounts: Amounts): Record<string, string | number> {
  return Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => [name, isByteClass(name) ? `${amount}B` : amount]),
  );
}

function requestFor({ concurrent, budget, ...rest }: Limit): LimitRequest {
  return {
    ...rest,
    concurrent: concurrent && withUnits(concurrent),
    budget: budget && { per: budget.per, hours: withUnits(budget.hours) },
  };
}

interface SiteFlags {
  readonly site?: boolean;
}

function siteFlag(): Option {
  return new Option(
    '--site',
    'in place of a project: the limits that bind every project, each counted apart',
  );
}

/** The limits of a project, or of the site. */
interface LimitList {
  readonly name: string;
  readonly limits: readonly Limit[];
  /** Stores a new list and shows it, unless someone else has changed this one since it was read. */
  store(limits: LimitRequest[]): Promise<void>;
}

async function limitListOf(
  session: Session,
  name: string | undefined,
  { site }: SiteFlags,
): Promise<LimitList> {
  const { client, clock, print } = session;
  if ((name === undefined) === !site) throw usageFailure('Name a project, or give --site for every project.');
  const { limits, version } = await (name === undefined
    ? client.siteLimits.get()
    : client.projects.get(name));
  const store = async (wanted: LimitRequest[]): Promise<void> => {
    if (name === undefined) {
      const stored = await client.siteLimits.put({ limits: wanted }, { ifMatch: version });
      return print(stored, () => siteLimitLines(stored.limits, clock));
    }
    await client.projects.update(name, { limits: wanted }, { ifMatch: version });
    await show(session, name);
  };
  return { name: name ?? 'the site', limits, store };
}

async function append(
  session: Session,
  name: string | undefined,
  { site, ...flags }: LimitFlags & SiteFlags,
): Promise<void> {
  const limit = limitFrom(flags, session.clock);
  const { limits, store } = await limitListOf(session, name, { site });
  await store([...limits.map(requestFor), limit]);
}

async function remove(
  session: Session,
  first: string,
  second: string | undefined,
  flags: ConfirmFlags & SiteFlags,
): Promise<void> {
  if (second === undefined && !flags.site)
    throw usageFailure('Name a project and a number, or give --site and a number.');
  const number = second ?? first;
  const index = parseForFlag('<number>', () => atLeast(1)(number)) - 1;
  const { name, limits, store } = await limitListOf(session, second && first, flags);
  const limit = limits[index];
  if (!limit) {
    const lister = flags.site ? 'list' : `show ${name}`;
    throw new Failure(
      'not-found',
      `${name} has no limit ${number}; "leasehold limits ${lister}" numbers them.`,
    );
  }
  await confirm(session, flags, `Remove "${limitText(limit, session.clock)}" from ${name}?`);
  await store(limits.toSpliced(index, 1).map(requestFor));
}

async function clear(
  session: Session,
  project: string | undefined,
  flags: ConfirmFlags & SiteFlags,
): Promise<void> {
  const { name, limits, store } = await limitListOf(session, project, flags);
  await confirm(session, flags, `Remove ${counted(limits.length, 'limit')} from ${name}?`);
  await store([]);
}

type Amount = [className: string, amount: string];

export interface LimitFlags extends Omit<LimitRequest, 'concurrent' | 'budget'> {
  readonly concurrent?: Amount[];
  readonly budget?: Amount[];
  readonly per?: string;
}

function amounts(text: string, previous: Amount[] = []): Amount[] {
  return [...previous, ...words(text).map(resource)];
}

function limitFlags(): Option[] {
  return [
    flag('--max-duration <duration>', 'the longest lease', once(duration)),
    flag('--max-ahead <duration>', 'how far ahead a lease may start', once(duration)),
    flag('--concurrent <class=amount>', 'the most held at once, such as hosts=4,gpu=16', amounts),
    flag('--budget <class=hours>', 'the most resource-hours in any --per, such as gpu=2000', amounts),
    flag('--per <duration>', 'the length of the budget’s window', once(duration)),
    flag('--release-if-idle <duration>', 'end a lease that has been idle for this long', once(duration)),
    whereFlag('providers'),
    new Option('--per-user', 'count each person apart'),
    flag('--exempt-within <duration>', 'waive it for a lease that ends this soon', once(duration)),
    flag(
      '--waivable-by <who>',
      'who may approve a request over it: admin (default), lead or nobody',
      once(oneOf(WAIVERS)),
    ),
    flag('--from <time>', 'bind only the part of a lease from this time on'),
    flag('--until <time>', 'bind only the part of a lease before this time'),
  ];
}

function limitFrom({ concurrent, budget, per, ...rest }: LimitFlags, clock: Clock): LimitRequest {
  const from = timeOf('--from', rest.from, clock);
  const hours = mapFrom(budget);
  if (!hours !== !per)
    throw usageFailure('Give --budget and --per together, such as --budget gpu=2000 --per 30d.');
  const limit = {
    ...rest,
    from: from?.text,
    until: timeOf('--until', rest.until, clock, from?.seconds)?.text,
    concurrent: mapFrom(concurrent),
    budget: hours && per ? { per, hours } : undefined,
  };
  if (LIMIT_RULES.some((rule) => limit[rule] !== undefined)) return limit;
  throw usageFailure('Say what to limit, such as --max-duration 7d. --help lists the flags.');
}
