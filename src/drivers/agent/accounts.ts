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

/** An account that nobody may be given. The message is for the user who wanted it. */
export class UnusableAccount extends Error {}

async function output(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { timeout: LOOKUP_TIMEOUT_MS })).stdout.trim();
}

/** Asks the name service, so that LDAP counts. No fields if there is no entry; it throws if it cannot tell. */
export async function findEntry(database: 'passwd' | 'group', key: string): Promise<string[]> {
  const entry = await output('getent', database, '--', key).catch((error) => {
    if (error.code === GETENT_NOT_FOUND) return '';
    throw error;
  });
  return entry ? entry.split(':') : [];
}

export async function findAccount(login: string): Promise<Account | null> {
  const [name, , uid, gid, , home, shell] = await findEntry('passwd', login);
  // Getent takes digits for a uid, and a directory may ignore case: only the very name will do.
  if (name !== login || !uid || !gid) return null;
  return { login, uid: Number(uid), gid: Number(gid), home: home || '/', shell: shell || '/bin/sh' };
}

/** The unprivileged account behind a grant's `login`. It throws `UnusableAccount` if there is none. */
export async function vetAccount(login: string | null): Promise<Account> {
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

/** Every group that the account is in, but never root's. */
export async function groupsOf({ login }: Account): Promise<number[]> {
  return (await output('id', '-G', '--', login))
    .split(' ')
    .map(Number)
    .filter((gid) => gid > 0);
}
