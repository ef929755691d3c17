import type { Holding } from '../../model/holding.ts';
import { ADMIN_PROJECT, type Caller, type Project, roleIn } from '../../model/people.ts';
import type { Provider } from '../../model/provider.ts';
import { invalid, Refusal, refusalWith } from '../../model/refusal.ts';
import type { View } from '../state/draft.ts';
import type { NamedKind } from '../state/indexes.ts';

export function notFound(noun: string, key: string): Refusal {
  return refusalWith(
    'not-found',
    `There is no ${noun} ${JSON.stringify(key)}; list them to see which exist`,
    { kind: 'missing', noun },
  );
}

/** Refuses unless the record is at the version that `If-Match` gave. */
export function requireVersion(record: { readonly version: number }, expected: number | undefined): void {
  if (expected === undefined || expected === record.version) return;
  throw new Refusal(
    'version-mismatch',
    `It is at version ${record.version}, not ${expected}; read it again and retry`,
  );
}

/** A record, and whether the command made it rather than replaced it. */
export interface Stored<T> {
  readonly record: T;
  readonly created: boolean;
}

export function requireAdmin(caller: Caller, action: string): void {
  if (!caller.admin)
    throw refusalWith('forbidden', `Only an administrator may ${action}`, {
      kind: 'needs-role',
      role: 'admin',
    });
}

export function requireDriver(caller: Caller, driver: string): void {
  if (caller.admin || caller.driver === driver) return;
  throw new Refusal(
    'forbidden',
    `Only the driver ${JSON.stringify(driver)}, or an administrator, may reach its grants`,
  );
}

/** A driver sees only its own providers, and everyone else all of them. */
export function seesProvider({ driver }: Caller, provider: Pick<Provider, 'driver'>): boolean {
  return driver === undefined || provider.driver === driver;
}

export function canSee(caller: Caller, holding: Pick<Holding, 'project'>): boolean {
  return roleIn(caller, holding.project) !== undefined;
}

/** Returns a test of whether the caller may learn that a given project owns a provider. */
export function ownersKnownTo(
  { policy }: Pick<View, 'policy'>,
  caller: Caller,
): (project: string) => boolean {
  return (project) => policy.openCalendar || caller.driver !== undefined || canSee(caller, { project });
}

export function canChange(caller: Caller, holding: Pick<Holding, 'project' | 'user' | 'byProgram'>): boolean {
  const role = roleIn(caller, holding.project);
  const isOwn = caller.user === null ? holding.byProgram : holding.user === caller.user;
  return role === 'lead' || (role === 'member' && isOwn);
}

/**
 * Returns the lease, series or job if the caller may change it. One of another project is reported as not
 * found.
 */
export function requireChangeable<T extends Pick<Holding, 'project' | 'user' | 'byProgram'>>(
  caller: Caller,
  noun: string,
  id: string,
  holding: T | undefined,
): T {
  if (!holding || !canSee(caller, holding)) throw notFound(noun, id);
  if (canChange(caller, holding)) return holding;
  throw refusalWith(
    'forbidden',
    `Only the member who made this ${noun}, or a lead of ${holding.project}, may change it`,
    { kind: 'needs-role', role: 'holder' },
  );
}

const BUILT_IN_PROJECT: Project = {
  name: ADMIN_PROJECT,
  version: 1,
  limits: [],
  login: null,
  email: null,
  turns: null,
};

/** The administrators' project exists on every site, whether or not it has a record. */
export function findProject({ state }: View, name: string): Project | undefined {
  return state.records.projects.get(name) ?? (name === ADMIN_PROJECT ? BUILT_IN_PROJECT : undefined);
}

/** Returns the name in use that is this one if letter case is ignored. */
export function twinOf({ state }: View, kind: NamedKind, name: string): string | undefined {
  const isBuiltIn = kind === 'projects' && name.toLowerCase() === ADMIN_PROJECT;
  return isBuiltIn ? ADMIN_PROJECT : state.nameInAnyCase(kind, name);
}

/** Refuses a new name that differs from one in use only in letter case, since people take the two for one. */
export function requireNoTwin(view: View, kind: NamedKind, name: string): void {
  const twin = twinOf(view, kind, name);
  if (twin === undefined) return;
  throw new Refusal(
    'conflict',
    `${name} differs only in letter case from ${twin}, which exists; use that name, or choose another`,
  );
}

export function requireProject(view: View, path: string, name: string): void {
  if (findProject(view, name)) return;
  const twin = twinOf(view, 'projects', name);
  const remedy =
    twin === undefined ? 'create it first' : `letter case matters, and there is ${JSON.stringify(twin)}`;
  throw invalid(path, `there is no project ${JSON.stringify(name)}; ${remedy}`, {
    kind: 'missing',
    noun: 'project',
  });
}

export function allProjects({ state }: View): Project[] {
  const { projects } = state.records;
  return [...projects.values(), ...(projects.has(ADMIN_PROJECT) ? [] : [BUILT_IN_PROJECT])];
}

/** Returns the project that a request is for: the one that it names, or the caller's only one. */
export function projectFor(view: View, caller: Caller, named: string | undefined): string {
  const own = Object.keys(caller.projects);
  const project = named ?? (caller.admin ? ADMIN_PROJECT : own.length === 1 ? own[0] : undefined);
  if (project === undefined) {
    if (own.length === 0)
      throw refusalWith('forbidden', 'You belong to no project; ask an administrator to add you', {
        kind: 'needs-role',
        role: 'member',
      });
    throw invalid('project', `you belong to several projects; name one of ${own.join(', ')}`);
  }
  if (roleIn(caller, project) === undefined) {
    throw refusalWith(
      'forbidden',
      `You are not in the project ${JSON.stringify(project)}; ask an administrator to add you`,
      { kind: 'needs-role', role: 'member' },
    );
  }
  requireProject(view, 'project', project);
  return project;
}

/** Returns the project that a request is for, and refuses a caller who may only read it. */
export function projectToActIn(view: View, caller: Caller, named: string | undefined): string {
  const project = projectFor(view, caller, named);
  if (roleIn(caller, project) !== 'reader') return project;
  throw refusalWith(
    'forbidden',
    `A reader of ${project} can only look; ask an administrator to make you a member`,
    { kind: 'needs-role', role: 'member' },
  );
}

/** Returns the name under which a caller's uploads are kept. Tokens of different projects may have the same name. */
export function uploaderOf({ actor, user, admin, projects }: Caller): string {
  return user ?? [actor, admin ? ADMIN_PROJECT : Object.keys(projects)].join(' in ');
}

/** Whether a driver has a grant of a job that carries this upload. */
export function driverNeedsUpload({ state }: View, driver: string, upload: string): boolean {
  for (const { id, run, work } of state.records.jobs.values())
    if (
      run &&
      work?.folder?.includes(upload) &&
      state.grants.ofHolder(id).some((grant) => grant.driver === driver)
    )
      return true;
  return false;
}
