// One pass over Ironic's nodes. A holder's flavor asks for the node's own resource class, and for a class of the
// driver's that only a child provider of its nodes offers. Bare metal cannot be shelved, so a borrower's server
// is deleted. A lease's server is powered off and kept, unless the site has chosen to delete.

import type { Grant } from '../../../client/index.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { failed, forEachSettled, type Pass, secondsOf } from '../../loop/backend.ts';
import type { EndAction } from '../flags.ts';
import type { Jobs } from '../hypervisors/jobs.ts';
import { keysOf, type Tenancy, tenanciesOf } from '../hypervisors/tenancies.ts';
import { disposalForLease, type Evictor } from '../nova/eviction.ts';
import type { Flavor, Flavors, WantedFlavor } from '../nova/flavors.ts';
import {
  classFor,
  isSameOffers,
  type Offers,
  offersIn,
  type Placement,
  type ResourceProvider,
} from '../nova/placement.ts';
import { describeServer, type Server, type Servers } from '../nova/servers.ts';
import { type CloudContext, type CloudPass, ownerOf, unmapped } from '../resource-kind.ts';
import type { Cloud } from '../rest/cloud.ts';
import { ignoring } from '../rest/service.ts';
import { customName, isInService, NODE_CLASS, type Node, nameOf, poolTrait, sizeOf } from './nodes.ts';

export const NODES_AT_ONCE = 8;
/** A lease's server is told of the end this long before. */
const WARN_SECONDS = 3600;

export interface NodeTools extends CloudContext {
  readonly atEnd: EndAction;
  readonly placement: Placement;
  readonly servers: Servers;
  readonly evictor: Evictor;
  readonly jobs: Jobs;
  readonly flavors: Flavors;
}

interface Facts {
  readonly nodes: readonly Node[];
  readonly providers: readonly ResourceProvider[];
  readonly flavors: ReadonlyMap<string, Flavor>;
}

function childName(node: string, pool: string): string {
  return `leasehold:${node}:node:${pool}`;
}

/** Returns the child providers that the driver has made, by their node's id. */
export function childrenOf(
  providers: readonly ResourceProvider[],
  pool: string,
): Map<string, ResourceProvider> {
  const own = providers.filter(
    ({ name, root_provider_uuid }) => name === childName(root_provider_uuid, pool),
  );
  return new Map(own.map((child) => [child.root_provider_uuid, child]));
}

export async function setLessee(
  cloud: Cloud,
  act: Pass['act'],
  node: Node,
  lessee: string | null,
): Promise<void> {
  if (node.lessee === lessee) return;
  const patch = lessee === null ? { op: 'remove' } : { op: 'add', value: lessee };
  const what =
    lessee === null
      ? `take back the node ${nameOf(node)}`
      : `lease the node ${nameOf(node)} to the project ${lessee}`;
  await act(what, () => cloud.baremetal.patch(`/nodes/${node.uuid}`, [{ ...patch, path: '/lessee' }]));
}

/** Whether a server was booted with one of a grant's flavors. */
function isBootedFor(grant: Grant, { className }: Server): boolean {
  return keysOf(grant).some((key) => className?.startsWith(classFor(key)));
}

/** A flavor can name only one resource class. So a tenancy's other classes get flavors with the id `KEY.CLASS`. */
function flavorsFor({ key, kind, tenants }: Tenancy, nodes: readonly Node[]): [WantedFlavor, Node[]][] {
  const classes = groupBy(nodes, ({ resource_class }) => customName(resource_class ?? ''));
  return [...classes.keys()].sort().map((nodeClass, index) => {
    const [id, members] = [index === 0 ? key : `${key}.${nodeClass}`, classes.get(nodeClass) ?? []];
    const amounts = { [nodeClass]: 1, [classFor(id)]: 1, VCPU: 0, MEMORY_MB: 0, DISK_GB: 0 };
    const specs = Object.entries(amounts).map(([name, amount]) => [`resources:${name}`, String(amount)]);
    const name = `${kind === 'job' ? 'job' : 'reservation'}:${id}`;
    return [
      { id, name, ...sizeOf(members), projects: tenants, extra_specs: Object.fromEntries(specs) },
      members,
    ];
  });
}

