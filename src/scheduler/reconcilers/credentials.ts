import type { Feed, Invite } from '../../model/credentials.ts';
import { rolesOf } from '../../model/people.ts';
import { personCaller, programCaller } from '../access/callers.ts';
import { BY_MAIL, canSeeInvite, takesMailedLinks } from '../access/invites.ts';
import { canSee, findProject } from '../access/rights.ts';
import type { Draft, View } from '../state/draft.ts';

function inviterMayStillInvite(view: View, invite: Invite): boolean {
  const { state } = view;
  if (invite.invitedBy === BY_MAIL)
    return takesMailedLinks(state.records.users.get(invite.user), invite.email);
  if (invite.inviterToken !== null) {
    const token = state.records.tokens.get(invite.inviterToken);
    return token !== undefined && canSeeInvite(view, programCaller(token), invite);
  }
  if (invite.inviterUser === null) return true;
  const inviter = state.records.users.get(invite.inviterUser);
  if (!inviter || inviter.disabled) return false;
  return canSeeInvite(view, personCaller(inviter, rolesOf(inviter)), invite);
}

function isValidInvite(view: View, invite: Invite): boolean {
  const user = view.state.records.users.get(invite.user);
  return (
    (invite.isForNewUser ? user === undefined : user?.disabled === false) &&
    Object.keys(invite.projects).every((project) => findProject(view, project)) &&
    inviterMayStillInvite(view, invite)
  );
}

function isValidFeed(view: View, { user: name, token, project }: Feed): boolean {
  const { users, tokens } = view.state.records;
  if (token !== null && !tokens.has(token)) return false;
  if (project !== null && !findProject(view, project)) return false;
  if (name === null) return true;
  const user = users.get(name);
  if (!user || user.disabled) return false;
  return project === null || canSee(personCaller(user, rolesOf(user)), { project });
}

/**
 * Removes the sessions, invites and feeds that could not be made now. They are removed, and not merely
 * refused, so that enabling their user again or making a project of the same name does not revive them.
 */
export function removeInvalidCredentials(draft: Draft): void {
  const { tokens, invites, feeds } = draft.state.records;
  for (const token of [...tokens.values()])
    if (token.source?.token && !tokens.has(token.source.token)) draft.remove('tokens', token);
  for (const invite of [...invites.values()])
    if (!isValidInvite(draft, invite)) draft.remove('invites', invite);
  for (const feed of [...feeds.values()]) if (!isValidFeed(draft, feed)) draft.remove('feeds', feed);
}
