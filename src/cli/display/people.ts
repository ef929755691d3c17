import type { Me, Role, Token, User } from '../../client/index.ts';
import { type Column, type Field, fields } from '../output/table.ts';
import type { Clock } from '../time/clock.ts';
import { shortId } from './title.ts';

export function rolesText(projects: Readonly<Record<string, Role>>): string {
  return Object.entries(projects)
    .map(([project, role]) => `${role} of ${project}`)
    .join(', ');
}

/** `ada (administrator, lead of vision)`. */
export function callerText({ actor, admin, projects }: Me): string {
  const rights = [admin && 'administrator', rolesText(projects)].filter(Boolean);
  return `${actor} (${rights.join(', ') || 'in no project'})`;
}

function standing({ admin, disabled }: User): string {
  return [disabled ? 'disabled' : 'enabled', admin && 'administrator'].filter(Boolean).join(', ');
}

export const USER_COLUMNS: readonly Column<User>[] = [
  { title: 'NAME', cell: ({ name }) => name },
  { title: 'STATUS', cell: standing },
  { title: 'EMAIL', cell: ({ email }) => email ?? '', optional: true },
  { title: 'LOGIN', cell: ({ login }) => login ?? '', optional: true },
  { title: 'PROJECTS', cell: ({ projects }) => rolesText(projects) },
];

export function userDetails(user: User): string[] {
  return fields([
    ['User', user.name],
    ['Status', standing(user)],
    ['Projects', rolesText(user.projects) || 'none'],
    ['Email', user.email],
    ['Login', user.login],
    ...user.sshKeys.map((key): Field => ['SSH key', key]),
  ]);
}

export function subjectText({ user, project, role, driver }: Token): string {
  if (driver !== null) return `the driver ${driver}`;
  if (user !== null) return `user ${user}`;
  return project === null ? 'an administrator' : `a ${role} of ${project}`;
}

export function tokenColumns(clock: Clock): Column<Token>[] {
  return [
    { title: 'ID', cell: ({ id }) => shortId(id) },
    { title: 'NAME', cell: ({ name }) => name ?? '' },
    { title: 'ACTS AS', cell: subjectText },
    { title: clock.titled('CREATED'), cell: ({ createdAt }) => clock.local(createdAt) },
    { title: 'EXPIRES', cell: ({ expires }) => (expires === null ? 'never' : clock.local(expires)) },
  ];
}

export function tokenDetails(token: Token, clock: Clock): string[] {
  return fields([
    ['Token', token.id],
    ['Name', token.name],
    ['Acts as', subjectText(token)],
    ['Created', clock.described(token.createdAt)],
    ['Expires', token.expires === null ? 'never' : clock.described(token.expires)],
  ]);
}
