import { type Caller, type Identity, identityKey, type Role, type User } from '../../../model/people.ts';
import { invalid, Refusal } from '../../../model/refusal.ts';
import { type Fields, isSame, type MapPatch, mergeMap, withFields } from '../../../model/values/patch.ts';
import { sshKeyFault } from '../../../model/values/ssh-keys.ts';
import {
  notFound,
  requireAdmin,
  requireNoTwin,
  requireProject,
  requireVersion,
  type Stored,
} from '../../access/rights.ts';
import type { Draft } from '../../state/draft.ts';
import { endJob } from '../../transitions/job.ts';
import { giveUpLeasesOf } from '../leases/handover.ts';
import { mayKeepSubscription, removeSubscriptions } from '../subscriptions.ts';
import { revokeTokens } from './tokens.ts';

type UserFields = Omit<User, 'name' | 'version' | 'identity'>;

type Subject = Pick<Identity, 'issuer' | 'subject'>;

type UserInput = Fields<UserFields>;
type UserPatch = Fields<
  Omit<UserFields, 'projects'> & { projects: MapPatch<Role>; identity: Subject | null }
>;

export const NEW_USER: UserFields = {
  projects: {},
  admin: false,
  email: null,
  noticeEmail: null,
  timeZone: null,
  login: null,
  sshKeys: [],
  disabled: false,
};

function releaseHoldings(draft: Draft, name: string): void {
  const { jobs } = draft.state.records;
  for (const job of [...jobs.values()].filter(({ user }) => user === name)) {
    endJob(draft, job, 'cancelled', 'its user was disabled');
  }
  giveUpLeasesOf(draft, name);
}

/** Only new keys are checked, so that a bad key which an earlier version stored blocks no other change. */
function checkNewKeys({ sshKeys }: User, stored: User | undefined): void {
  for (const [index, key] of sshKeys.entries()) {
    const fault = stored?.sshKeys.includes(key) ? undefined : sshKeyFault(key);
    if (!fault) continue;
    const what =
      fault === 'damaged' ? 'it is cut short or damaged' : 'its data is not of the type that it names';
    throw invalid(`sshKeys.${index}`, `${what}; copy the whole .pub file again`, { kind: 'bad-key', fault });
  }
}

export function storeUser(draft: Draft, stored: User | undefined, user: User): User {
  for (const project in user.projects) requireProject(draft, `projects.${project}`, project);
  checkNewKeys(user, stored);
  if (!stored) {
    requireNoTwin(draft, 'users', user.name);
    return draft.put('users', user);
  }
  if (isSame(user, stored)) return stored;
  if (user.disabled && !stored.disabled) releaseHoldings(draft, user.name);
  removeSubscriptions(draft, (each) => each.user === user.name && !mayKeepSubscription(user, each));
  return draft.revise('users', user);
}

export function putUser(draft: Draft, caller: Caller, name: string, input: UserInput): Stored<User> {
  requireAdmin(caller, 'manage users');
  const stored = draft.state.records.users.get(name);
  // A PUT keeps what the person has chosen for themselves, because a program may not know of those fields.
  const { version = 1, identity = null, noticeEmail = null, timeZone = null } = stored ?? {};
  const user = withFields<User>({ ...NEW_USER, name, version, identity, noticeEmail, timeZone }, input);
  return { record: storeUser(draft, stored, user), created: !stored };
}

function storedUser(draft: Draft, name: string): User {
  const user = draft.state.records.users.get(name);
  if (!user) throw notFound('user', name);
  return user;
}

/**
 * Returns the identity that binds a user to an issuer's subject. A new one has no roles until its issuer
 * gives some.
 */
function boundTo({ state }: Draft, user: User, subject: Subject): Identity | null {
  const holder = state.usersByIdentity.get(identityKey(subject));
  if (!holder) return { ...subject, projects: {}, admin: false, issuedAt: 0, trustedUntil: null };
  if (holder.name === user.name) return user.identity;
  throw new Refusal('conflict', `That identity is ${holder.name}'s; remove or unbind that user first`);
}

/** `email` is not among these, since whoever chose it could be matched as someone else, or keep a stolen account. */
const OWN_FIELDS: readonly string[] = ['sshKeys', 'noticeEmail', 'timeZone'] satisfies (keyof UserPatch)[];

/** An administrator may change any field. A person may change only their own `OWN_FIELDS`. */
export function patchUser(
  draft: Draft,
  caller: Caller,
  name: string,
  patch: UserPatch,
  ifVersion?: number,
): User {
  const isOwn = Object.entries(patch).every(
    ([field, value]) => OWN_FIELDS.includes(field) || value === undefined,
  );
  if (caller.user !== name || !isOwn)
    requireAdmin(caller, 'change a user, apart from your own sshKeys, noticeEmail and timeZone');
  const stored = storedUser(draft, name);
  requireVersion(stored, ifVersion);
  return storeUser(
    draft,
    stored,
    withFields(stored, {
      ...patch,
      projects: mergeMap(stored.projects, patch.projects),
      identity: patch.identity && boundTo(draft, stored, patch.identity),
    }),
  );
}

/** Removes a user with their tokens and subscriptions, and releases what they hold. */
export function deleteUser(draft: Draft, caller: Caller, name: string): User {
  requireAdmin(caller, 'manage users');
  const user = storedUser(draft, name);
  releaseHoldings(draft, name);
  revokeTokens(draft, (token) => token.user === name);
  removeSubscriptions(draft, (subscription) => subscription.user === name);
  draft.remove('users', user);
  return user;
}
