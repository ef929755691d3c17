// Reads the pool's hosts from Nova and Placement, and describes them as providers.
import type { NamedProviderRequest } from '../../../client/index.ts';
import { groupBy } from '../../../model/values/lists.ts';
import type { LabelValue } from '../../../model/values/selectors.ts';
import { forEachConcurrently } from '../../loop/backend.ts';
import {
  type Inventories,
  type Offers,
  offersIn,
  type Placement,
  type ResourceProvider,
} from '../nova/placement.ts';
import type { Cloud } from '../rest/cloud.ts';
import { ignoring } from '../rest/service.ts';
import { type Aggregate, BLAZAR_ZONE_PREFIX } from './aggregates.ts';

interface ComputeService {
  readonly host: string;
  readonly zone: string;
  readonly status: string;
  readonly state: string;
  readonly forced_down: boolean;
}

interface Hypervisor {
  /** Also the id of its provider in Placement. */
  readonly id: string;
  readonly hypervisor_type?: string;
  readonly hypervisor_version?: number;
  readonly service: { readonly host: string };
}

/** The provider that the driver adds under a host. Its name also records the site's ratio for the host's memory. */
export interface Child {
  readonly uuid: string;
  /** It is 0 once the host has left the pool and has its own ratio back. */
  readonly savedRatio: number;
  readonly offers: Offers;
}

/** A hypervisor that is in the pool, or that has left it and still has the driver's child provider. */
export interface Host {
  /** The hypervisor's name, which is also the provider's name in Leasehold. */
  readonly name: string;
  readonly uuid: string;
  /** The name of its compute service, by which aggregates list it. */
  readonly serviceHost: string;
  readonly isInPool: boolean;
  readonly isEnabled: boolean;
  readonly isAlive: boolean;
  readonly zone: string;
  readonly hypervisor: Hypervisor;
  readonly inventories: Inventories;
  /** The inventories of the children that others have made, such as those for virtual GPUs. */
  readonly devices: readonly Inventories[];
  readonly traits: readonly string[];
  readonly child: Child | undefined;
}

export interface PoolState {
  /** The pool's own aggregate. It is undefined until the operator has made it. */
  readonly pool: Aggregate | undefined;
  readonly aggregates: readonly Aggregate[];
  readonly hosts: readonly Host[];
  /** The services in the pool that stand for Ironic's nodes, or whose hypervisor Nova does not list. */
  readonly unusable: readonly string[];
  /** The number of hosts in the whole cloud. */
  readonly cloudSize: number;
}

export const HOSTS_AT_ONCE = 8;
/** From 2.88 on, Nova would ask every compute for its uptime. */
const HYPERVISORS_VERSION = '2.53';
const MOST_HOSTS_ASKED_SINGLY = 8;
const ASK_AGAIN_SECONDS = 30;
const DEFAULT_ZONE = 'nova';
/** This is below a provider's limit on labels, so that an administrator can add some. */
const MOST_TRAITS = 96;

export function childName(pool: string, hostUuid: string, ratio: number): string {
  return `leasehold:${hostUuid}:ratio=${ratio}:${pool}`;
}

function savedRatioIn({ name }: ResourceProvider, pool: string): number | undefined {
  const [, ratio, owner] = /^leasehold:[^:]+:ratio=([^:]+):(.*)$/s.exec(name) ?? [];
  return owner === pool ? Number(ratio) : undefined;
}

/** Reads the pool with three calls. More are made only for a host that is new, or whose generation has moved. */
export class PoolReader {
  private readonly cloud: Cloud;
  private readonly placement: Placement;
  private readonly name: string;
  private readonly hypervisors = new Map<string, Hypervisor>();
  /** When Nova was last asked for a service's hypervisor in vain. */
  private readonly missedAt = new Map<string, number>();
  private lookingUp: Promise<unknown> = Promise.resolve();

  constructor(cloud: Cloud, placement: Placement, name: string) {
    this.cloud = cloud;
    this.placement = placement;
    this.name = name;
  }

  async read(): Promise<PoolState> {
    const { compute } = this.cloud;
    const [aggregates, services, providers] = await Promise.all([
      compute.list<Aggregate>('/os-aggregates', 'aggregates'),
      compute.list<ComputeService>('/os-services', 'services', { binary: 'nova-compute' }),
      this.placement.providers(),
    ]);
    const pool = aggregates.find(({ name }) => name === this.name);
    const members = new Set(pool?.hosts);
    // For a cell that is down, Nova lists its services with no state. That says nothing about the hosts.
    const unknown = services.find(({ status, host }) => status === 'UNKNOWN' && members.has(host));
    if (unknown) throw new Error(`Nova cannot reach the cell of ${unknown.host}`);
    const roots = new Map(
      providers.filter((each) => !each.parent_provider_uuid).map((each) => [each.uuid, each]),
    );
    const children = groupBy(
      providers.filter((each) => each.parent_provider_uuid),
      (each) => each.root_provider_uuid,
    );
    const isOwn = (child: ResourceProvider): boolean => savedRatioIn(child, this.name) !== undefined;
    const marked = [...children].filter(([, each]) => each.some(isOwn)).map(([uuid]) => uuid);
    this.lookingUp = this.lookingUp
      .catch(() => {})
      .then(() => this.lookUpHypervisors(members, marked, roots));
    await this.lookingUp;

    const serviceOf = new Map(services.map((service) => [service.host, service]));
    const hosts: Host[] = [];
    await forEachConcurrently(this.hypervisors.values(), HOSTS_AT_ONCE, async (hypervisor) => {
      const [root, service] = [roots.get(hypervisor.id), serviceOf.get(hypervisor.service.host)];
      const below = children.get(hypervisor.id) ?? [];
      if (!root || !service || hypervisor.hypervisor_type === 'ironic') return;
      if (!members.has(service.host) && !below.some(isOwn)) return;
      hosts.push({
        name: root.name,
        uuid: root.uuid,
        serviceHost: service.host,
        isInPool: members.has(service.host),
        isEnabled: service.status === 'enabled',
        isAlive: service.state === 'up' && !service.forced_down,
        zone: service.zone.startsWith(BLAZAR_ZONE_PREFIX) ? DEFAULT_ZONE : service.zone,
        hypervisor,
        inventories: await this.placement.inventoriesOf(root),
        devices: await Promise.all(
          below.filter((each) => !isOwn(each)).map((each) => this.placement.inventoriesOf(each)),
        ),
        traits: await this.placement.traitsOf(root),
        child: await this.childOf(below.find(isOwn)),
      });
    });
    hosts.sort((a, b) => (a.name < b.name ? -1 : 1));
    const usable = new Set(hosts.map(({ serviceHost }) => serviceHost));
    return {
      pool,
      aggregates,
      hosts,
      unusable: [...members].filter((host) => !usable.has(host)),
      cloudSize: roots.size,
    };
  }

