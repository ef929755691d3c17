import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Log } from '../../loop/backend.ts';

const QUERY = ['--query-gpu=index,name,memory.total', '--format=csv,noheader,nounits'];
const TIMEOUT_MS = 20_000;
/** Nvidia-smi can take seconds, and wakes sleeping GPUs. */
const FRESH_MS = 60_000;

export interface Gpu {
  /** Its place in PCI order. */
  readonly index: string;
  readonly model: string;
  /** Null for one that shares the host's memory. */
  readonly vramGi: number | null;
}

function parseGpu(line: string): Gpu {
  const [, index, name, mebibytes] = line.match(/^(\d+), (.+), (\d+|\[[^\]]+\])$/) ?? [];
  if (!index || !name) throw new Error(`nvidia-smi printed ${JSON.stringify(line)} in place of a GPU`);
  const vramGi = Math.round(Number(mebibytes) / 1024);
  return { index, model: name.replace(/^(NVIDIA|Tesla) /, ''), vramGi: Number.isNaN(vramGi) ? null : vramGi };
}

/** Asks nvidia-smi. Where that fails it throws, so that the calendar keeps the GPUs it knows. */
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
