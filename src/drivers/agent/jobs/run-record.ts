import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivately } from '../../../terminal/files.ts';
import type { ProcessId } from '../processes.ts';

/** What the agent must remember of one grant's processes. It is on disk before they start. */
export interface Run {
  readonly grant: string;
  readonly job: string;
  /** Holds this record, the log and the exit code, out of the job's reach. */
  readonly folder: string;
  readonly boot: string;
  readonly keeper: ProcessId;
  /** This and the checkpoint file are null if the record was lost. */
  readonly uid: number | null;
  readonly cpus: readonly number[];
  readonly checkpointFile: string | null;
  readonly cgroup: string | null;
  /** Set once it was sent SIGTERM. */
  readonly term?: {
    readonly at: number;
    readonly isNotice: boolean;
    /** Whether its command was still running, so that its exit code is not its own. */
    readonly interrupted: boolean;
  };
}

export function bootId(): string {
  return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
}

/** For `catch`: only a file that is not there counts as nothing. */
export function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === 'ENOENT') return null;
  throw error;
}

export async function saveRun(run: Run): Promise<Run> {
  await writePrivately(join(run.folder, 'run.json'), JSON.stringify(run));
  return run;
}

/** Null while its command runs, and if its keeper did not see the end. */
export async function exitCodeOf({ folder }: Run): Promise<number | null> {
  const text = await readFile(join(folder, 'exit'), 'utf8').catch(nullIfMissing);
  return text ? Number(text) : null;
}
