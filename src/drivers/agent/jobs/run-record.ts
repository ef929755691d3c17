import { existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivately } from '../../../terminal/files.ts';
import type { ProcessId } from '../processes.ts';

/**
 * The agent's record of one grant's processes. It is saved as run.json before they start, so its field names
 * must not change.
 */
export interface Run {
  readonly grant: string;
  readonly job: string;
  /** The folder with this record, the log and the exit code. The job cannot write to it. */
  readonly folder: string;
  readonly boot: string;
  readonly keeper: ProcessId;
  /** This and the checkpoint file are null if the record was lost. */
  readonly uid: number | null;
  readonly cpus: readonly number[];
  readonly checkpointFile: string | null;
  readonly cgroup: string | null;
  /** Set once the job has been sent SIGTERM. */
  readonly term?: {
    readonly at: number;
    readonly isNotice: boolean;
    /** True if the command was still running, so that the signal caused its exit code. */
    readonly interrupted: boolean;
  };
}

export function bootId(): string {
  return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
}

/** A `catch` handler that returns null for a missing file, and throws any other error. */
export function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}

export async function saveRun(run: Run): Promise<Run> {
  await writePrivately(join(run.folder, 'run.json'), JSON.stringify(run));
  return run;
}

/** Returns the command's exit code, or null if it still runs or its keeper did not see it end. */
export async function exitCodeOf({ folder }: Run): Promise<number | null> {
  const text = await readFile(join(folder, 'exit'), 'utf8').catch(nullIfMissing);
  return text ? Number(text) : null;
}

/** Whether the host has been shut down since the job started, or was shutting down when its command ended. */
export function wasShutDown({ boot, folder }: Run): boolean {
  return boot !== bootId() || existsSync(join(folder, 'shutdown'));
}
