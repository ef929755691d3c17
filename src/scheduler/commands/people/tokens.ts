import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Token } from '../../../model/credentials.ts';
import type { Caller, Role } from '../../../model/people.ts';
import { invalid } from '../../../model/refusal.ts';
import { type Moment, resolveMoment } from '../../../model/time/instants.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { notFound, requireAdmin, requireProject } from '../../access/rights.ts';
import type { Draft, View } from '../../state/draft.ts';

export type Expiry = Moment | { readonly afterSeconds: number };

/** With neither `user` nor `role`, a person asks for a token of their own. */
interface TokenInput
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

export function revokeTokens(draft: Draft, isRevoked: (token: Token) => boolean): void {
  for (const token of [...draft.state.records.tokens.values()].filter(isRevoked))
    draft.remove('tokens', token);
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
      throw invalid('user', `there is no user ${JSON.stringify(user)}; create them first`, {
        kind: 'missing',
        noun: 'user',
      });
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
  if (expiresAt <= now)
    throw invalid('expires', 'it is not in the future; choose a later time', { kind: 'in-the-past' });
  return expiresAt;
}

function requireRoomForToken({ state }: View, user: string | null): void {
  const most = BOUNDS.tokensPerUser;
  const own = [...state.records.tokens.values()].filter((token) => token.user === user);
  if (own.length < most) return;
  throw invalid(
    'body',
    `you may have ${most} tokens (tokensPerUser), expired ones included; revoke some`,
    pastBound('tokensPerUser'),
  );
}

export function createToken(draft: Draft, caller: Caller, input: TokenInput): Token {
  const { project = null, role = null, driver = null, name = null, hash, expires } = input;
  const user = input.user ?? (role === null && project === null ? caller.user : null);
  if (user === null || user !== caller.user) requireAdmin(caller, 'make a token for anyone but yourself');
  checkSubject(draft, { user, project, role, driver });
  // Signing in makes its token as an administrator, so a person at the bound can still sign in.
  if (!caller.admin) requireRoomForToken(draft, user);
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
