import { type Command, Option } from 'commander';
import type { Invite, InviteRequest, Role } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { flag, mapFrom } from '../../terminal/flags.ts';
import { type Column, fields } from '../../terminal/output.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { addGroup, commandAdder } from '../command-tree.ts';
import { rolesText } from '../display/user.ts';
import { shortId } from '../display/values.ts';
import { expiry } from '../flags/time.ts';
import { formatInviteLink } from '../invite-link.ts';
import { findInvite } from '../lookup.ts';
import { createWithSecret, printList, type Session } from '../session.ts';
import { membershipFlag } from './users.ts';

interface InviteFlags extends Pick<InviteRequest, 'admin' | 'email' | 'login' | 'expires'> {
  readonly project?: readonly [project: string, role: Role][];
}

export function addInvitesCommand(program: Command, terminal: Terminal): void {
  const description = 'let people in with a link that works once';
  const add = commandAdder(
    addGroup(program, 'invites', description, 'leasehold invites create ada --project vision'),
    terminal,
  );
  add({
    usage: 'list',
    aliases: ['ls'],
    description: 'list the invites that can still be accepted',
    examples: ['leasehold invites list'],
    run: list,
  });
  add({
    usage: 'show <invite>',
    description: 'show an invite, by its user or the start of its id',
    examples: ['leasehold invites show ada'],
    run: show,
  });
  add({
    usage: 'create <user>',
    aliases: ['add'],
    description: 'invite a person under this name, or give a member a new sign-in link; it is printed once',
    flags: [
      membershipFlag(),
      new Option('--admin', 'make them an administrator'),
      flag('--email <address>', 'where notices go, if they are a new user'),
      flag('--login <account>', 'their account on the machines'),
      flag('--expires <when>', 'a duration such as 2d, or a time (default: 7d)'),
    ],
    examples: [
      'leasehold invites create ada --project vision=lead --expires 2d',
      'leasehold invites create ada',
    ],
    run: create,
  });
  add({
    usage: 'revoke <invite>',
    aliases: ['rm', 'remove'],
    description: 'stop a link from working, at once',
    examples: ['leasehold invites revoke ada'],
    run: revoke,
  });
}

async function list(session: Session): Promise<void> {
  const whenEmpty = 'No open invites. "leasehold invites create NAME" makes one.';
  await printList(session, session.client.invites.all(), () => inviteColumns(session.clock), whenEmpty);
}

async function show(session: Session, key: string): Promise<void> {
  const invite = await findInvite(session, key);
  session.print(invite, () => inviteDetails(invite, session.clock));
}

async function create(session: Session, user: string, flags: InviteFlags): Promise<void> {
  const { client, clock, url, print, hint } = session;
  const { secret = '', ...invite } = await createWithSecret(
    client.invites,
    {
      user,
      projects: mapFrom(flags.project),
      admin: flags.admin,
      email: flags.email,
      login: flags.login,
      expires: expiry(flags.expires, clock),
    },
    'secret',
  );
  const link = formatInviteLink({ url, secret });
  if (!invite.newUser) hint(`${user} exists already: whoever holds the link can sign in as them.`);
  if (!invite.newUser && flags.email)
    hint(`They keep their email: "leasehold users edit ${user} --email" changes it.`);
  hint(`Invited ${user} as ${invitedAsText(invite)}, until ${clock.withZone(invite.expires)}.`);
  hint('Send them this link, for "leasehold login LINK". It works once, and is shown only now:');
  print({ ...invite, link }, () => link);
}

async function revoke(session: Session, key: string): Promise<void> {
  const invite = await session.client.invites.delete((await findInvite(session, key)).id);
  session.print(invite, () => `Revoked the invite of ${invite.user}.`);
}

function invitedAsText({ admin, projects, newUser }: Invite): string {
  const offered = [admin && 'administrator', rolesText(projects)].filter(Boolean).join(', ');
  return offered || (newUser ? 'a user in no project' : 'the user that they are');
}

function inviteColumns(clock: Clock): Column<Invite>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'USER', cell: ({ user }) => user },
    { title: 'AS', cell: invitedAsText },
    { title: 'BY', cell: ({ invitedBy }) => invitedBy },
    { title: clock.columnTitle('EXPIRES'), cell: ({ expires }) => clock.local(expires) },
  ];
}

function inviteDetails(invite: Invite, clock: Clock): string[] {
  return fields([
    ['Invite', invite.id],
    ['User', `${invite.user} (${invite.newUser ? 'new' : 'exists'})`],
    ['As', invitedAsText(invite)],
    ['Email', invite.email],
    ['Login', invite.login],
    ['Invited by', invite.invitedBy],
    ['Created', clock.withDistance(invite.createdAt)],
    ['Expires', clock.withDistance(invite.expires)],
  ]);
}
