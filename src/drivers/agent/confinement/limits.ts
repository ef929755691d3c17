// Works out what the holder of some grants may use of the host. It changes nothing.
import type { Grant, Provider } from '../../../client/index.ts';
import { sumBy } from '../../../model/values/lists.ts';
import type { Gpu } from '../gpus.ts';
import type { Topology } from '../inventory.ts';
import { chooseCpus, pinsOf } from '../jobs/cpu-choice.ts';
import { VISITOR } from './host-files.ts';

/** A null stands for no limit. */
export interface Limits {
  /** The minors of the GPUs that may be opened. */
  readonly minors: readonly number[];
  readonly cpus: readonly number[];
  /** The share of those CPUs' time, where 100 is one CPU. */
  readonly cpuPercent: number | null;
  /** The kernel's NUMA nodes that memory may come from. */
  readonly nodes: readonly number[];
  readonly memoryBytes: number | null;
}

export interface Hardware {
  readonly topology: Topology;
  readonly gpus: readonly Gpu[];
  /** The host as the calendar has it. */
  readonly provider: Provider | undefined;
}

/** Returns the names of a grant's GPUs. A grant of a whole host names no items, and gets all that work. */
export function gpuNamesOf(grant: Grant, host: Provider | undefined): readonly string[] {
  if (!grant.whole) return grant.items.gpu ?? [];
  return (host?.items.gpu ?? []).filter((name) => !host?.downItems.gpu?.includes(name));
}

/** Returns the working GPUs of these grants. */
export function gpusOf(grants: readonly Grant[], { gpus, provider }: Hardware): Gpu[] {
  const names = new Set(grants.flatMap((grant) => gpuNamesOf(grant, provider)));
  return gpus.filter(({ name, state }) => names.has(name) && state === 'working');
}

function ascending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** Returns the sum of a class, or null if one of the grants has the whole host or asked for none of it. */
function totalOf(grants: readonly Grant[], className: string): number | null {
  if (grants.some(({ whole, resources }) => whole || !resources[className])) return null;
  return sumBy(grants, ({ resources }) => resources[className] ?? 0);
}

/**
 * Returns the nodes of the cells that the grants' memory is pinned to, or else all nodes. A node without CPUs,
 * such as a GPU's memory, is in no cell and is always included.
 */
function nodesOf(grants: readonly Grant[], { cells, nodes }: Topology): number[] {
  const pins = grants.map(({ numa }) => numa.filter(({ memory }) => memory > 0));
  if (pins.some((each) => each.length === 0)) return nodes;
  const own = new Set(pins.flat().map(({ cell }) => cell));
  return nodes.filter((node) => cells.every((cell, number) => own.has(number) || !cell.nodes.includes(node)));
}

/** Returns the limits of grants that run on these CPUs. */
export function limitsOf(grants: readonly Grant[], cpus: readonly number[], hardware: Hardware): Limits {
  const cpu = totalOf(grants, 'cpu');
  return {
    minors: ascending(gpusOf(grants, hardware).flatMap(({ minor }) => minor ?? [])),
    cpus,
    cpuPercent: cpu !== null && cpu < cpus.length ? Math.ceil(100 * cpu) : null,
    nodes: nodesOf(grants, hardware.topology),
    memoryBytes: totalOf(grants, 'memory'),
  };
}

/**
 * Returns the limits of an account with these grants. A grant that asked for no CPUs, or for no memory, shares
 * what no other running lease has asked for. It never gets less than an account with no lease.
 */
export function accountLimits(own: readonly Grant[], all: readonly Grant[], hardware: Hardware): Limits {
  const { topology } = hardware;
  const others = all.filter(
    ({ id, lease, want }) => lease !== undefined && want === 'present' && !own.some((each) => each.id === id),
  );
  const othersCpus = pinsOf(others);
  const spareCpus = topology.cpus.filter((cpu) => !othersCpus.has(cpu));
  const cpusOf = (grant: Grant): number[] => {
    if (grant.whole) return topology.cpus;
    const pinned = topology.cpus.filter((cpu) => grant.numa.some(({ cpus }) => cpus.includes(cpu)));
    return pinned.length > 0 ? pinned : spareCpus;
  };
  const cpus = ascending(own.flatMap(cpusOf));
  const limits = limitsOf(own, cpus, hardware);
  const spareBytes = topology.memoryBytes - sumBy(others, ({ resources }) => resources.memory ?? 0);
  const sharedBytes = spareBytes < topology.memoryBytes ? Math.max(spareBytes, VISITOR.memoryBytes) : null;
  return {
    ...limits,
    ...(cpus.length === 0 && { cpus: topology.cpus, cpuPercent: limits.cpuPercent ?? VISITOR.cpuPercent }),
    memoryBytes: limits.memoryBytes ?? sharedBytes,
  };
}

/**
 * Gives CPUs to the running leases that asked for some and have no pins. A quota alone would keep them to their
 * amount, but their programs would see every CPU and start a thread for each.
 */
export class LeaseCpus {
  private chosen = new Map<string, readonly number[]>();

  /** Returns the grants with those CPUs as pins. A lease keeps its CPUs unless others are less crowded. */
  pin(grants: readonly Grant[], topology: Topology): Grant[] {
    const unpinned = grants.filter(
      ({ id, lease, want, whole, numa, resources }) =>
        lease !== undefined &&
        (want === 'present' || this.chosen.has(id)) &&
        !whole &&
        numa.length === 0 &&
        resources.cpu,
    );
    const pinned = pinsOf(grants.filter(({ lease, want }) => lease !== undefined && want === 'present'));
    const chosen = new Map(unpinned.map(({ id }) => [id, this.chosen.get(id) ?? []]));
    for (const grant of unpinned) {
      const taken = [...chosen].flatMap(([id, cpus]) => (id === grant.id ? [] : cpus));
      const crowding = (cpus: readonly number[]): number =>
        [...taken, ...pinned].filter((cpu) => cpus.includes(cpu)).length;
      const [earlier = [], best] = [chosen.get(grant.id), chooseCpus(grant, grants, taken, topology)];
      if (earlier.length !== best.length || crowding(earlier) > crowding(best)) chosen.set(grant.id, best);
    }
    this.chosen = chosen;
    return grants.map((grant) => {
      const cpus = chosen.get(grant.id);
      // A pin without memory binds no cell, so the cell's number is not read.
      return cpus ? { ...grant, numa: [{ cell: 0, cpus, memory: 0 }] } : grant;
    });
  }
}
