// Writes and removes the files that confinement needs.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure } from '../../../terminal/failure.ts';
import {
  runSystem,
  type SystemChange,
  textOf,
  withBlock,
  withoutBlock,
} from '../../../terminal/system-change.ts';
import { findEntry } from '../accounts.ts';
import {
  ALL_DEVICES,
  confinementFiles,
  DEFAULT_SLICE_FILE,
  exemptionFile,
  type HostFile,
  PAM_FILES,
  PAM_LINES,
  VISITOR,
} from '../confinement/host-files.ts';
import { RUNTIME_UNITS, USER_SLICES, uidsIn } from '../confinement/systemd.ts';
import { hasPamModule } from './logins.ts';

const GIVEN_PROPERTIES = /^50-(Device|Allowed|Memory(Swap)?Max|CPUQuota)/;

/** Returns why this host cannot confine anyone, or null if it can. */
export function obstacleToConfinement(): string | null {
  if (!existsSync('/sys/fs/cgroup/cgroup.controllers')) return 'it does not use cgroup v2';
  return hasPamModule('pam_systemd.so') ? null : 'it has no pam_systemd.so';
}

/**
 * Returns the accounts that are at work here and will be confined from now on. It refuses if the memory limit
 * would make the kernel end someone's work.
 */
export async function accountsAtWork(isExempt: (uid: number) => Promise<boolean>): Promise<string[]> {
  if (existsSync(DEFAULT_SLICE_FILE)) return [];
  const logins: string[] = [];
  for (const uid of uidsIn(USER_SLICES)) {
    if (await isExempt(uid)) continue;
    const [login = String(uid)] = await findEntry('passwd', String(uid));
    const stat = (await textOf(`${USER_SLICES}/user-${uid}.slice/memory.stat`)) ?? '';
    const used = [...stat.matchAll(/^(?:anon|shmem) (\d+)$/gm)].reduce((sum, [, n]) => sum + Number(n), 0);
    if (used > VISITOR.memoryBytes)
      throw new Failure(
        'conflict',
        `${login} is at work here with more memory than an account with no lease may have, so --enforce would end that work. Wait until it is done, or add --exempt-user ${login} for now.`,
      );
    logins.push(login);
  }
  return logins;
}

/** Lifts the limits that the agent gave to accounts, which would otherwise last until the next boot. */
async function liftLimits(change: SystemChange): Promise<void> {
  const online = async (kind: string): Promise<string> =>
    (await textOf(`/sys/devices/system/${kind}/online`))?.trim() ?? '0';
  for (const uid of new Set([...uidsIn(RUNTIME_UNITS), ...uidsIn(USER_SLICES)])) {
    // An empty list would leave a slice on its old CPUs, so it is given all of them first.
    const all = [`AllowedCPUs=${await online('cpu')}`, `AllowedMemoryNodes=${await online('node')}`];
    await change.run('systemctl', 'set-property', '--runtime', `user-${uid}.slice`, ...all, ...ALL_DEVICES);
    const folder = `${RUNTIME_UNITS}/user-${uid}.slice.d`;
    for (const name of existsSync(folder) ? readdirSync(folder) : [])
      if (GIVEN_PROPERTIES.test(name)) await change.setFile(`${folder}/${name}`, null);
  }
}

/**
 * Leaves the host with exactly these files of confinement, which is none for an agent that observes. Returns
 * whether logind must be restarted, once systemd has read them.
 */
export async function setConfinement(change: SystemChange, wanted: readonly HostFile[]): Promise<boolean> {
  if (wanted.length === 0 && existsSync(DEFAULT_SLICE_FILE)) await liftLimits(change);
  const changed: string[] = [];
  for (const { path, text } of wanted) if (await change.setFile(path, text)) changed.push(path);
  const known = confinementFiles(uidsIn(dirname(dirname(exemptionFile(0).path))));
  // The exemptions go last, so that an administrator is never confined by a list that is half removed.
  for (const { path } of known.reverse())
    if (!wanted.some((file) => file.path === path) && (await change.setFile(path, null))) changed.push(path);
  for (const path of PAM_FILES)
    await change.editFile(path, (text) =>
      wanted.length > 0 ? withBlock(text, PAM_LINES, 'last') : withoutBlock(text),
    );
  return changed.some((path) => path.includes('logind'));
}

/** Asks systemd what it would give to an ordinary account, and to each exempt one. */
export async function checkConfinement(exemptUids: readonly number[]): Promise<void> {
  const unusedUid = 2_147_000_001;
  const slices = [unusedUid, ...exemptUids].map((uid) => `user-${uid}.slice`);
  const shown = await runSystem('systemctl', 'show', '--property=DevicePolicy', '--value', ...slices);
  const [ordinary, ...exempt] = shown.split(/\s+/);
  if (ordinary !== 'closed')
    throw new Error(`Systemd does not apply ${DEFAULT_SLICE_FILE}; look for a drop-in that overrides it`);
  const confined = exemptUids.find((_, index) => exempt[index] === 'closed');
  if (confined !== undefined)
    throw new Error(
      `The exempt uid ${confined} would be confined; see "systemctl cat user-${confined}.slice"`,
    );
}
