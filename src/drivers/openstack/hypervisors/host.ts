// One host's part of a pass. The host is first closed to what is over and cleared, and only then opened to what is
// due, so that no server can slip in between.
import type { Grant, Provider } from '../../../client/index.ts';
import { parseDuration } from '../../../model/time/durations.ts';
import { secondsOf, type Warn } from '../../loop/backend.ts';
import type { EndAction } from '../flags.ts';
import { type Disposal, disposalForLease, type Evictor } from '../nova/eviction.ts';
import { isSameOffers, type Offers, type Placement } from '../nova/placement.ts';
import { describeServer, type Server, type Servers } from '../nova/servers.ts';
import type { CloudPass } from '../resource-kind.ts';
import { ignoring, type Service } from '../rest/service.ts';
import type { Jobs } from './jobs.ts';
import { type Occupant, occupantOf, readOccupants, type Sorted, sortOccupants } from './occupants.ts';
import { type Child, childName, type Host } from './pool.ts';
import { copiesFor, type Tenancy } from './tenancies.ts';

export interface HostTools {
  readonly pool: string;
  readonly atEnd: EndAction;
  readonly compute: Service;
  readonly placement: Placement;
  readonly servers: Servers;
  readonly evictor: Evictor;
  readonly jobs: Jobs;
  readonly warn: Warn;
  /** When each allocation was first seen without its server. */
  readonly leftSince: Map<string, number>;
}

export interface HostFacts {
  readonly host: Host;
  readonly provider: Provider | undefined;
  readonly tenancies: readonly Tenancy[];
  /** The servers that Nova lists on the host. */
  readonly listed: readonly Server[];
  /** Whether a tenancy's aggregate has the host. */
  isMember(tenancy: Tenancy): boolean;
}

/** A borrower that is busy at its deadline gets at least this long before it is deleted. */
const LEAST_PATIENCE_SECONDS = 60;
/** Nova frees an allocation a moment after its server has gone. One that is still there after this long has leaked. */
const LEAK_SECONDS = 60;
const MOST_LEAKS_KEPT = 10_000;

function describeOffers(offers: Offers): string {
  return Array.from(offers, ([name, count]) => `${count} of ${name}`).join(', ') || 'nothing';
}

export class HostPass {
  readonly host: Host;
  readonly tenancies: readonly Tenancy[];
  /** The ids of the servers that are on their way out. */
  readonly evicting = new Set<string>();
  /** What keeps a tenancy's servers, or under `undefined` the strangers, from leaving. */
  readonly obstacles = new Map<Tenancy | undefined, string>();
  sorted: Sorted;
  private readonly tools: HostTools;
  private readonly pass: CloudPass;
  private readonly facts: HostFacts;
  private child: Child | undefined;
  private ratio: number;
  private offers: Offers;

  constructor(tools: HostTools, pass: CloudPass, facts: HostFacts) {
    this.tools = tools;
    this.pass = pass;
    this.facts = facts;
    this.host = facts.host;
    this.tenancies = facts.tenancies;
    this.child = facts.host.child;
    this.ratio = facts.host.inventories.MEMORY_MB?.allocation_ratio ?? 1;
    this.offers = this.child?.offers ?? new Map();
    this.sorted = this.sort(facts.listed.map(occupantOf));
  }

  /** The driver's classes that the host still has. */
  get classes(): string[] {
    return [...this.offers.keys()];
  }

  /** Whether a tenancy belongs in its aggregate on this host. It does until its last server has left. */
  keeps(tenancy: Tenancy): boolean {
    return tenancy.staying.length > 0 || !this.isClearOf(tenancy);
  }

  isClearOf(tenancy: Tenancy): boolean {
    return this.sorted.leaving.get(tenancy)?.length === 0;
  }

