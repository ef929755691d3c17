// Finds the host's GPUs. Each card keeps its name for as long as it has its UUID, whatever happens to the others.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { compareNaturally } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { writePrivately } from '../../terminal/files.ts';
import { messageOf } from '../loop/backend.ts';
import type { DriverContext } from '../loop/serve.ts';
import { bootId } from './jobs/run-record.ts';

const QUERY = [
  '--query-gpu=index,uuid,pci.bus_id,mig.mode.current,memory.total,name',
  '--format=csv,noheader,nounits',
];
const TIMEOUT_MS = 20_000;
/** The list of GPUs is reused for this long, because nvidia-smi can take seconds and wakes sleeping GPUs. */
const FRESH_MS = 60_000;
/** What nvidia-smi prints for a card that has fallen off the bus, in place of its row or of a value. */
const LOST_CARD = /device handle|GPU is lost|requires reset|\[Unknown Error\]/i;

const gpuSchema = z.object({
  /** The card's name in the calendar. */
  name: z.string(),
  uuid: z.string(),
  /** The card's PCI address, as the kernel writes it. */
  bus: z.string(),
  /** The card's number in nvidia-smi. It changes when an earlier card is lost. */
  index: z.string(),
  /** The card is /dev/nvidiaMINOR. The minor is unrelated to the index, and may change at a boot. */
  minor: z.int().nullable(),
  model: z.string(),
  /** The card's memory, or null if it shares the host's. */
  vramGi: z.number().nullable(),
  state: z.enum(['working', 'lost', 'mig']),
});

/** The contents of gpus.json in the state folder. */
const savedSchema = z.object({ boot: z.string(), gpus: z.array(gpuSchema) });

export type Gpu = z.infer<typeof gpuSchema>;
type Card = Omit<Gpu, 'name'>;

/** Turns nvidia-smi's `00000000:1A:00.0` into the kernel's `0000:1a:00.0`. */
function kernelAddress(bus: string): string {
  return bus.toLowerCase().replace(/^0000(?=[\da-f]{4}:)/, '');
}

function parseCards(output: string, minors: ReadonlyMap<string, number>): Card[] {
  return output.split('\n').flatMap((line): Card | [] => {
    const [index = '', uuid = '', address = '', mig, mebibytes, ...model] = line.trim().split(', ');
    if (!/^\d+$/.test(index) || model.length === 0 || LOST_CARD.test(line)) return [];
    const [bus, vramGi] = [kernelAddress(address), Math.round(Number(mebibytes) / 1024)];
    return {
      uuid,
      bus,
      index,
      minor: minors.get(bus) ?? null,
      model: model.join(', ').replace(/^(NVIDIA|Tesla) /, ''),
      vramGi: Number.isNaN(vramGi) ? null : vramGi,
      state: mig === 'Enabled' ? 'mig' : 'working',
    };
  });
}

/** Reads each card's minor from the kernel driver, by PCI address. nvidia-smi has no query for it. */
async function readMinors(driverFolder: string): Promise<Map<string, number>> {
  const minors = new Map<string, number>();
  for (const bus of await readdir(join(driverFolder, 'gpus')).catch(() => [])) {
    const text = await readFile(join(driverFolder, 'gpus', bus, 'information'), 'utf8').catch(() => '');
    const minor = /^Device Minor:\s*(\d+)/m.exec(text)?.[1];
    if (minor !== undefined) minors.set(kernelAddress(bus), Number(minor));
  }
  return minors;
}

/**
 * Names the cards that answered, and lists the earlier ones that did not as lost. A card's name is the first
 * of these that there is:
 * 1. The name that its UUID had.
 * 2. The name of the card that it has replaced in its slot.
 * 3. Its index, or the next higher number that no card has.
 */
function nameCards(cards: readonly Card[], earlier: readonly Gpu[]): Gpu[] {
  const missing = new Set(earlier.filter(({ uuid }) => !cards.some((card) => card.uuid === uuid)));
  const taken = new Set(earlier.map(({ name }) => name));
  const named = cards.map((card): Gpu => {
    const known =
      earlier.find(({ uuid }) => uuid === card.uuid) ?? [...missing].find(({ bus }) => bus === card.bus);
    if (known) {
      missing.delete(known);
      return { name: known.name, ...card };
    }
    let number = Number(card.index);
    while (taken.has(String(number))) number += 1;
    taken.add(String(number));
    return { name: String(number), ...card };
  });
  // A lost card has no minor, because another card may have been given it.
  const lost = [...missing].map((gpu): Gpu => ({ ...gpu, minor: null, state: 'lost' }));
  return [...named, ...lost].sort((a, b) => compareNaturally(a.name, b.name));
}

const NEWS: Readonly<Record<Gpu['state'], string>> = {
  working: 'works again, and is offered',
  lost: 'does not answer, so it is down; check the card and the kernel’s log',
  mig: 'is in MIG mode, so it is not offered; turn MIG off to lease it',
};

