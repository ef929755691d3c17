// Counts what pods hold on a node, and finds those that exceed their projects' slices.
import type { V1Container, V1Node, V1Pod } from '@kubernetes/client-node';
import type { Grant } from '../../client/index.ts';
import { amountsOf, namesSharedGpus, SHARED_GPU } from '../../importers/kubernetes-node.ts';
import { labelValueOf } from '../../model/values/kubernetes-names.ts';
import { groupBy } from '../../model/values/lists.ts';
import { byAge, isTerminating, type Namespaces } from './pods.ts';

/** Amounts by class. */
type Amounts = ReadonlyMap<string, number>;

/** Matches the classes that are GPUs or parts of one. */
export const GPU_CLASS = /gpu|^nvidia\.com\/mig-/i;
const ROUNDING = 1e-6;

function combined(all: readonly Amounts[], combine: (a: number, b: number) => number): Amounts {
  const result = new Map<string, number>();
  for (const [name, amount] of all.flatMap((amounts) => [...amounts]))
    result.set(name, combine(result.get(name) ?? 0, amount));
  return result;
}

const sumOf = (...all: Amounts[]): Amounts => combined(all, (a, b) => a + b);
const mostOf = (...all: Amounts[]): Amounts => combined(all, Math.max);

/**
 * Returns what Kubernetes sets aside for a pod, by the rules of its scheduler:
 * - An init container runs alone, except for the sidecars that come before it.
 * - A container that is being resized holds the larger of its old and new requests.
 * - A request for the whole pod replaces those of its containers.
 * - The runtime's overhead comes on top.
 */
export function requestsOf({ spec, status }: V1Pod): Amounts {
  const statuses = [...(status?.containerStatuses ?? []), ...(status?.initContainerStatuses ?? [])];
  const heldBy = ({ name, resources }: V1Container): Amounts => {
    const applied = statuses.find((each) => each.name === name)?.resources;
    return mostOf(amountsOf(resources?.requests ?? {}), amountsOf(applied?.requests ?? {}));
  };
  let [sidecars, whileStarting] = [sumOf(), sumOf()];
  for (const container of spec?.initContainers ?? []) {
    const now = sumOf(sidecars, heldBy(container));
    whileStarting = mostOf(whileStarting, now);
    if (container.restartPolicy === 'Always') sidecars = now;
  }
  const ofContainers = mostOf(whileStarting, sumOf(sidecars, ...(spec?.containers ?? []).map(heldBy)));
  const ofPod = new Map([...ofContainers, ...amountsOf(spec?.resources?.requests ?? {})]);
  return sumOf(ofPod, amountsOf(spec?.overhead ?? {}));
}

/** Returns what grants hold, by the classes that pods request. On most nodes, a shared replica is requested as a GPU. */
export function heldIn(grants: readonly Grant[], node: V1Node): Amounts {
  const requestedAs = (name: string): string =>
    name === SHARED_GPU && !namesSharedGpus(node) ? 'gpu' : name;
  const entries = grants.flatMap(({ resources }) => Object.entries(resources));
  return sumOf(...entries.map(([name, amount]) => new Map([[requestedAs(name), amount]])));
}

/** Returns a node's size. Its devices are read from `capacity`, which outlasts a restart of their plugin. */
function sizeOf({ status }: V1Node): Amounts {
  const devices = Object.entries(status?.capacity ?? {}).filter(([resource]) => resource.includes('/'));
  return amountsOf({ ...status?.allocatable, ...Object.fromEntries(devices) });
}

/**
 * Returns the holders' pods that exceed their slices. The oldest pods stay. For a class that a project's slices do
 * not name, its pods share what nobody has leased. That does not hold for GPUs, which must always be leased.
 */
export function surplusOn(
  node: V1Node,
  holders: readonly Grant[],
  pods: readonly V1Pod[],
  namespaces: Namespaces,
): Set<V1Pod> {
  const surplus = new Set<V1Pod>();
  if (holders.some(({ whole }) => whole)) return surplus;
  const size = sizeOf(node);
  const unleased = new Map(
    [...heldIn(holders, node)].map(([name, held]) => [name, (size.get(name) ?? 0) - held]),
  );
  const leftByProject = new Map<string | undefined, Map<string, number>>();
  for (const [project, slices] of groupBy(holders, ({ project }) => labelValueOf(project)))
    leftByProject.set(project, new Map(heldIn(slices, node)));

  const oldestFirst = pods.toSorted(
    (a, b) => Number(isTerminating(a)) - Number(isTerminating(b)) || byAge(a, b),
  );
  for (const pod of oldestFirst) {
    const own = leftByProject.get(namespaces.projectOf(pod));
    if (!own) continue;
    const draws = [...requestsOf(pod)].map(([name, amount]) => {
      const isGpu = GPU_CLASS.test(name);
      const source = isGpu || own.has(name) ? own : unleased;
      return { name, source, left: (source.get(name) ?? (isGpu ? 0 : Infinity)) - amount };
    });
    if (draws.some(({ left }) => left < -ROUNDING)) surplus.add(pod);
    else for (const { name, source, left } of draws) source.set(name, left);
  }
  return surplus;
}
