// Gives a new site its first administrator, and keeps that saved login working.

import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { hashSecret, newSecret } from '../../api/secrets.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Logger } from '../../ledger/logger.ts';
import { ADMIN_PROJECT } from '../../model/people.ts';
import { SITE_ADMIN } from '../../scheduler/access/callers.ts';
import { createToken } from '../../scheduler/commands/people/tokens.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { loginPath, readLogin, saveLogin } from '../../terminal/saved-login.ts';
import type { Environment } from '../../terminal/terminal.ts';

/**
 * Whether the site has an administrator's token. An expired token counts, because a site that has had an
 * administrator must not get another unasked.
 */
function hasAdmin({ state }: View): boolean {
  const { tokens, users } = state.records;
  return [...tokens.values()].some(
    ({ role, user, source }) => !source && (role === 'admin' || (user && users.get(user)?.admin)),
  );
}

export function knowsToken(ledger: Ledger, token: string): Promise<boolean> {
  return ledger.read(({ state }) => state.tokensByHash.has(hashSecret(token)));
}

/** Stores `token` as an administrator's token. */
async function storeAdminToken(ledger: Ledger, name: string, token: string): Promise<void> {
  await ledger.write({
    queueGroup: ADMIN_PROJECT,
    command: (draft) => createToken(draft, SITE_ADMIN, { name, role: 'admin', hash: hashSecret(token) }),
  });
}

/**
 * Renames the saved login. It may hold the only copy of another server's token, so it is never overwritten.
 */
async function setLoginAside(env: Environment, logger: Logger): Promise<void> {
  const path = loginPath(env);
  if (!existsSync(path)) return;
  const kept = `${path}.${new Date().toISOString().replace(/\D/g, '')}.bak`;
  await rename(path, kept);
  logger.warn('Set your earlier login aside; to use it again, move it back', { from: path, to: kept });
}

/**
 * Creates an administrator if the site has none, and logs this user in as it. Returns the new token, if it
 * made one.
 *
 * The login is saved before the token is stored. After a crash between the two, the site still has no
 * administrator, so the next start tries again. The other order would leave an administrator whose secret
 * nobody has.
 */
export async function ensureAdmin(
  ledger: Ledger,
  url: string,
  env: Environment,
  logger: Logger,
): Promise<string | undefined> {
  if (await ledger.read(hasAdmin)) return undefined;
  const token = newSecret();
  try {
    await setLoginAside(env, logger);
    await saveLogin(env, { url, token });
  } catch (error) {
    throw new Error(
      `Cannot save the first administrator's login (${(error as Error).message}); set XDG_CONFIG_HOME to a folder that you can write, or set LEASEHOLD_ADMIN_TOKEN`,
    );
  }
  await storeAdminToken(ledger, 'first-admin', token);
  logger.info('Created an administrator and logged you in', { login: loginPath(env) });
  return token;
}

/**
 * Keeps a local login working when its server comes back on another port. Use it only for a site with one
 * process.
 */
export async function followPort(
  ledger: Ledger,
  url: string,
  env: Environment,
  logger: Logger,
): Promise<void> {
  const saved = await readLogin(env).catch(() => null);
  if (!saved || saved.url === url || new URL(saved.url).hostname !== new URL(url).hostname) return;
  if (!(await knowsToken(ledger, saved.token))) return;
  logger.info('Pointed your login at the new port', { login: await saveLogin(env, { ...saved, url }) });
}
