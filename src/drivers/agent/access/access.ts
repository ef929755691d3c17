import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../../client/client.ts';
import type { Grant } from '../../../client/index.ts';
import { isSame } from '../../../model/values/patch.ts';
import { usageFailure } from '../../../terminal/failure.ts';
import { counted } from '../../../terminal/text.ts';
import { type Backend, failed, type Log, type Pass } from '../../loop/backend.ts';
import type { DriverContext } from '../../loop/serve.ts';
import { type Exemptions, findAccount, findEntry } from '../accounts.ts';
import type { Confinement } from '../confinement/confinement.ts';
import { DEFAULT_SLICE_FILE } from '../confinement/host-files.ts';
import { Activity, usesGpus } from './activity.ts';
import { admittedBy, type Gate, loadGate, saveGate, type Tenancy } from './gate.ts';
import type { Host, UserProcess } from './host.ts';
import { Evictions, lastConsecutiveGrant, Warnings } from './lease-end.ts';
import { publishGate } from './login-files.ts';
import { isHeld, type LeaseAccount, leaseAccountsOf, letsIn, tenanciesOf } from './tenancies.ts';
import { type HolderLookup, Visits } from './visits.ts';

interface AccessSettings {
  readonly host: Host;
  readonly confinement: Pick<Confinement, 'confineLogins' | 'isEvicting'>;
  readonly stateDir: string;
  readonly isEnforcing: boolean;
  /** How long an account can still log in after its lease or shell. */
  readonly fetchSeconds: number;
  readonly exemptions: Exemptions;
  readonly log: Log;
}

/** What one pass has found on the host. */
interface Findings {
  readonly accounts: readonly LeaseAccount[];
  readonly tenancies: readonly Tenancy[];
  readonly processes: readonly UserProcess[];
}

function describeGate(gate: Gate): string {
  const admitted = [...admittedBy(gate)].map(([login, keys]) => `${login} (${counted(keys.length, 'key')})`);
  const others = gate.isEnforcing ? 'exempt accounts' : 'everyone, with their own keys (observing only)';
  return `open SSH to ${[...admitted, others].join(' and ')}`;
}

/** Enforces the grants of leases on this host: who may log in, and whose processes must end. */
export class LeaseAccess {
  private readonly settings: AccessSettings;
  private readonly evictions: Evictions;
  private readonly warnings: Warnings;
  private readonly visits: Visits;
  private readonly activity = new Activity();
  /** The messages logged so far about each listed grant, so that none is repeated. */
  private readonly logged = new Map<string, Set<string>>();

  constructor(settings: AccessSettings) {
    this.settings = settings;
    this.evictions = new Evictions(settings.host);
    this.warnings = new Warnings(settings.host, settings);
    this.visits = new Visits(settings.host, settings.fetchSeconds);
  }

  /** True while processes are being ended. The next pass should then come soon. */
  get isEvicting(): boolean {
    return this.evictions.isUnderWay || this.visits.isEvicting || this.settings.confinement.isEvicting;
  }

  /** Asks the server about those who are fetching results. Returns whether the next pass should come soon. */
  reviewVisitors(lookUp: HolderLookup): Promise<boolean> {
    return this.visits.review(lookUp);
  }

  /**
   * Runs one pass. The gate and the slices are set before processes are listed, so that nobody can log in or
   * open a GPU unseen in between.
   */
  async enforce(pass: Pass): Promise<void> {
    const { host } = this.settings;
    const leases = pass.grants.filter(letsIn);
    const accounts = await leaseAccountsOf(host, leases);
    const { tenancies, visits } = await this.setGate(pass, accounts);
    const confined = await this.settings.confinement.confineLogins(pass, accounts, tenancies);
    const findings = { accounts, tenancies, processes: accounts.length > 0 ? await host.processes() : [] };
    await this.evictLeavers(confined, findings);
    await this.reportPresent(confined, findings);
    await this.warn(pass, findings);
    await this.visits.endExpired(pass, visits, tenancies, this.settings.isEnforcing);
    this.activity.forgetOthers(pass);
    for (const id of this.logged.keys()) if (!leases.some((grant) => grant.id === id)) this.logged.delete(id);
  }

