import { type Command, Option } from 'commander';
import { LeaseholdError, type Role, type User, type UserPatchRequest } from '../../client/index.ts';
import { ROLES } from '../../model/people.ts';
import { ParseError } from '../../model/refusal.ts';
import {
  each,
  flag,
  mapFrom,
  once,
  oneOf,
  pair,
  patchFrom,
  requireChange,
  words,
} from '../../terminal/flags.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { USER_COLUMNS, userDetails } from '../display/user.ts';
import { changedKeys, readKeys } from '../flags/ssh-keys.ts';
import { requireAbsent } from '../lookup.ts';
import { type ConfirmFlags, confirm, printList, type Session, yesFlag } from '../session.ts';
import { addUsersImport } from './users-import.ts';

export function addUsersCommand(program: Command, terminal: Terminal): void {
  const description = 'manage people and their roles';
  const add = commandAdder(
    addGroup(program, 'users', description, 'leasehold users add ada --project vision'),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list users',
    examples: ['leasehold users list'],
    run: list,
  });
  add({
    usage: 'show <name>',
    description: 'show a user',
    examples: ['leasehold users show ada'],
    run: show,
  });
  add({
    usage: 'add <name>',
    aliases: ['create'],
    description: 'add a user',
    flags: userFlags(),
    examples: ['leasehold users add ada --project vision=lead --project speech --email ada@example.org'],
    run: create,
  });
  addUsersImport(add);
  add({
    usage: 'edit <name>',
    description:
      'change what you name, and keep the rest; "" removes an address, a zone, a login or an identity',
    flags: [
      ...userFlags(),
      flag('--notice-email <address>', 'where their notices go; people may set their own'),
      flag('--mail-zone <zone>', 'the IANA zone of the times in their mail; people may set their own'),
      new Option('--no-admin', 'make them an ordinary user'),
      flag('--remove-project <name>', 'take them out of a project (repeatable)', words),
      flag(
        '--remove-ssh-key <key>',
        'remove a key, given whole or by its comment (repeatable)',
        each(String),
      ),
      flag('--identity <issuer#subject>', 'bind them to a person at the identity provider', once(identityOf)),
      new Option('--disable', 'stop their tokens and release what they hold').conflicts('enable'),
      new Option('--enable', 'let them in again'),
      yesFlag(),
    ],
    examples: [
      'leasehold users edit ada --ssh-key ~/.ssh/id_ed25519.pub',
      'leasehold users edit ada --notice-email ada@example.net --mail-zone Europe/Paris',
      'leasehold users edit ada --disable',
    ],
    run: edit,
  });
  add({
    usage: 'remove <name>',
    aliases: ['rm', 'delete'],
    description: 'remove a user and their tokens, and release what they hold',
    flags: [yesFlag()],
    examples: ['leasehold users remove ada'],
    run: remove,
  });
}

async function list(session: Session): Promise<void> {
  const whenEmpty = 'No users yet. "leasehold users add NAME" makes one.';
  await printList(session, session.client.users.all(), () => USER_COLUMNS, whenEmpty);
}

async function show({ client, print }: Session, name: string): Promise<void> {
  const user = await client.users.get(name);
  print(user, () => userDetails(user));
}

function report({ print }: Session, verb: string, user: User): void {
  print(user, () => [`${verb} user ${user.name}.`, '', ...userDetails(user)]);
}

async function create(session: Session, name: string, flags: UserFlags): Promise<void> {
  const { users } = session.client;
  const { admin, email, login } = flags;
  const body = {
    projects: mapFrom(flags.project),
    admin,
    email,
    login,
    sshKeys: await readKeys(session.terminal, flags.sshKey),
  };
  await requireAbsent(users.get(name), `${name} exists already. Change them with "leasehold users edit".`);
  report(session, 'Added', await users.put(name, body));
  session.hint(`To let them log in: leasehold invites create ${name}`);
}

async function edit(session: Session, name: string, flags: EditFlags): Promise<void> {
  const { users } = session.client;
  const { sshKeys, version } = await users.get(name);
  const patch = {
    projects: patchFrom(flags.project, flags.removeProject),
    admin: flags.admin,
    email: flags.email === '' ? null : flags.email,
    noticeEmail: flags.noticeEmail === '' ? null : flags.noticeEmail,
    timeZone: flags.mailZone === '' ? null : flags.mailZone,
    login: flags.login === '' ? null : flags.login,
    sshKeys: await changedKeys(session.terminal, sshKeys, flags.sshKey, flags.removeSshKey),
    identity: flags.identity === '' ? null : flags.identity,
    disabled: flags.enable ? false : flags.disable,
  };
  requireChange(patch, '--project, --notice-email or --mail-zone');
  if (flags.disable) await confirm(session, flags, `Disable ${name}, and end their leases and jobs?`);
  const changed = await users.update(name, patch, { ifMatch: version }).catch((error: unknown) => {
    if (flags.email !== undefined && error instanceof LeaseholdError && error.code === 'forbidden')
      session.hint('To have your own notices mailed elsewhere, use --notice-email.');
    throw error;
  });
  report(session, 'Changed', changed);
}

async function remove(session: Session, name: string, flags: ConfirmFlags): Promise<void> {
  await confirm(session, flags, `Remove ${name}, and end their leases and jobs?`);
  session.print(await session.client.users.delete(name), () => `Removed user ${name}.`);
}

export interface UserFlags {
  readonly project?: readonly [project: string, role: Role][];
  readonly admin?: boolean;
  readonly email?: string;
  readonly login?: string;
  readonly sshKey?: readonly string[];
}

interface EditFlags extends UserFlags, ConfirmFlags {
  readonly noticeEmail?: string;
  readonly mailZone?: string;
  readonly removeProject?: readonly string[];
  readonly removeSshKey?: readonly string[];
  readonly identity?: UserPatchRequest['identity'] | '';
  readonly disable?: boolean;
  readonly enable?: boolean;
}

function membership(text: string): [project: string, role: Role] {
  const [project, role] = text.includes('=') ? pair(text, 'vision=lead') : [text, 'member'];
  return [project, oneOf(ROLES)(role)];
}

export function membershipFlag(): Option {
  return flag(
    '-p, --project <name[=role]>',
    'a project, as reader, member (the default) or lead (repeatable)',
    each(membership),
  );
}

/** Reads `ISSUER#SUBJECT`. An issuer's URL has no fragment, so the first # ends it. */
function identityOf(text: string): EditFlags['identity'] {
  const [, issuer, subject] = /^([^#]+)#(.+)$/.exec(text) ?? [];
  if (issuer && subject) return { issuer, subject };
  if (text === '') return text;
  throw new ParseError('write it as ISSUER#SUBJECT, as "leasehold users show" does');
}

function userFlags(): Option[] {
  return [
    membershipFlag(),
    new Option('--admin', 'make them an administrator'),
    flag('--email <address>', 'their address, for notices and sign-in links (administrators)'),
    flag('--login <account>', 'their account on the machines'),
    flag('--ssh-key <key>', 'add a public key, or a file of them (repeatable)', each(String)),
  ];
}
