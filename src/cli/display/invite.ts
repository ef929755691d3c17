import type { Invite } from '../../client/index.ts';
import type { Clock } from '../../terminal/clock.ts';
import { type Column, fields } from '../../terminal/output.ts';
import { rolesText } from './people.ts';
import { shortId } from './title.ts';

export function offerText({ admin, projects, newUser }: Invite): string {
  const offered = [admin && 'administrator', rolesText(projects)].filter(Boolean).join(', ');
  return offered || (newUser ? 'a user in no project' : 'the user that they are');
}

export function inviteColumns(clock: Clock): Column<Invite>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'USER', cell: ({ user }) => user },
    { title: 'AS', cell: offerText },
    { title: 'BY', cell: ({ invitedBy }) => invitedBy },
    { title: clock.titled('EXPIRES'), cell: ({ expires }) => clock.local(expires) },
  ];
}

export function inviteDetails(invite: Invite, clock: Clock): string[] {
  return fields([
    ['Invite', invite.id],
    ['User', `${invite.user} (${invite.newUser ? 'new' : 'exists'})`],
    ['As', offerText(invite)],
    ['Email', invite.email],
    ['Login', invite.login],
    ['Invited by', invite.invitedBy],
    ['Created', clock.described(invite.createdAt)],
    ['Expires', clock.described(invite.expires)],
  ]);
}
