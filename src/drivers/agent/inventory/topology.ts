import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sumBy } from '../../../model/values/lists.ts';

interface Cell {
  readonly cpus: number[];
  readonly memory: number;
}

export interface Topology {
  /** Those that this process may run on. */
  readonly cpus: number[];
  readonly memoryBytes: number;
  readonly cells: Cell[];
}

/** Reads the kernel's lists, such as `0-3,8`. */
function parseCpuList(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset),
  );
}

/** In whole mebibytes, as the exact figure moves a little from one boot to the next. */
async function totalBytes(meminfo: string): Promise<number> {
  const kibibytes = (await readFile(meminfo, 'utf8')).match(/MemTotal:\s+(\d+) kB/)?.[1];
  if (!kibibytes) throw new Error(`${meminfo} gives no MemTotal`);
  return Math.floor(Number(kibibytes) / 1024) * 2 ** 20;
}

async function readCells(folder: string, usable: readonly number[]): Promise<Cell[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => /^node\d+$/.test(name));
  names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const readCell = async (name: string): Promise<Cell> => ({
    cpus: parseCpuList(await readFile(join(folder, name, 'cpulist'), 'utf8')).filter((cpu) =>
      usable.includes(cpu),
    ),
    memory: await totalBytes(join(folder, name, 'meminfo')),
  });
  return (await Promise.all(names.map(readCell))).filter(({ cpus }) => cpus.length > 0);
}

/** `root` holds `proc` and `sys`. An affinity may name CPUs that are offline or were never plugged in. */
export async function readTopology(root = '/'): Promise<Topology> {
  const status = await readFile(join(root, 'proc/self/status'), 'utf8');
  const allowed = parseCpuList(status.match(/^Cpus_allowed_list:(.*)/m)?.[1] ?? '');
  const online = await readFile(join(root, 'sys/devices/system/cpu/online'), 'utf8').then(
    parseCpuList,
    () => allowed,
  );
  const cpus = allowed.filter((cpu) => online.includes(cpu));
  const cells = await readCells(join(root, 'sys/devices/system/node'), cpus);
  const memoryBytes = await totalBytes(join(root, 'proc/meminfo'));
  const inCells = sumBy(cells, ({ memory }) => memory);
  // A container may be shown less memory than the machine's cells have.
  const share = Math.min(1, memoryBytes / inCells);
  return {
    cpus,
    memoryBytes,
    cells: cells.map(({ cpus, memory }) => ({ cpus, memory: Math.floor(memory * share) })),
  };
}
