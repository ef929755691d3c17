import { get, type IncomingMessage } from 'node:http';
import { get as getSecurely, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import {
  CoreV1Api,
  createConfiguration,
  type KubeConfig,
  type RequestContext,
  ServerConfiguration,
  type V1DeleteOptions,
  type V1Namespace,
  type V1Node,
  type V1Pod,
  type V1Taint,
} from '@kubernetes/client-node';
import { JOB_CONTAINER, JOB_FINALIZER } from '../../model/values/kubernetes-names.ts';
import { ignoring } from './errors.ts';
import { Mirror } from './mirror.ts';

const CALL_TIMEOUT_MS = 60_000;
const NOT_FOUND = 404;
/** The object has changed since it was read. Its watch then wakes the driver, which decides again. */
const CONFLICT = 409;
export const OVER_BUDGET = 429;

async function withTimeout(request: RequestContext): Promise<RequestContext> {
  request.setSignal(AbortSignal.timeout(CALL_TIMEOUT_MS));
  return request;
}

function addressOf({ metadata }: V1Pod): { name: string; namespace: string } {
  return { name: metadata?.name ?? '', namespace: metadata?.namespace ?? '' };
}

/** The uid spares a successor of the same name, such as a StatefulSet makes. */
function deletion(pod: V1Pod, gracePeriodSeconds: number): V1DeleteOptions {
  return { gracePeriodSeconds, preconditions: { uid: pod.metadata?.uid } };
}

/** A JSON patch that sets whole fields, and applies only to the version that was read. */
function rewrite({ metadata }: V1Node | V1Pod, fields: Record<string, unknown>): object[] {
  const all = { '/metadata/resourceVersion': metadata?.resourceVersion, ...fields };
  return Object.entries(all).map(([path, value]) => ({ op: 'add', path, value }));
}

/** Every call that the driver makes to Kubernetes. deploy/kubernetes/rbac.yaml allows these and no others. */
export class Cluster {
  readonly nodes: Mirror<V1Node>;
  readonly pods: Mirror<V1Pod>;
  readonly namespaces: Mirror<V1Namespace>;
  private readonly config: KubeConfig;
  private readonly server: string;
  private readonly api: CoreV1Api;

  constructor(config: KubeConfig, labelSelector: string | undefined) {
    this.config = config;
    this.server = config.getCurrentCluster()?.server ?? '';
    this.api = new CoreV1Api(
      createConfiguration({
        baseServer: new ServerConfiguration(this.server, {}),
        authMethods: { default: config },
        promiseMiddleware: [{ pre: withTimeout, post: async (response) => response }],
      }),
    );
    this.nodes = new Mirror(config, 'nodes', () => this.api.listNode({ labelSelector }), labelSelector);
    this.pods = new Mirror(config, 'pods', () => this.api.listPodForAllNamespaces());
    this.namespaces = new Mirror(config, 'namespaces', () => this.api.listNamespace());
  }

  readNode(name: string): Promise<V1Node | undefined> {
    return this.api.readNode({ name }).catch(ignoring(NOT_FOUND));
  }

  async readPodsOn(node: string): Promise<V1Pod[]> {
    return (await this.api.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${node}` })).items;
  }

  /** The library's own follower has no way to hear that its connection broke. */
  async *followLog(pod: V1Pod, signal: AbortSignal): AsyncIterable<string> {
    const { name, namespace } = addressOf(pod);
    const url = `${this.server}/api/v1/namespaces/${namespace}/pods/${name}/log?container=${JOB_CONTAINER}&follow=true`;
    const options: RequestOptions = { signal };
    await this.config.applyToHTTPSOptions(options);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.startsWith('https:') ? getSecurely : get)(url, options, resolve).on('error', reject);
    });
    if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode} ${await text(response)}`);
    yield* response.setEncoding('utf8');
  }

  async markNode(node: V1Node, labels: Record<string, string>, taints: readonly V1Taint[]): Promise<void> {
    const body = rewrite(node, { '/metadata/labels': labels, '/spec/taints': taints });
    await this.api.patchNode({ name: node.metadata?.name ?? '', body }).catch(ignoring(NOT_FOUND, CONFLICT));
  }

  async createPod(body: V1Pod): Promise<void> {
    await this.api.createNamespacedPod({ namespace: addressOf(body).namespace, body });
  }

  /** Rejects with `OVER_BUDGET` while a disruption budget forbids it. */
  async evictPod(pod: V1Pod, graceSeconds: number): Promise<void> {
    const body = { metadata: addressOf(pod), deleteOptions: deletion(pod, graceSeconds) };
    await this.api
      .createNamespacedPodEviction({ ...addressOf(pod), body })
      .catch(ignoring(NOT_FOUND, CONFLICT));
  }

  async deletePod(pod: V1Pod, graceSeconds: number): Promise<void> {
    await this.api
      .deleteNamespacedPod({ ...addressOf(pod), body: deletion(pod, graceSeconds) })
      .catch(ignoring(NOT_FOUND, CONFLICT));
  }

  async removeFinalizer(pod: V1Pod): Promise<void> {
    const others = pod.metadata?.finalizers?.filter((name) => name !== JOB_FINALIZER);
    await this.api
      .patchNamespacedPod({ ...addressOf(pod), body: rewrite(pod, { '/metadata/finalizers': others }) })
      .catch(ignoring(NOT_FOUND, CONFLICT));
  }
}
