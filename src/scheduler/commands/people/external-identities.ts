import { type Caller, type Identity, identityKey, joinRoles, type User } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import { isSame } from '../../../model/values/patch.ts';
import { accountName } from '../../../model/wire/names.ts';
import { personCaller, requireEnabled, SITE_ADMIN } from '../../access/callers.ts';
import { twinOf } from '../../access/rights.ts';
import type { Draft, View } from '../../state/draft.ts';
import { putProject } from './projects.ts';
import { NEW_USER, storeUser } from './users.ts';

const LONGEST_NAME = 64;

/** A person as an external identity provider describes them, in a token that has been checked. */
export interface ExternalIdentity extends Identity {
  /** The name that they would like. It proves nothing, so it is never matched with an existing user. */
  readonly name: string;
  readonly email: string | null;
  readonly trustedUntil: number;
}

export function userOf({ state }: View, external: ExternalIdentity): User | undefined {
  return state.usersByIdentity.get(identityKey(external));
}

/**
 * Returns the caller for a person who has a user. The roles in their token are joined with those that an
 * administrator granted.
 */
export function callerOfExternalIdentity(view: View, external: ExternalIdentity): Caller {
  const user = userOf(view, external);
  if (!user) throw new Refusal('unauthenticated', 'This user was removed; sign in again');
  return personCaller(requireEnabled(user), joinRoles([user, external]));
}

/**
 * Whether an identity is worth storing. It must be no older than the stored one, and either have other roles
 * or move `trustedUntil` by more than half of its own period of trust.
 */
export function isWorthStoring(external: ExternalIdentity, stored: Identity | null | undefined): boolean {
  if (!stored || stored.trustedUntil === null) return true;
  const { issuedAt, trustedUntil, admin, projects } = external;
  if (issuedAt < stored.issuedAt) return false;
  const isTrustStale = Math.abs(trustedUntil - stored.trustedUntil) > (trustedUntil - issuedAt) / 2;
  return isTrustStale || admin !== stored.admin || !isSame(projects, stored.projects);
}

/** A removed user's name stays taken while a lease is handed out to it. */
export function takenNames({ state }: View): Set<string> {
  const { users, leases } = state.records;
  const names = [...users.keys()];
  for (const { reservations } of leases.values())
    for (const { assignTo } of reservations) if (assignTo) names.push(...assignTo);
  return new Set(names.map((name) => name.toLowerCase()));
}

/**
 * Returns the wanted name without the characters that a name may not have. A name that is taken gets a
 * number, as in `ada-2`.
 */
function freeName(view: View, wanted: string): string {
  const spelled = [...wanted.normalize('NFKC').replace(/[^\p{L}\p{M}\p{N}_.@+-]+/gu, '-')]
    .slice(0, LONGEST_NAME)
    .join('')
    .replace(/^[^\p{L}\p{N}_]+/u, '');
  const base = accountName.safeParse(spelled).data ?? 'user';
  const taken = takenNames(view);
  let name = base;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${base}-${number}`;
  return name;
}

/**
 * Makes or updates a person's user, and any project that their roles name. Roles that an administrator
 * granted stay.
 */
export function admitExternalIdentity(draft: Draft, external: ExternalIdentity): User {
  const { name, email, ...identity } = external;
  const stored = userOf(draft, external);
  if (stored && identity.issuedAt < (requireEnabled(stored).identity?.issuedAt ?? 0)) return stored;
  const user = stored ?? { ...NEW_USER, name: freeName(draft, name), version: 1 };
  draft.actor = user.name;
  // A role in another case neither makes a twin project, nor opens the one that exists, nor stops the sign-in.
  for (const project of Object.keys(identity.projects))
    if (twinOf(draft, 'projects', project) === undefined) putProject(draft, SITE_ADMIN, project);
  return storeUser(draft, stored, { ...user, email: user.email ?? email, identity });
}
