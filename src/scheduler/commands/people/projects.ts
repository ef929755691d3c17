import { type LimitInput, limitsAt } from '../../../model/limit.ts';
import {
  ADMIN_PROJECT,
  type Caller,
  type Project,
  type Roles,
  roleIn,
  rolesOf,
} from '../../../model/people.ts';
import { Refusal, refusalWith } from '../../../model/refusal.ts';
import { type Fields, isSame, mergeMap, withFields } from '../../../model/values/patch.ts';
import { findProject, notFound, requireAdmin, requireNoTwin, type Stored } from '../../access/rights.ts';
import type { Draft } from '../../state/draft.ts';
import { keepUsageForBudgets } from '../../transitions/usage.ts';
import { removeSubscriptions } from '../subscriptions.ts';
import { revokeTokens } from './tokens.ts';

type ProjectInput = Fields<{
  limits: readonly LimitInput[] | null;
  login: string | null;
  email: string | null;
}>;

export function putProject(
  draft: Draft,
  caller: Caller,
  name: string,
  input: ProjectInput = {},
): Stored<Project> {
  requireAdmin(caller, 'manage projects');
  const limits = limitsAt(input.limits ?? [], draft.now);
  const stored = findProject(draft, name);
  if (!stored) requireNoTwin(draft, 'projects', name);
  // A PUT keeps the login and the address that it leaves out, because a program may know only of limits.
  const project = withFields(stored ?? { name, version: 1, limits, login: null, email: null, turns: null }, {
    limits,
    login: input.login,
    email: input.email,
  });
  keepUsageForBudgets(draft, project);
  if (!stored) return { record: draft.put('projects', project), created: true };
  return {
    record: isSame(project, stored) ? stored : draft.revise('projects', project),
    created: false,
  };
}

/** An administrator may change any field. A lead may change only the project's address. */
export function patchProject(draft: Draft, caller: Caller, name: string, input: ProjectInput): Project {
  const { email, ...rest } = input;
  const isOnlyAddress = email !== undefined && Object.values(rest).every((value) => value === undefined);
  if (!isOnlyAddress) requireAdmin(caller, 'manage projects');
  else if (roleIn(caller, name) !== 'lead')
    requireAdmin(caller, 'set the address of a project that they do not lead');
  const stored = findProject(draft, name);
  if (!stored) throw notFound('project', name);
  if (isOnlyAddress) return email === stored.email ? stored : draft.revise('projects', { ...stored, email });
  const { limits = stored.limits } = input;
  return putProject(draft, caller, name, { ...input, limits }).record;
}

function without<T extends Roles>(roles: T, project: string): T {
  return { ...roles, projects: mergeMap(roles.projects, { [project]: null }) };
}

/** Removes a project that holds nothing, with its tokens, subscriptions and memberships. Its finished records stay. */
export function deleteProject(draft: Draft, caller: Caller, name: string): Project {
  requireAdmin(caller, 'manage projects');
  if (name === ADMIN_PROJECT)
    throw new Refusal('conflict', `Administrators book in ${name} by default, so it cannot be removed`);
  const project = findProject(draft, name);
  if (!project) throw notFound('project', name);
  const live = draft.state.liveCount(name);
  const jobs = [...draft.state.records.jobs.values()].filter((job) => job.project === name).length;
  if (live > 0)
    throw refusalWith('conflict', `${name} has ${live} unfinished lease(s) or job(s); release them first`, {
      kind: 'in-use',
      name,
      leases: live - jobs,
      jobs,
    });
  const owned = draft.state.inventory.ownedBy(name);
  if (owned[0]) {
    throw refusalWith(
      'conflict',
      `${name} owns ${owned.length} provider(s), such as ${owned[0].name}; give them another owner, or none, first`,
      { kind: 'owns-providers', name, count: owned.length },
    );
  }
  revokeTokens(draft, (token) => token.project === name);
  removeSubscriptions(draft, (subscription) => subscription.project === name);
  for (const user of [...draft.state.records.users.values()]) {
    if (!Object.hasOwn(rolesOf(user).projects, name)) continue;
    draft.revise('users', {
      ...without(user, name),
      identity: user.identity && without(user.identity, name),
    });
  }
  draft.remove('projects', project);
  return project;
}
