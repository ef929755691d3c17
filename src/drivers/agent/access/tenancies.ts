import type { Grant } from '../../../client/index.ts';
import { secondsOf } from '../../loop/backend.ts';
import { bareKeys, type Tenancy } from './gate.ts';
import type { Host } from './host.ts';

/** A lease's grant, with the account that it names here. */
export interface Holding {
  readonly grant: Grant;
  readonly uid: number | null;
  /** Why it lets nobody in, if it does not. */
  readonly obstacle: string | null;
}

async function holdingOf(host: Host, grant: Grant): Promise<Holding> {
  const { user, login } = grant;
  if (login === null)
    return { grant, uid: null, obstacle: user === null ? 'it has no user' : `the user ${user} has no login` };
  const uid = await host.uidOf(login);
  if (uid === null) return { grant, uid, obstacle: `there is no account ${login} here` };
  return { grant, uid, obstacle: (await host.isExempt(uid)) ? `the account ${login} is exempt` : null };
}

/** Each account is looked up once, and upcoming grants only for those that are here already: there may be hundreds. */
export async function holdingsOf(host: Host, leases: readonly Grant[]): Promise<Holding[]> {
  const logins = new Set(leases.filter(({ want }) => want !== 'upcoming').map(({ login }) => login));
  const holdings: Holding[] = [];
  for (const grant of leases.filter(({ login }) => logins.has(login))) {
    const known = grant.login !== null && holdings.find((other) => other.grant.login === grant.login);
    holdings.push(known ? { ...known, grant } : await holdingOf(host, grant));
  }
  return holdings;
}

/** Whether a grant has let its holder in, going by the server's word alone. One that was only booked has not. */
function wasEntered({ want, state }: Grant): boolean {
  return want === 'present' || (want === 'absent' && state === 'present');
}

/** An account's next lease, when it starts as the last one ends, is upcoming until that one is reported absent. */
function takesOver(next: Holding, earlier: readonly Tenancy[], holdings: readonly Holding[]): boolean {
  const isLeftBy = ({ id, want, deadline }: Grant): boolean =>
    want === 'absent' &&
    secondsOf(next.grant.start) <= secondsOf(deadline) &&
    earlier.some(({ grant, uid }) => grant === id && uid === next.uid);
  return next.grant.want === 'upcoming' && holdings.some(({ grant }) => isLeftBy(grant));
}

/** The tenancies as they should be now. An earlier one stays, without keys, for as long as its grant is listed. */
export function tenanciesOf(holdings: readonly Holding[], earlier: readonly Tenancy[]): Tenancy[] {
  const current = holdings.flatMap((holding): Tenancy | [] => {
    const { grant, uid, obstacle } = holding;
    if (obstacle !== null || uid === null || grant.login === null) return [];
    if (!wasEntered(grant) && !takesOver(holding, earlier, holdings)) return [];
    const keys = grant.want === 'present' ? bareKeys(grant.sshKeys) : [];
    return { grant: grant.id, login: grant.login, uid, keys };
  });
  const former = earlier.filter(
    ({ grant, uid }) =>
      holdings.some((holding) => holding.grant.id === grant) &&
      !current.some((tenancy) => tenancy.grant === grant && tenancy.uid === uid),
  );
  return [...current, ...former.map((tenancy) => ({ ...tenancy, keys: [] }))];
}
