// One pass over the whole pool:
//   1. Each host is closed to what is over, and the servers that must leave take their next step.
//   2. Aggregates and flavors are brought in line.
//   3. Each host is opened to what is due.
//   4. Jobs are booted, warned and resumed, and every grant is reported on.
// A failure on one host or tenancy holds up no other.
import type { Grant, GrantReport } from '../../../client/index.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { failed, forEachConcurrently, messageOf } from '../../loop/backend.ts';
import type { Flavor, Flavors } from '../nova/flavors.ts';
import { classFor } from '../nova/placement.ts';
import type { Server } from '../nova/servers.ts';
import type { CloudPass } from '../resource-kind.ts';
import { hasStatus } from '../rest/service.ts';
import type { Aggregates } from './aggregates.ts';
import { HostPass, type HostTools } from './host.ts';
import { HOSTS_AT_ONCE, type PoolState } from './pool.ts';
import { copiesFor, flavorFor, flawOf, keysOf, type Tenancy, tenanciesOf } from './tenancies.ts';

export interface PoolTools extends HostTools {
  readonly aggregates: Aggregates;
  readonly flavors: Flavors;
}

const MOST_FAILURES_TOLD = 5;

export class PoolPass {
  private readonly tools: PoolTools;
  private readonly pass: CloudPass;
  private readonly state: PoolState;
  private readonly flavors: ReadonlyMap<string, Flavor>;
  private readonly failures = new Set<string>();
  /** The hosts on which every step so far has worked, by name. */
  private readonly hosts = new Map<string, HostPass>();
  /** The keys of the tenancies whose aggregate or flavor is not as it should be, each with Nova's refusal if it gave one. */
  private readonly unready = new Map<string, string | undefined>();
  /** The keys of the tenancies that have just been let onto a host. The scheduler may not know of that yet. */
  private readonly newcomers = new Set<string>();

  constructor(tools: PoolTools, pass: CloudPass, state: PoolState, flavors: ReadonlyMap<string, Flavor>) {
    this.tools = tools;
    this.pass = pass;
    this.state = state;
    this.flavors = flavors;
  }

  async run(): Promise<void> {
    const { tools, pass, state } = this;
    const grants = this.servableGrants();
    const byClass = groupBy(tools.servers.all(), ({ className }) => className);
    await this.forEach(
      grants.filter(({ job, want }) => job !== undefined && want !== 'absent'),
      async (grant) => {
        for (const server of keysOf(grant).flatMap((key) => byClass.get(classFor(key)) ?? []))
          await tools.jobs.noticeEnd(pass, grant, server);
      },
    );
    const isEnding = (grant: Grant): boolean =>
      grant.want === 'absent' || tools.jobs.endingOf(grant) !== undefined;
    const tenancies = tenanciesOf(grants, isEnding);
    if (state.pool && pass.providers.length > 0) await tools.aggregates.closePool(pass.act, state.pool);

    const managed = this.hostPasses(grants, isEnding);
    await this.forEach(managed, async (each) => {
      await each.clear();
      this.hosts.set(each.host.name, each);
    });
    await this.releaseServers();
    await this.shrinkAggregates(managed, tenancies);
    await this.setUp(tenancies.filter(({ staying }) => staying.length > 0));
    await this.forEach([...this.hosts.values()], async (each) => {
      this.hosts.delete(each.host.name);
      await each.open(({ key }) => !this.unready.has(key));
      this.hosts.set(each.host.name, each);
    });
    await this.removeFlavors(managed, tenancies);

    const jobServers = groupBy(tools.servers.all(), ({ className }) => className);
    await this.forEach(tenancies, (tenancy) => this.serve(tenancy, jobServers.get(tenancy.className) ?? []));
    const known = new Set(managed.map(({ host }) => host.name));
    for (const grant of grants.filter(isEnding)) this.reportEnd(grant, known.has(grant.provider));
    const told = [...this.failures].sort().slice(0, MOST_FAILURES_TOLD);
    if (told.length > 0)
      throw new Error(told.join('; ') + (this.failures.size > told.length ? '; and more' : ''));
  }

