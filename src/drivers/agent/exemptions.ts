import { findAccount, findEntry, groupsOf } from './accounts.ts';

/** The example sshd_config names it too, so the two agree with no flag given. */
const EXEMPT_GROUP = 'leasehold-exempt';

const FIRST_PERSONAL_UID = 1000;
/** Systemd's dynamic users, and `nobody`. */
const RESERVED_UIDS = { from: 61_184, to: 65_535 };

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

/** Goes by uid, as signals do: a second name for an exempt account is exempt too. */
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
