import type { Command } from 'commander';
import { collect, type Limit, type LimitRequest, type Project } from '../../client/index.ts';
import { isByteClass } from '../../model/values/amounts.ts';
import { Failure } from '../../terminal/failure.ts';
import { atLeast, flag, reading } from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { counted } from '../../terminal/text.ts';
import { type ConfirmFlags, confirm, yesFlag } from '../confirm.ts';
import { limitText, standingLines } from '../display/limits.ts';
import type { Amounts } from '../display/values.ts';
import { type LimitFlags, limitFlags, limitFrom } from '../flags/limits.ts';
import type { Session } from '../session.ts';
import { addGroup, commandsOf } from './group.ts';

export function addLimitsCommand(program: Command, terminal: Terminal): void {
  const description = 'see what a project may book and what is left, or set its limits';
  const add = commandsOf(addGroup(program, 'limits', description, 'leasehold limits'), terminal);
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
  const lines = items.flatMap((standing) => ['', ...standingLines(standing)]).slice(1);
  print({ items }, () => (lines.length > 0 ? lines : 'No project that you may see has limits.'));
}

async function show(
  { client, print }: Session,
  name: string,
  { user }: { user?: string } = {},
): Promise<void> {
  const standing = await client.projects.limits(name, { user });
  print(standing, () => standingLines(standing));
}

/** A reply's bytes have no unit, and a request must give one for a small amount. */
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

/** The list was worked out from this version of the project, so it must not land on another. */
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
  const index = reading('<number>', () => atLeast(1)(number)) - 1;
  const project = await session.client.projects.get(name);
  const standing = (await session.client.projects.limits(name)).items[index];
  if (!standing)
    throw new Failure(
      'not-found',
      `${name} has no limit ${number}; "leasehold limits show ${name}" numbers them.`,
    );
  await confirm(session, flags, `Remove "${limitText(standing)}" from ${name}?`);
  await store(session, project, project.limits.toSpliced(index, 1).map(requestFor));
}

async function clear(session: Session, name: string, flags: ConfirmFlags): Promise<void> {
  const project = await session.client.projects.get(name);
  await confirm(session, flags, `Remove ${counted(project.limits.length, 'limit')} from ${name}?`);
  await store(session, project, []);
}
