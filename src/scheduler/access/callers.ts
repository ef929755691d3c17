import type { Token } from '../../model/credentials.ts';
import { type Caller, type Roles, rolesOf, type User } from '../../model/people.ts';
import { type Cause, Refusal, refusalWith } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';

/** The caller behind `LEASEHOLD_ADMIN_TOKEN`. */
export const SITE_ADMIN: Caller = { actor: 'token:admin', user: null, admin: true, projects: {} };

export function unauthenticated(what: string, cause?: Cause): Refusal {
  const detail = `${what}; ask an administrator for a token, then run "leasehold login"`;
  return new Refusal('unauthenticated', detail, cause && { cause });
}

export function requireEnabled(user: User | undefined): User {
  if (user && !user.disabled) return user;
  throw refusalWith('unauthenticated', 'This user is disabled; ask an administrator', { kind: 'disabled' });
}

export function personCaller({ name }: User, { admin, projects }: Roles): Caller {
  return { actor: name, user: name, admin, projects };
}

function callerOf({ state, now }: View, token: Token): Caller {
  if (token.user !== null) {
    const user = requireEnabled(state.records.users.get(token.user));
    if ((user.identity?.trustedUntil ?? Infinity) > now) return personCaller(user, rolesOf(user));
    throw new Refusal(
      'unauthenticated',
      'Your last sign-in is too long ago; run "leasehold login", and your tokens work again',
    );
  }
  return programCaller(token);
}

/** Returns the caller behind a token that is no person's. */
export function programCaller(token: Token): Caller {
  const { project, role, driver } = token;
  if (driver !== null) return { actor: `driver:${driver}`, user: null, admin: false, projects: {}, driver };
  const projects =
    project !== null && role !== null && role !== 'admin' && role !== 'driver' ? { [project]: role } : {};
  return { actor: `token:${token.name ?? token.id}`, user: null, admin: role === 'admin', projects };
}

/** Returns the caller who holds the token with this hash. */
export function identify(view: View, tokenHash: string): Caller {
  const token = view.state.tokensByHash.get(tokenHash);
  if (!token) throw unauthenticated('This token is unknown or was revoked', { kind: 'unknown-token' });
  if (token.expiresAt !== null && token.expiresAt <= view.now)
    throw unauthenticated('This token has expired', { kind: 'expired-token' });
  return callerOf(view, token);
}
