import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { NamedProviderRequest } from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { sumBy } from '../../model/values/lists.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import type { Gpu } from './gpus.ts';

interface Cell {
  readonly cpus: number[];
  readonly memory: number;
  /** The kernel's numbers for the NUMA nodes that the cell is made of. */
  readonly nodes: number[];
}

export interface Topology {
  /** The CPUs that this process may run on. */
  readonly cpus: number[];
  readonly memoryBytes: number;
  readonly cells: Cell[];
  /** Every NUMA node, including those that have no usable CPU and so are in no cell. */
  readonly nodes: number[];
}

/** Reads the kernel's lists, such as `0-3,8`. */
function parseCpuList(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset),
  );
}

/** Reads the total memory, rounded down to mebibytes because the exact figure varies from boot to boot. */
async function totalBytes(meminfo: string): Promise<number> {
  const kibibytes = (await readFile(meminfo, 'utf8')).match(/MemTotal:\s+(\d+) kB/)?.[1];
  if (!kibibytes) throw new Error(`${meminfo} gives no MemTotal`);
  return Math.floor(Number(kibibytes) / 1024) * 2 ** 20;
}

/** Reads each NUMA node as a cell. */
async function readNodes(folder: string, usable: readonly number[]): Promise<Cell[]> {
  const names = await readdir(folder).catch(() => []);
  const numbers = names.flatMap((name) => /^node(\d+)$/.exec(name)?.[1] ?? []).map(Number);
  const readNode = async (node: number): Promise<Cell> => ({
    cpus: parseCpuList(await readFile(join(folder, `node${node}/cpulist`), 'utf8')).filter((cpu) =>
      usable.includes(cpu),
    ),
    memory: await totalBytes(join(folder, `node${node}/meminfo`)),
    nodes: [node],
  });
  return Promise.all(numbers.sort((a, b) => a - b).map(readNode));
}

/**
 * Joins neighbouring nodes into cells of equal size, if there are more than the calendar takes. Firmware that
 * makes a node of each L3 cache numbers them socket by socket, so neighbours are close to each other.
 */
function withinBound(nodes: readonly Cell[]): Cell[] {
  const size = Math.ceil(nodes.length / BOUNDS.numaCells) || 1;
  return Array.from({ length: Math.ceil(nodes.length / size) }, (_, number) => {
    const group = nodes.slice(number * size, (number + 1) * size);
    return {
      cpus: group.flatMap(({ cpus }) => cpus).sort((a, b) => a - b),
      memory: sumBy(group, ({ memory }) => memory),
      nodes: group.flatMap((each) => each.nodes),
    };
  });
}

/**
 * Reads the CPUs, memory and NUMA cells from `proc` and `sys` under `root`. The affinity mask may name
 * offline or absent CPUs, which are left out.
 */
export async function readTopology(root = '/'): Promise<Topology> {
  const status = await readFile(join(root, 'proc/self/status'), 'utf8');
  const allowed = parseCpuList(status.match(/^Cpus_allowed_list:(.*)/m)?.[1] ?? '');
  const online = await readFile(join(root, 'sys/devices/system/cpu/online'), 'utf8').then(
    parseCpuList,
    () => allowed,
  );
  const cpus = allowed.filter((cpu) => online.includes(cpu));
  const nodes = await readNodes(join(root, 'sys/devices/system/node'), cpus);
  const cells = withinBound(nodes.filter((node) => node.cpus.length > 0));
  const memoryBytes = await totalBytes(join(root, 'proc/meminfo'));
  const inCells = sumBy(cells, ({ memory }) => memory);
  // A container may be shown less memory than the machine's cells have.
  const share = Math.min(1, memoryBytes / inCells);
  return {
    cpus,
    memoryBytes,
    cells: cells.map((cell) => ({ ...cell, memory: Math.floor(cell.memory * share) })),
    nodes: nodes.length > 0 ? nodes.flatMap((node) => node.nodes) : [0],
  };
}

type Labels = Record<string, LabelValue>;

/** A label must be true of every GPU on the host. So mixed GPUs get no `model`, and the smallest `vram`. */
function gpuLabels(gpus: readonly Gpu[]): Labels {
  const [model, ...otherModels] = new Set(gpus.map((gpu) => gpu.model));
  if (model === undefined) return {};
  const vram = Math.min(...gpus.map(({ vramGi }) => vramGi ?? 0));
  return { ...(otherModels.length === 0 && { model }), ...(vram > 0 && { vram }) };
}

/** Names the GPUs that the host has and does not offer, so that an administrator sees why. */
function unofferedLabels(gpus: readonly Gpu[]): Labels {
  const [gpusDown, gpusInMig] = ['lost', 'mig'].map((wanted) =>
    gpus.flatMap(({ name, state }) => (state === wanted ? name : [])).join(' '),
  );
  return { ...(gpusDown && { gpusDown }), ...(gpusInMig && { gpusInMig }) };
}

export function describeHost(
  name: string,
  labels: Labels,
  { cpus, memoryBytes, cells }: Topology,
  found: readonly Gpu[],
): NamedProviderRequest {
  const gpus = found.filter(({ state }) => state === 'working');
  const hasGpus = gpus.length > 0;
  return {
    name,
    resources: { cpu: cpus.length, memory: memoryBytes, ...(hasGpus && { gpu: gpus.length }) },
    items: hasGpus ? { gpu: gpus.map((gpu) => gpu.name) } : {},
    numa: cells.map((cell) => ({ cpus: cell.cpus, memory: cell.memory })),
    labels: {
      runs: 'command',
      needsLogin: true,
      ...gpuLabels(gpus.length > 0 ? gpus : found),
      ...unofferedLabels(found),
      ...labels,
    },
  };
}
