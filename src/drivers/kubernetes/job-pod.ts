import type { V1EnvVar, V1Node, V1Pod, V1ResourceRequirements } from '@kubernetes/client-node';
import type { Grant } from '../../client/index.ts';
import { amountsOf, classOf, readQuantity } from '../../importers/kubernetes-node.ts';
import {
  digestOf,
  GRANT_LABEL,
  JOB_CONTAINER,
  JOB_FINALIZER,
  JOB_LABEL,
  labelValueOf,
} from '../../model/values/kubernetes-names.ts';
import { heldIn } from './slices.ts';

/** Kubernetes copies this file into the pod's status when the container ends. */
const CHECKPOINT_FILE = '/dev/termination-log';

/** NVIDIA's container runtime gives a container the GPUs that this variable names. CUDA images set it to `all`. */
export const VISIBLE_GPUS = 'NVIDIA_VISIBLE_DEVICES';
/** Matches the resources whose device plugin may set that variable. */
const SETS_VISIBLE_GPUS = /^nvidia\.com\/|^(?!amd\.com|gpu\.intel\.com).*gpu/i;

/** Escapes `$`, because Kubernetes would expand `$(NAME)` in a command or a variable. */
function literal(text: string): string {
  return text.split('$').join('$$');
}

function commandOf({ command }: Grant): string[] | undefined {
  return (typeof command === 'string' ? ['/bin/sh', '-c', command] : command)?.map(literal);
}

function envOf({ id, env, job, copy, copies = [], checkpoint }: Grant, hasGpu: boolean): V1EnvVar[] {
  const all = {
    ...env,
    ...(hasGpu ? {} : { [VISIBLE_GPUS]: 'void' }),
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
function resourcesOf(grant: Grant, node: V1Node): V1ResourceRequirements {
  const held = heldIn([grant], node);
  const limits = Object.entries(node.status?.allocatable ?? {}).flatMap(([resource, allocatable]) => {
    const amount = Math.min(held.get(classOf(resource) ?? '') ?? 0, readQuantity(allocatable));
    return amount > 0 ? [[resource, String(amount)] as const] : [];
  });
  const requests = limits.map(([resource, amount]) => [
    resource,
    grant.whole && !resource.includes('/') ? '0' : amount,
  ]);
  return { limits: Object.fromEntries(limits), requests: Object.fromEntries(requests) };
}

/** Whether a node offers all of a job's devices now. It offers none while their plugin restarts. */
export function hasDevicesFor(grant: Grant, node: V1Node): boolean {
  const offered = amountsOf(node.status?.allocatable ?? {});
  const isDevice = (name: string): boolean => name === 'gpu' || name.includes('/');
  return [...heldIn([grant], node)].every(
    ([name, amount]) => !isDevice(name) || amount <= (offered.get(name) ?? 0),
  );
}

export function isPodOf({ id }: Grant, { metadata }: V1Pod): boolean {
  return metadata?.labels?.[GRANT_LABEL] === labelValueOf(id);
}

/** Whether a job's pod takes variables from the Secret of its own name. */
export function hasSecret({ metadata, spec }: V1Pod): boolean {
  return spec?.containers[0]?.envFrom?.some(({ secretRef }) => secretRef?.name === metadata?.name) ?? false;
}

export function isJobPod({ metadata }: V1Pod): boolean {
  return metadata?.labels?.[GRANT_LABEL] !== undefined;
}

/**
 * Builds a job's pod. Its name is derived from the grant, so that it cannot be created twice. Setting
 * `nodeName` bypasses the taints.
 */
export function podFor(grant: Grant, node: V1Node, namespace: string, gpuRuntime?: string): V1Pod {
  const name = `leasehold-${digestOf(grant.id)}`;
  const resources = resourcesOf(grant, node);
  const hasGpu = Object.keys(resources.limits ?? {}).some((resource) => SETS_VISIBLE_GPUS.test(resource));
  return {
    metadata: {
      name,
      namespace,
      labels: { [GRANT_LABEL]: labelValueOf(grant.id), [JOB_LABEL]: labelValueOf(grant.job ?? '') },
      finalizers: [JOB_FINALIZER],
    },
    spec: {
      nodeName: grant.provider,
      runtimeClassName: hasGpu ? gpuRuntime : undefined,
      restartPolicy: 'Never',
      // A project's members must not get the rights of the namespace's service account.
      automountServiceAccountToken: false,
      containers: [
        {
          name: JOB_CONTAINER,
          image: grant.image,
          command: commandOf(grant),
          env: envOf(grant, hasGpu),
          envFrom: grant.secretEnv && [{ secretRef: { name } }],
          workingDir: grant.workdir,
          resources,
          terminationMessagePath: CHECKPOINT_FILE,
        },
      ],
    },
  };
}

/** Returns the pod with what the `restricted` Pod Security Standard demands. Its image must then not run as root. */
export function restricted({ metadata, spec }: V1Pod): V1Pod {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const containers = (spec?.containers ?? []).map((container) => ({ ...container, securityContext }));
  return { metadata, spec: { ...spec, containers } };
}