  private async childOf(provider: ResourceProvider | undefined): Promise<Child | undefined> {
    if (!provider) return undefined;
    const offers = offersIn(await this.placement.inventoriesOf(provider));
    return { uuid: provider.uuid, savedRatio: savedRatioIn(provider, this.name) ?? 0, offers };
  }

  /** Learns which hypervisor each service has. That never changes, and Nova's full list is slow on a large cloud. */
  private async lookUpHypervisors(
    members: ReadonlySet<string>,
    marked: readonly string[],
    roots: ReadonlyMap<string, unknown>,
  ): Promise<void> {
    for (const id of this.hypervisors.keys()) if (!roots.has(id)) this.hypervisors.delete(id);
    const now = performance.now() / 1000;
    const wanted = (): string[] => {
      const known = new Set([...this.hypervisors.values()].flatMap(({ id, service }) => [id, service.host]));
      return [...members, ...marked].filter(
        (each) => !known.has(each) && now >= (this.missedAt.get(each) ?? -Infinity) + ASK_AGAIN_SECONDS,
      );
    };
    const ask = async (pattern?: string): Promise<void> => {
      const query = pattern === undefined ? undefined : { hypervisor_hostname_pattern: pattern };
      const nova = this.cloud.computeAt(HYPERVISORS_VERSION);
      const found = await nova
        .list<Hypervisor>('/os-hypervisors/detail', 'hypervisors', query)
        .catch(ignoring(404));
      for (const { id, hypervisor_type, hypervisor_version, service } of found ?? [])
        this.hypervisors.set(id, { id, hypervisor_type, hypervisor_version, service });
    };
    // A hypervisor's name nearly always contains the short name of its service.
    if (wanted().length <= MOST_HOSTS_ASKED_SINGLY)
      for (const host of wanted()) if (members.has(host)) await ask(host.split('.')[0]);
    if (wanted().length > 0) await ask();
    for (const each of wanted()) this.missedAt.set(each, now);
  }
}

/** Returns Leasehold's class for a class of Placement that a flavor can ask for beside its size. */
function deviceClassOf(name: string): string | undefined {
  if (name === 'VGPU') return 'gpu';
  return /^CUSTOM_(?!PCI_|RESERVATION_|LEASEHOLD_)/.test(name) ? name : undefined;
}

/** Returns what a host really has. An allocation ratio above 1 adds nothing, because a lease is a promise. */
function resourcesOf({ inventories, devices }: Host): Record<string, number> {
  const amountOf = (name: string, from = inventories): number => {
    const { total = 0, reserved = 0, allocation_ratio: ratio = 1 } = from[name] ?? {};
    return Math.floor((total - reserved) * Math.min(ratio || 1, 1));
  };
  const amounts = new Map([
    ['cpu', amountOf('VCPU')],
    ['memory', ((inventories.MEMORY_MB?.total ?? 0) - (inventories.MEMORY_MB?.reserved ?? 0)) * 2 ** 20],
    ['disk', amountOf('DISK_GB') * 2 ** 30],
  ]);
  for (const each of [inventories, ...devices]) {
    for (const name of Object.keys(each)) {
      const own = deviceClassOf(name);
      if (own) amounts.set(own, (amounts.get(own) ?? 0) + amountOf(name, each));
    }
  }
  return Object.fromEntries([...amounts].filter(([, amount]) => amount > 0));
}

/** Returns traits as labels. Those that only describe Nova's own abilities are left out, and the site's come first. */
export function traitLabels(traits: readonly string[]): Record<string, LabelValue> {
  const kept = traits.filter((trait) => !trait.startsWith('COMPUTE_')).sort();
  return Object.fromEntries(kept.slice(0, MOST_TRAITS).map((trait) => [trait, true]));
}

export function providerOf(host: Host): NamedProviderRequest {
  const { name, zone, hypervisor, traits } = host;
  const { hypervisor_type = 'unknown', hypervisor_version = 0 } = hypervisor;
  return {
    name,
    status: host.isEnabled && host.isAlive ? 'up' : 'down',
    resources: resourcesOf(host),
    labels: {
      ...traitLabels(traits),
      zone,
      availability_zone: zone,
      hypervisor_type,
      hypervisor_version,
      runs: 'image',
    },
    // A guest gets a minute to shut down, and its disk is uploaded after that.
    reclaimMargin: '3m',
    confirmWithin: '15m',
  };
}