export class NodesPass {
  private readonly tools: NodeTools;
  private readonly pass: CloudPass;
  private readonly facts: Facts;
  private readonly nodes: ReadonlyMap<string, Node>;
  private readonly roots: ReadonlyMap<string, ResourceProvider>;
  private readonly children: ReadonlyMap<string, ResourceProvider>;
  private readonly serversOn: ReadonlyMap<string | undefined, readonly Server[]>;
  /** By node, the classes that it should offer. */
  private readonly wanted = new Map<string, Map<string, number>>();
  /** The classes that a node still has or should have. Their flavors stay. */
  private readonly needed = new Set<string>();
  private readonly withFlavor = new Set<Grant>();
  /** The grants of jobs whose nodes are ready for them. */
  private readonly placed = new Set<Grant>();

  constructor(tools: NodeTools, pass: CloudPass, facts: Facts) {
    this.tools = tools;
    this.pass = pass;
    this.facts = facts;
    this.nodes = new Map(facts.nodes.map((node) => [node.uuid, node]));
    this.roots = new Map(facts.providers.map((provider) => [provider.uuid, provider]));
    this.children = childrenOf(facts.providers, tools.pool);
    this.serversOn = groupBy(tools.servers.all(), ({ node }) => node);
  }

  async run(): Promise<void> {
    const { tools, pass, facts } = this;
    const grants = pass.grants.filter((grant) => this.isServable(grant));
    const failures: unknown[] = [];
    const forEach = <T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<unknown> =>
      forEachSettled(items, NODES_AT_ONCE, work).catch((error) => failures.push(error));

    await forEach(grants, (grant) => this.noticeEnd(grant));
    const tenancies = tenanciesOf(grants, (grant) => this.isEnding(grant)).filter(
      ({ staying }) => staying.length > 0,
    );
    await forEach(tenancies, (tenancy) => this.setUpFlavors(tenancy));
    const grantsOn = groupBy(grants, ({ provider }) => provider);
    await forEach(pass.providers, ({ name }) => this.serveNode(name, grantsOn.get(name) ?? []));
    await forEach(
      tenancies.filter(({ staying }) => staying.every((grant) => this.placed.has(grant))),
      (tenancy) => this.runJob(tenancy),
    );
    // After a failure, it is not known which classes the nodes still have.
    if (failures.length > 0) throw failures[0];
    const unneeded = [...facts.flavors.values()].filter(({ id }) => !this.needed.has(classFor(id)));
    await forEachSettled(unneeded, NODES_AT_ONCE, (flavor) => tools.flavors.remove(pass.act, flavor));
  }

  /** Whether a grant calls for work. It reports one that no node could serve. */
  private isServable(grant: Grant): boolean {
    if (grant.want === 'upcoming' || grant.want === 'absent') return grant.want === 'absent';
    const isPartial = !grant.whole && grant.resources[NODE_CLASS] !== 1;
    if (ownerOf(grant) === undefined) this.pass.report(grant, unmapped(grant));
    else if (isPartial) this.pass.report(grant, failed('a node cannot be shared; ask for node=1', 'work'));
    else return true;
    return false;
  }

  private isEnding(grant: Grant): boolean {
    return grant.want === 'absent' || this.tools.jobs.endingOf(grant) !== undefined;
  }

  /** Nova keeps no console log of bare metal, so a command that powers its server off has ended with no exit code. */
  private async noticeEnd(grant: Grant): Promise<void> {
    if (grant.job === undefined || grant.want === 'absent') return;
    for (const server of this.serversOn.get(grant.provider) ?? [])
      if (isBootedFor(grant, server))
        await this.tools.jobs.noticeEnd(this.pass, { ...grant, command: undefined }, server);
  }