  private async setGate(
    { act, isDryRun, now }: Pass,
    accounts: readonly LeaseAccount[],
  ): Promise<Required<Gate>> {
    const { stateDir, isEnforcing, exemptions } = this.settings;
    // A damaged file is replaced, since nearly all of it can be rebuilt from the grants.
    const stored = await loadGate(stateDir).catch(() => null);
    const tenancies = tenanciesOf(accounts, stored?.tenancies ?? []);
    const visits = this.visits.update(stored?.visits ?? [], accounts, tenancies, now);
    const gate = { isEnforcing, exemptions, tenancies, visits };
    if (!isSame(gate, stored)) await act(describeGate(gate), () => saveGate(stateDir, gate));
    if (!isDryRun) await publishGate(stateDir, gate);
    return gate;
  }

  /**
   * Ends the processes of accounts whose leases are over. While the server is unreachable it ends none,
   * because the account may have a new lease by now.
   */
  private async evictLeavers(pass: Pass, { accounts, tenancies, processes }: Findings): Promise<void> {
    const { host, isEnforcing } = this.settings;
    const over = accounts.map(({ grant }) => grant).filter(({ want }) => want === 'absent' && pass.isCurrent);
    const stays = (uid: number): boolean =>
      tenancies.some((other) => other.uid === uid && !over.some(({ id }) => id === other.grant));
    const leaving = new Map<Tenancy, UserProcess[]>();
    for (const grant of over) {
      for (const tenancy of tenancies.filter((each) => each.grant === grant.id && !stays(each.uid))) {
        const left = processes.filter(({ uid }) => uid === tenancy.uid);
        if (left.length === 0 || (await host.isExempt(tenancy.uid))) continue;
        if (isEnforcing) leaving.set(tenancy, left);
        else this.warnOnce(grant, `is over; --enforce would end the processes of ${tenancy.login}`);
      }
      if (![...leaving.keys()].some((each) => each.grant === grant.id))
        pass.report(grant, { state: 'absent' });
    }
    await this.evictions.advance(pass, leaving);
  }

  private async reportPresent(pass: Pass, findings: Findings): Promise<void> {
    const { host } = this.settings;
    const present = findings.accounts.filter(({ grant }) => isHeld(grant));
    for (const { grant, uid, obstacle } of present) {
      if (grant.shell) {
        const refusal = `${grant.provider} cannot let you in, since ${obstacle}; ask its administrator`;
        pass.report(grant, obstacle === null ? { state: 'present' } : failed(refusal, 'work'));
        continue;
      }
      if (obstacle !== null) this.warnOnce(grant, `lets nobody in, since ${obstacle}`);
      else if (grant.sshKeys.length === 0)
        this.warnOnce(grant, `has no SSH key to let in, until ${grant.user} adds one`);
      if (grant.whole && grant.state === null) await this.warnOfOtherAccounts(grant, findings);
      const isInUse =
        findings.processes.some((each) => each.uid === uid && !host.isSessionManager(each)) ||
        usesGpus(grant, pass.grants, host.workingGpus());
      pass.report(grant, { state: 'present', busy: this.activity.isBusy(grant, isInUse, pass.now) });
    }
  }

  /**
   * Logs processes of accounts that have no lease here. The agent ends only what a lease let in, and leaves
   * the rest to an operator.
   */
  private async warnOfOtherAccounts(grant: Grant, { tenancies, processes }: Findings): Promise<void> {
    for (const uid of new Set(processes.map((each) => each.uid))) {
      if (tenancies.some((tenancy) => tenancy.uid === uid) || (await this.settings.host.isExempt(uid)))
        continue;
      this.warnOnce(
        grant,
        `starts beside processes of uid ${uid}, which has no lease here; they are left running`,
      );
    }
  }

