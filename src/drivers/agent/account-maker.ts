// Makes the accounts that grants name, for `--make-accounts`.
import { createHash } from 'node:crypto';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { runSystem } from '../../terminal/system-change.ts';
import { type Log, messageOf, type Pass, type Warn, warningOnce } from '../loop/backend.ts';
import { findEntry } from './accounts.ts';

/** Neither local accounts, subordinate uids, systemd's containers nor SSSD's mapping use this range. */
const UIDS = { first: 2_001_000_000, count: 146_000_000 };
const RETRY_SECONDS = 60;

/**
 * Returns the uid and gid for a login. They depend on the login alone, so every host agrees without asking the
 * others. Files on shared disks carry them, so this function must never change.
 */
export function uidFor(login: string): number {
  return UIDS.first + (createHash('sha256').update(login).digest().readUIntBE(0, 6) % UIDS.count);
}

/** Returns what of someone else's the new account would take over, or null. */
async function obstacleTo(login: string, uid: number, home: string): Promise<string | null> {
  const [owner] = await findEntry('passwd', String(uid));
  if (owner) return `its uid ${uid} belongs to ${owner}`;
  const [group] = await findEntry('group', String(uid));
  if (group && group !== login) return `its gid ${uid} belongs to ${group}`;
  if (!group && (await findEntry('group', login)).length > 0) return `there is a group ${login} already`;
  const found = await lstat(home).catch(() => null);
  return found && found.uid !== uid ? `${home} belongs to uid ${found.uid}` : null;
}

async function makeAccount(login: string): Promise<void> {
  const uid = uidFor(login);
  const homes = /^HOME=(.+)$/m.exec(await runSystem('useradd', '-D'))?.[1] ?? '/home';
  const home = join(homes, login);
  const obstacle = await obstacleTo(login, uid, home);
  if (obstacle) throw new Error(obstacle);
  if ((await findEntry('group', login)).length === 0) await runSystem('groupadd', '--gid', `${uid}`, login);
  await runSystem(
    'useradd',
    ...[`--uid=${uid}`, `--gid=${uid}`, `--home-dir=${home}`, '--create-home', '--key=HOME_MODE=0700'],
    // No password matches "*". With useradd's own "!", sshd would take the account for a locked one.
    ...['--password=*', '--shell=/bin/bash', '--comment=Made by Leasehold', '--no-log-init', login],
  );
}

/** Makes each account that a grant needs and the host lacks. It never changes or removes an account. */
export class AccountMaker {
  private readonly warn: Warn;
  private readonly lookedAt = new Map<string, number>();

  constructor(log: Log) {
    this.warn = warningOnce(log);
  }

  async makeMissing({ grants, now, act }: Pass): Promise<void> {
    for (const [login, at] of this.lookedAt) if (now >= at + RETRY_SECONDS) this.lookedAt.delete(login);
    for (const { login, want } of grants) {
      if (login === null || want === 'absent' || this.lookedAt.has(login)) continue;
      this.lookedAt.set(login, now);
      try {
        if (/^\d+$/.test(login)) throw new Error('a name of digits would be read as a uid');
        if ((await findEntry('passwd', login)).length > 0) continue;
        await act(`make the account ${login}, with uid ${uidFor(login)}`, () => makeAccount(login));
      } catch (error) {
        this.warn(`The account ${login} cannot be made: ${messageOf(error)}; give its user another login`);
      }
    }
  }
}