  private forEach<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<void> {
    return forEachConcurrently(items, HOSTS_AT_ONCE, (item) =>
      work(item).catch((error) => this.failures.add(messageOf(error))),
    );
  }

  /** Returns the grants that call for work, and reports those that no host could serve. */
  private servableGrants(): Grant[] {
    return this.pass.grants.filter((grant) => {
      if (grant.want === 'upcoming') return false;
      const flaw = grant.want === 'absent' ? undefined : flawOf(grant);
      if (flaw) this.pass.report(grant, flaw);
      return !flaw;
    });
  }

  /** A host of the pool is left alone until the server has accepted it as this driver's, since its grants are unknown till then. */
  private hostPasses(grants: readonly Grant[], isEnding: (grant: Grant) => boolean): HostPass[] {
    const { tools, pass, state } = this;
    const providers = new Map(pass.providers.map((provider) => [provider.name, provider]));
    const grantsOn = groupBy(grants, ({ provider }) => provider);
    const serversOn = groupBy(tools.servers.all(), ({ node }) => node);
    const members = new Map(state.aggregates.map(({ name, hosts }) => [name, new Set(hosts)]));
    return state.hosts
      .filter(({ name, isInPool, child }) => child?.savedRatio || (isInPool && providers.has(name)))
      .map(
        (host) =>
          new HostPass(tools, pass, {
            host,
            provider: providers.get(host.name),
            tenancies: tenanciesOf(grantsOn.get(host.name) ?? [], isEnding),
            listed: serversOn.get(host.name) ?? [],
            isMember: ({ key }) => members.get(key)?.has(host.serviceHost) ?? false,
          }),
      );
  }

  /** Unlocks the servers that have left their hosts, and those that need not or cannot leave after all. */
  private async releaseServers(): Promise<void> {
    const { servers, evictor } = this.tools;
    const isAtRest = ({ id, node, task }: Server): boolean =>
      task === undefined && (node === undefined || this.hosts.get(node)?.evicting.has(id) === false);
    await this.forEach(
      servers.all().filter((server) => evictor.hasLocked(server) && isAtRest(server)),
      (server) => evictor.release(this.pass.act, server),
    );
  }

  private async shrinkAggregates(managed: readonly HostPass[], tenancies: readonly Tenancy[]): Promise<void> {
    const { aggregates } = this.tools;
    const byService = new Map(managed.map((each) => [each.host.serviceHost, each]));
    const wanted = new Set(tenancies.filter(({ staying }) => staying.length > 0).map(({ key }) => key));
    await this.forEach(
      this.state.aggregates.filter((each) => aggregates.isOwn(each)),
      async (aggregate) => {
        const stays = (serviceHost: string): boolean => {
          const on = byService.get(serviceHost);
          if (on && !this.hosts.has(on.host.name)) return true;
          return on?.tenancies.some((each) => each.key === aggregate.name && on.keeps(each)) ?? false;
        };
        await aggregates
          .shrink(this.pass.act, aggregate, stays, !wanted.has(aggregate.name))
          .catch((error: unknown) => {
            // A host that may still let the last project in is neither opened nor reported on.
            for (const host of aggregate.hosts.filter((each) => !stays(each)))
              this.hosts.delete(byService.get(host)?.host.name ?? '');
            throw error;
          });
      },
    );
  }

  private async setUp(tenancies: readonly Tenancy[]): Promise<void> {
    const { tools, pass, state } = this;
    const found = new Map(state.aggregates.map((aggregate) => [aggregate.name, aggregate]));
    await this.forEach(tenancies, async (tenancy) => {
      const { key, kind, staying } = tenancy;
      const hosts = new Set(
        staying.flatMap(({ provider }) => this.hosts.get(provider)?.host.serviceHost ?? []),
      );
      try {
        if (await tools.aggregates.ensure(pass.act, tenancy, [...hosts], found.get(key)))
          this.newcomers.add(key);
        if (kind !== 'whole') await tools.flavors.ensure(pass, flavorFor(tenancy), this.flavors.get(key));
      } catch (error) {
        this.unready.set(key, hasStatus(error, 400, 403) ? error.detail : undefined);
        throw error;
      }
    });
  }