  private warn(pass: Pass, { accounts, tenancies }: Findings): Promise<void> {
    const lastGrants = new Map<Tenancy, Grant>();
    for (const tenancy of tenancies) {
      const own = accounts
        .filter(
          ({ grant, uid, obstacle }) => uid === tenancy.uid && obstacle === null && grant.want !== 'absent',
        )
        .map(({ grant }) => grant);
      const grant = own.find(({ id }) => id === tenancy.grant);
      if (grant) lastGrants.set(tenancy, lastConsecutiveGrant(grant, own));
    }
    return this.warnings.give(pass, lastGrants);
  }

  private warnOnce(grant: Grant, news: string): void {
    const { id, lease, job } = grant;
    const said = this.logged.get(id) ?? new Set();
    if (!said.has(news))
      this.settings.log('warn', `${lease === undefined ? `Shell ${job}` : `Lease ${lease}`} ${news}`);
    this.logged.set(id, said.add(news));
  }
}

const DEFAULT_FETCH_SECONDS = 3600;
const EVICTION_POLL_MS = 500;
const VISITOR_POLL_MS = 10_000;

/** Returns a lookup that asks for the driver's own name once, when it is first needed. */
export function holderLookup(client: Client): HolderLookup {
  let driver: string | undefined;
  return async (user) => {
    driver ??= (await client.me()).driver;
    return client.grants(driver ?? '').holder(user);
  };
}

/** Reviews the visitors until the signal aborts. It runs beside the passes, so a slow server delays none of them. */
async function followVisitors(
  access: LeaseAccess,
  client: Client,
  wake: () => void,
  signal: AbortSignal,
): Promise<void> {
  const lookUp = holderLookup(client);
  while (await sleep(VISITOR_POLL_MS, true, { signal, ref: false }).catch(() => false))
    if (await access.reviewVisitors(lookUp)) wake();
}

/** Refuses unknown names, because a misspelt one would leave the real account unprotected. */
export async function checkExemptNamesExist({
  exemptUser = [],
  exemptGroup = [],
}: AccessFlags): Promise<void> {
  for (const name of exemptUser) {
    if (!(await findAccount(name)))
      throw usageFailure(
        `--exempt-user: this host has no account ${JSON.stringify(name)}; check its spelling`,
      );
  }
  for (const name of exemptGroup) {
    if ((await findEntry('group', name)).length === 0)
      throw usageFailure(
        `--exempt-group: this host has no group ${JSON.stringify(name)}; check its spelling`,
      );
  }
}

/** Creates the half of the agent that enforces leases. */
export function createLeaseEnforcer(
  flags: AccessFlags,
  exemptions: Exemptions,
  { client, stateDir, isDryRun, log }: DriverContext,
  { host, confinement }: Pick<AccessSettings, 'host' | 'confinement'>,
): Pick<Backend, 'enforce' | 'watch'> {
  const { enforce: isEnforcing = false } = flags;
  if (isEnforcing && !isDryRun && exemptions.agentUid !== 0)
    throw usageFailure('--enforce: only root can end other accounts’ processes; run the agent as root');
  // Without confinement, whoever logs in to fetch results could use the next holder's GPUs.
  const isConfined = existsSync(DEFAULT_SLICE_FILE);
  const { fetchTime: fetchSeconds = isConfined ? DEFAULT_FETCH_SECONDS : 0 } = flags;
  if (isEnforcing && !isConfined && fetchSeconds > 0)
    log('warn', '--fetch-time: logins here are not confined, so whoever fetches results can use every GPU');
  const access = new LeaseAccess({
    host,
    confinement,
    fetchSeconds,
    stateDir,
    isEnforcing,
    exemptions,
    log,
  });
  return {
    enforce: (pass) => access.enforce(pass),
    async watch(wake, signal) {
      await checkExemptNamesExist(flags);
      if (!isEnforcing)
        log('info', 'Only observing leases: nobody is locked out or ended until --enforce is given');
      const timer = setInterval(() => access.isEvicting && wake(), EVICTION_POLL_MS);
      signal.addEventListener('abort', () => clearInterval(timer));
      void followVisitors(access, client, wake, signal);
    },
  };
}

export interface AccessFlags {
  readonly enforce?: boolean;
  /** In seconds. */
  readonly fetchTime?: number;
  readonly exemptUser?: readonly string[];
  readonly exemptGroup?: readonly string[];
}
