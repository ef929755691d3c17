import type { Invite } from '../../model/credentials.ts';
import { type Caller, type Role, roleIn, rolesOf, type User } from '../../model/people.ts';
import { type Cause, refusalWith } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';
import { notFound } from './rights.ts';

export type InviteTerms = Pick<Invite, 'user' | 'projects' | 'admin' | 'login' | 'isForNewUser'>;

type Objection = readonly [detail: string, cause: Cause];

function noLink(why: Extract<Cause, { kind: 'no-sign-in-link' }>['why'], detail: string): Objection {
  return [detail, { kind: 'no-sign-in-link', why }];
}

/**
 * Returns why a lead may not make a link that signs in as this user, or null if they may. The lead sees the link
 * and could use it, so the user must have no right that the lead lacks.
 */
function whyNoSignInLink(lead: Caller, user: User | undefined): Objection | null {
  const roles = Object.entries(user ? rolesOf(user).projects : {});
  const isLed = ([project]: [string, Role]): boolean => roleIn(lead, project) === 'lead';
  // This answer is the same whether or not the user exists.
  if (!user || !roles.some(isLed))
    return noLink(
      'not-led',
      'Only an administrator, or a lead of their project, may make a sign-in link for that name; to invite someone new, name a project that you lead',
    );
  if (user.identity)
    return noLink('identity', `${user.name} signs in through the identity provider, and needs no link`);
  const hasMoreRights =
    rolesOf(user).admin || !roles.every(isLed) || roles.some(([, role]) => role === 'lead');
  if (hasMoreRights || user.login !== null) {
    const what = hasMoreRights
      ? 'more than a member of your projects'
      : 'the owner of an account on the machines';
    return noLink(
      hasMoreRights ? 'more-rights' : 'login',
      `${user.name} is ${what}, so only an administrator may make their link`,
    );
  }
  return null;
}

/** Returns why this caller may not make such an invite, or null if they may. */
export function whyNotInvitable({ state }: View, caller: Caller, terms: InviteTerms): Objection | null {
  if (caller.admin) return null;
  if (terms.admin || terms.login !== null)
    return [
      'Only an administrator may give admin or login in an invite',
      { kind: 'needs-role', role: 'admin' },
    ];
  const projects = Object.keys(terms.projects);
  if (projects.length === 0) return whyNoSignInLink(caller, state.records.users.get(terms.user));
  if (projects.some((project) => roleIn(caller, project) !== 'lead'))
    return [
      'Only an administrator, or a lead of every project that it names, may make an invite',
      { kind: 'needs-role', role: 'lead' },
    ];
  // A lead may not add roles to an existing user, because the inviter sees the link and could sign in with it.
  if (!terms.isForNewUser)
    return [
      'That name is taken; choose another, or ask an administrator to add that user to the project',
      { kind: 'name-taken' },
    ];
  return null;
}

/** An invite is seen, and revoked, by whoever could have made it. */
export function canSeeInvite(view: View, caller: Caller, invite: Invite): boolean {
  return whyNotInvitable(view, caller, invite) === null;
}

/** The `invitedBy` of a sign-in link that a person asked for by mail. No user's name has a colon. */
export const BY_MAIL = 'system:mail';

/**
 * Whether a user may be signed in by a link that is mailed to this address. A user of an identity provider may
 * not, because the link would get around that provider's checks.
 */
export function takesMailedLinks(user: User | undefined, address: string | null): boolean {
  if (!user?.email || user.disabled || user.identity) return false;
  return user.email.toLowerCase() === address?.toLowerCase();
}

export function visibleInvite(view: View, caller: Caller, id: string): Invite {
  const invite = view.state.records.invites.get(id);
  if (!invite || !canSeeInvite(view, caller, invite)) throw notFound('invite', id);
  return invite;
}

/** Returns the invite whose secret has this hash, if it can still be accepted. */
export function openInvite({ state, now }: View, hash: string): Invite {
  const invite = state.invitesByHash.get(hash);
  if (invite && invite.expiresAt > now) return invite;
  throw refusalWith(
    'unauthenticated',
    'This invite is unknown, used, revoked or expired; check that the link is whole, or ask for a new one',
    { kind: 'spent-link' },
  );
}