  private async removeFlavors(managed: readonly HostPass[], tenancies: readonly Tenancy[]): Promise<void> {
    const needed = new Set([
      ...managed.flatMap(({ classes }) => classes),
      ...tenancies.filter(({ staying }) => staying.length > 0).map(({ className }) => className),
    ]);
    const unneeded = [...this.flavors.values()].filter(({ id }) => !needed.has(classFor(id)));
    await this.forEach(unneeded, (flavor) => this.tools.flavors.remove(this.pass.act, flavor));
  }

  /** Reports on the grants of a tenancy that stay, and looks after its servers if it is a job. */
  private async serve(tenancy: Tenancy, own: readonly Server[]): Promise<void> {
    const { pass, tools } = this;
    const { key, kind, staying } = tenancy;
    const refusal = this.unready.get(key);
    if (refusal !== undefined)
      for (const grant of staying) pass.report(grant, failed(`Nova refuses to set it up: ${refusal}`));
    if (this.unready.has(key)) return;
    if (this.newcomers.has(key) && !pass.isDryRun) return pass.lookAgain();
    const reports = new Map(staying.map((grant) => [grant, this.reportOnPlace(grant, key)]));
    const isPlaced = [...reports.values()].every((report) => report?.state === 'present');
    const ofJob = kind === 'job' && isPlaced ? await tools.jobs.run(pass, tenancy, own) : undefined;
    for (const [grant, place] of reports) {
      const report = kind === 'job' && place?.state === 'present' ? ofJob : place;
      if (report) pass.report(grant, report);
    }
  }

  /** Returns `present` if a grant's host is ready for it, `failed` if it will not be, and otherwise nothing yet. */
  private reportOnPlace(grant: Grant, key: string): GrantReport | undefined {
    const on = this.hosts.get(grant.provider);
    const here = on?.tenancies.find((each) => each.key === key);
    if (!on || !here) return undefined;
    const { staying, strangers } = on.sorted;
    const isNew = grant.state !== 'present';
    if (here.kind !== 'job') {
      const obstacle = on.obstacles.get(undefined);
      if (isNew && strangers.length > 0)
        return obstacle === undefined
          ? undefined
          : failed('a server that no lease covers cannot be moved off the host', 'host');
      // A lease whose copies have shrunk is confirmed once its larger servers have left.
      if (isNew && here.ending.length === 0 && !on.isClearOf(here))
        return on.obstacles.has(here) ? failed(on.obstacles.get(here) ?? '', 'work') : undefined;
      return { state: 'present', busy: staying.get(here)?.length !== 0 };
    }
    if (!isNew) return { state: 'present' };
    if (strangers.some(({ id }) => on.evicting.has(id))) return undefined;
    if (strangers.length > 0)
      return failed(`${grant.provider} has servers that no lease or job covers`, 'host');
    const isOverfull = (lease: Tenancy): boolean =>
      lease.kind === 'slices' &&
      lease.staying[0]?.lease === grant.inside &&
      (staying.get(lease)?.length ?? 0) > copiesFor(lease, on.tenancies);
    if (grant.inside === undefined || !on.tenancies.some(isOverfull)) return { state: 'present' };
    return failed('the lease’s own servers leave no room for it; delete one, and submit it again', 'work');
  }

  private reportEnd(grant: Grant, isHostKnown: boolean): void {
    const { pass, tools } = this;
    const final: GrantReport =
      grant.want === 'absent' ? { state: 'absent' } : (tools.jobs.endingOf(grant) ?? { state: 'absent' });
    const on = this.hosts.get(grant.provider);
    if (!isHostKnown || final.state === 'failed') pass.report(grant, final);
    if (!on) return;
    const uncleared = on.tenancies.filter((each) => each.ending.includes(grant) && !on.isClearOf(each));
    const obstacle = uncleared.map((each) => on.obstacles.get(each)).find(Boolean);
    if (uncleared.length === 0) pass.report(grant, final);
    else if (obstacle !== undefined && grant.want === 'absent') pass.report(grant, failed(obstacle));
    if (obstacle !== undefined) tools.warn(`${grant.provider} cannot be cleared: ${obstacle}`);
  }
}
