// Chooses the site that an admin command acts on, from its flags, the environment and the saved login, and
// connects to it.

import type { Command } from 'commander';
import type { AdminTasks } from '../../../api/services.ts';
import type { Database } from '../../../ledger/database.ts';
import { appliedMigrations } from '../../../ledger/migrate.ts';
import { withClient } from '../../../terminal/connection.ts';
import { Failure, usageFailure } from '../../../terminal/failure.ts';
import { printerFor } from '../../../terminal/output.ts';
import { findLogin, type Login, readLogin } from '../../../terminal/saved-login.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { localAdminTasks } from '../../admin.ts';
import { FolderInUse } from '../database/folder-lock.ts';
import {
  describeStorage,
  hasEmbedded,
  openDatabase,
  readMigrations,
  type Storage,
  storageOf,
} from '../database/open.ts';
import { tasksOverLockSocket } from './lock-socket.ts';

/** A database to open, or a server to ask. */
export type Site = Storage | Login;

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

function hasFlag(command: Command): boolean {
  return command.getOptionValueSource('dataDir') === 'cli';
}

/** Whether a flag or a variable names the database. The default folder is only a guess. */
function isNamed(storage: Storage, command: Command): boolean {
  return storage.url !== undefined || command.getOptionValueSource('dataDir') !== 'default';
}

/**
 * Finds out whether a login's server runs on this machine. A local server that is only slow counts as
 * running.
 */
async function stateOf({ url }: Login, terminal: Terminal): Promise<'remote' | 'running' | 'stopped'> {
  if (!LOOPBACK.includes(new URL(url).hostname)) return 'remote';
  return terminal.fetch(`${url}/healthz`, { method: 'HEAD', signal: AbortSignal.timeout(2000) }).then(
    () => 'running',
    (error: Error) => (error.name === 'TimeoutError' ? 'running' : 'stopped'),
  );
}

/**
 * Throws if both a flag and a variable name a database. Someone who moves a site between databases has both
 * at hand, and must not mistake one for the other.
 */
function requireOneStorage({ url }: Storage, command: Command): void {
  if (url === undefined || !hasFlag(command)) return;
  throw usageFailure(
    'Both --data-dir and DATABASE_URL name a database; leave out the flag, or unset the variable',
  );
}

function announceChoice(other: string, storage: Storage, terminal: Terminal, command: Command): Storage {
  printerFor(terminal, command).hint(`Using ${describeStorage(storage)}, and not ${other}.`);
  return storage;
}

/**
 * Returns the database that `serve` would use. It prints a hint if the command was also given another name
 * for a site.
 */
export function storageToServe(terminal: Terminal, command: Command): Storage {
  const storage = storageOf(command.opts(), terminal.env);
  if (hasFlag(command))
    return storage.url ? announceChoice('--data-dir', storage, terminal, command) : storage;
  return terminal.env.LEASEHOLD_URL ? announceChoice('LEASEHOLD_URL', storage, terminal, command) : storage;
}

/**
 * Returns the database that was named, or else the server that other commands use. If there is both a saved
 * login and a site in the default folder, `withSaved` chooses.
 */
async function siteToRead(
  terminal: Terminal,
  command: Command,
  withSaved: (login: Login, folder: Storage) => Promise<Site>,
): Promise<Site> {
  const { env } = terminal;
  const storage = storageOf(command.opts(), env);
  if (isNamed(storage, command)) return storageToServe(terminal, command);
  if (!env.LEASEHOLD_URL && !(await readLogin(env))) return storage;
  const login = await findLogin(env);
  return env.LEASEHOLD_URL || !hasEmbedded(storage) ? login : withSaved(login, storage);
}

export function siteToCheck(terminal: Terminal, command: Command): Promise<Site> {
  return siteToRead(terminal, command, async (login, folder) =>
    (await stateOf(login, terminal)) === 'running'
      ? login
      : announceChoice(`your login to ${login.url}`, folder, terminal, command),
  );
}

