import type { V1Pod } from '@kubernetes/client-node';
import { amountsOf } from '../../importers/kubernetes-node.ts';

export function nameOf({ metadata }: V1Pod): string {
  return `${metadata?.namespace}/${metadata?.name}`;
}

/** A list gives times as dates, and a watch as text. */
function secondsAt(time: Date | string): number {
  return new Date(time).getTime() / 1000;
}

/** Whether its containers may be running. A pod whose deletion is complete can linger for a finalizer. */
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

/** What the pods request together, by class. */
export function requestsOf(pods: readonly V1Pod[]): Map<string, number> {
  const containers = pods.flatMap(({ spec }) => [
    ...(spec?.containers ?? []),
    ...(spec?.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always'),
  ]);
  return amountsOf(...containers.map(({ resources }) => resources?.requests ?? {}));
}

/**
 * The grace period that ends a pod by the deadline, or undefined if it is ending by then already.
 * Kubernetes counts it from the first deletion. It is never 0, which would drop the pod's record
 * without waiting for its containers.
 */
export function graceUntil({ metadata }: V1Pod, deadline: number, now: number): number | undefined {
  const { deletionTimestamp, deletionGracePeriodSeconds: given = 0 } = metadata ?? {};
  const since = deletionTimestamp ? secondsAt(deletionTimestamp) - given : now;
  const seconds = Math.max(1, Math.floor(deadline - since));
  return deletionTimestamp && seconds >= given ? undefined : seconds;
}
