import { setTimeout as sleep } from 'node:timers/promises';
import {
  type KubeConfig,
  type KubernetesListObject,
  type KubernetesObject,
  ListWatch,
  Watch,
} from '@kubernetes/client-node';
import { reasonOf } from './errors.ts';

const RETRY_MS = 1000;

/** A live copy of one kind of object. Its watch resumes where it broke off, or lists again if that is too long ago. */
export class Mirror<T extends KubernetesObject> {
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

  /** Throws while the watch is broken: a stale copy must not pass for the cluster. */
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