  /** Closes the host to what is over, and takes the next step with each server that must leave. */
  async clear(): Promise<void> {
    const { host, tenancies, tools } = this;
    if (host.isInPool || tenancies.length > 0) await this.saveRatio();
    if (!this.isOpenToAnyFlavor && this.ratio !== 0) await this.setRatio(0);
    const wanted = this.wantedOffers(() => true);
    await this.offer(
      new Map(Array.from(this.offers, ([name, count]) => [name, Math.min(count, wanted.get(name) ?? 0)])),
    );
    const isChanging =
      tenancies.some(
        ({ staying, ending }) => ending.length > 0 || staying.some(({ state }) => state !== 'present'),
      ) || this.departures().length > 0;
    if (isChanging) this.sorted = this.sort(await readOccupants(tools, host, this.facts.listed));
    for (const { tenancy, occupant } of this.departures()) {
      const obstacle = await this.evict(occupant, tenancy);
      if (obstacle === undefined) this.evicting.add(occupant.id);
      else this.obstacles.set(tenancy, obstacle);
    }
    for (const { server } of this.sorted.strangers)
      if (server && host.isInPool)
        tools.warn(
          `${host.name} has ${describeServer(server)}, which no lease or job covers; it is shelved when a lease needs the host`,
        );
  }

  /** Opens the host to the tenancies whose aggregates and flavors are ready. A host that has left the pool is let go. */
  async open(isReady: (tenancy: Tenancy) => boolean): Promise<void> {
    const { host, child, tenancies, tools, pass } = this;
    await this.offer(this.wantedOffers(isReady));
    if (this.isOpenToAnyFlavor && this.ratio === 0 && tenancies.every(isReady))
      await this.setRatio(this.child?.savedRatio || 1);
    // The empty child stays, because Nova fails every boot on a host for minutes after a child has been deleted.
    if (child && !host.isInPool && tenancies.length === 0 && this.offers.size === 0)
      await pass.act(`let go of ${host.name}, which has left the pool`, () =>
        tools.placement.rename(child.uuid, childName(tools.pool, host.uuid, 0)),
      );
  }

  /**
   * Placement refuses to let a server migrate off a host that is over its capacity. So a free host keeps its memory
   * while it has strangers, and only the pool's aggregate keeps others out.
   */
  private get isOpenToAnyFlavor(): boolean {
    if (this.tenancies.length === 0) return !this.host.isInPool || this.sorted.strangers.length > 0;
    return this.tenancies.some(({ kind, staying }) => kind === 'whole' && staying.length > 0);
  }

  private sort(occupants: readonly Occupant[]): Sorted {
    return sortOccupants(occupants, this.tenancies, {
      wasAdmitted: (tenancy) =>
        this.facts.isMember(tenancy) || tenancy.ending.some(({ state }) => state === 'present'),
      isLeaving: (server) => this.tools.evictor.hasLocked(server),
    });
  }

  /** Strangers must leave for a lease, but not for a borrower. */
  private departures(): { tenancy: Tenancy | undefined; occupant: Occupant }[] {
    const isLeased = this.tenancies.some(({ kind, staying }) => kind !== 'job' && staying.length > 0);
    const groups = [...this.sorted.leaving, [undefined, isLeased ? this.sorted.strangers : []] as const];
    return groups.flatMap(([tenancy, occupants]) => occupants.map((occupant) => ({ tenancy, occupant })));
  }

  private wantedOffers(isReady: (tenancy: Tenancy) => boolean): Offers {
    const offers = new Map<string, number>();
    // A class that is in use cannot be dropped, so it stays closed.
    for (const { className } of [
      ...this.sorted.leaving.values(),
      this.sorted.strangers,
      ...this.sorted.staying.values(),
    ].flat())
      if (className !== undefined && this.offers.has(className)) offers.set(className, 0);
    for (const tenancy of this.tenancies) {
      const { kind, staying, className } = tenancy;
      const count = isReady(tenancy) ? copiesFor(tenancy, this.tenancies) : this.offers.get(className);
      if (kind !== 'whole' && staying.length > 0 && count !== undefined) offers.set(className, count);
    }
    return offers;
  }

