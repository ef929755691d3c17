import type { V1Node } from '@kubernetes/client-node';
import type { Grant, NamedProviderRequest } from '../../client/index.ts';
import { providerOf } from '../../importers/kubernetes-node.ts';
import { groupBy } from '../../model/values/lists.ts';
import type { Pass } from '../loop/backend.ts';
import { isMarkedFor } from './marks.ts';

/** A lease whose share has just changed has no report, but its label is still on the node. */
function isOn(node: V1Node, { want, state, lease, project }: Grant): boolean {
  return want !== 'upcoming' && (state === 'present' || (lease !== undefined && isMarkedFor(node, project)));
}

/** A cordoned node stays up until its last lease or job has left, so that none is moved off a working host. */
export function inventoryOf(
  nodes: readonly V1Node[],
  { grants, providers }: Pick<Pass, 'grants' | 'providers'>,
): NamedProviderRequest[] {
  const grantsOn = groupBy(grants, ({ provider }) => provider);
  const down = new Set(providers.filter(({ status }) => status === 'down').map(({ name }) => name));
  return nodes.map((node) => {
    const name = node.metadata?.name ?? '';
    const isInUse = !down.has(name) && grantsOn.get(name)?.some((grant) => isOn(node, grant));
    const provider = providerOf(isInUse ? { ...node, spec: { unschedulable: false } } : node);
    return { ...provider, labels: { ...provider.labels, runs: 'image' } };
  });
}