  private async setUpFlavors(tenancy: Tenancy): Promise<void> {
    const nodes = tenancy.staying.flatMap(({ provider }) => this.nodes.get(provider) ?? []);
    const flavors = flavorsFor(tenancy, nodes);
    for (const [{ id }, members] of flavors) {
      this.needed.add(classFor(id));
      for (const { uuid } of members)
        this.wanted.set(uuid, (this.wanted.get(uuid) ?? new Map()).set(classFor(id), 1));
    }
    for (const [flavor] of flavors)
      await this.tools.flavors.ensure(this.pass, flavor, this.facts.flavors.get(flavor.id));
    for (const grant of tenancy.staying) this.withFlavor.add(grant);
  }

  private async serveNode(uuid: string, grants: readonly Grant[]): Promise<void> {
    const { tools, pass } = this;
    const node = this.nodes.get(uuid);
    const staying = grants.filter((grant) => !this.isEnding(grant));
    const ending = grants.filter((grant) => this.isEnding(grant));
    // The node is closed before its servers are looked for, so that none can arrive unseen.
    const offers = this.wanted.get(uuid) ?? new Map<string, number>();
    await this.offer(uuid, offers);
    if (grants.length === 0 && !node?.traits.includes(poolTrait(tools.pool))) return;
    const isChanging = ending.length > 0 || staying.some(({ state }) => state !== 'present');
    const servers = isChanging ? await this.readServers(uuid) : (this.serversOn.get(uuid) ?? []);
    const grantOf = (server: Server): Grant | undefined =>
      grants.find((grant) => isBootedFor(grant, server)) ??
      [...staying, ...(node?.lessee ? ending : [])].find(
        ({ job, keystoneProjects }) => job === undefined && keystoneProjects?.includes(server.project),
      );
    const byGrant = groupBy(servers, grantOf);

    let isClear = true;
    for (const grant of ending)
      isClear = (await this.clear(grant, node, byGrant.get(grant) ?? [])) && isClear;
    if (!isClear) return pass.lookAgain();
    const [stranger] = byGrant.get(undefined) ?? [];
    const holder = stranger ? undefined : (staying.find(({ inside }) => inside === undefined) ?? staying[0]);
    const mayLease = holder === undefined || this.roots.has(uuid);
    // Ironic refuses a change while it works on the node.
    const isSet =
      !node ||
      (mayLease &&
        (await setLessee(tools.cloud, pass.act, node, (holder && ownerOf(holder)) ?? null)
          .then(() => true)
          .catch(ignoring(409))));
    if (!isSet) return pass.lookAgain();
    for (const grant of ending)
      pass.report(grant, (grant.want !== 'absent' && tools.jobs.endingOf(grant)) || { state: 'absent' });
    if (!node) return;
    for (const grant of staying.filter((each) => this.withFlavor.has(each))) {
      if (stranger)
        pass.report(grant, failed(`${nameOf(node)} has a server that no lease or job covers`, 'host'));
      else await this.admit(grant, node, byGrant.get(grant) ?? [], servers.length > 0);
    }
  }

  /** Returns the servers that hold a node by Placement's word, which includes one that is still being scheduled. */
  private async readServers(uuid: string): Promise<Server[]> {
    const { placement, servers } = this.tools;
    const listed = (this.serversOn.get(uuid) ?? []).map(({ id }) => id);
    const ids = new Set([...(await placement.consumersOf(uuid)), ...listed]);
    return (await Promise.all([...ids].map((id) => servers.reread(id)))).filter((each) => each !== undefined);
  }

