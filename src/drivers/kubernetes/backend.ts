import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant, NamedProviderRequest } from '../../client/index.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Failure } from '../../terminal/failure.ts';
import { type Backend, messageOf, type Pass } from '../loop/backend.ts';
import type { Cluster } from './cluster.ts';
import { reasonOf } from './errors.ts';
import { inventoryOf } from './inventory.ts';
import { isJobPod, isPodOf } from './job-pod.ts';
import { enforceJobs } from './jobs.ts';
import { enforceLeases, type Timing } from './leases.ts';
import type { LogShipper } from './logs.ts';
import { Namespaces } from './namespaces.ts';
import type { Scene } from './tenancy.ts';

const NODES_AT_ONCE = 16;

/** A watch may lag, which is harmless unless a report would rest on a pod not being there. */
function needsFreshPods(grant: Grant, pods: readonly V1Pod[]): boolean {
  if (grant.want === 'upcoming') return false;
  if (grant.job === undefined) return grant.want !== grant.state;
  return grant.image !== undefined && !pods.some((pod) => isPodOf(grant, pod));
}

export class KubernetesBackend implements Backend {
  private readonly cluster: Cluster;
  private readonly timing: Timing;
  private readonly logs: LogShipper;
  /** The nodes that have grants. Pods come and go elsewhere without waking the driver. */
  private granted: ReadonlySet<string | undefined> = new Set();

  constructor(cluster: Cluster, timing: Timing, logs: LogShipper) {
    this.cluster = cluster;
    this.timing = timing;
    this.logs = logs;
  }

  async watch(wake: () => void, signal: AbortSignal): Promise<void> {
    const { nodes, pods, namespaces } = this.cluster;
    const onPod = (pod?: V1Pod): void => {
      if (!pod || isJobPod(pod) || this.granted.has(pod.spec?.nodeName)) wake();
    };
    signal.addEventListener('abort', () => this.logs.keepOnly([]));
    try {
      await Promise.all([
        nodes.start(wake, signal),
        namespaces.start(wake, signal),
        pods.start(onPod, signal),
      ]);
    } catch (error) {
      throw new Failure(
        'unavailable',
        `${messageOf(error)}\nCheck the kubeconfig, its rights, and --node-selector.`,
      );
    }
  }

  async inventory(known: Pick<Pass, 'grants' | 'providers'>): Promise<NamedProviderRequest[]> {
    return inventoryOf(this.cluster.nodes.all(), known);
  }

  /** Touches only the nodes that the server says are this driver's. Trouble on one does not hold up the others. */
  async enforce(pass: Pass): Promise<void> {
    const nodes = new Map<unknown, V1Node>(
      this.cluster.nodes.all().map((node) => [node.metadata?.name, node]),
    );
    const podsOn = groupBy(this.cluster.pods.all(), (pod) => pod.spec?.nodeName);
    const grantsOn = groupBy(pass.grants, (grant) => grant.provider);
    const namespaces = new Namespaces(this.cluster.namespaces.all());
    this.granted = new Set(grantsOn.keys());
    this.logs.keepOnly(pass.grants);
    const waiting = pass.providers.map(({ name }) => name);
    const troubles: string[] = [];
    const enforceRest = async (): Promise<void> => {
      for (let name = waiting.shift(); name !== undefined; name = waiting.shift()) {
        const seen = {
          node: nodes.get(name),
          grants: grantsOn.get(name) ?? [],
          pods: podsOn.get(name) ?? [],
          namespaces,
        };
        await this.enforceOn(name, pass, seen).catch((error) => troubles.push(`${name}: ${reasonOf(error)}`));
      }
    };
    await Promise.all(Array.from({ length: NODES_AT_ONCE }, enforceRest));
    if (troubles.length > 0) throw new Error(`Cannot enforce on ${troubles.sort().join('; ')}`);
  }

  private async enforceOn(name: string, pass: Pass, seen: Scene): Promise<void> {
    const { cluster } = this;
    // A node that no longer matches the selector is still to be released.
    const node = seen.node ?? (seen.grants.length > 0 ? await cluster.readNode(name) : undefined);
    const isDoubtful = seen.grants.some((grant) => needsFreshPods(grant, seen.pods));
    const pods = isDoubtful ? await cluster.readPodsOn(name) : seen.pods;
    const sceneOf = (isForJobs: boolean): Scene => ({
      node,
      namespaces: seen.namespaces,
      grants: seen.grants.filter(({ job }) => (job !== undefined) === isForJobs),
      pods: pods.filter((pod) => isJobPod(pod) === isForJobs),
    });
    const outcomes = await Promise.allSettled([
      enforceJobs(cluster, pass, sceneOf(true), this.logs),
      enforceLeases(cluster, pass, sceneOf(false), this.timing),
    ]);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
