import type { Limit } from './limit.ts';

/** The roles, from the one that allows least to the one that allows most. */
export const ROLES = ['reader', 'member', 'lead'] as const;

export type Role = (typeof ROLES)[number];

/** When a person last had a job started, as a sequence number. A null `user` is the project's programs. */
export interface PersonTurn {
  readonly user: string | null;
  readonly seq: number;
}

/** When a project and its people last had a job started as the head of one queue group, whose key is `lane`. */
export interface GroupTurns {
  readonly lane: string;
  readonly seq: number;
  readonly people?: readonly PersonTurn[];
  /** The serial of a job whose turn has come, and that keeps it until it starts. */
  readonly keptFor?: number;
}

/** When a project last had a job started. Among equal shares, the queue serves in turn by these. Lists are latest first. */
export interface Turns {
  readonly led: readonly GroupTurns[];
  readonly backfilled: number;
  readonly backfilledBy?: readonly PersonTurn[];
}

export interface Project {
  readonly name: string;
  readonly version: number;
  readonly limits: readonly Limit[];
  /** The account on the machines for the project's leases and jobs that have no user. */
  readonly login: string | null;
  /** Where the notices go of the leases and jobs that have no user. */
  readonly email: string | null;
  readonly turns: Turns | null;
}

/** What someone may do: a role in each of their projects, or everything. */
export interface Roles {
  readonly projects: Readonly<Record<string, Role>>;
  readonly admin: boolean;
}

/** Who a user is at an external identity provider, and the roles that it last gave them. */
export interface Identity extends Roles {
  readonly issuer: string;
  readonly subject: string;
  /** The time at which the identity provider gave these roles. */
  readonly issuedAt: number;
  /**
   * After this time the user's Leasehold tokens stop working until they sign in again. It is null until their
   * first sign-in.
   */
  readonly trustedUntil: number | null;
}

/**
 * A person. `projects` and `admin` are what an administrator granted, and `rolesOf` adds the identity's
 * roles.
 */
export interface User {
  readonly name: string;
  readonly version: number;
  readonly projects: Readonly<Record<string, Role>>;
  readonly admin: boolean;
  /** The address that an administrator or the identity provider vouches for. Sign-in links and imports go by it. */
  readonly email: string | null;
  /** Where the person wants their notices, in place of `email`. Nobody has checked it, so it identifies nobody. */
  readonly noticeEmail: string | null;
  /** The zone of the times in their mail. */
  readonly timeZone: string | null;
  readonly login: string | null;
  readonly sshKeys: readonly string[];
  readonly disabled: boolean;
  readonly identity: Identity | null;
}

/** Who is asking, and what they may do at this moment. */
export interface Caller {
  /** The caller's name in events: a user's name, or `token:NAME`. */
  readonly actor: string;
  readonly user: string | null;
  readonly admin: boolean;
  readonly projects: Readonly<Record<string, Role>>;
  /** The name of the driver whose token it is. */
  readonly driver?: string;
}

/** The project that an administrator books in by default. It exists without being created. */
export const ADMIN_PROJECT = 'admin';

/** The actor of what Leasehold does by itself, and of what one project's request does to another's holdings. */
export const SYSTEM_ACTOR = 'system:scheduler';

export function roleIn(caller: Caller, project: string): Role | undefined {
  if (caller.admin) return 'lead';
  return Object.hasOwn(caller.projects, project) ? caller.projects[project] : undefined;
}

/** Returns the account on the machines of a lease, job or grant: its user's, or its project's if it has no user. */
export function loginOf(
  { user, project }: { readonly user: string | null; readonly project: string },
  { users, projects }: { users: ReadonlyMap<string, User>; projects: ReadonlyMap<string, Project> },
): string | null {
  return (user === null ? projects.get(project) : users.get(user))?.login ?? null;
}

export function identityKey({ issuer, subject }: Pick<Identity, 'issuer' | 'subject'>): string {
  return JSON.stringify([issuer, subject]);
}

/** Joins sets of roles, keeping the highest role in each project. */
export function joinRoles(all: readonly Roles[]): Roles {
  const rising = all
    .flatMap(({ projects }) => Object.entries(projects))
    .sort(([, a], [, b]) => ROLES.indexOf(a) - ROLES.indexOf(b));
  return { projects: Object.fromEntries(rising), admin: all.some(({ admin }) => admin) };
}

export function rolesOf(user: User): Roles {
  return user.identity ? joinRoles([user, user.identity]) : user;
}
