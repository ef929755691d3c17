// Who is signed in, and which project they work in.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { collect, type Me, type Role } from '../../client/index.ts';
import { ADMIN_PROJECT, roleIn } from '../../model/people.ts';
import { isSame } from '../../model/values/patch.ts';
import { client, sessionApi, unauthorizedCount } from './client.ts';
import { setNow } from './clock.ts';
import { readPreference, savePreference } from './preferences.ts';
import { Store } from './store.ts';

export interface Session {
  readonly me: Me;
  /** The projects that the user can switch to. An administrator can switch to any. */
  readonly projects: readonly string[];
  /** The current project. It is undefined for a user who is in none. */
  readonly project: string | undefined;
  /** The user's role in the current project. An administrator counts as a `lead`. */
  readonly role: Role | undefined;
  readonly canBook: boolean;
}

type AuthState =
  | { readonly state: 'loading' }
  | { readonly state: 'failed'; readonly error: unknown }
  | {
      readonly state: 'out';
      readonly hasIdentityProvider: boolean;
      readonly canMailLinks: boolean;
      readonly hasExpired: boolean;
    }
  | { readonly state: 'in'; readonly session: Session };

export const authState = new Store<AuthState>({ state: 'loading' });

export const SessionContext = createContext<Session | undefined>(undefined);

function sessionOf(me: Me, projects: readonly string[], wanted: string | null | undefined): Session {
  const own = Object.keys(me.projects).sort(
    (a, b) => Number(me.projects[a] === 'reader') - Number(me.projects[b] === 'reader'),
  );
  const project = [wanted, ...own, ADMIN_PROJECT].find((name): name is string =>
    projects.includes(name ?? ''),
  );
  const role = project === undefined ? undefined : roleIn(me, project);
  return { me, projects, project, role, canBook: role === 'member' || role === 'lead' };
}

async function projectsOf(me: Me): Promise<string[]> {
  if (!me.admin) return Object.keys(me.projects).sort();
  const all = await collect(client.projects.all());
  return [...new Set([ADMIN_PROJECT, ...all.map(({ name }) => name)])].sort();
}

/** Asks who is signed in. Call it again after a change to their roles or to the list of projects. */
export async function refreshSession(): Promise<void> {
  try {
    const { me, now, hasIdentityProvider, canMailLinks } = await sessionApi.get();
    setNow(now);
    const projects = me ? await projectsOf(me) : [];
    const last = authState.value;
    const wanted = last.state === 'in' ? last.session.project : readPreference('project');
    const hasExpired = last.state === 'in' || (last.state === 'out' && last.hasExpired);
    // An unchanged session is kept, so that a routine check renders nothing again.
    if (me && last.state === 'in' && isSame(last.session, sessionOf(me, projects, wanted))) return;
    authState.set(
      me
        ? { state: 'in', session: sessionOf(me, projects, wanted) }
        : { state: 'out', hasIdentityProvider, canMailLinks, hasExpired },
    );
  } catch (error) {
    if (authState.value.state !== 'in') authState.set({ state: 'failed', error });
  }
}

unauthorizedCount.subscribe(refreshSession);

export function chooseProject(name: string): void {
  if (authState.value.state !== 'in') return;
  const { me, projects } = authState.value.session;
  savePreference('project', name);
  authState.set({ state: 'in', session: sessionOf(me, projects, name) });
}

/** Signs in with a token, or with the secret of a sign-in link. */
export async function signIn(secret: string): Promise<void> {
  await sessionApi.begin(secret);
  await refreshSession();
  if (authState.value.state === 'out')
    throw new Error('This browser did not keep the session. Allow cookies for this site, then sign in again');
}

export async function signOut(): Promise<void> {
  await sessionApi.end();
  authState.set({ state: 'loading' });
  await refreshSession();
}

/** Returns the session. Views can rely on it, because they are rendered only while someone is signed in. */
export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('Nobody is signed in');
  return session;
}
