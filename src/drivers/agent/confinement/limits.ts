// Works out what the holder of some grants may use of the host. It changes nothing.
import type { Grant, Provider } from '../../../client/index.ts';
import { sumBy } from '../../../model/values/lists.ts';
import { isHeld, letsIn } from '../access/tenancies.ts';
import type { Gpu } from '../gpus.ts';
import type { Topology } from '../inventory.ts';
import { chooseCpus, keepsItsCpus, pinsOf } from '../jobs/cpu-choice.ts';
import { VISITOR } from './host-files.ts';
import type { Limits } from './systemd.ts';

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
 * Returns the limits of an account with these leases and shells. A grant that asked for no CPUs, or for no
 * memory, shares what no other running lease has asked for. It never gets less than an account with no lease.
 */
export function accountLimits(held: readonly Grant[], all: readonly Grant[], hardware: Hardware): Limits {
  const { topology } = hardware;
  // A shell inside the account's own lease adds nothing to it.
  const own = held.filter(
    ({ inside }) => inside === undefined || !held.some(({ lease }) => lease === inside),
  );
  // Whoever is here beside a lease of the whole host is borrowing from it.
  const isOther = ({ id, lease, whole }: Grant): boolean =>
    lease !== undefined && !whole && !own.some((each) => each.id === id || each.inside === lease);
  const others = all.filter((grant) => isHeld(grant) && isOther(grant));
  const cpusOf = (grant: Grant): number[] => {
    if (grant.whole) return topology.cpus;
    const parents = all.filter(({ lease }) => lease !== undefined && lease === grant.inside);
    const [pins, avoided] = [pinsOf(grant.numa.length > 0 ? [grant] : parents), pinsOf(others)];
    return topology.cpus.filter((cpu) => (pins.size > 0 ? pins.has(cpu) : !avoided.has(cpu)));
  };
  const cpus = ascending(own.flatMap(cpusOf));
  const limits = limitsOf(own, cpus, hardware);
  const spareBytes = topology.memoryBytes - sumBy(others, ({ resources }) => resources.memory ?? 0);
  const sharedBytes = spareBytes < topology.memoryBytes ? Math.max(spareBytes, VISITOR.memoryBytes) : null;
  return {
    ...limits,
    ...(cpus.length === 0 && { cpus: topology.cpus, cpuPercent: VISITOR.cpuPercent }),
    memoryBytes: limits.memoryBytes ?? sharedBytes,
  };
}

/**
 * Gives CPUs to the running leases and shells that asked for some and have no pins. A quota alone would keep
 * them to their amount, but their programs would see every CPU and start a thread for each.
 */
export class LeaseCpus {
  private readonly chosen = new Map<string, readonly number[]>();

  /** Returns the grants with those CPUs as pins. Shells inside a lease come last, and get some of its CPUs. */
  pin(grants: readonly Grant[], topology: Topology): Grant[] {
    const unpinned = grants.filter(
      (grant) =>
        letsIn(grant) &&
        (isHeld(grant) || this.chosen.has(grant.id)) &&
        !grant.whole &&
        grant.numa.length === 0 &&
        grant.resources.cpu,
    );
    for (const id of this.chosen.keys())
      if (!unpinned.some((grant) => grant.id === id)) this.chosen.delete(id);
    const inside = unpinned.filter((grant) => !keepsItsCpus(grant));
    return this.pinAmong(inside, this.pinAmong(unpinned.filter(keepsItsCpus), grants, topology), topology);
  }

  /** Pins these grants apart from each other. Each keeps its CPUs unless others are better. */
  private pinAmong(unpinned: readonly Grant[], grants: readonly Grant[], topology: Topology): Grant[] {
    for (const grant of unpinned) {
      const taken = unpinned.flatMap(({ id }) => (id === grant.id ? [] : (this.chosen.get(id) ?? [])));
      this.chosen.set(grant.id, chooseCpus(grant, grants, taken, topology, this.chosen.get(grant.id)));
    }
    return grants.map((grant) => {
      const cpus = unpinned.includes(grant) && this.chosen.get(grant.id);
      // A pin without memory binds no cell, so the cell's number is not read.
      return cpus ? { ...grant, numa: [{ cell: 0, cpus, memory: 0 }] } : grant;
    });
  }
}
