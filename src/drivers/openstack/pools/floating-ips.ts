// Floating IPs. Each external network with a tagged range is a pool of `ip` items, named by the network's id as
// Blazar's API expects. A leased address exists in Neutron only during its lease, and belongs to the holder.
import type { Grant, GrantReport, NamedProviderRequest } from '../../../client/index.ts';
import { failed, forEachSettled, type Pass } from '../../loop/backend.ts';
import { type CloudContext, type CloudPass, ownerOf, type ResourceKind, unmapped } from '../resource-kind.ts';
import { hasStatus } from '../rest/service.ts';
import { type Leasable, leasableAddresses, type Subnet } from './address-ranges.ts';
import { CALLS_AT_ONCE, isHeld, SURVEY_EVERY_MS } from './shares.ts';

interface Network {
  readonly id: string;
  readonly name: string;
  readonly admin_state_up: boolean;
}

interface FloatingIp {
  readonly id: string;
  readonly floating_ip_address: string;
  readonly project_id: string;
  readonly port_id: string | null;
  readonly description: string;
  readonly tags?: readonly string[];
}

interface Port {
  readonly device_id: string;
  readonly fixed_ips: readonly { readonly ip_address: string }[];
}

function addressesOf({ items }: Grant): readonly string[] {
  return items.ip ?? [];
}

/** Blazar tags its addresses in this way, and its users find theirs by the tag. */
function tagOf({ reservation, job }: Grant): string {
  return reservation === undefined ? `job:${job}` : `reservation:${reservation}`;
}

export class FloatingIps implements ResourceKind {
  readonly name = 'floating-ip';
  private readonly context: CloudContext;
  /** The description of the addresses that the driver creates. Unlike a tag, it is set in the same call. */
  private readonly mark: string;
  /** By network, the addresses that something other than a lease has, and when that was read. */
  private readonly occupied = new Map<string, { addresses: ReadonlySet<string>; readAt: number }>();
  /** By network, the addresses that had a grant in the last pass. Their holders may have removed the mark. */
  private readonly granted = new Map<string, ReadonlySet<string>>();

  constructor(context: CloudContext) {
    this.context = context;
    this.mark = `Leased from Leasehold's pool ${context.pool}`;
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    const providers: NamedProviderRequest[] = [];
    for (const { network, subnets, problems } of await this.ranges()) {
      for (const problem of problems) this.context.warn(problem);
      if (subnets.size === 0) continue;
      const occupied = await this.occupiedOn(network.id);
      providers.push({
        name: network.id,
        kind: 'pool',
        status: network.admin_state_up ? 'up' : 'down',
        items: { ip: [...subnets.keys()].filter((address) => !occupied.has(address)) },
        labels: { network: network.name },
      });
    }
    return providers;
  }

  async enforce(pass: CloudPass): Promise<void> {
    await forEachSettled(pass.providers, CALLS_AT_ONCE, ({ name }) => this.enforceOn(name, pass));
  }

  async check(): Promise<string[]> {
    const findings: string[] = [];
    for (const { network, subnets, problems } of await this.ranges()) {
      findings.push(...problems);
      const occupied = subnets.size > 0 ? await this.occupiedOn(network.id) : [];
      const taken = [...occupied].filter((address) => subnets.has(address));
      if (taken.length > 0)
        findings.push(
          `On the network ${network.name}, ${taken.join(', ')} cannot be leased while in use outside the calendar; free them, or shorten the range`,
        );
    }
    return findings;
  }

  async undo(act: Pass['act']): Promise<string[]> {
    const { cloud } = this.context;
    if (!(await cloud.has('network'))) return [];
    const own = await cloud.network.list<FloatingIp>('/floatingips', 'floatingips', {
      description: this.mark,
    });
    // An address that is in use stays, as the servers do. It only stops being the driver's.
    await forEachSettled(own, CALLS_AT_ONCE, (ip) =>
      ip.port_id === null
        ? this.release(ip, act)
        : act(`leave ${ip.floating_ip_address} with its project, which uses it`, () =>
            cloud.network.put(`/floatingips/${ip.id}`, { floatingip: { description: '' } }),
          ),
    );
    return own
      .filter(({ port_id }) => port_id !== null)
      .map(
        ({ floating_ip_address, project_id }) =>
          `The floating IP ${floating_ip_address} stays with the project ${project_id}, which uses it; delete it once that is over`,
      );
  }

  private async ranges(): Promise<(Leasable & { network: Network })[]> {
    const { cloud, pool } = this.context;
    if (!(await cloud.has('network'))) return [];
    const networks = await cloud.network.list<Network>('/networks', 'networks', { 'router:external': true });
    return Promise.all(
      networks.map(async (network) => {
        const subnets = await cloud.network.list<Subnet>('/subnets', 'subnets', { network_id: network.id });
        return { network, ...leasableAddresses(subnets, pool) };
      }),
    );
  }

