import { type Caller, type Identity, identityKey, joinRoles, type User } from '../../../model/people.ts';
import { Refusal } from '../../../model/refusal.ts';
import { isSame } from '../../../model/values/patch.ts';
import { accountName } from '../../../model/wire/names.ts';
import { personCaller, requireEnabled, SITE_ADMIN } from '../../access/callers.ts';
import { findProject } from '../../access/rights.ts';
import type { Draft, View } from '../../state/draft.ts';
import { putProject } from './projects.ts';
import { NEW_USER, storeUser } from './users.ts';

const LONGEST_NAME = 64;

/** A person as an outside issuer describes them, in a token that has been checked. */
export interface ExternalIdentity extends Identity {
  /** What they would like to be called. It proves nothing, so it never leads to a user who exists. */
  readonly name: string;
  readonly email: string | null;
  readonly trustedUntil: number;
}

export function userOf({ state }: View, external: ExternalIdentity): User | undefined {
  return state.usersByIdentity.get(identityKey(external));
}

/** Their token's own roles count, with those granted by hand. */
export function callerOfExternalIdentity(view: View, external: ExternalIdentity): Caller {
  const user = userOf(view, external);
  if (!user) throw new Refusal('unauthenticated', 'This user was removed; sign in again');
  return personCaller(requireEnabled(user), joinRoles([user, external]));
}

/** Whether it is worth a write: no older than what is stored, and with other roles or half a term's more trust. */
export function isNews(external: ExternalIdentity, stored: Identity | null | undefined): boolean {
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

/** The name that they wish for, as far as a name may be spelled, and numbered if it is taken: `ada-2`. */
function freeName(view: View, wish: string): string {
  const spelled = [...wish.normalize('NFKC').replace(/[^\p{L}\p{M}\p{N}_.@+-]+/gu, '-')]
    .slice(0, LONGEST_NAME)
    .join('')
    .replace(/^[^\p{L}\p{N}_]+/u, '');
  const base = accountName.safeParse(spelled).data ?? 'user';
  const taken = takenNames(view);
  let name = base;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${base}-${number}`;
  return name;
}

/** Makes or updates their user, and any project that their roles name. What was granted by hand stays. */
export function admitExternalIdentity(draft: Draft, external: ExternalIdentity): User {
  const { name, email, ...identity } = external;
  const stored = userOf(draft, external);
  if (stored && identity.issuedAt < (requireEnabled(stored).identity?.issuedAt ?? 0)) return stored;
  const user = stored ?? { ...NEW_USER, name: freeName(draft, name), version: 1 };
  draft.actor = user.name;
  for (const project of Object.keys(identity.projects))
    if (!findProject(draft, project)) putProject(draft, SITE_ADMIN, project);
  return storeUser(draft, stored, { ...user, email: user.email ?? email, identity });
}