/**
 * Lists the GPUs with nvidia-smi. If that fails for all of them alike, as after an upgrade of the driver, it
 * throws, so that the calendar keeps the GPUs that it knows.
 */
export class GpuFinder {
  private readonly context: Omit<DriverContext, 'client'>;
  private readonly program: string;
  private readonly driverFolder: string;
  private last: { readonly gpus: Promise<Gpu[]>; readonly atMs: number } | null = null;
  private latest: Gpu[] | null = null;

  constructor(
    context: Omit<DriverContext, 'client'>,
    program = 'nvidia-smi',
    driverFolder = '/proc/driver/nvidia',
  ) {
    this.context = context;
    this.program = program;
    this.driverFolder = driverFolder;
  }

  find(nowMs = performance.now()): Promise<Gpu[]> {
    if (!this.last || nowMs - this.last.atMs >= FRESH_MS) this.last = { gpus: this.ask(), atMs: nowMs };
    return this.last.gpus;
  }

  /** Returns the last list of this boot, or none. It waits for nvidia-smi only if there is no such list yet. */
  async known(): Promise<Gpu[]> {
    if (this.latest) return this.latest;
    const saved = await this.load();
    return saved?.boot === bootId() ? saved.gpus : this.find().catch(() => []);
  }

  private get file(): string {
    return join(this.context.stateDir, 'gpus.json');
  }

  private load(): Promise<z.infer<typeof savedSchema> | null> {
    return readFile(this.file, 'utf8')
      .then((text) => savedSchema.parse(JSON.parse(text)))
      .catch(() => null);
  }

  private async ask(): Promise<Gpu[]> {
    const { log, isDryRun } = this.context;
    const saved = await this.load();
    const earlier = this.latest ?? saved?.gpus ?? [];
    const gpus = nameCards(await this.answeringCards(), earlier);
    for (const { name, uuid, state } of gpus) {
      const before = this.latest?.find((gpu) => gpu.name === name)?.state ?? 'working';
      if (state !== before)
        log(state === 'working' ? 'info' : 'warn', `GPU ${name} (${uuid}) ${NEWS[state]}`);
    }
    const record = { boot: bootId(), gpus };
    if (gpus.length > 0 && !isDryRun && !isSame(record, saved))
      await writePrivately(this.file, JSON.stringify(record, null, 2)).catch((error: unknown) =>
        log('warn', `The names of the GPUs cannot be saved: ${messageOf(error)}`),
      );
    this.latest = gpus;
    return gpus;
  }

  private async answeringCards(): Promise<Card[]> {
    const minors = await readMinors(this.driverFolder);
    const { output, isOk } = await this.run();
    const cards = parseCards(output, minors);
    if (!LOST_CARD.test(output)) {
      if (isOk && (cards.length > 0 || output === '')) return cards;
      throw new Error(
        `nvidia-smi failed, so the host is left as the calendar has it: ${output || 'it gave no answer'}`,
      );
    }
    // Many versions of nvidia-smi give up at the first lost card, so each of the others is asked for alone.
    const buses = new Set([...minors.keys(), ...(this.latest ?? []).map(({ bus }) => bus)]);
    for (const bus of buses)
      if (!cards.some((card) => card.bus === bus))
        cards.push(...parseCards((await this.run(`--id=${bus}`)).output, minors));
    return cards;
  }

  private async run(...flags: string[]): Promise<{ output: string; isOk: boolean }> {
    try {
      const { stdout } = await promisify(execFile)(this.program, [...QUERY, ...flags], {
        timeout: TIMEOUT_MS,
      });
      return { output: stdout.trim(), isOk: true };
    } catch (error) {
      const {
        code,
        stdout = '',
        stderr = '',
      } = error as { code?: unknown; stdout?: string; stderr?: string };
      if (code !== 'ENOENT') return { output: `${stdout}${stderr}`.trim(), isOk: false };
      if (this.latest?.some(({ state }) => state !== 'lost') || existsSync(this.driverFolder))
        return { output: 'it is not on the PATH', isOk: false };
      if (!this.latest) this.context.log('info', 'There is no nvidia-smi on the PATH, so no GPUs are listed');
      return { output: '', isOk: true };
    }
  }
}

/**
 * Returns a job's CUDA_VISIBLE_DEVICES. It has numbers wherever they are sure to be right, because some
 * programs cannot read UUIDs there.
 * - In a confined job, CUDA counts only the cards that it can open, from 0.
 * - Elsewhere, CUDA counts as nvidia-smi does, unless a card is lost or in MIG mode.
 */
export function cudaDevices(own: readonly Gpu[], all: readonly Gpu[], isConfined: boolean): string[] {
  if (isConfined) return own.map((_, position) => String(position));
  const areAllWorking = all.every(({ state }) => state === 'working');
  return own.map(({ index, uuid }) => (areAllWorking ? index : uuid));
}