  private floatingIpsOn(network: string): Promise<FloatingIp[]> {
    return this.context.cloud.network.list('/floatingips', 'floatingips', { floating_network_id: network });
  }

  /** Every address in use has a port, whether it is a router's or a floating IP. */
  private async occupiedOn(network: string): Promise<ReadonlySet<string>> {
    const known = this.occupied.get(network);
    if (known && performance.now() < known.readAt + SURVEY_EVERY_MS) return known.addresses;
    // A pass may create or delete an address between the lists, so those granted before or after both count.
    const granted = [...(this.granted.get(network) ?? [])];
    const ports = await this.context.cloud.network.list<Port>('/ports', 'ports', { network_id: network });
    const marked = (await this.floatingIpsOn(network)).filter(({ description }) => description === this.mark);
    const own = new Set([
      ...granted,
      ...(this.granted.get(network) ?? []),
      ...marked.map((ip) => ip.floating_ip_address),
    ]);
    // Neutron makes a floating IP's port a moment before the floating IP.
    const inUse = ports
      .filter(({ device_id }) => device_id !== 'PENDING')
      .flatMap(({ fixed_ips }) => fixed_ips.map(({ ip_address }) => ip_address));
    const addresses = new Set(inUse.filter((address) => !own.has(address)));
    this.occupied.set(network, { addresses, readAt: performance.now() });
    return addresses;
  }

  private async enforceOn(network: string, pass: CloudPass): Promise<void> {
    const grants = pass.grants.filter(({ provider, want }) => provider === network && want !== 'upcoming');
    const existing = new Map((await this.floatingIpsOn(network)).map((ip) => [ip.floating_ip_address, ip]));
    /** The holder can edit an address's description and tags, so only its project says whose it is. */
    const heldBy = (grant: Grant): FloatingIp[] =>
      addressesOf(grant)
        .flatMap((address) => existing.get(address) ?? [])
        .filter(({ project_id }) => grant.keystoneProjects?.includes(project_id));
    const held = grants.filter((grant) => isHeld(grant, pass));
    const kept = new Set(held.flatMap(heldBy));
    this.granted.set(network, new Set(grants.flatMap(heldBy).map((ip) => ip.floating_ip_address)));

    const over = grants.filter(({ want }) => want === 'absent');
    const stray = pass.isCurrent ? [...existing.values()].filter((ip) => ip.description === this.mark) : [];
    const unwanted = new Set([...over.flatMap(heldBy), ...stray].filter((ip) => !kept.has(ip)));
    await forEachSettled(unwanted, CALLS_AT_ONCE, (ip) => this.release(ip, pass.act));
    for (const grant of over) pass.report(grant, { state: 'absent' });
    await forEachSettled(held, CALLS_AT_ONCE, async (grant) =>
      pass.report(grant, await this.give(grant, heldBy(grant), pass)),
    );
  }

  /** Creates those of a grant's addresses that its holder lacks. */
  private async give(grant: Grant, had: readonly FloatingIp[], { act }: Pass): Promise<GrantReport> {
    const { network } = this.context.cloud;
    const project = ownerOf(grant);
    if (project === undefined) return unmapped(grant);
    for (const address of addressesOf(grant)) {
      let ip = had.find(({ floating_ip_address }) => floating_ip_address === address);
      const floatingip = {
        floating_network_id: grant.provider,
        floating_ip_address: address,
        project_id: project,
        description: this.mark,
      };
      try {
        ip ??= await act(
          `give ${address} to ${grant.project}`,
          async () =>
            (await network.post<{ floatingip: FloatingIp }>('/floatingips', { floatingip })).floatingip,
        );
      } catch (error) {
        if (!hasStatus(error, 400, 404, 409)) throw error;
        if (/quota/i.test(error.detail))
          return failed(
            `${grant.project} is at Neutron's quota of floating IPs; delete one, or ask for a higher quota`,
            'work',
          );
        this.occupied.delete(grant.provider);
        return failed(`Neutron refuses ${address}: ${error.detail}`, 'host');
      }
      const path = ip && !ip.tags?.includes(tagOf(grant)) && `/floatingips/${ip.id}/tags/${tagOf(grant)}`;
      if (path) await act(`tag ${address} with ${tagOf(grant)}`, () => network.put(path));
    }
    return { state: 'present', busy: had.some(({ port_id }) => port_id !== null) };
  }

  private release({ id, floating_ip_address }: FloatingIp, act: Pass['act']): Promise<void> {
    return act(`take back ${floating_ip_address}`, () =>
      this.context.cloud.network.delete(`/floatingips/${id}`),
    );
  }
}
