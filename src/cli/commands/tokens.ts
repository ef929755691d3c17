import type { Command } from 'commander';
import type { Token, TokenRequest } from '../../client/index.ts';
import { installLine, isLoopback } from '../../model/host-commands.ts';
import { ROLES } from '../../model/people.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag, once, oneOf } from '../../terminal/flags.ts';
import { type Column, fields } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { shortId, titleOf } from '../display/values.ts';
import { expiry } from '../flags/time.ts';
import { findToken } from '../lookup.ts';
import { createWithSecret, printList, type Session } from '../session.ts';

type TokenFlags = Omit<TokenRequest, 'timeZone'>;

export function addTokensCommand(program: Command, terminal: Terminal): void {
  const description = 'make and revoke the secrets that people and programs log in with';
  const add = commandAdder(
    addGroup(program, 'tokens', description, 'leasehold tokens create --user ada'),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list tokens, without their secrets',
    flags: [flag('--user <name>', 'only this person’s'), flag('-p, --project <name>', 'only this project’s')],
    examples: ['leasehold tokens list --user ada'],
    run: list,
  });
  add({
    usage: 'show <token>',
    description: 'show a token, by its name or the start of its id',
    examples: ['leasehold tokens show ci'],
    run: show,
  });
  add({
    usage: 'create',
    aliases: ['add'],
    description: 'make a token, by default for yourself; its secret is printed once',
    flags: [
      flag('--user <name>', 'for a person, with their roles').conflicts(['project', 'role']),
      flag('-p, --project <name>', 'for a program in this project'),
      flag(
        '--role <role>',
        'reader, member (the default) or lead of the project; or admin',
        once(oneOf([...ROLES, 'admin'])),
      ),
      flag('--driver <name>', 'for the agent or driver of this name').conflicts(['user', 'project', 'role']),
      flag('--name <name>', 'a name to call it by in other commands'),
      flag('--expires <when>', 'a duration such as 90d, or a time (default: never)'),
    ],
    examples: [
      'leasehold tokens create --user ada --expires 90d',
      'leasehold tokens create --project vision --name ci > token.txt',
      '# This also prints the line that sets up a host:',
      'leasehold tokens create --driver lab',
    ],
    run: create,
  });
  add({
    usage: 'revoke <token>',
    aliases: ['rm', 'remove'],
    description: 'stop a token from working, at once',
    examples: ['leasehold tokens revoke ci'],
    run: revoke,
  });
}

async function list(session: Session, { user, project }: TokenFlags): Promise<void> {
  const tokens = session.client.tokens.all({ user, project });
  const whenEmpty = 'No tokens found. "leasehold tokens create" makes one.';
  await printList(session, tokens, () => tokenColumns(session.clock), whenEmpty);
}

async function show(session: Session, key: string): Promise<void> {
  const token = await findToken(session, key);
  session.print(token, () => tokenDetails(token, session.clock));
}

async function create({ client, clock, print, hint, url }: Session, flags: TokenFlags): Promise<void> {
  const { user, project, driver, name } = flags;
  const role = flags.role ?? (driver ? 'driver' : project === undefined ? undefined : 'member');
  const token = await createWithSecret(
    client.tokens,
    {
      user,
      project,
      role,
      driver,
      name,
      expires: expiry(flags.expires, clock),
    },
    'token',
  );
  const until = token.expires === null ? '' : `, until ${clock.withZone(token.expires)}`;
  hint(`Token ${titleOf(token)} acts as ${subjectText(token)}${until}. Its secret is shown only now:`);
  print(token, () => token.token ?? '');
  if (token.driver === null) return;
  hint('To set up a Linux host, paste this there. Add --dry-run to look first:');
  hint(installLine(url, token.token ?? ''));
  if (isLoopback(url)) hint(`Other machines cannot reach ${url}; put the server’s own address in its place.`);
}

async function revoke(session: Session, key: string): Promise<void> {
  const token = await session.client.tokens.delete((await findToken(session, key)).id);
  session.print(token, () => `Revoked token ${titleOf(token)}.`);
}

function subjectText({ user, project, role, driver }: Token): string {
  if (driver !== null) return `the driver ${driver}`;
  if (user !== null) return `user ${user}`;
  return project === null ? 'an administrator' : `a ${role} of ${project}`;
}

function tokenColumns(clock: Clock): Column<Token>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => name ?? '' },
    { title: 'ACTS AS', cell: subjectText },
    { title: clock.columnTitle('CREATED'), cell: ({ createdAt }) => clock.local(createdAt) },
    { title: 'EXPIRES', cell: ({ expires }) => (expires === null ? 'never' : clock.local(expires)) },
  ];
}

function tokenDetails(token: Token, clock: Clock): string[] {
  return fields([
    ['Token', token.id],
    ['Name', token.name],
    ['Acts as', subjectText(token)],
    ['Created', clock.withDistance(token.createdAt)],
    ['Expires', token.expires === null ? 'never' : clock.withDistance(token.expires)],
  ]);
}
