import type {
  V1ContainerState,
  V1EnvVar,
  V1Node,
  V1Pod,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import type { Grant, GrantReport } from '../../client/index.ts';
import { classOf, readQuantity } from '../../importers/kubernetes-node.ts';
import {
  digestOf,
  GRANT_LABEL,
  JOB_CONTAINER,
  JOB_FINALIZER,
  JOB_LABEL,
  labelValueOf,
} from '../../model/values/kubernetes-names.ts';
import { isLive, isTerminating, nameOf } from './pods.ts';

/** Kubernetes copies this file into the pod's status when the container ends. */
const CHECKPOINT_FILE = '/dev/termination-log';

/** Escapes `$`, because Kubernetes would expand `$(NAME)` in a command or a variable. */
function literal(text: string): string {
  return text.split('$').join('$$');
}

function commandOf({ command }: Grant): string[] | undefined {
  return (typeof command === 'string' ? ['/bin/sh', '-c', command] : command)?.map(literal);
}

function envOf({ id, env, job, copy, copies = [], checkpoint }: Grant): V1EnvVar[] {
  const all = {
    ...env,
    LEASEHOLD_JOB: job ?? '',
    LEASEHOLD_GRANT: id,
    LEASEHOLD_RANK: String(copy),
    LEASEHOLD_COPIES: String(copies.length),
    LEASEHOLD_HOSTS: copies.join(','),
    LEASEHOLD_CHECKPOINT: checkpoint ?? '',
    LEASEHOLD_CHECKPOINT_FILE: CHECKPOINT_FILE,
  };
  return Object.entries(all).map(([name, value]) => ({ name, value: literal(value) }));
}

/**
 * A job with a whole node requests only its devices, because all of the cores would never fit beside the
 * DaemonSets.
 */
function resourcesOf({ resources, whole }: Grant, node: V1Node): V1ResourceRequirements {
  const limits = Object.entries(node.status?.allocatable ?? {}).flatMap(([resource, allocatable]) => {
    const amount = Math.min(resources[classOf(resource) ?? ''] ?? 0, readQuantity(allocatable));
    return amount > 0 ? [[resource, String(amount)] as const] : [];
  });
  const requests = limits.map(([resource, amount]) => [
    resource,
    whole && !resource.includes('/') ? '0' : amount,
  ]);
  return { limits: Object.fromEntries(limits), requests: Object.fromEntries(requests) };
}

export function isPodOf({ id }: Grant, { metadata }: V1Pod): boolean {
  return metadata?.labels?.[GRANT_LABEL] === labelValueOf(id);
}

export function isJobPod({ metadata }: V1Pod): boolean {
  return metadata?.labels?.[GRANT_LABEL] !== undefined;
}

/**
 * Builds a job's pod. Its name is derived from the grant, so that it cannot be created twice. Setting
 * `nodeName` bypasses the taints.
 */
export function podFor(grant: Grant, node: V1Node, namespace: string): V1Pod {
  return {
    metadata: {
      name: `leasehold-${digestOf(grant.id)}`,
      namespace,
      labels: { [GRANT_LABEL]: labelValueOf(grant.id), [JOB_LABEL]: labelValueOf(grant.job ?? '') },
      finalizers: [JOB_FINALIZER],
    },
    spec: {
      nodeName: grant.provider,
      restartPolicy: 'Never',
      // A project's members must not get the rights of the namespace's service account.
      automountServiceAccountToken: false,
      containers: [
        {
          name: JOB_CONTAINER,
          image: grant.image,
          command: commandOf(grant),
          env: envOf(grant),
          workingDir: grant.workdir,
          resources: resourcesOf(grant, node),
          terminationMessagePath: CHECKPOINT_FILE,
        },
      ],
    },
  };
}

/**
 * These reasons mean that a container will not start. `ErrImagePull` is left out, so that a failed pull gets
 * another try.
 */
const CANNOT_START =
  /^(?:ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CreateContainer(?:Config)?Error)$/;

export function containerStateOf({ status }: V1Pod): V1ContainerState {
  return status?.containerStatuses?.find(({ name }) => name === JOB_CONTAINER)?.state ?? {};
}

function describePod(pod: V1Pod, what: string, cause: { reason?: string; message?: string } = {}): string {
  return [`its pod ${nameOf(pod)} ${what}`, cause.reason, cause.message].filter(Boolean).join(': ');
}

function whileLive(grant: Grant, pod: V1Pod): GrantReport | undefined {
  if (grant.want === 'absent') return undefined;
  const { waiting } = containerStateOf(pod);
  return grant.want === 'present' && CANNOT_START.test(waiting?.reason ?? '')
    ? { state: 'failed', message: describePod(pod, 'cannot start', waiting) }
    : { state: 'present' };
}

/** Derives a job's report from its pod. It returns undefined while a pod that should be gone still runs. */
export function reportOnPod(grant: Grant, pod: V1Pod): GrantReport | undefined {
  if (isLive(pod)) return whileLive(grant, pod);
  const { terminated } = containerStateOf(pod);
  // For any other reason, the message comes from the container runtime and not from the job.
  const isOwnExit = /^(?:Completed|Error|)$/.test(terminated?.reason ?? '');
  if (grant.want !== 'present' && (isTerminating(pod) || !terminated)) {
    return { state: 'absent', checkpoint: (isOwnExit && terminated?.message?.trim()) || undefined };
  }
  if (isTerminating(pod)) return { state: 'failed', message: describePod(pod, 'was deleted') };
  if (grant.want === 'present' && (!terminated || pod.status?.reason))
    return { state: 'failed', message: describePod(pod, 'was stopped by its node', pod.status) };
  const message = isOwnExit ? undefined : describePod(pod, 'ended', terminated);
  return { state: 'absent', exitCode: terminated?.exitCode, message };
}
