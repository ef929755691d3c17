// The time after a lease or a shell in which its account can still log in, with no GPU, to fetch results.
import type { Holder } from '../../../client/index.ts';
import { isSame } from '../../../model/values/patch.ts';
import { type Pass, secondsOf } from '../../loop/backend.ts';
import { bareKeys, type Tenancy, type Visit } from './gate.ts';
import type { Host, UserProcess } from './host.ts';
import { Evictions } from './lease-end.ts';
import type { LeaseAccount } from './tenancies.ts';

/** Asks the server how a user may log in now. */
export type HolderLookup = (user: string) => Promise<Holder>;

/** Returns a visit with its user's present keys. It ends now if the account is no longer the user's to enter. */
function revised(visit: Visit, holder: Holder | undefined, now: number): Visit {
  if (!holder) return visit;
  return holder.login === visit.login
    ? { ...visit, keys: bareKeys(holder.sshKeys) }
    : { ...visit, keys: [], until: Math.min(visit.until, now) };
}

export class Visits {
  private readonly host: Host;
  private readonly fetchSeconds: number;
  private readonly evictions: Evictions;
  /** The uids whose visit is over, and that were last seen with no process. */
  private gone = new Set<number>();
  /** The visits whose time had not run out at the last pass. */
  private running: readonly Visit[] = [];
  /** What the server has said of their users since that pass. */
  private readonly holders = new Map<string, Holder>();

  constructor(host: Host, fetchSeconds: number) {
    this.host = host;
    this.fetchSeconds = fetchSeconds;
    this.evictions = new Evictions(host, 'whose time to fetch results is over');
  }

  get isEvicting(): boolean {
    return this.evictions.isUnderWay;
  }

  /**
   * Asks about each visitor, since no grant tells of them any more. Returns whether the next pass has something
   * to change. A visitor about whom the server does not answer stays as they are.
   */
  async review(lookUp: HolderLookup): Promise<boolean> {
    for (const visit of this.running) {
      if (!visit.user) continue;
      const holder = await lookUp(visit.user).catch(() => null);
      if (holder && (holder.login !== visit.login || !isSame(bareKeys(holder.sshKeys), visit.keys)))
        this.holders.set(visit.user, holder);
    }
    return this.holders.size > 0;
  }

  /**
   * Returns the visits as they should be now. A visit opens only once its account has no tenancy, so the work
   * of the lease has been ended first.
   */
  update(
    earlier: readonly Visit[],
    accounts: readonly LeaseAccount[],
    tenancies: readonly Tenancy[],
    now: number,
  ): Visit[] {
    const byUid = new Map(
      earlier.map((visit) => [visit.uid, revised(visit, this.holders.get(visit.user ?? ''), now)]),
    );
    this.holders.clear();
    for (const { grant, uid, obstacle } of accounts) {
      const tenancy = tenancies.find((each) => each.grant === grant.id && each.uid === uid);
      if (!tenancy) continue;
      if (obstacle !== null || grant.userDisabled) byUid.delete(tenancy.uid);
      else if (grant.want === 'absent' && this.fetchSeconds > 0) {
        const endedAt = Math.min(secondsOf(grant.deadline), secondsOf(grant.end), now);
        byUid.set(tenancy.uid, {
          ...tenancy,
          user: grant.user,
          keys: bareKeys(grant.sshKeys),
          until: endedAt + this.fetchSeconds,
        });
      }
    }
    this.running = [...byUid.values()].filter(({ until }) => now < until);
    return [...byUid.values()]
      .filter(({ uid, until }) => now < until || !this.gone.has(uid))
      .map((visit) => ({
        ...visit,
        isOpen: now < visit.until && !tenancies.some(({ uid }) => uid === visit.uid),
      }));
  }

  /**
   * Ends the processes of visitors whose time is up. While the server is unreachable it ends none, because the
   * account may have a new lease by now.
   */
  async endExpired(
    pass: Pass,
    visits: readonly Visit[],
    tenancies: readonly Tenancy[],
    isEnforcing: boolean,
  ): Promise<void> {
    const expired = visits.filter(({ until }) => pass.isCurrent && pass.now >= until);
    const processes = isEnforcing && expired.length > 0 ? await this.host.processes() : [];
    const leaving = new Map<Tenancy, UserProcess[]>();
    for (const visit of expired) {
      const left = processes.filter(({ uid }) => uid === visit.uid);
      const staysOn = tenancies.some(({ uid }) => uid === visit.uid);
      if (left.length > 0 && !staysOn && !(await this.host.isExempt(visit.uid))) leaving.set(visit, left);
    }
    this.gone = new Set(expired.filter((visit) => !leaving.has(visit)).map(({ uid }) => uid));
    await this.evictions.advance(pass, leaving);
  }
}
