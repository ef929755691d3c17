import { type Moment, resolveMoment } from '../model/instants.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../model/patch.ts';
import {
  ADMIN_PROJECT,
  type Caller,
  type Identity,
  identityKey,
  type Project,
  type Role,
  type Roles,
  rolesOf,
  type Token,
  type User,
} from '../model/people.ts';
import { invalid, Refusal } from '../model/refusal.ts';
import { findProject, notFound, requireAdmin, requireProject, requireVersion } from './access.ts';
import { releaseLease } from './leasing/lifecycle.ts';
import { endJob } from './lending/runs.ts';
import type { Stored } from './providers/commands.ts';
import type { Draft, View } from './state/draft.ts';
import { mayKeep, removeSubscriptions } from './subscriptions.ts';

type UserFields = Omit<User, 'name' | 'version' | 'identity'>;

type Subject = Pick<Identity, 'issuer' | 'subject'>;

export type UserInput = Fields<UserFields>;
export type UserPatch = Fields<
  Omit<UserFields, 'projects'> & { projects: MapPatch<Role>; identity: Subject | null }
>;

export type Expiry = Moment | { readonly afterSeconds: number };

/** With neither `user` nor `role`, a person asks for a token of their own. */
export interface TokenInput
  extends Fields<{
    name: string;
    user: string;
    project: string;
    role: Role | 'admin' | 'driver';
    driver: string;
  }> {
  readonly hash: string;
  readonly expires?: Expiry | undefined;
}

export const NEW_USER: UserFields = {
  projects: {},
  admin: false,
  email: null,
  login: null,
  sshKeys: [],
  disabled: false,
};

function revokeTokens(draft: Draft, isRevoked: (token: Token) => boolean): void {
  for (const token of [...draft.state.records.tokens.values()].filter(isRevoked))
    draft.remove('tokens', token);
}

export type ProjectInput = Fields<{ limits: Project['limits'] | null }>;

export function putProject(
  draft: Draft,
  caller: Caller,
  name: string,
  input: ProjectInput = {},
): Stored<Project> {
  requireAdmin(caller, 'manage projects');
  const limits = input.limits ?? [];
  const stored = findProject(draft, name);
  if (!stored)
    return { record: draft.put('projects', { name, version: 1, limits, turns: null }), created: true };
  return {
    record: isSame(limits, stored.limits) ? stored : draft.revise('projects', { ...stored, limits }),
    created: false,
  };
}

export function patchProject(draft: Draft, caller: Caller, name: string, { limits }: ProjectInput): Project {
  requireAdmin(caller, 'manage projects');
  const stored = findProject(draft, name);
  if (!stored) throw notFound('project', name);
  return limits === undefined ? stored : putProject(draft, caller, name, { limits }).record;
}

function without<T extends Roles>(roles: T, project: string): T {
  return { ...roles, projects: mergeMap(roles.projects, { [project]: null }) };
}

/** Removes a project that holds nothing, with its tokens, subscriptions and memberships. Its finished records stay. */
export function deleteProject(draft: Draft, caller: Caller, name: string): Project {
  requireAdmin(caller, 'manage projects');
  if (name === ADMIN_PROJECT)
    throw new Refusal('conflict', `Administrators book in ${name} by default, so it cannot be removed`);
  const project = findProject(draft, name);
  if (!project) throw notFound('project', name);
  const live = draft.state.liveCount(name);
  if (live > 0)
    throw new Refusal('conflict', `${name} has ${live} unfinished lease(s) or job(s); release them first`);
  const owned = draft.state.inventory.ownedBy(name);
  if (owned[0]) {
    throw new Refusal(
      'conflict',
      `${name} owns ${owned.length} provider(s), such as ${owned[0].name}; give them another owner, or none, first`,
    );
  }
  revokeTokens(draft, (token) => token.project === name);
  removeSubscriptions(draft, (subscription) => subscription.project === name);
  for (const user of [...draft.state.records.users.values()]) {
    if (!Object.hasOwn(rolesOf(user).projects, name)) continue;
    draft.revise('users', {
      ...without(user, name),
      identity: user.identity && without(user.identity, name),
    });
  }
  draft.remove('projects', project);
  return project;
}

function releaseHoldings(draft: Draft, name: string): void {
  const { leases, jobs } = draft.state.records;
  for (const job of [...jobs.values()].filter(({ user }) => user === name)) {
    endJob(draft, job, 'cancelled', 'its user was disabled');
  }
  for (const lease of [...leases.values()].filter(({ user }) => user === name)) releaseLease(draft, lease);
}

export function storeUser(draft: Draft, stored: User | undefined, user: User): User {
  for (const project in user.projects) requireProject(draft, `projects.${project}`, project);
  if (!stored) return draft.put('users', user);
  if (isSame(user, stored)) return stored;
  if (user.disabled && !stored.disabled) releaseHoldings(draft, user.name);
  removeSubscriptions(draft, (each) => each.user === user.name && !mayKeep(user, each));
  return draft.revise('users', user);
}

