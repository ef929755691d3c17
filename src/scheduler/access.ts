import { BOUNDS } from '../model/bounds.ts';
import type { Holding } from '../model/holding.ts';
import {
  ADMIN_PROJECT,
  type Caller,
  type Project,
  type Roles,
  roleIn,
  rolesOf,
  type Token,
  type User,
} from '../model/people.ts';
import type { Provider } from '../model/provider.ts';
import { invalid, Refusal } from '../model/refusal.ts';
import type { Labels } from '../model/selectors.ts';
import type { Draft, View } from './state/draft.ts';

/** The caller behind `LEASEHOLD_ADMIN_TOKEN`. */
export const SITE_ADMIN: Caller = { actor: 'token:admin', user: null, admin: true, projects: {} };

export function unauthenticated(cause: string): Refusal {
  return new Refusal(
    'unauthenticated',
    `${cause}; ask an administrator for a token, then run "leasehold login"`,
  );
}

export function requireEnabled(user: User | undefined): User {
  if (user && !user.disabled) return user;
  throw new Refusal('unauthenticated', 'This user is disabled; ask an administrator');
}

export function personCaller({ name }: User, { admin, projects }: Roles): Caller {
  return { actor: name, user: name, admin, projects };
}

function callerOf({ state, now }: View, token: Token): Caller {
  if (token.user !== null) {
    const user = requireEnabled(state.records.users.get(token.user));
    if ((user.identity?.trustedUntil ?? Infinity) > now) return personCaller(user, rolesOf(user));
    throw new Refusal(
      'unauthenticated',
      'Your last sign-in is too long ago; run "leasehold login", and your tokens work again',
    );
  }
  const { project, role, driver } = token;
  if (driver !== null) return { actor: `driver:${driver}`, user: null, admin: false, projects: {}, driver };
  const projects =
    project !== null && role !== null && role !== 'admin' && role !== 'driver' ? { [project]: role } : {};
  return { actor: `token:${token.name ?? token.id}`, user: null, admin: role === 'admin', projects };
}

/** Who holds the token with this hash. */
export function identify(view: View, tokenHash: string): Caller {
  const token = view.state.tokensByHash.get(tokenHash);
  if (!token) throw unauthenticated('This token is unknown or was revoked');
  if (token.expiresAt !== null && token.expiresAt <= view.now)
    throw unauthenticated('This token has expired');
  return callerOf(view, token);
}

export function requireAdmin(caller: Caller, action: string): void {
  if (!caller.admin) throw new Refusal('forbidden', `Only an administrator may ${action}`);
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

export function notFound(noun: string, key: string): Refusal {
  return new Refusal('not-found', `There is no ${noun} ${JSON.stringify(key)}; list them to see which exist`);
}

/** Holds an `If-Match` against the stored version. */
export function requireVersion(record: { readonly version: number }, expected: number | undefined): void {
  if (expected === undefined || expected === record.version) return;
  throw new Refusal(
    'version-mismatch',
    `It is at version ${record.version}, not ${expected}; read it again and retry`,
  );
}

export function canSee(caller: Caller, holding: Pick<Holding, 'project'>): boolean {
  return roleIn(caller, holding.project) !== undefined;
}

const BUILT_IN_PROJECT: Project = { name: ADMIN_PROJECT, version: 1, limits: [], turns: null };

/** The administrators' project exists on every site, whether or not it has a record. */
export function findProject({ state }: View, name: string): Project | undefined {
  return state.records.projects.get(name) ?? (name === ADMIN_PROJECT ? BUILT_IN_PROJECT : undefined);
}

export function requireProject(view: View, path: string, name: string): void {
  if (findProject(view, name)) return;
  throw invalid(path, `there is no project ${JSON.stringify(name)}; create it first`);
}

/** Tells whether a caller may learn that a project owns a provider. */
export function ownersKnownTo(
  { policy }: Pick<View, 'policy'>,
  caller: Caller,
): (project: string) => boolean {
  return (project) => policy.openCalendar || caller.driver !== undefined || canSee(caller, { project });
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
  if (!findProject(view, project)) {
    throw invalid('project', `there is no project ${JSON.stringify(project)}; create it first`);
  }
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

/** What a caller gives for a new lease or job alike. */
export interface HoldingInput {
  readonly project?: string | undefined;
  readonly name?: string | null | undefined;
  readonly labels?: Labels | undefined;
  readonly renewWithinSeconds?: number | undefined;
}

const NO_LABELS: Labels = {};

export function requireRoomFor({ state }: View, project: string, holdings: number): void {
  if (state.liveCount(project) + holdings <= BOUNDS.liveObjectsPerProject) return;
  throw invalid(
    'project',
    `it may have ${BOUNDS.liveObjectsPerProject} unfinished leases and jobs (liveObjectsPerProject); release some`,
  );
}

/** The common fields of a new lease or job, if the caller may make one. `renewBy` counts from `start`. */
export function newHolding(draft: Draft, caller: Caller, input: HoldingInput, start: number): Holding {
  const project = projectToActIn(draft, caller, input.project);
  requireRoomFor(draft, project, 1);
  return {
    id: draft.newId(),
    version: 1,
    serial: draft.nextSeq,
    name: input.name ?? null,
    labels: input.labels ?? NO_LABELS,
    project,
    user: caller.user,
    byProgram: caller.user === null && !caller.admin,
    createdAt: draft.now,
    renewWithinSeconds: input.renewWithinSeconds ?? null,
    renewBy: input.renewWithinSeconds === undefined ? null : start + input.renewWithinSeconds,
  };
}

export function canChange(caller: Caller, holding: Pick<Holding, 'project' | 'user' | 'byProgram'>): boolean {
  const role = roleIn(caller, holding.project);
  const isOwn = caller.user === null ? holding.byProgram : holding.user === caller.user;
  return role === 'lead' || (role === 'member' && isOwn);
}

/** The lease, series or job, if the caller may change it. Another project's is not found. */
export function changeable<T extends Pick<Holding, 'project' | 'user' | 'byProgram'>>(
  caller: Caller,
  noun: string,
  id: string,
  holding: T | undefined,
): T {
  if (!holding || !canSee(caller, holding)) throw notFound(noun, id);
  if (canChange(caller, holding)) return holding;
  throw new Refusal(
    'forbidden',
    `Only the member who made this ${noun}, or a lead of ${holding.project}, may change it`,
  );
}

/** A renewal's new deadline, for a holding that starts at `start`. */
export function renewedBy(view: View, noun: string, holding: Holding, start: number): number {
  if (holding.renewWithinSeconds === null) {
    throw new Refusal('conflict', `This ${noun} was made without renewWithin, so it needs no renewing`);
  }
  if ((holding.renewBy ?? Infinity) <= view.now) {
    throw new Refusal('conflict', `This ${noun} was not renewed in time and is ending; make a new one`);
  }
  return Math.max(start, view.now) + holding.renewWithinSeconds;
}

export function checkLabelCount(labels: Labels): Labels {
  if (Object.keys(labels).length <= BOUNDS.labels) return labels;
  throw invalid('labels', `there may be at most ${BOUNDS.labels} (labels); remove some`);
}
