import type { Invite } from '../../model/credentials.ts';
import { type Caller, roleIn } from '../../model/people.ts';
import { Refusal } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';
import { notFound } from './rights.ts';

export type InviteTerms = Pick<Invite, 'projects' | 'admin' | 'login' | 'isForNewUser'>;

/** Returns why this caller may not make such an invite, or null if they may. */
export function whyNotInvitable(caller: Caller, terms: InviteTerms): string | null {
  if (caller.admin) return null;
  const projects = Object.keys(terms.projects);
  if (projects.length === 0 || projects.some((project) => roleIn(caller, project) !== 'lead'))
    return 'Only an administrator, or a lead of every project that it names, may make an invite';
  if (terms.admin || terms.login !== null)
    return 'Only an administrator may give admin or login in an invite';
  // A lead may not invite an existing user, because the inviter sees the link and could sign in with it.
  if (!terms.isForNewUser)
    return 'That name is taken; choose another, or ask an administrator to add that user to the project';
  return null;
}

/** An invite is seen, and revoked, by whoever could have made it. */
export function canSeeInvite(caller: Caller, invite: Invite): boolean {
  return whyNotInvitable(caller, invite) === null;
}

export function visibleInvite({ state }: View, caller: Caller, id: string): Invite {
  const invite = state.records.invites.get(id);
  if (!invite || !canSeeInvite(caller, invite)) throw notFound('invite', id);
  return invite;
}

/** Returns the invite whose secret has this hash, if it can still be accepted. */
export function openInvite({ state, now }: View, hash: string): Invite {
  const invite = state.invitesByHash.get(hash);
  if (invite && invite.expiresAt > now) return invite;
  throw new Refusal(
    'unauthenticated',
    'This invite is unknown, used, revoked or expired; check that the link is whole, or ask for a new one',
  );
}
