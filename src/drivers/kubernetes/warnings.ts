// Finds the settings of a cluster under which leases do not work as promised.
import type { V1Pod, V1Toleration } from '@kubernetes/client-node';
import { amountsOf } from '../../importers/kubernetes-node.ts';
import { CLEARING_TAINT, PROJECT_KEY, SLICES_TAINT } from '../../model/values/kubernetes-names.ts';
import type { NodeState } from './node-plan.ts';
import { daemonSetOf, isLive, isTerminating, nameOf } from './pods.ts';
import { GPU_CLASS } from './slices.ts';

const TAINTS = [PROJECT_KEY, SLICES_TAINT, CLEARING_TAINT];

/** Whether a toleration covers one of the driver's taints, whatever its value. */
function covers({ key, operator, value, effect }: V1Toleration, taint: string): boolean {
  const isAnyValue = operator === 'Exists' || (taint !== PROJECT_KEY && !value);
  return (!key || key === taint) && isAnyValue && (!effect || effect === 'NoSchedule');
}

/** A DaemonSet is judged by its pods, which have its tolerations, so that the driver needs no right to read it. */
function daemonSetWarning(pod: V1Pod): string | undefined {
  const name = daemonSetOf(pod);
  if (name === undefined || isTerminating(pod)) return undefined;
  const missing = TAINTS.filter((taint) => !pod.spec?.tolerations?.some((each) => covers(each, taint)));
  if (missing.length === 0) return undefined;
  const tolerations = missing.map((key) => `{key: ${key}, operator: Exists}`).join(', ');
  return `The DaemonSet ${pod.metadata?.namespace}/${name} cannot replace its pod on a leased node. If nodes need it, as they do a device plugin, exempt its namespace and give it these tolerations: ${tolerations}`;
}

function claimWarning(pod: V1Pod, { grants, namespaces }: NodeState): string | undefined {
  const hasSlices = grants.some(({ want, whole }) => want === 'present' && !whole);
  if (!hasSlices || !pod.spec?.resourceClaims?.length || namespaces.isExempt(pod)) return undefined;
  return `Pod ${nameOf(pod)} has resource claims, which are not counted against slices; lease whole nodes where Dynamic Resource Allocation is used`;
}

function unlistedGpuWarning({ node }: NodeState): string | undefined {
  if (node?.metadata?.labels?.['nvidia.com/gpu.present'] !== 'true') return undefined;
  if ([...amountsOf(node.status?.capacity ?? {}).keys()].some((name) => GPU_CLASS.test(name)))
    return undefined;
  return `${node.metadata.name} has GPUs that no device plugin offers, so they cannot be booked; Dynamic Resource Allocation is not supported`;
}

export function warningsAbout(state: NodeState): string[] {
  const ofPods = state.pods
    .filter(isLive)
    .flatMap((pod) => [daemonSetWarning(pod), claimWarning(pod, state)]);
  return [unlistedGpuWarning(state), ...ofPods].filter((warning) => warning !== undefined);
}