  /** Records the site's ratio in the child's name before it is first set to 0, and again if someone has changed it. */
  private async saveRatio(): Promise<void> {
    const { host, child, tools, pass } = this;
    const savedRatio = this.ratio || child?.savedRatio || 1;
    const name = childName(tools.pool, host.uuid, savedRatio);
    if (!child) {
      const created = await pass.act(`add a child provider to ${host.name}`, () =>
        tools.placement.createChild(host.uuid, name),
      );
      this.child = created && { uuid: created.uuid, savedRatio, offers: this.offers };
    } else if (child.savedRatio !== savedRatio) {
      await pass.act(`record ${savedRatio} as the memory ratio of ${host.name}`, () =>
        tools.placement.rename(child.uuid, name),
      );
      this.child = { ...child, savedRatio };
    }
  }

  private async setRatio(ratio: number): Promise<void> {
    const { name, uuid } = this.host;
    const what = ratio === 0 ? `close ${name} to ordinary flavors` : `open ${name} to ordinary flavors`;
    await this.pass.act(what, () => this.tools.placement.setMemoryRatio(uuid, ratio));
    this.ratio = ratio;
  }

  private async offer(offers: Offers): Promise<void> {
    if (isSameOffers(offers, this.offers)) return;
    await this.pass.act(`offer ${describeOffers(offers)} on ${this.host.name}`, () =>
      this.tools.placement.offer(this.child?.uuid ?? '', offers),
    );
    this.offers = offers;
  }

  private async evict(
    { id, server, moving }: Occupant,
    tenancy: Tenancy | undefined,
  ): Promise<string | undefined> {
    const { host, tools, pass } = this;
    if (server?.node === host.name) {
      const [grant] = tenancy?.ending ?? [];
      if (grant?.job !== undefined && host.isAlive) await tools.jobs.saveOutput(pass, grant, server);
      return tools.evictor.evict(pass, server, this.disposalOf(server, tenancy, grant), !host.isAlive);
    }
    if (moving === undefined && server?.task === undefined && server?.status !== 'BUILD') {
      const since = tools.leftSince.get(id) ?? pass.now;
      if (tools.leftSince.size >= MOST_LEAKS_KEPT) tools.leftSince.clear();
      tools.leftSince.set(id, since);
      if (pass.now >= since + LEAK_SECONDS)
        return `Placement keeps the allocation ${id} on ${host.name}, where Nova has no such server; run "nova-manage placement audit"`;
    }
    // The server is on its way to the host or from it. It can be acted on once it has arrived.
    pass.lookAgain();
    const moved = moving === undefined ? undefined : await tools.servers.reread(moving);
    if (moved?.status === 'VERIFY_RESIZE')
      await pass.act(`confirm the resize of ${describeServer(moved)}, to free ${host.name}`, () =>
        tools.servers.run(moved.id, 'confirmResize').catch(ignoring(409)),
      );
    return undefined;
  }

  private disposalOf(server: Server, tenancy: Tenancy | undefined, grant: Grant | undefined): Disposal {
    const { atEnd, jobs } = this.tools;
    if (!tenancy) return { reason: `a lease needs ${this.host.name}`, action: 'shelve' };
    if (tenancy.kind === 'job') {
      const deadline = Math.min(secondsOf(grant?.deadline), this.pass.now);
      const margin = parseDuration(this.facts.provider?.reclaimMargin ?? 'PT0S');
      return {
        reason: 'its job has to leave',
        action: grant && jobs.isDoneWith(grant, server) ? 'delete' : 'shelve',
        borrowed: {
          deadline: server.deadline ? secondsOf(server.deadline) : deadline,
          patientUntil: deadline + Math.max(margin, LEAST_PATIENCE_SECONDS),
        },
      };
    }
    return disposalForLease(tenancy.key, grant, atEnd, this.host.name);
  }
}
