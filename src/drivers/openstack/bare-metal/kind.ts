import type { NamedProviderRequest } from '../../../client/index.ts';
import { forEachSettled, type Pass } from '../../loop/backend.ts';
import type { EndAction } from '../flags.ts';
import { Jobs } from '../hypervisors/jobs.ts';
import { Evictor } from '../nova/eviction.ts';
import { Flavors, listFlavors } from '../nova/flavors.ts';
import { classFor, isOwnClass, Placement } from '../nova/placement.ts';
import { Servers } from '../nova/servers.ts';
import type { CloudContext, CloudPass, ResourceKind } from '../resource-kind.ts';
import { customName, hasStranger, type Node, nameOf, poolTrait, providerOf, readNodes } from './nodes.ts';
import { childrenOf, NODES_AT_ONCE, NodesPass, type NodeTools, setLessee } from './nodes-pass.ts';

/** Ironic's nodes. Each goes whole to one lease or job, whose holder deploys it through Nova. */
export class BareMetal implements ResourceKind {
  readonly name = 'node';
  private readonly tools: NodeTools;

  constructor(context: CloudContext, atEnd: EndAction = 'shelve') {
    const { cloud, pool } = context;
    const placement = new Placement(cloud.placement);
    const servers = new Servers(cloud.compute);
    const evictor = new Evictor(cloud, servers, pool);
    this.tools = {
      ...context,
      atEnd,
      placement,
      servers,
      evictor,
      jobs: new Jobs(context, servers, evictor, 'node-job-endings.json'),
      flavors: new Flavors(cloud.compute, placement, `the nodes of ${pool}`),
    };
  }

  async inventory(): Promise<NamedProviderRequest[]> {
    return (await this.nodesInPool()).map(providerOf);
  }

  async enforce(pass: CloudPass): Promise<void> {
    if (pass.providers.length === 0) return;
    const { cloud, placement, flavors, servers, jobs } = this.tools;
    const [nodes, providers, own] = await Promise.all([
      readNodes(cloud),
      placement.providers(),
      flavors.read(),
      jobs.prepare(pass),
      servers.refresh(pass.now),
    ]);
    await new NodesPass(this.tools, pass, { nodes, providers, flavors: own }).run();
  }

  async check(): Promise<string[]> {
    const nodes = await this.nodesInPool();
    if (nodes.length === 0) return [];
    const classes = new Set(nodes.flatMap(({ resource_class }) => resource_class ?? []));
    // A node cannot join an aggregate, so only its class keeps other flavors off it.
    const open = (await listFlavors(this.tools.cloud.compute)).flatMap(({ name, extra_specs: specs }) => {
      if (Object.keys(specs).some((key) => isOwnClass(key.replace(/^resources:/, '')))) return [];
      return [...classes]
        .filter((each) => Number(specs[`resources:${customName(each)}`]) > 0)
        .map(
          (each) =>
            `The flavor ${name} can deploy the pool’s nodes of the class ${each} with no lease; delete it, or give those nodes a class of their own`,
        );
    });
    const findingsOn = (node: Node): (string | false)[] => [
      !node.resource_class && `The node ${nameOf(node)} cannot be leased; give it a --resource-class`,
      hasStranger(node) &&
        `The node ${nameOf(node)} cannot be leased while it has a server that no lease or job covers; delete that server`,
    ];
    return [...open, ...nodes.flatMap(findingsOn).filter((finding) => finding !== false)];
  }

  /** It deletes no server. */
  async undo(act: Pass['act']): Promise<string[]> {
    const { cloud, pool, placement, flavors, servers, evictor } = this.tools;
    if (!(await cloud.has('baremetal'))) return [];
    const children = childrenOf(await placement.providers(), pool);
    const nodes = new Map((await readNodes(cloud)).map((node) => [node.uuid, node]));
    const left: string[] = [];
    const inUse = new Set<string>();
    // A node gets its child before it first gets a lessee.
    await forEachSettled(children, NODES_AT_ONCE, async ([uuid, child]) => {
      const node = nodes.get(uuid);
      const name = node ? nameOf(node) : uuid;
      if (node?.traits.includes(poolTrait(pool))) await setLessee(cloud, act, node, null);
      const [user] = await placement.consumersOf(child.uuid);
      if (user === undefined)
        return act(`delete the child provider of ${name}`, () => placement.deleteProvider(child.uuid));
      const server = await servers.reread(user);
      if (server) await evictor.withdrawWarning(act, server);
      await act(`offer nothing on ${name}`, () => placement.offer(child.uuid, new Map()));
      for (const each of (await placement.holdingOf(user))?.classes ?? []) inUse.add(each);
      left.push(
        `The node ${name} keeps its child provider and a flavor, because the server ${user} uses them; delete that, and run --undo again`,
      );
    });
    const unused = [...(await flavors.read()).values()].filter(({ id }) => !inUse.has(classFor(id)));
    await forEachSettled(unused, NODES_AT_ONCE, (flavor) => flavors.remove(act, flavor));
    return left.sort();
  }

  private async nodesInPool(): Promise<Node[]> {
    const { cloud, pool } = this.tools;
    return (await readNodes(cloud)).filter(({ traits }) => traits.includes(poolTrait(pool)));
  }
}
