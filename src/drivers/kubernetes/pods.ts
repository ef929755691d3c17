import type { V1Namespace, V1Pod } from '@kubernetes/client-node';
import { EXEMPT_LABEL, labelValueOf, PROJECT_KEY } from '../../model/values/kubernetes-names.ts';

export function nameOf({ metadata }: V1Pod): string {
  return `${metadata?.namespace}/${metadata?.name}`;
}

/** Accepts both forms, because a list gives times as dates and a watch gives them as text. */
export function secondsAt(time: Date | string): number {
  return new Date(time).getTime() / 1000;
}

/** Whether a pod's containers may be running. A pod whose deletion is complete can linger for a finalizer. */
export function isLive({ metadata, status }: V1Pod): boolean {
  return !['Succeeded', 'Failed'].includes(status?.phase ?? '') && metadata?.deletionGracePeriodSeconds !== 0;
}

export function isTerminating({ metadata }: V1Pod): boolean {
  return Boolean(metadata?.deletionTimestamp);
}

export function byAge(a: V1Pod, b: V1Pod): number {
  const createdAt = ({ metadata }: V1Pod): number => secondsAt(metadata?.creationTimestamp ?? new Date(0));
  return createdAt(a) - createdAt(b) || nameOf(a).localeCompare(nameOf(b));
}

/** Returns the name of the DaemonSet that a pod belongs to. */
export function daemonSetOf({ metadata }: V1Pod): string | undefined {
  return metadata?.ownerReferences?.find(({ kind, controller }) => controller && kind === 'DaemonSet')?.name;
}

/**
 * Returns the grace period that ends a pod by the deadline, or undefined if it is ending by then already.
 * Kubernetes counts the period from the first deletion. It is never 0, which would drop the pod's record
 * without waiting for its containers.
 */
export function graceUntil({ metadata }: V1Pod, deadline: number, now: number): number | undefined {
  const { deletionTimestamp, deletionGracePeriodSeconds: given = 0 } = metadata ?? {};
  const since = deletionTimestamp ? secondsAt(deletionTimestamp) - given : now;
  const seconds = Math.max(1, Math.floor(deadline - since));
  return deletionTimestamp && seconds >= given ? undefined : seconds;
}

/**
 * Maps namespaces to projects. Only a label counts, because anyone may be able to choose a namespace's name.
 */
export class Namespaces {
  private readonly labels: ReadonlyMap<string, Readonly<Record<string, string>>>;

  constructor(all: readonly V1Namespace[]) {
    this.labels = new Map(all.map(({ metadata }) => [metadata?.name ?? '', metadata?.labels ?? {}]));
  }

  /** Returns the project of a pod's namespace, in the form of a label value. */
  projectOf({ metadata }: V1Pod): string | undefined {
    return this.labels.get(metadata?.namespace ?? '')?.[PROJECT_KEY];
  }

  /** Whether the pod is part of the node or the cluster, rather than somebody's work. */
  isExempt(pod: V1Pod): boolean {
    const { namespace = '', annotations } = pod.metadata ?? {};
    return (
      namespace === 'kube-system' ||
      this.labels.get(namespace)?.[EXEMPT_LABEL] === 'true' ||
      annotations?.['kubernetes.io/config.mirror'] !== undefined ||
      daemonSetOf(pod) !== undefined
    );
  }

  /**
   * Returns the namespace for a project's jobs: of its namespaces, the one with its name, or else the first
   * by name.
   */
  namespaceFor(project: string): string | undefined {
    const value = labelValueOf(project);
    const own = [...this.labels].flatMap(([name, labels]) => (labels[PROJECT_KEY] === value ? name : []));
    return own.includes(project) ? project : own.sort()[0];
  }
}
