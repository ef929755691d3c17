// Who holds a lease or series, when the caller names someone.
import type { Holding } from '../../model/holding.ts';
import { ADMIN_PROJECT, type Caller, roleIn, rolesOf } from '../../model/people.ts';
import { invalid, refusalWith } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';

export type Holder = Pick<Holding, 'user' | 'byProgram'>;

/** The holder of what belongs to the project as a whole. Only its leads may change that. */
export const THE_PROJECT: Holder = { user: null, byProgram: false };

function projectsOf({ state }: View, name: string): string[] {
  const user = state.records.users.get(name);
  if (!user) return [];
  const { admin, projects } = rolesOf(user);
  return [...new Set([...Object.keys(projects), ...(admin ? [ADMIN_PROJECT] : [])])];
}

/**
 * Returns the project that a request names. If it names only a person, this is the one project in which the
 * caller leads that person, if there is just one.
 */
export function projectNamedBy(
  view: View,
  caller: Caller,
  { project, user }: { readonly project?: string | undefined; readonly user?: string | undefined },
): string | undefined {
  if (project !== undefined || user === undefined || user === caller.user) return project;
  const led = projectsOf(view, user).filter((name) => roleIn(caller, name) === 'lead');
  return led.length === 1 ? led[0] : undefined;
}

/** Returns the holder that a request names, or the caller if it names none. Null names the project. */
export function holderNamed(
  view: View,
  caller: Caller,
  project: string,
  named: string | null | undefined,
): Holder {
  if (named === undefined || (named !== null && named === caller.user))
    return { user: caller.user, byProgram: caller.user === null && !caller.admin };
  if (roleIn(caller, project) !== 'lead') {
    throw refusalWith('forbidden', `Only a lead of ${project}, or an administrator, may name someone else`, {
      kind: 'needs-role',
      role: 'lead',
    });
  }
  if (named === null) return THE_PROJECT;
  // A user of another project gets the same answer as one who does not exist.
  if (!projectsOf(view, named).includes(project)) {
    throw invalid('user', `${named} is not in the project ${project}; name one of its members`, {
      kind: 'missing',
      noun: 'member',
    });
  }
  if (view.state.records.users.get(named)?.disabled)
    throw invalid('user', `${named} is disabled; name someone else`, { kind: 'inactive-user', user: named });
  return { user: named, byProgram: false };
}

/** Returns who holds a lease or series after a patch that may name someone. Naming the present holder changes nothing. */
export function holderAfter(
  view: View,
  caller: Caller,
  { project, user, byProgram }: Pick<Holding, 'project' | 'user' | 'byProgram'>,
  named: string | null | undefined,
): Holder {
  return named === undefined || named === user
    ? { user, byProgram }
    : holderNamed(view, caller, project, named);
}