export function putUser(draft: Draft, caller: Caller, name: string, input: UserInput): Stored<User> {
  requireAdmin(caller, 'manage users');
  const stored = draft.state.records.users.get(name);
  const user = withFields<User>(
    { ...NEW_USER, name, version: stored?.version ?? 1, identity: stored?.identity ?? null },
    input,
  );
  return { record: storeUser(draft, stored, user), created: !stored };
}

function storedUser(draft: Draft, name: string): User {
  const user = draft.state.records.users.get(name);
  if (!user) throw notFound('user', name);
  return user;
}

/** A new identity has no roles until its issuer gives some. */
function boundTo({ state }: Draft, user: User, subject: Subject): Identity | null {
  const holder = state.usersByIdentity.get(identityKey(subject));
  if (!holder) return { ...subject, projects: {}, admin: false, issuedAt: 0, trustedUntil: null };
  if (holder.name === user.name) return user.identity;
  throw new Refusal('conflict', `That identity is ${holder.name}'s; remove or unbind that user first`);
}

/** An administrator may change any field; a person, their own SSH keys. */
export function patchUser(
  draft: Draft,
  caller: Caller,
  name: string,
  patch: UserPatch,
  ifVersion?: number,
): User {
  const onlyKeys = Object.entries(patch).every(
    ([field, value]) => field === 'sshKeys' || value === undefined,
  );
  if (caller.user !== name || !onlyKeys) requireAdmin(caller, 'change a user, apart from your own sshKeys');
  const stored = storedUser(draft, name);
  requireVersion(stored, ifVersion);
  return storeUser(
    draft,
    stored,
    withFields(stored, {
      ...patch,
      projects: mergeMap(stored.projects, patch.projects),
      identity: patch.identity && boundTo(draft, stored, patch.identity),
    }),
  );
}

/** Removes a user with their tokens and subscriptions, and releases what they hold. */
export function deleteUser(draft: Draft, caller: Caller, name: string): User {
  requireAdmin(caller, 'manage users');
  const user = storedUser(draft, name);
  releaseHoldings(draft, name);
  revokeTokens(draft, (token) => token.user === name);
  removeSubscriptions(draft, (subscription) => subscription.user === name);
  draft.remove('users', user);
  return user;
}

function checkSubject(
  draft: Draft,
  { user, project, role, driver }: Pick<Token, 'user' | 'project' | 'role' | 'driver'>,
): void {
  if ((role === 'driver') !== (driver !== null)) {
    throw invalid('driver', 'give the role "driver" and the name of the driver together');
  } else if (user !== null) {
    if (role !== null || project !== null)
      throw invalid('user', "a person's token takes their roles; leave out project and role");
    if (!draft.state.records.users.has(user))
      throw invalid('user', `there is no user ${JSON.stringify(user)}; create them first`);
  } else if (role === null) {
    throw invalid('role', 'give a user, a project and a role, or the role "admin"');
  } else if (role === 'admin' || role === 'driver') {
    if (project !== null)
      throw invalid('project', `a token with the role ${role} belongs to no project; leave it out`);
  } else if (project === null) {
    throw invalid('project', `name the project in which the token is a ${role}`);
  } else requireProject(draft, 'project', project);
}

export function resolveExpiry({ now }: View, expires: Expiry): number {
  const expiresAt = typeof expires === 'object' ? now + expires.afterSeconds : resolveMoment(expires, now);
  if (expiresAt <= now) throw invalid('expires', 'it is not in the future; choose a later time');
  return expiresAt;
}

export function createToken(draft: Draft, caller: Caller, input: TokenInput): Token {
  const { project = null, role = null, driver = null, name = null, hash, expires } = input;
  const user = input.user ?? (role === null && project === null ? caller.user : null);
  if (user === null || user !== caller.user) requireAdmin(caller, 'make a token for anyone but yourself');
  checkSubject(draft, { user, project, role, driver });
  const expiresAt = expires === undefined ? null : resolveExpiry(draft, expires);
  return draft.put('tokens', {
    id: draft.newId(),
    version: 1,
    hash,
    name,
    user,
    project,
    role,
    driver,
    createdAt: draft.now,
    expiresAt,
    source: null,
  });
}

export function canSeeToken(caller: Caller, token: Token): boolean {
  return caller.admin || (token.user !== null && token.user === caller.user);
}

export function deleteToken(draft: Draft, caller: Caller, id: string): Token {
  const token = draft.state.records.tokens.get(id);
  if (!token || !canSeeToken(caller, token)) throw notFound('token', id);
  draft.remove('tokens', token);
  return token;
}
