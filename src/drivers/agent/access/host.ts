import { execFile } from 'node:child_process';
import { constants } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { findAccount } from '../accounts.ts';
import { type Exemptions, isExempt } from '../exemptions.ts';
import { loadRuns } from '../jobs/adoption.ts';
import { processesOf } from '../jobs/tree.ts';
import { listProcesses, type ProcessId, readProcessFile, signalProcess } from '../processes.ts';

const GPU_QUERY = ['--query-gpu=index,utilization.gpu', '--format=csv,noheader,nounits'];
const GPU_TIMEOUT_MS = 5000;
const GPU_FRESH_MS = 10_000;

export interface OwnProcess extends ProcessId {
  readonly uid: number;
}

/** What leases need of the operating system. */
export interface Host {
  uidOf(login: string): Promise<number | null>;
  isExempt(uid: number): Promise<boolean>;
  /** Every process but those of the agent's jobs. */
  processes(): Promise<OwnProcess[]>;
  /** Whether it is systemd's manager for an account, which may linger while nobody works. */
  isSessionManager(target: ProcessId): boolean;
  signal(target: ProcessId, signal: NodeJS.Signals): void;
  terminalsOf(uid: number): Promise<string[]>;
  /** Never waits: a terminal that is stopped or gone misses the text. */
  tell(terminal: string, text: string): Promise<void>;
  /** Never waits: it gives the last sample. */
  workingGpus(): readonly string[];
}

async function terminalsOf(uid: number): Promise<string[]> {
  const paths = (await readdir('/dev/pts'))
    .filter((name) => /^\d+$/.test(name))
    .map((name) => `/dev/pts/${name}`);
  const found = await Promise.all(paths.map((path) => stat(path).catch(() => null)));
  return paths.filter((_, index) => found[index]?.uid === uid);
}

async function tell(terminal: string, text: string): Promise<void> {
  const file = await open(terminal, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK).catch(
    () => null,
  );
  await file?.write(text).catch(() => {});
  await file?.close();
}

export function parseWorkingGpus(output: string): string[] {
  return [...output.matchAll(/^(\d+), [1-9]\d*\s*$/gm)].flatMap(([, index]) => index ?? []);
}

/** Nvidia-smi can take seconds, and a job's deadline must not wait for it. The inventory reports its failures. */
function gpuSampler(): Host['workingGpus'] {
  let working: readonly string[] = [];
  let askedAtMs = -Infinity;
  const sample = async (): Promise<void> => {
    askedAtMs = performance.now();
    const answer = await promisify(execFile)('nvidia-smi', GPU_QUERY, { timeout: GPU_TIMEOUT_MS }).catch(
      () => null,
    );
    working = parseWorkingGpus(answer?.stdout ?? '');
  };
  return () => {
    if (performance.now() - askedAtMs >= GPU_FRESH_MS) void sample();
    return working;
  };
}

/**
 * A job's record is on disk before it starts, so it is read after /proc. A parent that exits during one look
 * hides whose its children are, so there is a second.
 */
async function processesBesideJobs(jobsFolder: string): Promise<OwnProcess[]> {
  const all = listProcesses();
  const runs = await loadRuns(jobsFolder);
  const looks = runs.length > 0 ? [all, listProcesses()] : [];
  const ofJobs = looks.flatMap((look) => runs.flatMap((run) => processesOf(run, look)));
  const spared = new Set(ofJobs.map(({ pid }) => pid));
  return all.filter(({ pid }) => !spared.has(pid));
}

export function linuxHost(exemptions: Exemptions, jobsFolder: string): Host {
  return {
    uidOf: async (login) => (await findAccount(login))?.uid ?? null,
    isExempt: (uid) => isExempt(exemptions, uid),
    processes: () => processesBesideJobs(jobsFolder),
    isSessionManager: ({ pid }) => /^(systemd|\(sd-pam\))$/m.test(readProcessFile(pid, 'comm') ?? ''),
    signal: signalProcess,
    terminalsOf,
    tell,
    workingGpus: gpuSampler(),
  };
}
