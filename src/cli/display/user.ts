import type { Me, Role, User } from '../../client/index.ts';
import { joinRoles, type Roles } from '../../model/people.ts';
import { type Column, type Field, fields } from '../../terminal/output.ts';

export function rolesText(projects: Readonly<Record<string, Role>>): string {
  return Object.entries(projects)
    .map(([project, role]) => `${role} of ${project}`)
    .join(', ');
}

function rightsText({ admin, projects }: Roles): string {
  return [admin && 'administrator', rolesText(projects)].filter(Boolean).join(', ') || 'in no project';
}

/** Names the caller and their roles, such as `ada (administrator, lead of vision)`. */
export function callerText(me: Me): string {
  return `${me.actor} (${rightsText(me)})`;
}

function effectiveRoles({ identity, ...byHand }: User): Roles {
  return joinRoles(identity ? [byHand, identity] : [byHand]);
}

function statusText(user: User): string {
  return [user.disabled ? 'disabled' : 'enabled', effectiveRoles(user).admin && 'administrator']
    .filter(Boolean)
    .join(', ');
}

export const USER_COLUMNS: readonly Column<User>[] = [
  { title: 'NAME', cell: ({ name }) => name },
  { title: 'STATUS', cell: statusText },
  { title: 'EMAIL', cell: ({ email }) => email ?? '', optional: true },
  { title: 'LOGIN', cell: ({ login }) => login ?? '', optional: true },
  { title: 'PROJECTS', cell: (user) => rolesText(effectiveRoles(user).projects) },
];

export function userDetails(user: User): string[] {
  const { identity } = user;
  return fields([
    ['User', user.name],
    ['Status', statusText(user)],
    ['Projects', rolesText(effectiveRoles(user).projects) || 'none'],
    ['Identity', identity ? `${identity.issuer}#${identity.subject}` : null],
    ['From groups', identity ? rightsText(identity) : null],
    ['Email', user.email],
    ['Notices to', user.noticeEmail],
    ['Mail zone', user.timeZone],
    ['Login', user.login],
    ...user.sshKeys.map((key): Field => ['SSH key', key]),
  ]);
}
