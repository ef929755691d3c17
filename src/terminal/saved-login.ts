import { readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { Failure, usageFailure } from './failure.ts';
import { writePrivately } from './files.ts';
import type { Environment } from './terminal.ts';

export interface Login {
  readonly url: string;
  readonly token: string;
}

export function loginPath(env: Environment): string {
  const chosen = env.XDG_CONFIG_HOME;
  const config = chosen && isAbsolute(chosen) ? chosen : join(env.HOME || homedir(), '.config');
  return join(config, 'leasehold', 'login.json');
}

/** The saved logins by name. The file also has the current one at its top, where every release looks for it. */
export interface Profiles {
  readonly logins: ReadonlyMap<string, Login>;
  readonly current: string | null;
}

const NO_PROFILES: Profiles = { logins: new Map(), current: null };

function loginIn({ url, token }: Partial<Login>): Login {
  if (typeof url !== 'string' || typeof token !== 'string') throw new Error('it lacks a url or a token');
  return { url: serverUrl(url), token };
}

function withLogin({ logins }: Profiles, login: Login, name: string): Profiles {
  return { logins: new Map(logins).set(name, login), current: name };
}

export async function readProfiles(env: Environment): Promise<Profiles> {
  const path = loginPath(env);
  try {
    const { name, others, ...top } = JSON.parse((await readFile(path, 'utf8')).trim());
    const named = Object.entries<Login>(others ?? {}).map(([key, login]) => [key, loginIn(login)] as const);
    const rest = { logins: new Map(named), current: null };
    if (named.length > 0 && top.url === undefined) return rest;
    const login = loginIn(top);
    return withLogin(rest, login, name ?? new URL(login.url).host);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return NO_PROFILES;
    // The parser's own message would quote the file, token and all.
    const cause = error instanceof SyntaxError ? 'it is not JSON' : (error as Error).message;
    throw new Failure(
      'unauthenticated',
      `The login in ${path} cannot be read (${cause}). Run "leasehold login URL" to replace it.`,
    );
  }
}

/** Replaces the file in one step, readable by its owner alone. With no login left, it removes the file. */
export async function saveProfiles(env: Environment, { logins, current }: Profiles): Promise<void> {
  if (logins.size === 0) return rm(loginPath(env), { force: true });
  const top = logins.get(current ?? '');
  const others = [...logins].filter(([name]) => name !== current);
  const saved = {
    ...top,
    name: top && current !== new URL(top.url).host ? current : undefined,
    others: others.length > 0 ? Object.fromEntries(others) : undefined,
  };
  await writePrivately(loginPath(env), `${JSON.stringify(saved, null, 2)}\n`);
}

/** Returns the names of the logins for a server, with the current one first. */
function namesFor({ logins, current }: Profiles, url: string): string[] {
  return [current ?? '', ...logins.keys()].filter((name) => logins.get(name)?.url === url);
}

/**
 * Saves a login as the current one, and returns the file's path. Without a name it replaces the login for the
 * same server, or else is named after the server.
 */
export async function saveLogin(env: Environment, given: Login, name?: string): Promise<string> {
  const login = loginIn(given);
  const profiles = await readProfiles(env).catch(() => NO_PROFILES);
  const { host, pathname } = new URL(login.url);
  const chosen = name ?? namesFor(profiles, login.url)[0] ?? (pathname === '/' ? host : host + pathname);
  const logins = new Map([...profiles.logins].filter(([, { token }]) => token !== login.token));
  await saveProfiles(env, withLogin({ ...profiles, logins }, login, chosen));
  return loginPath(env);
}

/** Returns the name of the login that a command uses: the one given, LEASEHOLD_PROFILE, or the current one. */
export function chosenProfile(
  { logins, current }: Profiles,
  env: Environment,
  given?: string,
): string | null {
  const name = given ?? (env.LEASEHOLD_PROFILE || current);
  if (name === null || logins.has(name)) return name;
  const known = logins.size > 0 ? `Choose from ${[...logins.keys()].join(', ')}.` : 'None is saved.';
  throw new Failure('unauthenticated', `There is no login named ${JSON.stringify(name)}. ${known}`);
}

export async function readLogin(env: Environment): Promise<Login | null> {
  const profiles = await readProfiles(env);
  return profiles.logins.get(chosenProfile(profiles, env) ?? '') ?? null;
}

/**
 * Returns the login from the environment, or else a saved one. A saved token is sent only to the server
 * that it was saved for.
 */
export async function findLogin(env: Environment): Promise<Login> {
  const url = env.LEASEHOLD_URL ? serverUrl(env.LEASEHOLD_URL) : undefined;
  const token = env.LEASEHOLD_TOKEN?.trim();
  if (url && token) return { url, token };
  const profiles = await readProfiles(env);
  const current = chosenProfile(profiles, env);
  const [name] = url && !env.LEASEHOLD_PROFILE ? namesFor(profiles, url) : [];
  const saved = profiles.logins.get(name ?? current ?? '') ?? null;
  if (saved && (url ?? saved.url) === saved.url) return { url: saved.url, token: token || saved.token };
  if (!url && !token && profiles.logins.size > 0)
    throw new Failure(
      'unauthenticated',
      'No login is chosen. "leasehold profiles" lists them, and "leasehold profiles use NAME" chooses one.',
    );
  throw new Failure('unauthenticated', explainMissingLogin(url, token, saved));
}

function explainMissingLogin(
  url: string | undefined,
  token: string | undefined,
  saved: Login | null,
): string {
  if (token) return 'LEASEHOLD_TOKEN is set, but no server is. Set LEASEHOLD_URL too.';
  if (!url) {
    return 'You are not logged in. Run "leasehold login URL", or set LEASEHOLD_URL and LEASEHOLD_TOKEN. To start a server, run "leasehold serve".';
  }
  const other = saved ? ` (the saved login is for ${saved.url})` : '';
  return `There is no token for ${url}${other}. Set LEASEHOLD_TOKEN, or run "leasehold login ${url}".`;
}

/** Returns a server's address in one standard spelling, so that two addresses can be compared. */
export function serverUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usageFailure(
      `${JSON.stringify(text)} is not a server's address; write it like https://leasehold.example.org or http://127.0.0.1:8080`,
    );
  }
  return url.origin + url.pathname.replace(/(\/api\/v1)?\/*$/, '');
}
