import type { Limit } from './limit.ts';

/** In rising order of what they allow. */
export const ROLES = ['reader', 'member', 'lead'] as const;

export type Role = (typeof ROLES)[number];

/** When a project last had a job started, as sequence numbers. The queue serves projects in turn by them. */
export interface Turns {
  /** As the head of a lane, latest first. */
  readonly led: readonly { readonly lane: string; readonly seq: number }[];
  readonly backfilled: number;
}

export interface Project {
  readonly name: string;
  readonly version: number;
  readonly limits: readonly Limit[];
  readonly turns: Turns | null;
}

export interface User {
  readonly name: string;
  readonly version: number;
  readonly projects: Readonly<Record<string, Role>>;
  readonly admin: boolean;
  readonly email: string | null;
  readonly login: string | null;
  readonly sshKeys: readonly string[];
  readonly disabled: boolean;
}

/** A person's token has `user`; a program's has `project` and `role`; a driver's has `driver` and `role`; an administrator's only `role`. */
export interface Token {
  readonly id: string;
  readonly version: number;
  /** SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly name: string | null;
  readonly user: string | null;
  readonly project: string | null;
  readonly role: Role | 'admin' | 'driver' | null;
  readonly driver: string | null;
  readonly createdAt: number;
  readonly expiresAt: number | null;
}

/** Who is asking, and what they may do at this moment. */
export interface Caller {
  /** The name in events: a user's, or `token:NAME`. */
  readonly actor: string;
  readonly user: string | null;
  readonly admin: boolean;
  readonly projects: Readonly<Record<string, Role>>;
  /** The name of the driver whose token it is. */
  readonly driver?: string;
}

/** The project that an administrator books in by default. It needs no creating. */
export const ADMIN_PROJECT = 'admin';

/** The actor of what Leasehold does by itself, and of what one project's request does to another's holdings. */
export const SYSTEM_ACTOR = 'system:scheduler';

export function roleIn(caller: Caller, project: string): Role | undefined {
  if (caller.admin) return 'lead';
  return Object.hasOwn(caller.projects, project) ? caller.projects[project] : undefined;
}
