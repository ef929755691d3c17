import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const LOOKUP_TIMEOUT_MS = 5000;
const GETENT_NOT_FOUND = 2;

export interface Account {
  readonly login: string;
  readonly uid: number;
  readonly gid: number;
  readonly home: string;
  readonly shell: string;
}

/** Thrown for an account that may not run a job. The message is written for the job's user. */
export class UnusableAccount extends Error {}

async function output(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { timeout: LOOKUP_TIMEOUT_MS })).stdout.trim();
}

/**
 * Returns an entry's fields from the name service, so that LDAP counts too. It returns none if there is no
 * entry, and throws if the lookup fails.
 */
export async function findEntry(database: 'passwd' | 'group', key: string): Promise<string[]> {
  const entry = await output('getent', database, '--', key).catch((error) => {
    if (error.code === GETENT_NOT_FOUND) return '';
    throw error;
  });
  return entry ? entry.split(':') : [];
}

export async function findAccount(login: string): Promise<Account | null> {
  const [name, , uid, gid, , home, shell] = await findEntry('passwd', login);
  // The name must match exactly, because getent reads digits as a uid and a directory may ignore case.
  if (name !== login || !uid || !gid) return null;
  return { login, uid: Number(uid), gid: Number(gid), home: home || '/', shell: shell || '/bin/sh' };
}

/** Returns the unprivileged account for a grant's `login`, or throws `UnusableAccount`. */
export async function requireJobAccount(login: string | null): Promise<Account> {
  if (login === null)
    throw new UnusableAccount(
      'There is no account to use: act as a user who has a login, which an administrator sets with "leasehold users edit NAME --login ACCOUNT"',
    );
  const account = await findAccount(login);
  const quoted = JSON.stringify(login);
  if (!account)
    throw new UnusableAccount(`This host has no account ${quoted}; ask its administrator to make one`);
  if (account.uid === 0 || account.gid === 0)
    throw new UnusableAccount(
      `The account ${quoted} has root’s user or group id; ask an administrator for an unprivileged login`,
    );
  return account;
}

/** Returns the ids of the account's groups, leaving out root's. */
export async function groupsOf({ login }: Account): Promise<number[]> {
  return (await output('id', '-G', '--', login))
    .split(' ')
    .map(Number)
    .filter((gid) => gid > 0);
}

/** The settings of sshd and PAM name this group too, so its members depend on no file of the agent's. */
export const EXEMPT_GROUP = 'leasehold-exempt';

export const FIRST_PERSONAL_UID = 1000;
/** This range holds systemd's dynamic users and `nobody`. */
export const RESERVED_UIDS = { from: 61_184, to: 65_535 };

/** Accounts that are never locked out, never signalled, and never given a lease's keys or a job. */
export interface Exemptions {
  readonly agentUid: number;
  readonly users: readonly string[];
  readonly groups: readonly string[];
}

export function exemptionsOf(users: readonly string[] = [], groups: readonly string[] = []): Exemptions {
  return { agentUid: process.getuid?.() ?? 0, users, groups: [EXEMPT_GROUP, ...groups] };
}

function isSystemUid(uid: number): boolean {
  return uid < FIRST_PERSONAL_UID || (uid >= RESERVED_UIDS.from && uid <= RESERVED_UIDS.to);
}

/**
 * Whether an account is exempt. It compares uids, as signals do, so a second name for an exempt account is
 * exempt too.
 */
export async function isExempt({ agentUid, users, groups }: Exemptions, uid: number): Promise<boolean> {
  if (isSystemUid(uid) || uid === agentUid) return true;
  const named = await Promise.all(users.map(findAccount));
  if (named.some((account) => account?.uid === uid)) return true;
  const entries = await Promise.all(groups.map((group) => findEntry('group', group)));
  const exemptGids = entries.flatMap(([, , gid]) => (gid ? Number(gid) : []));
  if (exemptGids.length === 0) return false;
  const [login] = await findEntry('passwd', String(uid));
  const account = login ? await findAccount(login) : null;
  if (!account) return false;
  return [account.gid, ...(await groupsOf(account))].some((gid) => exemptGids.includes(gid));
}
