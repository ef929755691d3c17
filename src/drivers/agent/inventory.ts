import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { NamedProviderRequest } from '../../client/index.ts';
import { sumBy } from '../../model/values/lists.ts';
import type { LabelValue } from '../../model/values/selectors.ts';
import type { Log } from '../loop/backend.ts';

interface Cell {
  readonly cpus: number[];
  readonly memory: number;
}

export interface Topology {
  /** The CPUs that this process may run on. */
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

/** Reads the total memory, rounded down to mebibytes because the exact figure varies from boot to boot. */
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

const QUERY = ['--query-gpu=index,name,memory.total', '--format=csv,noheader,nounits'];
const TIMEOUT_MS = 20_000;
/** The list of GPUs is reused for this long, because nvidia-smi can take seconds and wakes sleeping GPUs. */
const FRESH_MS = 60_000;

export interface Gpu {
  /** The GPU's position in PCI order. */
  readonly index: string;
  readonly model: string;
  /** The GPU's memory, or null if it shares the host's. */
  readonly vramGi: number | null;
}

function parseGpu(line: string): Gpu {
  const [, index, name, mebibytes] = line.match(/^(\d+), (.+), (\d+|\[[^\]]+\])$/) ?? [];
  if (!index || !name) throw new Error(`nvidia-smi printed ${JSON.stringify(line)} in place of a GPU`);
  const vramGi = Math.round(Number(mebibytes) / 1024);
  return { index, model: name.replace(/^(NVIDIA|Tesla) /, ''), vramGi: Number.isNaN(vramGi) ? null : vramGi };
}

/**
 * Lists the GPUs with nvidia-smi. If that fails it throws, so that the calendar keeps the GPUs that it knows.
 */
export class GpuFinder {
  private readonly log: Log;
  private readonly program: string;
  private last: { readonly gpus: Promise<Gpu[]>; readonly atMs: number } | null = null;
  private count: number | null = null;

  constructor(log: Log, program = 'nvidia-smi') {
    this.log = log;
    this.program = program;
  }

  find(nowMs = performance.now()): Promise<Gpu[]> {
    if (!this.last || nowMs - this.last.atMs >= FRESH_MS) this.last = { gpus: this.ask(), atMs: nowMs };
    return this.last.gpus;
  }

  private async ask(): Promise<Gpu[]> {
    const lines = (await this.run()).split('\n').map((line) => line.trim());
    const gpus = lines.filter(Boolean).map(parseGpu);
    if (gpus.length < (this.count ?? 0))
      this.log('warn', `nvidia-smi lists ${gpus.length} GPUs, where it listed ${this.count}`);
    this.count = gpus.length;
    return gpus;
  }

  private async run(): Promise<string> {
    try {
      return (await promisify(execFile)(this.program, QUERY, { timeout: TIMEOUT_MS })).stdout;
    } catch (error) {
      const { code, stdout, stderr } = error as { code?: unknown; stdout?: string; stderr?: string };
      const isMissing = code === 'ENOENT';
      if (isMissing && !this.count && !existsSync('/proc/driver/nvidia')) {
        if (this.count === null)
          this.log('info', 'There is no nvidia-smi on the PATH, so no GPUs are listed');
        return '';
      }
      const reason = isMissing ? 'it is not on the PATH' : `${stdout}${stderr}`.trim() || 'it gave no answer';
      throw new Error(`nvidia-smi failed, so the host is left as the calendar has it: ${reason}`);
    }
  }
}

type Labels = Record<string, LabelValue>;

/** A label must be true of every GPU on the host. So mixed GPUs get no `model`, and the smallest `vram`. */
function gpuLabels(gpus: readonly Gpu[]): Labels {
  const [model, ...otherModels] = new Set(gpus.map((gpu) => gpu.model));
  if (model === undefined) return {};
  const vram = Math.min(...gpus.map(({ vramGi }) => vramGi ?? 0));
  return { ...(otherModels.length === 0 && { model }), ...(vram > 0 && { vram }) };
}

export function describeHost(
  name: string,
  labels: Labels,
  { cpus, memoryBytes, cells }: Topology,
  gpus: readonly Gpu[],
): NamedProviderRequest {
  const hasGpus = gpus.length > 0;
  return {
    name,
    resources: { cpu: cpus.length, memory: memoryBytes, ...(hasGpus && { gpu: gpus.length }) },
    items: hasGpus ? { gpu: gpus.map(({ index }) => index) } : {},
    numa: cells,
    labels: { runs: 'command', needsLogin: true, ...gpuLabels(gpus), ...labels },
  };
}
