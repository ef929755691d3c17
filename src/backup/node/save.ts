// Saves a backup to a file, so that the file is either complete or absent.

import { randomBytes } from 'node:crypto';
import fs, { createWriteStream, existsSync, realpathSync, statSync } from 'node:fs';
import { link, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Database } from '../../ledger/database.ts';
import { codeOf, describeError } from '../../ledger/failures.ts';
import type { Migration } from '../../ledger/migrate.ts';
import { Failure, usageFailure } from '../../terminal/failure.ts';
import { BadBackup, type Summary } from '../format.ts';
import { readBackup } from '../read.ts';
import { snapshotInTransaction } from '../snapshot.ts';
import { streamBackup } from '../write.ts';
import { readBackupLines } from './read-file.ts';

/** Waits until a file, or a folder's list of names, is on disk. */
export function syncPath(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export interface SaveOptions {
  /** Whether a file that is there may be replaced. */
  readonly force?: boolean | undefined;
  readonly signal?: AbortSignal;
}

const FILE_CALLS = ['open', 'write', 'fsync', 'close', 'rename'];

function fileExists(path: string): Failure {
  return new Failure('conflict', `${path} exists; choose another name, or add --force to replace it`);
}

/** Throws unless a backup may be saved at `path`. Call it first, so that no backup is made in vain. */
export function requireWritablePath(path: string, { force }: SaveOptions): void {
  if (!existsSync(dirname(path)))
    throw usageFailure(
      `There is no folder ${dirname(path)}; make it, or choose another place for the backup`,
    );
  if (!existsSync(path)) return;
  if (!statSync(path).isFile()) throw usageFailure(`${path} is not a plain file; name the file to write`);
  if (!force) throw fileExists(path);
}

/**
 * Gives the finished file its name. A link fails if the name is taken, where a rename would overwrite. The
 * rename is for file systems that have no links.
 */
async function publish(partialPath: string, path: string, force = false): Promise<void> {
  if (force) return rename(partialPath, path);
  await link(partialPath, path).catch(() => {
    if (existsSync(path)) throw fileExists(path);
    return rename(partialPath, path);
  });
}

function explain(error: unknown, path: string): unknown {
  if (error instanceof Failure) return error;
  if (FILE_CALLS.includes((error as NodeJS.ErrnoException).syscall ?? ''))
    return usageFailure(
      `Cannot write ${path} (${codeOf(error)}); choose a folder that you may write to and that has room`,
    );
  const cause = error instanceof BadBackup ? 'what came was not a whole backup' : describeError(error);
  return new Failure('unavailable', `The backup broke off (${cause}), and nothing was saved; try again`);
}

/** Writes a file that only its owner can read. It gets its name once it is on disk and has been read back whole. */
export async function saveBackup(
  bytes: AsyncIterable<Uint8Array>,
  path: string,
  { force, signal }: SaveOptions = {},
): Promise<Summary> {
  // A rename would replace a symbolic link, and leave the file behind it stale.
  const target = existsSync(path) ? realpathSync(path) : path;
  const partialPath = `${target}.${randomBytes(4).toString('hex')}.partial`;
  try {
    await pipeline(bytes, createWriteStream(partialPath, { flags: 'wx', mode: 0o600, flush: true }), {
      signal,
    });
    const summary = await readBackup(readBackupLines(partialPath));
    signal?.throwIfAborted();
    await publish(partialPath, target, force);
    syncPath(dirname(target));
    return summary;
  } catch (error) {
    throw explain(error, path);
  } finally {
    await rm(partialPath, { force: true });
  }
}

const KEPT_BEFORE_MIGRATIONS = 3;

/**
 * Deletes all but the last few backups with this prefix. The one just made stays, even if the clock has gone
 * back.
 */
async function prune(folder: string, prefix: string, newest: string): Promise<void> {
  const others = (await readdir(folder)).filter((name) => name.startsWith(prefix) && name !== newest).sort();
  const kept = others.filter((name) => !name.endsWith('.partial')).slice(1 - KEPT_BEFORE_MIGRATIONS);
  for (const name of others) if (!kept.includes(name)) await rm(join(folder, name));
}

/** Backs up an embedded database into its own folder, before something that cannot be undone. Returns the path. */
export async function saveSafetyBackup(
  database: Database,
  known: readonly Migration[],
  dataDir: string,
  occasion: 'migration' | 'restore',
): Promise<string> {
  const folder = join(dataDir, 'backups');
  const prefix = `before-${occasion}-`;
  const name = `${prefix}${new Date().toISOString().replace(/[-:.]/g, '')}.jsonl.gz`;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const { bytes, released } = await streamBackup((work) => snapshotInTransaction(database, known, work));
    await saveBackup(bytes, join(folder, name)).finally(() => released);
  } catch (error) {
    const remedy = occasion === 'restore' ? '. Put that right, or restore into a new --data-dir' : '';
    throw new Error(
      `The ${occasion} was not begun, since no backup could be kept in ${folder}: ${describeError(error)}${remedy}`,
    );
  }

  // Backups from before a restore are never pruned. Each is the only copy of a replaced site, and may be the
  // file that is being restored.
  if (occasion === 'migration') await prune(folder, prefix, name);
  return join(folder, name);
}
