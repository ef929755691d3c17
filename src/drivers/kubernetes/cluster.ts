import { get, type IncomingMessage } from 'node:http';
import { get as getSecurely, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiException,
  CoreV1Api,
  createConfiguration,
  type KubeConfig,
  type KubernetesListObject,
  type KubernetesObject,
  ListWatch,
  type RequestContext,
  ServerConfiguration,
  type V1DeleteOptions,
  type V1Namespace,
  type V1Node,
  type V1Pod,
  Watch,
} from '@kubernetes/client-node';
import { JOB_CONTAINER, JOB_FINALIZER } from '../../model/values/kubernetes-names.ts';
import { messageOf } from '../loop/backend.ts';
import type { Marks } from './marks.ts';

export function hasStatus(error: unknown, ...codes: readonly number[]): boolean {
  return error instanceof ApiException && codes.includes(error.code);
}

/** Returns a `catch` handler that ignores these HTTP statuses. */
export function ignoring(...codes: readonly number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...codes)) throw error;
  };
}

/** Returns the API server's own message. The library's message is a dump of the whole response. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ApiException)) return messageOf(error);
  try {
    const status = typeof error.body === 'string' ? JSON.parse(error.body) : error.body;
    return status.message ?? `HTTP ${error.code}`;
  } catch {
    return `HTTP ${error.code}`;
  }
}

const RETRY_MS = 1000;

/** A live copy of one kind of object. Its watch resumes where it broke off, or lists again if that is too long ago. */
class WatchCache<T extends KubernetesObject> {
  private readonly kind: string;
  private readonly informer: ListWatch<T>;
  private failure: Error | null = null;

  constructor(
    config: KubeConfig,
    kind: string,
    list: () => Promise<KubernetesListObject<T>>,
    selector?: string,
  ) {
    this.kind = kind;
    this.informer = new ListWatch(`/api/v1/${kind}`, new Watch(config), list, false, selector);
  }

  /**
   * Returns the objects. It throws while the watch is broken, so that a stale copy is never taken for the
   * cluster.
   */
  all(): readonly T[] {
    if (this.failure) throw this.failure;
    return this.informer.list();
  }

  /** Resolves once the copy is complete, and keeps it so until the signal aborts. */
  async start(onChange: (object?: T) => void, signal: AbortSignal): Promise<void> {
    const connect = async (): Promise<void> => {
      const before = this.failure;
      await this.informer.start().catch(retry);
      if (signal.aborted) return this.informer.stop();
      if (this.failure !== before) return;
      this.failure = null;
      onChange();
    };
    const retry = (error: unknown): void => {
      this.failure = new Error(`Cannot watch the cluster’s ${this.kind}: ${reasonOf(error)}`);
      sleep(RETRY_MS, undefined, { signal }).then(connect, () => {});
    };
    this.informer.on('change', onChange);
    this.informer.on('error', retry);
    signal.addEventListener('abort', () => void this.informer.stop());
    await connect();
    if (this.failure) throw this.failure;
  }
}

const CALL_TIMEOUT_MS = 60_000;
const NOT_FOUND = 404;
/**
 * This status means that the object has changed since it was read. Its watch then wakes the driver, which
 * decides again.
 */
const CONFLICT = 409;
export const OVER_BUDGET = 429;

async function withTimeout(request: RequestContext): Promise<RequestContext> {
  request.setSignal(AbortSignal.timeout(CALL_TIMEOUT_MS));
  return request;
}

function addressOf({ metadata }: V1Pod): { name: string; namespace: string } {
  return { name: metadata?.name ?? '', namespace: metadata?.namespace ?? '' };
}

/** The uid precondition protects a new pod of the same name, such as a StatefulSet makes. */
function deletion(pod: V1Pod, gracePeriodSeconds: number): V1DeleteOptions {
  return { gracePeriodSeconds, preconditions: { uid: pod.metadata?.uid } };
}

/** Builds a JSON patch that sets whole fields, and applies only to the version that was read. */
function rewrite({ metadata }: V1Node | V1Pod, fields: Record<string, unknown>): object[] {
  const all = { '/metadata/resourceVersion': metadata?.resourceVersion, ...fields };
  return Object.entries(all).map(([path, value]) => ({ op: 'add', path, value }));
}

/** Every call that the driver makes to Kubernetes. deploy/kubernetes/rbac.yaml allows these and no others. */
export class Cluster {
  readonly nodes: WatchCache<V1Node>;
  readonly pods: WatchCache<V1Pod>;
  readonly namespaces: WatchCache<V1Namespace>;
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
    this.nodes = new WatchCache(config, 'nodes', () => this.api.listNode({ labelSelector }), labelSelector);
    this.pods = new WatchCache(config, 'pods', () => this.api.listPodForAllNamespaces());
    this.namespaces = new WatchCache(config, 'namespaces', () => this.api.listNamespace());
  }

  readNode(name: string): Promise<V1Node | undefined> {
    return this.api.readNode({ name }).catch(ignoring(NOT_FOUND));
  }

  async readPodsOn(node: string): Promise<V1Pod[]> {
    return (await this.api.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${node}` })).items;
  }

  /**
   * Follows a pod's log, with a time at the start of each line. The library's own follower is not used, because it cannot tell when its connection
   * breaks.
   */
  async *followLog(pod: V1Pod, signal: AbortSignal): AsyncIterable<string> {
    const { name, namespace } = addressOf(pod);
    const url = `${this.server}/api/v1/namespaces/${namespace}/pods/${name}/log?container=${JOB_CONTAINER}&follow=true&timestamps=true`;
    const options: RequestOptions = { signal };
    await this.config.applyToHTTPSOptions(options);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.startsWith('https:') ? getSecurely : get)(url, options, resolve).on('error', reject);
    });
    if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode} ${await text(response)}`);
    yield* response.setEncoding('utf8');
  }

  async markNode(
    node: V1Node,
    { labels, taints }: Marks,
    annotations: Record<string, string>,
  ): Promise<void> {
    const body = rewrite(node, {
      '/metadata/labels': labels,
      '/metadata/annotations': annotations,
      '/spec/taints': taints,
    });
    await this.api.patchNode({ name: node.metadata?.name ?? '', body }).catch(ignoring(NOT_FOUND, CONFLICT));
  }

  async createPod(body: V1Pod): Promise<void> {
    await this.api.createNamespacedPod({ namespace: addressOf(body).namespace, body });
  }

  /** Creates the Secret that has a pod's name and labels, unless an earlier try did. */
  async createSecretOf(pod: V1Pod, stringData: Readonly<Record<string, string>>): Promise<void> {
    const metadata = { ...addressOf(pod), labels: pod.metadata?.labels };
    const body = { metadata, stringData, immutable: true };
    await this.api.createNamespacedSecret({ namespace: metadata.namespace, body }).catch((error: unknown) => {
      if (!hasStatus(error, CONFLICT)) throw error;
    });
  }

  async deleteSecretOf(pod: V1Pod): Promise<void> {
    await this.api.deleteNamespacedSecret(addressOf(pod)).catch((error: unknown) => {
      if (!hasStatus(error, NOT_FOUND)) throw error;
    });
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
