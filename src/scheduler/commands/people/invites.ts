import { BOUNDS } from '../../../model/bounds.ts';
import type { Invite, Token } from '../../../model/credentials.ts';
import { type Caller, roleIn, rolesOf } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { personCaller, SITE_ADMIN } from '../../access/callers.ts';
import { findProject, requireProject } from '../../access/projects.ts';
import { notFound } from '../../access/records.ts';
import type { Draft, View } from '../../state/draft.ts';
import { takenNames } from './outsiders.ts';
import { createToken, type Expiry, resolveExpiry } from './tokens.ts';
import { patchUser, putUser } from './users.ts';

const DEFAULT_EXPIRY: Expiry = { afterSeconds: 7 * 86_400 };

type Terms = Pick<Invite, 'projects' | 'admin' | 'login' | 'isForNewUser'>;

interface InviteInput
  extends Fields<Omit<Terms, 'isForNewUser'> & Pick<Invite, 'email'> & { expires: Expiry }> {
  readonly user: string;
  readonly hash: string;
}

/** Why this caller may not offer these terms, or null if they may. */
function objection(caller: Caller, terms: Terms): string | null {
  if (caller.admin) return null;
  const projects = Object.keys(terms.projects);
  if (projects.length === 0 || projects.some((project) => roleIn(caller, project) !== 'lead'))
    return 'Only an administrator, or a lead of every project that it names, may make an invite';
  if (terms.admin || terms.login !== null)
    return 'Only an administrator may give admin or login in an invite';
  // The inviter sees the link, and could sign in with it.
  if (!terms.isForNewUser)
    return 'That name is taken; choose another, or ask an administrator to add that user to the project';
  return null;
}

/** An invite is seen, and revoked, by whoever could have made it. */
export function canSeeInvite(caller: Caller, invite: Invite): boolean {
  return objection(caller, invite) === null;
}

export function visibleInvite({ state }: View, caller: Caller, id: string): Invite {
  const invite = state.records.invites.get(id);
  if (!invite || !canSeeInvite(caller, invite)) throw notFound('invite', id);
  return invite;
}

function checkBounds({ state, now }: View, caller: Caller, expiresAt: number): void {
  if (expiresAt > now + BOUNDS.inviteExpirySeconds) {
    const most = formatDuration(BOUNDS.inviteExpirySeconds);
    throw invalid('expires', `it may be at most ${most} from now (inviteExpiry); choose an earlier time`);
  }
  const open = [...state.records.invites.values()].filter(({ invitedBy }) => invitedBy === caller.actor);
  if (open.length >= BOUNDS.invitesPerCaller)
    throw invalid(
      'user',
      `you may have ${BOUNDS.invitesPerCaller} open invites (invitesPerCaller); revoke some`,
    );
}

/** `callerTokenHash` ties the invite of a caller who is no person to their token, which it cannot outlive. */
export function createInvite(
  draft: Draft,
  caller: Caller,
  callerTokenHash: string,
  input: InviteInput,
): Invite {
  const { user, hash, projects = {}, admin = false, login = null } = input;
  const existing = draft.state.records.users.get(user);
  const terms = { projects, admin, login, isForNewUser: !existing };
  const reason = objection(caller, { ...terms, isForNewUser: !takenNames(draft).has(user.toLowerCase()) });
  if (reason !== null) throw new Refusal('forbidden', reason);
  if (existing?.disabled) throw new Refusal('conflict', `${user} is disabled; enable them first`);
  for (const project of Object.keys(projects)) requireProject(draft, `projects.${project}`, project);
  const expiresAt = resolveExpiry(draft, input.expires ?? DEFAULT_EXPIRY);
  checkBounds(draft, caller, expiresAt);
  const token = caller.user === null ? draft.state.tokensByHash.get(callerTokenHash) : undefined;
  const trustedUntil = draft.state.records.users.get(caller.user ?? '')?.identity?.trustedUntil;
  return draft.put('invites', {
    id: draft.newId(),
    version: 1,
    hash,
    user,
    ...terms,
    email: existing ? null : (input.email ?? null),
    invitedBy: caller.actor,
    inviterUser: caller.user,
    inviterToken: token?.id ?? null,
    createdAt: draft.now,
    expiresAt: Math.min(expiresAt, token?.expiresAt ?? trustedUntil ?? Infinity),
  });
}

export function revokeInvite(draft: Draft, caller: Caller, id: string): Invite {
  const invite = visibleInvite(draft, caller, id);
  draft.remove('invites', invite);
  return invite;
}

/** The invite whose secret has this hash, if it can still be accepted. */
export function openInvite({ state, now }: View, hash: string): Invite {
  const invite = state.invitesByHash.get(hash);
  if (invite && invite.expiresAt > now) return invite;
  throw new Refusal(
    'unauthenticated',
    'This invite is unknown, used, revoked or expired; check that the link is whole, or ask for a new one',
  );
}

/** Uses an invite up, gives its user what it offers, and makes them a token. */
export function acceptInvite(draft: Draft, hash: string, newTokenHash: string): Token {
  const invite = openInvite(draft, hash);
  const { user, projects } = invite;
  const fields = { projects, admin: invite.admin || undefined, login: invite.login ?? undefined };
  draft.remove('invites', invite);
  if (invite.isForNewUser) putUser(draft, SITE_ADMIN, user, { ...fields, email: invite.email });
  else patchUser(draft, SITE_ADMIN, user, fields);
  return createToken(draft, SITE_ADMIN, { user, hash: newTokenHash });
}

function hasAuthority({ state }: View, invite: Invite): boolean {
  if (invite.inviterToken !== null) return state.records.tokens.has(invite.inviterToken);
  if (invite.inviterUser === null) return true;
  const inviter = state.records.users.get(invite.inviterUser);
  if (!inviter || inviter.disabled) return false;
  return objection(personCaller(inviter, rolesOf(inviter)), invite) === null;
}

function stillStands(view: View, invite: Invite): boolean {
  const user = view.state.records.users.get(invite.user);
  return (
    (invite.isForNewUser ? user === undefined : user?.disabled === false) &&
    Object.keys(invite.projects).every((project) => findProject(view, project)) &&
    hasAuthority(view, invite)
  );
}

/** Removes the invites that could not be made now, so that nothing which is restored later revives them. */
export function dropVoidInvites(draft: Draft): void {
  for (const invite of [...draft.state.records.invites.values()])
    if (!stillStands(draft, invite)) draft.remove('invites', invite);
}
