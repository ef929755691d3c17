import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import type { Invite, Token } from '../../../model/credentials.ts';
import type { Caller, User } from '../../../model/people.ts';
import { invalid, refusalWith } from '../../../model/refusal.ts';
import { formatDuration } from '../../../model/time/durations.ts';
import type { Fields } from '../../../model/values/patch.ts';
import { SITE_ADMIN } from '../../access/callers.ts';
import {
  BY_MAIL,
  type InviteTerms,
  openInvite,
  takesMailedLinks,
  visibleInvite,
  whyNotInvitable,
} from '../../access/invites.ts';
import { requireNoTwin, requireProject } from '../../access/rights.ts';
import type { Draft, View } from '../../state/draft.ts';
import { takenNames } from './external-identities.ts';
import { createToken, type Expiry, resolveExpiry } from './tokens.ts';
import { patchUser, putUser } from './users.ts';

const DEFAULT_EXPIRY: Expiry = { afterSeconds: 7 * 86_400 };

interface InviteInput
  extends Fields<Omit<InviteTerms, 'user' | 'isForNewUser'> & Pick<Invite, 'email'> & { expires: Expiry }> {
  readonly user: string;
  readonly hash: string;
}

function checkBounds({ state, now }: View, caller: Caller, expiresAt: number): void {
  if (expiresAt > now + BOUNDS.inviteExpirySeconds) {
    const most = formatDuration(BOUNDS.inviteExpirySeconds);
    throw invalid('expires', `it may be at most ${most} from now (inviteExpiry); choose an earlier time`, {
      kind: 'bound',
      bound: 'inviteExpiry',
      most: BOUNDS.inviteExpirySeconds,
    });
  }
  const open = [...state.records.invites.values()].filter(({ invitedBy }) => invitedBy === caller.actor);
  if (open.length >= BOUNDS.invitesPerCaller)
    throw invalid(
      'user',
      `you may have ${BOUNDS.invitesPerCaller} open invites (invitesPerCaller); revoke some`,
      pastBound('invitesPerCaller'),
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
  const terms = { user, projects, admin, login, isForNewUser: !existing };
  const objection = whyNotInvitable(draft, caller, {
    ...terms,
    isForNewUser: !takenNames(draft).has(user.toLowerCase()),
  });
  if (objection) throw refusalWith('forbidden', ...objection);
  if (!existing) requireNoTwin(draft, 'users', user);
  if (existing?.disabled)
    throw refusalWith('conflict', `${user} is disabled; enable them first`, { kind: 'disabled' });
  for (const project of Object.keys(projects)) requireProject(draft, `projects.${project}`, project);
  const expiresAt = resolveExpiry(draft, input.expires ?? DEFAULT_EXPIRY);
  checkBounds(draft, caller, expiresAt);
  const token = caller.user === null ? draft.state.tokensByHash.get(callerTokenHash) : undefined;
  const trustedUntil = draft.state.records.users.get(caller.user ?? '')?.identity?.trustedUntil;
  return draft.put('invites', {
    id: draft.newId(),
    version: 1,
    hash,
    ...terms,
    email: existing ? null : (input.email ?? null),
    invitedBy: caller.actor,
    inviterUser: caller.user,
    inviterToken: token?.id ?? null,
    createdAt: draft.now,
    expiresAt: Math.min(expiresAt, token?.expiresAt ?? trustedUntil ?? Infinity),
  });
}

export const MAILED_LINK_SECONDS = 3600;
/** Anyone can ask for a link to any address. This bound keeps a stranger from flooding a person's mailbox. */
const MOST_MAILED_LINKS = 3;

function mayMailLink({ state }: View, name: string, address: string): boolean {
  if (!takesMailedLinks(state.records.users.get(name), address)) return false;
  const open = [...state.records.invites.values()].filter(
    ({ user, invitedBy }) => user === name && invitedBy === BY_MAIL,
  );
  return open.length < MOST_MAILED_LINKS;
}

export function usersToMailLinks(view: View, address: string): User[] {
  return [...view.state.records.users.values()].filter(({ name }) => mayMailLink(view, name, address));
}

/** Makes an invite that only signs a user in, to be mailed to them. Returns null if they may not have one. */
export function createMailedLink(draft: Draft, user: string, address: string, hash: string): Invite | null {
  if (!mayMailLink(draft, user, address)) return null;
  return draft.put('invites', {
    id: draft.newId(),
    version: 1,
    hash,
    user,
    isForNewUser: false,
    projects: {},
    admin: false,
    login: null,
    email: address,
    invitedBy: BY_MAIL,
    inviterUser: null,
    inviterToken: null,
    createdAt: draft.now,
    expiresAt: draft.now + MAILED_LINK_SECONDS,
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
  if (draft.state.tokensByHash.has(newTokenHash)) throw invalid('token', 'it is in use; choose a random one');
  const { user, projects } = invite;
  const fields = { projects, admin: invite.admin || undefined, login: invite.login ?? undefined };
  draft.remove('invites', invite);
  if (invite.isForNewUser) putUser(draft, SITE_ADMIN, user, { ...fields, email: invite.email });
  else patchUser(draft, SITE_ADMIN, user, fields);
  return createToken(draft, SITE_ADMIN, { user, name: 'sign-in token', hash: newTokenHash });
}
