import type { Grant } from '../../../client/index.ts';
import { type Pass, secondsOf } from '../../loop/backend.ts';
import { bareKeys, loadGate, type Tenancy } from './gate.ts';
import type { Host } from './host.ts';

/** Whether a grant is one that lets someone log in: a lease's, or a shell's. */
export function letsIn({ lease, shell }: Grant): boolean {
  return lease !== undefined || shell === true;
}

/**
 * Marks the grants of shells that are over. A grant loses its job's fields when the job ends, so only the gate
 * still knows that it let someone in.
 */
export async function withEndedShells(pass: Pass, stateDir: string): Promise<Pass> {
  const isEndedJob = ({ job, want }: Grant): boolean => job !== undefined && want === 'absent';
  const gate = pass.grants.some(isEndedJob) ? await loadGate(stateDir).catch(() => null) : null;
  const entered = new Set(gate?.tenancies.map(({ grant }) => grant));
  const grants = pass.grants.map((grant) =>
    isEndedJob(grant) && entered.has(grant.id) ? { ...grant, shell: true } : grant,
  );
  return { ...pass, grants };
}

/** Whether a grant's holder may be on the host now. A shell stays while it has notice. */
export function isHeld({ want }: Grant): boolean {
  return want === 'present' || want === 'leaving';
}

/** The grant of a lease or a shell, with the local account that it names. */
export interface LeaseAccount {
  readonly grant: Grant;
  readonly uid: number | null;
  /** The reason why the grant lets nobody in, or null if it lets its holder in. */
  readonly obstacle: string | null;
}

async function leaseAccountOf(host: Host, grant: Grant): Promise<LeaseAccount> {
  const { user, login } = grant;
  if (login === null)
    return { grant, uid: null, obstacle: user === null ? 'it has no user' : `the user ${user} has no login` };
  const uid = await host.uidOf(login);
  if (uid === null) return { grant, uid, obstacle: `there is no account ${login} here` };
  return { grant, uid, obstacle: (await host.isExempt(uid)) ? `the account ${login} is exempt` : null };
}

/**
 * Looks up the account of each grant, once for each login. There may be hundreds of upcoming grants, so those
 * are included only for logins that also have a current one.
 */
export async function leaseAccountsOf(host: Host, leases: readonly Grant[]): Promise<LeaseAccount[]> {
  const logins = new Set(leases.filter(({ want }) => want !== 'upcoming').map(({ login }) => login));
  const accounts: LeaseAccount[] = [];
  for (const grant of leases.filter(({ login }) => logins.has(login))) {
    const known = grant.login !== null && accounts.find((other) => other.grant.login === grant.login);
    accounts.push(known ? { ...known, grant } : await leaseAccountOf(host, grant));
  }
  return accounts;
}

/** Whether, according to the server, a grant has let its holder in. One that was only booked has not. */
function wasEntered(grant: Grant): boolean {
  return isHeld(grant) || (grant.want === 'absent' && grant.state === 'present');
}

/**
 * Whether an upcoming lease directly follows the same account's last one. The server keeps it upcoming until
 * the last one is reported absent.
 */
function takesOver(
  next: LeaseAccount,
  earlier: readonly Tenancy[],
  accounts: readonly LeaseAccount[],
): boolean {
  const isLeftBy = ({ id, want, deadline }: Grant): boolean =>
    want === 'absent' &&
    secondsOf(next.grant.start) <= secondsOf(deadline) &&
    earlier.some(({ grant, uid }) => grant === id && uid === next.uid);
  return next.grant.want === 'upcoming' && accounts.some(({ grant }) => isLeftBy(grant));
}

/**
 * Returns the tenancies as they should be now. An earlier one stays, without keys, for as long as its grant
 * is listed.
 */
export function tenanciesOf(accounts: readonly LeaseAccount[], earlier: readonly Tenancy[]): Tenancy[] {
  const current = accounts.flatMap((account): Tenancy | [] => {
    const { grant, uid, obstacle } = account;
    if (obstacle !== null || uid === null || grant.login === null) return [];
    if (!wasEntered(grant) && !takesOver(account, earlier, accounts)) return [];
    const isOpen = isHeld(grant) && !grant.userDisabled;
    return { grant: grant.id, login: grant.login, uid, keys: isOpen ? bareKeys(grant.sshKeys) : [], isOpen };
  });
  const former = earlier.filter(
    ({ grant, uid }) =>
      accounts.some((account) => account.grant.id === grant) &&
      !current.some((tenancy) => tenancy.grant === grant && tenancy.uid === uid),
  );
  return [...current, ...former.map((tenancy) => ({ ...tenancy, keys: [], isOpen: false }))];
}
