import { ADMIN_PROJECT, type Caller, type Project, roleIn } from '../../model/people.ts';
import { invalid, Refusal } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';

const BUILT_IN_PROJECT: Project = { name: ADMIN_PROJECT, version: 1, limits: [], turns: null };

/** The administrators' project exists on every site, whether or not it has a record. */
export function findProject({ state }: View, name: string): Project | undefined {
  return state.records.projects.get(name) ?? (name === ADMIN_PROJECT ? BUILT_IN_PROJECT : undefined);
}

export function requireProject(view: View, path: string, name: string): void {
  if (findProject(view, name)) return;
  throw invalid(path, `there is no project ${JSON.stringify(name)}; create it first`);
}

export function allProjects({ state }: View): Project[] {
  const { projects } = state.records;
  return [...projects.values(), ...(projects.has(ADMIN_PROJECT) ? [] : [BUILT_IN_PROJECT])];
}

/** The project that a request is for: the one named, or the caller's only one. */
export function projectFor(view: View, caller: Caller, named: string | undefined): string {
  const own = Object.keys(caller.projects);
  const project = named ?? (caller.admin ? ADMIN_PROJECT : own.length === 1 ? own[0] : undefined);
  if (project === undefined) {
    if (own.length === 0)
      throw new Refusal('forbidden', 'You belong to no project; ask an administrator to add you');
    throw invalid('project', `you belong to several projects; name one of ${own.join(', ')}`);
  }
  if (roleIn(caller, project) === undefined) {
    throw new Refusal(
      'forbidden',
      `You are not in the project ${JSON.stringify(project)}; ask an administrator to add you`,
    );
  }
  requireProject(view, 'project', project);
  return project;
}

/** The project that a request is for, if the caller may make something in it. */
export function projectToActIn(view: View, caller: Caller, named: string | undefined): string {
  const project = projectFor(view, caller, named);
  if (roleIn(caller, project) !== 'reader') return project;
  throw new Refusal(
    'forbidden',
    `A reader of ${project} can only look; ask an administrator to make you a member`,
  );
}
