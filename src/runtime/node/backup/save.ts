import { randomBytes } from 'node:crypto';
import { createWriteStream, existsSync, realpathSync, statSync } from 'node:fs';
import { link, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BadBackup, type Summary } from '../../../ledger/backup/format.ts';
import { readBackup } from '../../../ledger/backup/read.ts';
import { codeOf, describeError } from '../../../ledger/failures.ts';
import { Failure, usageFailure } from '../../../terminal/failure.ts';
import { syncPath } from '../sync-path.ts';
import { linesOf } from './lines.ts';

export interface SaveOptions {
  /** Whether a file that is there may be replaced. */
  readonly force?: boolean | undefined;
  readonly signal?: AbortSignal;
}

const FILE_CALLS = ['open', 'write', 'fsync', 'close', 'rename'];

function taken(path: string): Failure {
  return new Failure('conflict', `${path} exists; choose another name, or add --force to replace it`);
}

/** Throws unless a backup may be saved there, so that none is made in vain. */
export function requirePlaceFor(path: string, { force }: SaveOptions): void {
  if (!existsSync(dirname(path)))
    throw usageFailure(
      `There is no folder ${dirname(path)}; make it, or choose another place for the backup`,
    );
  if (!existsSync(path)) return;
  if (!statSync(path).isFile()) throw usageFailure(`${path} is not a plain file; name the file to write`);
  if (!force) throw taken(path);
}

/** A link fails if the name is taken, where a rename would overwrite. Not every file system has links. */
async function publish(draft: string, path: string, force = false): Promise<void> {
  if (force) return rename(draft, path);
  await link(draft, path).catch(() => {
    if (existsSync(path)) throw taken(path);
    return rename(draft, path);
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
  const draft = `${target}.${randomBytes(4).toString('hex')}.partial`;
  try {
    await pipeline(bytes, createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }), { signal });
    const summary = await readBackup(linesOf(draft));
    signal?.throwIfAborted();
    await publish(draft, target, force);
    syncPath(dirname(target));
    return summary;
  } catch (error) {
    throw explain(error, path);
  } finally {
    await rm(draft, { force: true });
  }
}
