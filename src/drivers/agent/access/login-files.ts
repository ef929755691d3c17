/**
 * The gate in the forms that sshd and PAM read by themselves. A login then runs no program of ours, and needs
 * neither the agent nor the server.
 */
import { chmod, mkdir, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { textOf } from '../../../terminal/system-change.ts';
import { admittedBy, type Gate } from './gate.ts';

export interface LoginFiles {
  /** A folder with an `authorized_keys` file for each account that is let in. */
  readonly keys: string;
  /** The accounts that are let in, one to a line. */
  readonly admitted: string;
  /** An empty file, which exists while the agent only observes. */
  readonly observing: string;
}

export function loginFilesIn(stateDir: string): LoginFiles {
  const folder = join(stateDir, 'ssh');
  return {
    keys: join(folder, 'keys'),
    admitted: join(folder, 'admitted'),
    observing: join(folder, 'observing'),
  };
}

async function publish(path: string, lines: readonly string[]): Promise<void> {
  const text = lines.map((line) => `${line}\n`).join('');
  if ((await textOf(path)) === text) return;
  // No login has a "~", so a draft is never taken for an account's keys.
  const draft = `${path}~`;
  await writeFile(draft, text, { flush: true });
  await chmod(draft, 0o644);
  await rename(draft, path);
}

/** Makes the files agree with the gate. It writes only those that differ. */
export async function publishGate(stateDir: string, gate: Gate): Promise<void> {
  const files = loginFilesIn(stateDir);
  // Sshd reads keys as the account that logs in, so every account must be able to pass through these folders.
  await mkdir(files.keys, { recursive: true, mode: 0o711 });
  for (const folder of [stateDir, join(files.keys, '..'), files.keys]) {
    const { mode } = await stat(folder);
    if ((mode & 0o011) !== 0o011) await chmod(folder, mode | 0o011);
  }
  const admitted = admittedBy(gate);
  // Removing comes first, because it works on a full disk too.
  if (gate.isEnforcing) await rm(files.observing, { force: true });
  for (const login of await readdir(files.keys)) if (!admitted.has(login)) await rm(join(files.keys, login));
  for (const [login, keys] of admitted) await publish(join(files.keys, login), keys);
  if (!gate.isEnforcing) await publish(files.observing, []);
  await publish(files.admitted, [...admitted.keys()]);
  // An install reads this time to learn that the agent is at work.
  await utimes(files.admitted, new Date(), new Date());
}
