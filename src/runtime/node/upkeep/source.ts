import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Upkeep } from '../../../api/services.ts';
import { Failure, usageFailure } from '../../../cli/failure.ts';
import { printerFor } from '../../../cli/output/print.ts';
import { findLogin, type Login, readLogin } from '../../../cli/saved-login.ts';
import { inSession } from '../../../cli/session.ts';
import type { Environment, Terminal } from '../../../cli/terminal.ts';
import { appliedIn } from '../../../ledger/migrate.ts';
import { upkeepOf } from '../../upkeep/own.ts';
import { FolderInUse } from '../database/folder-lock.ts';
import { readMigrations } from '../database/migrations.ts';
import { openDatabase } from '../database/open.ts';
import { describeStorage, type Storage, storageOf } from '../storage.ts';
import { upkeepByHolder } from './holder.ts';

/** `name` tells people which site it is. */
type Work<T> = (upkeep: Upkeep, name: string) => Promise<T>;

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

function hasEmbedded({ dataDir }: Storage): boolean {
  return existsSync(join(dataDir, 'database')) && !existsSync(join(dataDir, 'database.incomplete'));
}

export function noDatabaseAt(name: string): Failure {
  return new Failure(
    'not-found',
    `There is no Leasehold database of this version at ${name}; correct --data-dir or DATABASE_URL, or run "leasehold migrate"`,
  );
}

/** A move between databases has both at hand, and must not take one for the other. */
export function requireOneStorage(command: Command, env: Environment): void {
  if (storageOf(command.opts(), env).url === undefined || command.getOptionValueSource('dataDir') !== 'cli')
    return;
  throw usageFailure(
    'Both --data-dir and DATABASE_URL name a database; leave out the flag, or unset the variable',
  );
}

/** A mistyped folder or database name must not be made, and then pass for a site. */
async function atStorage<T>(storage: Storage, work: Work<T>): Promise<T> {
  const name = describeStorage(storage);
  if (storage.url === undefined && !hasEmbedded(storage)) throw noDatabaseAt(name);
  const database = await openDatabase(storage).catch((error: unknown) => {
    if (error instanceof FolderInUse) return error;
    throw error;
  });
  if (database instanceof FolderInUse) return work(upkeepByHolder(database), name);
  const migrations = readMigrations();
  const upkeep = upkeepOf({ patiently: database.patiently, migrations, isShared: false });
  try {
    if ((await appliedIn(database, migrations)).length === 0) throw noDatabaseAt(name);
    return await work(upkeep, name);
  } finally {
    await upkeep.idle();
    await database.close();
  }
}

function atServer<T>(terminal: Terminal, command: Command, login: Login, work: Work<T>): Promise<T> {
  return inSession(terminal, command, login, ({ client, url }) =>
    work({ backup: () => client.backup(), check: async () => (await client.check()).findings }, url),
  );
}

/** Whether a login is for a server on this machine that is not running. One that is merely slow is running. */
async function isStopped({ url }: Login, terminal: Terminal): Promise<boolean> {
  if (!LOOPBACK.includes(new URL(url).hostname)) return false;
  return terminal.fetch(`${url}/healthz`, { method: 'HEAD', signal: AbortSignal.timeout(2000) }).then(
    () => false,
    (error: Error) => error.name !== 'TimeoutError',
  );
}

/**
 * Runs `work` on the site that a command means: the database that DATABASE_URL or --data-dir names, or else the
 * server that other commands use. With no login, or one for a local server that is stopped, it is the default folder.
 */
export async function withUpkeep<T>(terminal: Terminal, command: Command, work: Work<T>): Promise<T> {
  const { env } = terminal;
  const storage = storageOf(command.opts(), env);
  if (storage.url !== undefined || command.getOptionValueSource('dataDir') !== 'default')
    return atStorage(storage, work);
  if (!env.LEASEHOLD_URL) {
    const saved = await readLogin(env);
    if (!saved) return atStorage(storage, work);
    if (hasEmbedded(storage) && (await isStopped(saved, terminal))) {
      printerFor(terminal, command).hint(
        `No server answers at ${saved.url}, so this is of ${storage.dataDir}.`,
      );
      return atStorage(storage, work);
    }
  }
  return atServer(terminal, command, await findLogin(env), work);
}
