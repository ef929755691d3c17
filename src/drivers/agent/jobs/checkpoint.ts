import { constants } from 'node:fs';
import { chmod, chown, lstat, mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { BOUNDS } from '../../../model/bounds.ts';
import type { Account } from '../accounts.ts';
import { nullIfMissing } from './run-record.ts';

/** Checkpoint files are in /var/tmp, because every account can reach it and it outlasts a reboot. */
const PREFIX = '/var/tmp/leasehold-job-';
export const CHECKPOINT_FILE = new RegExp(`^${PREFIX}\\w+/checkpoint$`);

/**
 * Creates the file to which a job writes its checkpoint. The user owns the file and the agent owns its
 * folder, so the user cannot replace the file.
 */
export async function makeCheckpointFile({ uid }: Account): Promise<string> {
  const folder = await mkdtemp(PREFIX);
  const file = join(folder, 'checkpoint');
  await writeFile(file, '', { mode: 0o600, flag: 'wx' });
  await chown(file, uid, -1);
  await chmod(folder, 0o711);
  return file;
}

/**
 * Whether the agent still owns the file's folder. After /var/tmp is cleaned, anybody could make a folder of
 * the same name.
 */
async function isInOwnFolder(file: string): Promise<boolean> {
  const folder = await lstat(dirname(file)).catch(nullIfMissing);
  return folder?.isDirectory() === true && folder.uid === process.geteuid?.();
}

/** Reads a checkpoint. It returns undefined if the file is empty, or holds more than the server accepts. */
export async function readCheckpoint(file: string): Promise<string | undefined> {
  if (!(await isInOwnFolder(file))) return undefined;
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const handle = await open(file, flags).catch(() => null);
  if (!handle) return undefined;
  try {
    if (!(await handle.stat()).isFile()) return undefined;
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(BOUNDS.textLength + 1));
    const text = buffer.toString('utf8', 0, bytesRead).trim();
    return text && bytesRead <= BOUNDS.textLength && !text.includes('\0') ? text : undefined;
  } finally {
    await handle.close();
  }
}

export async function removeCheckpointFile(file: string): Promise<void> {
  if (await isInOwnFolder(file)) await rm(dirname(file), { recursive: true, force: true });
}
