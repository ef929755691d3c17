import { readdir, readFile, readlink, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { listProcesses, type ProcessId, readProcessFile } from '../processes.ts';
import { CHECKPOINT_FILE } from './checkpoint.ts';
import { KEEPER_NAME } from './keeper.ts';
import { bootId, nullIfMissing, type Run } from './run-record.ts';

const NO_KEEPER: ProcessId = { pid: 0, startTicks: 0 };

const recordSchema = z.object({
  grant: z.string(),
  job: z.string(),
  boot: z.string(),
  keeper: z.object({ pid: z.int(), startTicks: z.int() }),
  uid: z.int().nullable(),
  cpus: z.array(z.int()),
  // The agent later removes this file's folder, so no other path is accepted.
  checkpointFile: z.string().regex(CHECKPOINT_FILE).nullable(),
  cgroup: z.string().nullable(),
  term: z.object({ at: z.number(), isNotice: z.boolean(), interrupted: z.boolean() }).optional(),
});

function parseRun(folder: string, text: string): Run | null {
  try {
    return { ...recordSchema.parse(JSON.parse(text)), folder };
  } catch {
    return null;
  }
}

/** Finds a job's keeper, which runs in the job's folder under the agent's account. */
async function findKeeper(folder: string): Promise<ProcessId> {
  const place = await realpath(folder);
  for (const { pid, uid, startTicks } of listProcesses()) {
    if (uid !== process.getuid?.() || !readProcessFile(pid, 'cmdline')?.startsWith(KEEPER_NAME)) continue;
    if ((await readlink(`/proc/${pid}/cwd`).catch(() => null)) === place) return { pid, startTicks };
  }
  return NO_KEEPER;
}

/** Rebuilds what it can of a damaged record. Skipping it would report the job gone while it still runs. */
async function salvage(folder: string): Promise<Run> {
  const grant = decodeURIComponent(basename(folder));
  return {
    grant,
    job: `of grant ${grant}`,
    folder,
    boot: bootId(),
    keeper: await findKeeper(folder),
    uid: null,
    cpus: [],
    checkpointFile: null,
    cgroup: null,
  };
}

/**
 * Loads the records of the jobs on this host. A folder without a record is skipped, since its job never
 * started.
 */
export async function loadRuns(parent: string, onDamage?: (file: string) => void): Promise<Run[]> {
  const load = async (folder: string): Promise<Run[]> => {
    const file = join(folder, 'run.json');
    const text = await readFile(file, 'utf8').catch(nullIfMissing);
    if (text === null) return [];
    const run = parseRun(folder, text);
    if (!run) onDamage?.(file);
    return [run ?? (await salvage(folder))];
  };
  const entries = (await readdir(parent, { withFileTypes: true }).catch(nullIfMissing)) ?? [];
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(parent, name));
  return (await Promise.all(folders.map(load))).flat();
}