  /**
   * Deletes or stops the servers of a grant that is over, and returns whether that is done. A node that is out of
   * service has lost its lease through no choice of the holder's, and nobody waits for it, so its server stays.
   */
  private async clear(grant: Grant, node: Node | undefined, servers: readonly Server[]): Promise<boolean> {
    const { evictor, warn, pool, atEnd } = this.tools;
    const isWorking = node !== undefined && isInService(node) && node.traits.includes(poolTrait(pool));
    const { action, snapshotFor } = disposalForLease(
      grant.reservation ?? grant.id,
      grant,
      atEnd,
      grant.provider,
    );
    // No image can be saved of bare metal, so a server for which one was asked is kept.
    const mayDelete = grant.job !== undefined || (action === 'delete' && snapshotFor === undefined);
    const reason = `its ${grant.job === undefined ? 'lease' : 'job'} has left the node, and bare metal cannot be shelved`;
    const isRunning = ({ status }: Server): boolean => status === 'ACTIVE' || status === 'BUILD';
    const inTheWay = servers.filter((server) => isWorking && (mayDelete || isRunning(server)));
    for (const server of servers) {
      if (!inTheWay.includes(server))
        warn(
          `${describeServer(server)} stays on ${grant.provider}, and keeps it from being leased; delete it once its owner has saved its data`,
        );
      else if (mayDelete) await evictor.evict(this.pass, server, { reason, action: 'delete' }, false);
      else if (server.task === undefined)
        await this.pass.act(`power off ${describeServer(server)}: ${reason}`, () =>
          this.tools.servers.run(server.id, 'os-stop').catch(ignoring(404, 409)),
        );
    }
    return inTheWay.length === 0;
  }

  private async admit(
    grant: Grant,
    node: Node,
    servers: readonly Server[],
    isDeployed: boolean,
  ): Promise<void> {
    const { tools, pass } = this;
    if (grant.state !== 'present' && !isDeployed && !(await this.isDeployable(node))) return pass.lookAgain();
    if (grant.job !== undefined) return void this.placed.add(grant);
    const end = secondsOf(grant.end);
    for (const server of servers) {
      if (pass.now >= end - WARN_SECONDS) await tools.evictor.warn(pass, server, end);
      else await tools.evictor.withdrawWarning(pass.act, server);
    }
    const fate = tools.atEnd === 'delete' && grant.beforeEnd === undefined ? 'deleted' : 'powered off';
    const message = `bare metal cannot be shelved, so its server is ${fate} when the lease ends`;
    pass.report(grant, { state: 'present', busy: servers.length > 0, message });
  }

  /** Nova hears of a new or cleaned node up to a minute after Ironic, and until then would find no host. */
  private async isDeployable({ uuid, provision_state, resource_class }: Node): Promise<boolean> {
    const root = this.roots.get(uuid);
    if (!root || provision_state !== 'available') return false;
    const free = offersIn(await this.tools.placement.inventoriesOf(root));
    return (free.get(customName(resource_class ?? '')) ?? 0) > 0;
  }

  private async runJob(tenancy: Tenancy): Promise<void> {
    const { jobs, servers } = this.tools;
    const own = servers.all().filter((server) => tenancy.staying.some((grant) => isBootedFor(grant, server)));
    const report = await jobs.run(this.pass, tenancy, own);
    if (!report) return;
    const message = 'bare metal cannot be shelved, so a reclaim would delete its server';
    for (const grant of tenancy.staying)
      this.pass.report(grant, report.state === 'present' ? { ...report, message } : report);
  }

  /**
   * Makes a node's child provider offer just these classes. The child stays when it offers nothing, because
   * Nova fails every build on a node for minutes after a child that it knows has been deleted.
   */
  private async offer(uuid: string, offers: Offers): Promise<void> {
    const { placement, pool } = this.tools;
    const { act } = this.pass;
    let child = this.children.get(uuid);
    const found = offersIn(child ? await placement.inventoriesOf(child) : {});
    for (const name of found.keys()) this.needed.add(name);
    const open = new Map([...found].filter(([, count]) => count > 0));
    // A class that a server still has cannot be dropped. It stays closed until the server has gone.
    const isIdle = (this.serversOn.get(uuid) ?? []).length === 0;
    if (isSameOffers(isIdle ? found : open, offers) || !this.roots.has(uuid)) return;
    child ??= await act(`add a child provider to ${uuid}`, () =>
      placement.createChild(uuid, childName(uuid, pool)),
    );
    const names = [...offers.keys()].join(', ') || 'nothing';
    await act(`offer ${names} on ${uuid}`, () => placement.offer(child?.uuid ?? '', offers));
    // The next pass sees which classes have gone, and deletes their flavors.
    this.pass.lookAgain();
  }
}
