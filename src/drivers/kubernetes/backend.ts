import { join } from 'node:path';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant, NamedProviderRequest } from '../../client/index.ts';
import { providerOf } from '../../importers/kubernetes-node.ts';
import { groupBy } from '../../model/values/lists.ts';
import { Failure } from '../../terminal/failure.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import {
  type Backend,
  forEachConcurrently,
  messageOf,
  type Pass,
  settleAll,
  type Warn,
  warningOnce,
} from '../loop/backend.ts';
import { serveDriver } from '../loop/serve.ts';
import { Cluster, reasonOf } from './cluster.ts';
import { isJobPod, isPodOf } from './job-pod.ts';
import { enforceJobs } from './jobs.ts';
import { type KubernetesFlags, loadKubeconfig } from './kubeconfig.ts';
import { enforceLeases, type Timing } from './leases.ts';
import { LogShipper } from './log-shipper.ts';
import { isMarkedFor } from './marks.ts';
import type { NodeState } from './node-plan.ts';
import { Namespaces } from './pods.ts';
import { warningsAbout } from './warnings.ts';

/**
 * Whether a grant is in force on a node. A lease whose share has just changed has no report yet, but its
 * label is on the node.
 */
function isOn(node: V1Node, { want, state, lease, project }: Grant): boolean {
  return want !== 'upcoming' && (state === 'present' || (lease !== undefined && isMarkedFor(node, project)));
}

/**
 * Describes the nodes as providers. A cordoned node stays up until its last lease or job has left, so that
 * none is moved off a working host. It also comes up again if it recovers within the server's grace.
 */
export function inventoryOf(
  nodes: readonly V1Node[],
  { grants, providers }: Pick<Pass, 'grants' | 'providers'>,
): NamedProviderRequest[] {
  const grantsOn = groupBy(grants, ({ provider }) => provider);
  const down = new Set(
    providers.filter(({ status, grace }) => status === 'down' && !grace).map(({ name }) => name),
  );
  return nodes.map((node) => {
    const name = node.metadata?.name ?? '';
    const isInUse = !down.has(name) && grantsOn.get(name)?.some((grant) => isOn(node, grant));
    const provider = providerOf(isInUse ? { ...node, spec: { unschedulable: false } } : node);
    return { ...provider, labels: { ...provider.labels, runs: 'image' } };
  });
}

const NODES_AT_ONCE = 16;

/**
 * Whether the pods must be read again. A watch may lag, which matters only if a report depends on a pod being
 * absent.
 */
function needsFreshPods(grant: Grant, pods: readonly V1Pod[]): boolean {
  if (grant.want === 'upcoming') return false;
  if (grant.job === undefined) return grant.want !== grant.state;
  return grant.image !== undefined && !pods.some((pod) => isPodOf(grant, pod));
}

interface KubernetesOptions extends Timing, Pick<KubernetesFlags, 'gpuRuntimeClass'> {
  readonly logs: LogShipper;
  readonly warn: Warn;
}

/** Enforces leases with labels, taints and evictions, and runs jobs as pods. */
export class KubernetesBackend implements Backend {
  private readonly cluster: Cluster;
  private readonly options: KubernetesOptions;
  /** The nodes that have grants. Pods come and go elsewhere without waking the driver. */
  private granted: ReadonlySet<string | undefined> = new Set();

  constructor(cluster: Cluster, options: KubernetesOptions) {
    this.cluster = cluster;
    this.options = options;
  }

  async watch(wake: () => void, signal: AbortSignal): Promise<void> {
    const { nodes, pods, namespaces } = this.cluster;
    const onPod = (pod?: V1Pod): void => {
      if (!pod || isJobPod(pod) || this.granted.has(pod.spec?.nodeName)) wake();
    };
    signal.addEventListener('abort', () => this.options.logs.stop());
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

  /**
   * Enforces on the nodes that the server lists for this driver, and no others. An error on one does not hold
   * up the rest.
   */
  async enforce(pass: Pass): Promise<void> {
    const nodes = new Map<unknown, V1Node>(
      this.cluster.nodes.all().map((node) => [node.metadata?.name, node]),
    );
    const podsOn = groupBy(this.cluster.pods.all(), (pod) => pod.spec?.nodeName);
    const grantsOn = groupBy(pass.grants, (grant) => grant.provider);
    const namespaces = new Namespaces(this.cluster.namespaces.all());
    this.granted = new Set(grantsOn.keys());
    this.options.logs.keepOnly(pass.grants);
    const failures: string[] = [];
    await forEachConcurrently(pass.providers, NODES_AT_ONCE, async ({ name }) => {
      const seen = {
        node: nodes.get(name),
        grants: grantsOn.get(name) ?? [],
        pods: podsOn.get(name) ?? [],
        namespaces,
      };
      await this.enforceOn(name, pass, seen).catch((error) => failures.push(`${name}: ${reasonOf(error)}`));
    });
    if (failures.length > 0) throw new Error(`Cannot enforce on ${failures.sort().join('; ')}`);
  }

  private async enforceOn(name: string, pass: Pass, seen: NodeState): Promise<void> {
    const { cluster, options } = this;
    for (const warning of warningsAbout(seen)) options.warn(warning);
    // A node that no longer matches the selector is still to be released.
    const node = seen.node ?? (seen.grants.length > 0 ? await cluster.readNode(name) : undefined);
    const mustReread = seen.grants.some((grant) => needsFreshPods(grant, seen.pods));
    const pods = mustReread ? await cluster.readPodsOn(name) : seen.pods;
    const stateOf = (isForJobs: boolean): NodeState => ({
      node,
      namespaces: seen.namespaces,
      grants: seen.grants.filter(({ job }) => (job !== undefined) === isForJobs),
      pods: pods.filter((pod) => isJobPod(pod) === isForJobs),
    });
    await settleAll([
      enforceJobs(cluster, pass, stateOf(true), options),
      enforceLeases(cluster, pass, stateOf(false), options),
    ]);
  }
}

export async function runKubernetes(
  terminal: Terminal,
  flags: KubernetesFlags,
  timing: Timing,
): Promise<void> {
  const cluster = new Cluster(loadKubeconfig(terminal.env, flags), flags.nodeSelector);
  await serveDriver(terminal, 'kubernetes', flags, ({ client, log, stateDir }) => {
    const warn = warningOnce(log);
    const logs = new LogShipper(client, warn, join(stateDir, 'logs'));
    return new KubernetesBackend(cluster, { ...timing, gpuRuntimeClass: flags.gpuRuntimeClass, logs, warn });
  });
}
