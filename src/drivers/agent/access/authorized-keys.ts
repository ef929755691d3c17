import { readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Account, findAccount, findEntry, groupsOf, isExempt } from '../accounts.ts';
import { type Gate, gatePath, loadGate } from './gate.ts';

/** The files that sshd reads by default. */
const OWN_KEY_FILES = ['.ssh/authorized_keys', '.ssh/authorized_keys2'];

/**
 * Applies sshd's StrictModes: only this uid and root may be able to write these paths. As on Debian, the
 * account's private group may too.
 */
async function areSafe(paths: readonly string[], uid: number, privateGid: number | null): Promise<boolean> {
  const found = await Promise.all(paths.map((path) => stat(path)));
  return found.every(
    (each) => [0, uid].includes(each.uid) && (each.mode & (each.gid === privateGid ? 0o002 : 0o022)) === 0,
  );
}

async function trustedGate(stateDir: string): Promise<Gate | null> {
  const gate = await loadGate(stateDir);
  if (!gate || (await areSafe([stateDir, gatePath(stateDir)], process.getuid?.() ?? 0, null))) return gate;
  throw new Error(`others can write to ${gatePath(stateDir)} or its folder; let only root do so`);
}

/**
 * Gives up root for good, so that a link in the account's home shows nothing that the account cannot read. Like
 * sshd it keeps all the account's groups, since a home may lie in a folder that only one of them can enter.
 */
async function dropPrivileges(account: Account): Promise<void> {
  const { uid, gid } = account;
  if (process.getuid?.() !== 0) return;
  process.setgroups?.(await groupsOf(account));
  process.setgid?.(gid);
  process.setuid?.(uid);
}

async function ownKeys(account: Account): Promise<string[]> {
  const [group, , , members] = await findEntry('group', String(account.gid));
  const privateGid = group === account.login && !members ? account.gid : null;
  await dropPrivileges(account);
  const read = async (path: string): Promise<string[]> =>
    (await stat(path)).isFile() &&
    (await areSafe([path, dirname(path), account.home], account.uid, privateGid))
      ? [await readFile(path, 'utf8')]
      : [];
  const files = OWN_KEY_FILES.map((file) => read(join(account.home, file)).catch(() => []));
  return (await Promise.all(files)).flat();
}

/**
 * Returns the lines that sshd should use as an account's `authorized_keys`. It reads no clock, because only
 * the agent ends a lease.
 */
export async function authorizedKeys(stateDir: string, login: string): Promise<string[]> {
  const [gate, account] = await Promise.all([trustedGate(stateDir), findAccount(login)]);
  if (!gate) console.error(`leasehold-keys: no agent has run in ${stateDir}, so nobody is locked out`);
  if (!account) return [];
  if (!gate || (await isExempt(gate.exemptions, account.uid))) return ownKeys(account);
  const leased = [...gate.tenancies, ...(gate.visits ?? []).filter(({ isOpen }) => isOpen)]
    .filter((tenancy) => tenancy.login === login && tenancy.uid === account.uid)
    .flatMap(({ keys }) => keys);
  return [...new Set(leased), ...(gate.isEnforcing ? [] : await ownKeys(account))];
}
