import { constants } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { type Exemptions, findAccount, isExempt } from '../accounts.ts';
import type { GpuFinder } from '../gpus.ts';
import { loadRuns } from '../jobs/adoption.ts';
import { processesOf } from '../jobs/process-tree.ts';
import { listProcesses, type ProcessId, readProcessFile, signalProcess } from '../processes.ts';
import { gpuSampler } from './activity.ts';

export interface UserProcess extends ProcessId {
  readonly uid: number;
}

/** The operating system calls that are needed to enforce leases. */
export interface Host {
  uidOf(login: string): Promise<number | null>;
  isExempt(uid: number): Promise<boolean>;
  /** Lists every process, except those of the agent's jobs. */
  processes(): Promise<UserProcess[]>;
  /** Whether a process is systemd's manager for an account, which may linger while nobody works. */
  isSessionManager(target: ProcessId): boolean;
  signal(target: ProcessId, signal: NodeJS.Signals): void;
  terminalsOf(uid: number): Promise<string[]>;
  /** Writes without waiting. A terminal that is stopped or gone misses the text. */
  writeToTerminal(terminal: string, text: string): Promise<void>;
  /** Returns the GPUs that were at work in the last sample, without waiting. */
  workingGpus(): readonly string[];
}

async function terminalsOf(uid: number): Promise<string[]> {
  const paths = (await readdir('/dev/pts'))
    .filter((name) => /^\d+$/.test(name))
    .map((name) => `/dev/pts/${name}`);
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => null)));
  return paths.filter((_, index) => found[index]?.uid === uid);
}

async function writeToTerminal(terminal: string, text: string): Promise<void> {
  const file = await open(terminal, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK).catch(
    () => null,
  );
  await file?.write(text).catch(() => {});
  await file?.close();
}

/**
 * Lists the processes that belong to no job. A job's record is written before it starts, so the records are
 * read after /proc. /proc is read twice, because a parent that exits during one reading hides whose its
 * children are.
 */
async function processesBesideJobs(jobsFolder: string): Promise<UserProcess[]> {
  const all = listProcesses();
  const runs = await loadRuns(jobsFolder);
  const looks = runs.length > 0 ? [all, listProcesses()] : [];
  const ofJobs = looks.flatMap((look) => runs.flatMap((run) => processesOf(run, look)));
  const spared = new Set(ofJobs.map(({ pid }) => pid));
  return all.filter(({ pid }) => !spared.has(pid));
}

export function linuxHost(exemptions: Exemptions, jobsFolder: string, gpus: GpuFinder): Host {
  return {
    uidOf: async (login) => (await findAccount(login))?.uid ?? null,
    isExempt: (uid) => isExempt(exemptions, uid),
    processes: () => processesBesideJobs(jobsFolder),
    isSessionManager: ({ pid }) => /^(systemd|\(sd-pam\))$/m.test(readProcessFile(pid, 'comm') ?? ''),
    signal: signalProcess,
    terminalsOf,
    writeToTerminal,
    workingGpus: gpuSampler(gpus),
  };
}
