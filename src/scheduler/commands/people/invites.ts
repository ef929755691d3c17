import { BOUNDS } from '../../../model/bounds.ts';
import type { Invite, Token } from '../../../model/credentials.ts';
import type { Caller } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { SITE_ADMIN } from '../../access/callers.ts';
import { type InviteTerms, openInvite, visibleInvite, whyNotInvitable } from '../../access/invites.ts';
import { requireProject } from '../../access/rights.ts';
import type { Draft, View } from '../../state/draft.ts';
import { takenNames } from './external-identities.ts';
import { createToken, type Expiry, resolveExpiry } from './tokens.ts';
import { patchUser, putUser } from './users.ts';

const DEFAULT_EXPIRY: Expiry = { afterSeconds: 7 * 86_400 };

interface InviteInput
  extends Fields<Omit<InviteTerms, 'isForNewUser'> & Pick<Invite, 'email'> & { expires: Expiry }> {
  readonly user: string;
  readonly hash: string;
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

/** Makes an invite. If the caller is a token and not a person, the invite ends when that token does. */
export function createInvite(
  draft: Draft,
  caller: Caller,
  callerTokenHash: string,
  input: InviteInput,
): Invite {
  const { user, hash, projects = {}, admin = false, login = null } = input;
  const existing = draft.state.records.users.get(user);
  const terms = { projects, admin, login, isForNewUser: !existing };
  const reason = whyNotInvitable(caller, {
    ...terms,
    isForNewUser: !takenNames(draft).has(user.toLowerCase()),
  });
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

/** Uses up an invite: its user gets the roles that it offers, and a new token. */
export function acceptInvite(draft: Draft, hash: string, newTokenHash: string): Token {
  const invite = openInvite(draft, hash);
  const { user, projects } = invite;
  const fields = { projects, admin: invite.admin || undefined, login: invite.login ?? undefined };
  draft.remove('invites', invite);
  if (invite.isForNewUser) putUser(draft, SITE_ADMIN, user, { ...fields, email: invite.email });
  else patchUser(draft, SITE_ADMIN, user, fields);
  return createToken(draft, SITE_ADMIN, { user, hash: newTokenHash });
}
