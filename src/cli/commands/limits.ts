import { type Command, Option } from 'commander';
import {
  collect,
  type Limit,
  type LimitRequest,
  type LimitStanding,
  type Project,
  type Standing,
} from '../../client/index.ts';
import { LIMIT_RULES } from '../../model/limit.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import {
  atLeast,
  duration,
  flag,
  mapFrom,
  once,
  parseForFlag,
  resource,
  whereFlag,
  words,
} from '../../terminal/flags.ts';
import { table } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { type Amounts, amountText, durationText, hoursText } from '../display/values.ts';
import { type ConfirmFlags, confirm, type Session, yesFlag } from '../session.ts';

export function addLimitsCommand(program: Command, terminal: Terminal): void {
  const description = 'see what a project may book and what is left, or set its limits';
  const add = commandAdder(addGroup(program, 'limits', description, 'leasehold limits'), terminal);
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'show the limits of each project that you may see',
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
    usage: 'add <project>',
    description: 'add a limit; the leases that exist keep what they have',
    flags: limitFlags(),
    examples: [
      'leasehold limits add vision --max-duration 7d --max-ahead 90d',
      'leasehold limits add vision --where model=H100 --budget gpu=2000 --per 30d --exempt-within 24h',
      'leasehold limits add vision --per-user --concurrent hosts=4,gpu=16',
    ],
    run: append,
  });
  add({
    usage: 'remove <project> <number>',
    aliases: ['rm'],
    description: 'remove one limit, by the number that "show" gives it',
    flags: [yesFlag()],
    examples: ['leasehold limits remove vision 2'],
    run: remove,
  });
  add({
    usage: 'clear <project>',
    description: 'remove all of a project’s limits',
    flags: [yesFlag()],
    examples: ['leasehold limits clear vision'],
    run: clear,
  });
}

async function list({ client, print }: Session): Promise<void> {
  const items = [];
  for (const { name, limits } of await collect(client.projects.all()))
    if (limits.length > 0) items.push(await client.projects.limits(name));
  const lines = items.flatMap((usage) => ['', ...limitUsageLines(usage)]).slice(1);
  print({ items }, () => (lines.length > 0 ? lines : 'No project that you may see has limits.'));
}

async function show(
  { client, print }: Session,
  name: string,
  { user }: { user?: string } = {},
): Promise<void> {
  const usage = await client.projects.limits(name, { user });
  print(usage, () => limitUsageLines(usage));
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

/** Stores the limits, unless the project has changed since the version from which the list was made. */
async function store(session: Session, { name, version }: Project, limits: LimitRequest[]): Promise<void> {
  await session.client.projects.update(name, { limits }, { ifMatch: version });
  await show(session, name);
}

async function append(session: Session, name: string, flags: LimitFlags): Promise<void> {
  const limit = limitFrom(flags);
  const project = await session.client.projects.get(name);
  await store(session, project, [...project.limits.map(requestFor), limit]);
}

async function remove(session: Session, name: string, number: string, flags: ConfirmFlags): Promise<void> {
  const index = parseForFlag('<number>', () => atLeast(1)(number)) - 1;
  const project = await session.client.projects.get(name);
  const usage = (await session.client.projects.limits(name)).items[index];
  if (!usage)
    throw new Failure(
      'not-found',
      `${name} has no limit ${number}; "leasehold limits show ${name}" numbers them.`,
    );
  await confirm(session, flags, `Remove "${limitText(usage)}" from ${name}?`);
  await store(session, project, project.limits.toSpliced(index, 1).map(requestFor));
}

async function clear(session: Session, name: string, flags: ConfirmFlags): Promise<void> {
  const project = await session.client.projects.get(name);
  await confirm(session, flags, `Remove ${counted(project.limits.length, 'limit')} from ${name}?`);
  await store(session, project, []);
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
  ];
}

function limitFrom({ concurrent, budget, per, ...rest }: LimitFlags): LimitRequest {
  const hours = mapFrom(budget);
  if (!hours !== !per)
    throw usageFailure('Give --budget and --per together, such as --budget gpu=2000 --per 30d.');
  const limit = {
    ...rest,
    concurrent: mapFrom(concurrent),
    budget: hours && per ? { per, hours } : undefined,
  };
  if (LIMIT_RULES.some((rule) => limit[rule] !== undefined)) return limit;
  throw usageFailure('Say what to limit, such as --max-duration 7d. --help lists the flags.');
}

interface Rule {
  readonly text: string;
  readonly taken?: string;
  readonly left?: string;
}

function span(iso: string): string {
  return durationText(iso) || '0s';
}

function rulesOf({ limit, concurrent, budget }: LimitStanding): Rule[] {
  const { maxDuration, maxAhead, releaseIfIdle } = limit;
  return [
    ...(maxDuration ? [{ text: `lasts at most ${span(maxDuration)}` }] : []),
    ...(maxAhead ? [{ text: `starts at most ${span(maxAhead)} ahead` }] : []),
    ...(releaseIfIdle ? [{ text: `released after ${span(releaseIfIdle)} idle` }] : []),
    ...concurrent.map(({ class: name, allowed, held, left }) => ({
      text: `${amountText(name, allowed)} ${name} at once`,
      taken: `${amountText(name, held)} held`,
      left: amountText(name, left),
    })),
    ...budget.map(({ class: name, allowed, spent, booked, left }) => ({
      text: `${hoursText(name, allowed)} hours of ${name} per ${durationText(limit.budget?.per ?? null)}`,
      taken: `${hoursText(name, spent)} spent, ${hoursText(name, booked)} booked`,
      left: hoursText(name, left),
    })),
  ];
}

function scopeOf({ limit: { where, perUser, exemptWithin } }: LimitStanding): string {
  const exemption = exemptWithin && `unless it ends within ${span(exemptWithin)}`;
  return [perUser && 'per user', where && `on ${where}`, exemption].filter(Boolean).join(', ');
}

/** Describes a limit in one line. */
function limitText(usage: LimitStanding): string {
  return [...rulesOf(usage).map(({ text }) => text), scopeOf(usage)].filter(Boolean).join(', ');
}

function limitUsageLines({ project, user, items }: Standing): string[] {
  if (items.length === 0) return [`${project} has no limits.`];
  const rows = items.flatMap((item, index) =>
    rulesOf(item).map((rule) => ({ ...rule, number: String(index + 1), scope: scopeOf(item) })),
  );
  const share = items.some(({ limit }) => limit.perUser) ? ` (per user: for ${user ?? 'its programs'})` : '';
  return [
    `Limits of ${project}${share}`,
    '',
    ...table(rows, [
      { title: '#', cell: ({ number }) => number },
      { title: 'LIMIT', cell: ({ text }) => text },
      { title: 'TAKEN', cell: ({ taken = '' }) => taken, optional: true },
      { title: 'LEFT', cell: ({ left = '' }) => left, align: 'right', optional: true },
      { title: 'APPLIES', cell: ({ scope }) => scope, optional: true },
    ]),
  ];
}
