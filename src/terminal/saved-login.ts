import { readFile } from 'node:fs/promises';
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

/** Replaces the saved login in one step, readable by its owner alone. Returns the file's path. */
export async function saveLogin(env: Environment, login: Login): Promise<string> {
  const path = loginPath(env);
  await writePrivately(
    path,
    `${JSON.stringify({ url: serverUrl(login.url), token: login.token }, null, 2)}\n`,
  );
  return path;
}

export async function readLogin(env: Environment): Promise<Login | null> {
  const path = loginPath(env);
  try {
    const { url, token } = JSON.parse((await readFile(path, 'utf8')).trim());
    if (typeof url !== 'string' || typeof token !== 'string') throw new Error('it lacks a url or a token');
    return { url: serverUrl(url), token };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    // The parser's own message would quote the file, token and all.
    const cause = error instanceof SyntaxError ? 'it is not JSON' : (error as Error).message;
    throw new Failure(
      'unauthenticated',
      `The login in ${path} cannot be read (${cause}). Run "leasehold login URL" to replace it.`,
    );
  }
}

/**
 * Returns the login from the environment, or else the saved one. A saved token is sent only to the server
 * that it was saved for.
 */
export async function findLogin(env: Environment): Promise<Login> {
  const url = env.LEASEHOLD_URL ? serverUrl(env.LEASEHOLD_URL) : undefined;
  const token = env.LEASEHOLD_TOKEN?.trim();
  if (url && token) return { url, token };
  const saved = await readLogin(env);
  if (saved && (url ?? saved.url) === saved.url) return { url: saved.url, token: token || saved.token };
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
