import type { NamedProviderRequest } from '../../../client/index.ts';
import { forEachConcurrently, messageOf, type Pass } from '../../loop/backend.ts';
import type { OpenStackFlags } from '../flags.ts';
import { Evictor } from '../nova/eviction.ts';
import { Flavors, listFlavors } from '../nova/flavors.ts';
import { classFor, Placement } from '../nova/placement.ts';
import { describeServer, Servers } from '../nova/servers.ts';
import type { CloudContext, CloudPass, ResourceKind } from '../resource-kind.ts';
import { Aggregates } from './aggregates.ts';
import { checkFlavors, checkNovaConf, checkPool } from './checks.ts';
import { Jobs } from './jobs.ts';
import { HOSTS_AT_ONCE, type Host, PoolReader, providerOf } from './pool.ts';
import { PoolPass, type PoolTools } from './pool-pass.ts';

type HypervisorOptions = Pick<OpenStackFlags, 'atEnd' | 'blazarFilter' | 'novaConf'>;

const STALE_CACHE =
  'A compute remembers a deleted child provider for five minutes, and fails its boots until then; to end that sooner, send nova-compute a SIGHUP';

/** Nova's hypervisors, whole or in slices, for leases and for jobs. */
export class Hypervisors implements ResourceKind {
  readonly name = 'hypervisor';
  private readonly options: HypervisorOptions;
  private readonly reader: PoolReader;
  private readonly tools: PoolTools;

  constructor(context: CloudContext, options: HypervisorOptions) {
    const { cloud, pool, warn } = context;
    const { compute } = cloud;
    const placement = new Placement(cloud.placement);
    const servers = new Servers(compute);
    const evictor = new Evictor(cloud, servers, pool);
    this.options = options;
    this.reader = new PoolReader(cloud, placement, pool);
    this.tools = {
      pool,
      warn,
      compute,
      placement,
      servers,
      evictor,
      leftSince: new Map(),
      atEnd: options.atEnd ?? 'shelve',
      jobs: new Jobs(context, servers, evictor),
      flavors: new Flavors(compute, placement, `the hypervisors of ${pool}`),
      aggregates: new Aggregates(compute, pool, options.blazarFilter ?? false),
    };
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    return (await this.reader.read()).hosts.filter(({ isInPool }) => isInPool).map(providerOf);
  }

  async enforce(pass: CloudPass): Promise<void> {
    const { servers, flavors, jobs } = this.tools;
    const [state, own] = await Promise.all([
      this.reader.read(),
      flavors.read(),
      servers.refresh(pass.now),
      jobs.prepare(pass),
    ]);
    await new PoolPass(this.tools, pass, state, own).run();
  }

  async check(): Promise<string[]> {
    const { novaConf, blazarFilter = false } = this.options;
    const state = await this.reader.read();
    return [
      ...checkPool(this.tools.pool, state, blazarFilter),
      ...checkFlavors(await listFlavors(this.tools.compute)),
      ...(await checkNovaConf(novaConf, state.cloudSize, blazarFilter)),
    ];
  }

  /** It stops no server. The pool is opened last, so that a failure on the way lets nobody onto a leased host. */
  async undo(act: Pass['act']): Promise<string[]> {
    const { servers, evictor, aggregates, flavors, jobs } = this.tools;
    const [state, own] = await Promise.all([
      this.reader.read(),
      flavors.read(),
      servers.refresh(Date.now() / 1000),
    ]);
    const left: string[] = [];
    const forEach = <T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<void> =>
      forEachConcurrently(items, HOSTS_AT_ONCE, (item) =>
        work(item).catch((error) => left.push(messageOf(error))),
      );
    const nodes = new Set<unknown>(state.hosts.map(({ name }) => name));
    await forEach(servers.all(), async (server) => {
      if (evictor.hasLocked(server)) await evictor.release(act, server);
      if (nodes.has(server.node)) await evictor.withdrawWarning(act, server);
    });
    await forEach(state.hosts, (host) => this.restore(act, host));
    const inUse = new Set(
      servers.all().flatMap(({ node, className }) => (node !== undefined && className) || []),
    );
    await forEach(
      [...own.values()].filter(({ id }) => !inUse.has(classFor(id))),
      (flavor) => flavors.remove(act, flavor),
    );
    await forEach(
      state.aggregates.filter((each) => aggregates.isOwn(each)),
      (each) => aggregates.shrink(act, each, () => false, true),
    );
    await jobs.logins.remove(act);
    if (state.pool) await aggregates.openPool(act, state.pool);
    return left.sort();
  }

  private async restore(act: Pass['act'], { name, uuid, inventories, child }: Host): Promise<void> {
    const { placement, servers, warn } = this.tools;
    if (!child) return;
    if (inventories.MEMORY_MB?.allocation_ratio === 0 && child.savedRatio > 0)
      await act(`open ${name} to ordinary flavors`, () => placement.setMemoryRatio(uuid, child.savedRatio));
    const [user] = await placement.consumersOf(child.uuid);
    if (user === undefined)
      return act(`delete the child provider of ${name}`, async () => {
        await placement.deleteProvider(child.uuid);
        warn(STALE_CACHE);
      });
    await act(`offer nothing on ${name}`, () => placement.offer(child.uuid, new Map()));
    const server = await servers.find(user);
    throw new Error(
      `${name} keeps its child provider and a flavor, because ${server ? describeServer(server) : user} uses them; resize or delete that, and run --undo again`,
    );
  }
}