/**
 * Chooses the site to back up. It never falls back to the default folder while there is a login: that folder
 * may be left over from a move, and its backup would replace a good one.
 */
export async function siteToBackUp(terminal: Terminal, command: Command): Promise<Site> {
  requireOneStorage(storageOf(command.opts(), terminal.env), command);
  return siteToRead(terminal, command, async (login, { dataDir }) => {
    if ((await stateOf(login, terminal)) !== 'stopped') return login;
    throw new Failure(
      'unavailable',
      `No server answers at ${login.url}; start it, or name its database with DATABASE_URL or, if it is the default one, --data-dir ${dataDir}`,
    );
  });
}

/**
 * Chooses the database to restore into. A restore never goes through a server, so it is refused if the user
 * seems to mean one. Otherwise another site would be overwritten.
 */
export async function siteToRestore(
  terminal: Terminal,
  command: Command,
  replace: boolean,
): Promise<Storage> {
  const { env } = terminal;
  const storage = storageOf(command.opts(), env);
  const isGuess = !isNamed(storage, command);
  requireOneStorage(storage, command);
  if (env.LEASEHOLD_URL && !hasFlag(command) && (replace || isGuess)) {
    throw usageFailure(
      `A restore cannot go through LEASEHOLD_URL, and would write to ${describeStorage(storage)}; unset it, and name the database with DATABASE_URL or --data-dir`,
    );
  }
  const saved = replace && isGuess ? await readLogin(env) : null;
  if (!saved || (hasEmbedded(storage) && (await stateOf(saved, terminal)) === 'stopped'))
    return storageToServe(terminal, command);
  throw new Failure(
    'conflict',
    `A restore cannot go through your login to ${saved.url}; name its database with DATABASE_URL, or stop that server and name its folder with --data-dir (by default, ${storage.dataDir})`,
  );
}

/** `name` is the site's name in messages. */
type Work<T> = (tasks: AdminTasks, name: string) => Promise<T>;

function noDatabaseAt(name: string): Failure {
  return new Failure(
    'not-found',
    `There is no Leasehold database at ${name}; correct --data-dir or DATABASE_URL`,
  );
}

/**
 * Runs `work` on a database that exists. A mistyped folder or database name must not be created and then pass
 * for a site.
 */
async function atStorage<T>(storage: Storage, work: Work<T>): Promise<T> {
  const name = describeStorage(storage);
  if (storage.url === undefined && !hasEmbedded(storage)) throw noDatabaseAt(name);
  const database = await openDatabase(storage).catch((error: unknown) => {
    if (error instanceof FolderInUse) return error;
    throw error;
  });
  if (database instanceof FolderInUse) return work(tasksOverLockSocket(database), name);
  const migrations = readMigrations();
  const tasks = localAdminTasks({
    withoutTimeouts: database.withoutTimeouts,
    migrations,
    hasSingleSession: false,
  });
  try {
    if ((await appliedMigrations(database, migrations)).length === 0) throw noDatabaseAt(name);
    return await work(tasks, name);
  } finally {
    await tasks.idle();
    await database.close();
  }
}

/** Runs `work` with no time limits on a database that exists. It never goes through a server. */
export async function withSiteDatabase<T>(
  storage: Storage,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const name = describeStorage(storage);
  if (storage.url === undefined && !hasEmbedded(storage)) throw noDatabaseAt(name);
  const database = await openDatabase(storage);
  try {
    if ((await appliedMigrations(database, readMigrations())).length === 0) throw noDatabaseAt(name);
    return await database.withoutTimeouts(work);
  } finally {
    await database.close();
  }
}

export function withAdminTasks<T>(
  terminal: Terminal,
  command: Command,
  site: Site,
  work: Work<T>,
): Promise<T> {
  if ('dataDir' in site) return atStorage(site, work);
  return withClient(terminal, command, site, (client) =>
    work({ backup: () => client.backup(), check: async () => (await client.check()).findings }, site.url),
  );
}
