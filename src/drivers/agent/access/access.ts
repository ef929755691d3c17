import type { Grant } from '../../../client/index.ts';
import { isSame } from '../../../model/values/patch.ts';
import { counted } from '../../../terminal/text.ts';
import type { Log, Pass } from '../../loop/backend.ts';
import type { Exemptions } from '../exemptions.ts';
import { Activity, usesGpus } from './activity.ts';
import { Evictions } from './eviction.ts';
import { type Gate, loadGate, saveGate, type Tenancy } from './gate.ts';
import type { Host, OwnProcess } from './host.ts';
import { type Holding, holdingsOf, tenanciesOf } from './tenancies.ts';
import { lastOfStay, Warnings } from './warnings.ts';

interface AccessSettings {
  readonly host: Host;
  readonly stateDir: string;
  readonly isEnforcing: boolean;
  readonly exemptions: Exemptions;
  readonly log: Log;
}

/** What one pass has found. */
interface Survey {
  readonly holdings: readonly Holding[];
  readonly tenancies: readonly Tenancy[];
  readonly processes: readonly OwnProcess[];
}

function describe({ isEnforcing, tenancies }: Gate): string {
  const admitted = tenancies
    .filter(({ keys }) => keys.length > 0)
    .map(({ login, keys }) => `${login} (${counted(keys.length, 'key')})`);
  const others = isEnforcing ? 'exempt accounts' : 'everyone, with their own keys (observing only)';
  return `open SSH to ${[...new Set(admitted), others].join(' and ')}`;
}

/** Makes the grants of leases true on this host: who may log in, and who must leave. */
export class Access {
  private readonly settings: AccessSettings;
  private readonly evictions: Evictions;
  private readonly warnings: Warnings;
  private readonly activity = new Activity();
  /** What has been logged about each grant that is listed, so that it is said once. */
  private readonly said = new Map<string, Set<string>>();

  constructor(settings: AccessSettings) {
    this.settings = settings;
    this.evictions = new Evictions(settings.host);
    this.warnings = new Warnings(settings.host, settings.isEnforcing);
  }

  /** While processes are being ended, the next pass should come soon. */
  get isEvicting(): boolean {
    return this.evictions.isUnderWay;
  }

  /** The gate closes before processes are looked for, so that nobody logs in behind the search. */
  async enforce(pass: Pass): Promise<void> {
    const { host } = this.settings;
    const leases = pass.grants.filter(({ lease }) => lease !== undefined);
    const holdings = await holdingsOf(host, leases);
    const tenancies = await this.setGate(pass, holdings);
    const survey = { holdings, tenancies, processes: holdings.length > 0 ? await host.processes() : [] };
    await this.clear(pass, survey);
    await this.confirm(pass, survey);
    await this.warn(pass, survey);
    this.activity.forgetOthers(pass);
    for (const id of this.said.keys()) if (!leases.some((grant) => grant.id === id)) this.said.delete(id);
  }

  private async setGate({ act }: Pass, holdings: readonly Holding[]): Promise<readonly Tenancy[]> {
    const { stateDir, isEnforcing, exemptions } = this.settings;
    // A damaged file is replaced: the grants say nearly all that it did.
    const stored = await loadGate(stateDir).catch(() => null);
    const gate = { isEnforcing, exemptions, tenancies: tenanciesOf(holdings, stored?.tenancies ?? []) };
    if (!isSame(gate, stored)) await act(describe(gate), () => saveGate(stateDir, gate));
    return gate.tenancies;
  }

  /** Cut off, it signals nobody: the account may have a new lease by now. */
  private async clear(pass: Pass, { holdings, tenancies, processes }: Survey): Promise<void> {
    const { host, isEnforcing } = this.settings;
    const over = holdings.map(({ grant }) => grant).filter(({ want }) => want === 'absent' && pass.isCurrent);
    const stays = (uid: number): boolean =>
      tenancies.some((other) => other.uid === uid && !over.some(({ id }) => id === other.grant));
    const leaving = new Map<Tenancy, OwnProcess[]>();
    for (const grant of over) {
      for (const tenancy of tenancies.filter((each) => each.grant === grant.id && !stays(each.uid))) {
        const left = processes.filter(({ uid }) => uid === tenancy.uid);
        if (left.length === 0 || (await host.isExempt(tenancy.uid))) continue;
        if (isEnforcing) leaving.set(tenancy, left);
        else this.say(grant, `is over; --enforce would end the processes of ${tenancy.login}`);
      }
      if (![...leaving.keys()].some((each) => each.grant === grant.id))
        pass.report(grant, { state: 'absent' });
    }
    await this.evictions.advance(pass, leaving);
  }

  private async confirm(pass: Pass, survey: Survey): Promise<void> {
    const { host } = this.settings;
    const present = survey.holdings.filter(({ grant }) => grant.want === 'present');
    for (const { grant, uid, obstacle } of present) {
      if (obstacle !== null) this.say(grant, `lets nobody in, since ${obstacle}`);
      else if (grant.sshKeys.length === 0)
        this.say(grant, `lets nobody in until ${grant.user} adds an SSH key`);
      if (grant.whole && grant.state === null) await this.nameStrangers(grant, survey);
      const isInUse =
        survey.processes.some((each) => each.uid === uid && !host.isSessionManager(each)) ||
        usesGpus(grant, pass.grants, host.workingGpus());
      pass.report(grant, { state: 'present', busy: this.activity.isBusy(grant, isInUse, pass.now) });
    }
  }

  /** The agent ends only what a lease let in. Anything else is for an operator to judge. */
  private async nameStrangers(grant: Grant, { tenancies, processes }: Survey): Promise<void> {
    for (const uid of new Set(processes.map((each) => each.uid))) {
      if (tenancies.some((tenancy) => tenancy.uid === uid) || (await this.settings.host.isExempt(uid)))
        continue;
      this.say(
        grant,
        `starts beside processes of uid ${uid}, which has no lease here; they are left running`,
      );
    }
  }

  private warn(pass: Pass, { holdings, tenancies }: Survey): Promise<void> {
    const lastGrants = new Map<Tenancy, Grant>();
    for (const tenancy of tenancies) {
      const own = holdings
        .filter(
          ({ grant, uid, obstacle }) => uid === tenancy.uid && obstacle === null && grant.want !== 'absent',
        )
        .map(({ grant }) => grant);
      const grant = own.find(({ id }) => id === tenancy.grant);
      if (grant) lastGrants.set(tenancy, lastOfStay(grant, own));
    }
    return this.warnings.give(pass, lastGrants);
  }

  private say({ id, lease }: Grant, news: string): void {
    const said = this.said.get(id) ?? new Set();
    if (!said.has(news)) this.settings.log('warn', `Lease ${lease} ${news}`);
    this.said.set(id, said.add(news));
  }
}
