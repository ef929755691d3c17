import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { groupBy } from '../../../model/values/lists.ts';
import { isAlive, type LiveProcess, listProcesses, readProcessFile, signalProcess } from '../processes.ts';
import { isInCgroup, killCgroup, moveCgroup } from './cgroups.ts';
import { bootId, type Run } from './run-record.ts';

const KILL_ROUNDS = 25;
const KILL_PAUSE_MS = 20;

export function isKeeperAlive({ boot, keeper }: Run): boolean {
  return isAlive(keeper) && boot === bootId();
}

/**
 * Recognizes a job's process by its cgroup or its environment. This is needed once its keeper has been
 * killed.
 */
function belongsToRun({ pid, uid, startTicks }: LiveProcess, run: Run): boolean {
  if (startTicks < run.keeper.startTicks) return false;
  if (run.cgroup && isInCgroup(readProcessFile(pid, 'cgroup') ?? '', run.cgroup)) return true;
  const variables = uid === run.uid ? readProcessFile(pid, 'environ')?.split('\0') : [];
  return variables?.includes(`LEASEHOLD_GRANT=${run.grant}`) ?? false;
}

/** Lists every process of a job, without its keeper. */
export function processesOf(run: Run, all = listProcesses()): LiveProcess[] {
  if (run.boot !== bootId()) return [];
  const children = groupBy(all, ({ parent }) => parent);
  const found = new Set(
    isKeeperAlive(run) ? children.get(run.keeper.pid) : all.filter((process) => belongsToRun(process, run)),
  );
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/**
 * Whether all of a job's processes have ended. Reading /proc can miss one that is forking, but the keeper
 * lives while any is left.
 */
export function isGone(run: Run): boolean {
  return !isKeeperAlive(run) && processesOf(run).length === 0;
}

export function signalTree(run: Run, signal: NodeJS.Signals): void {
  for (const process of processesOf(run)) signalProcess(process, signal);
}

/**
 * Kills a job's processes. It gives up after about half a second, so that one stuck in the kernel holds up no
 * other job.
 */
export async function killTree(run: Run): Promise<void> {
  if (run.cgroup) await killCgroup(run.cgroup);
  for (let round = 0; round < KILL_ROUNDS && !isGone(run); round += 1) {
    signalTree(run, 'SIGKILL');
    await sleep(KILL_PAUSE_MS);
  }
}

/** Moves a job's processes to these CPUs. One that ends meanwhile is ignored. */
export async function pinTree(run: Run, cpus: readonly number[]): Promise<void> {
  if (run.cgroup) await moveCgroup(run.cgroup, cpus);
  const flags = ['--all-tasks', '--pid', '--cpu-list', cpus.join(',')];
  for (const { pid } of processesOf(run))
    await promisify(execFile)('taskset', [...flags, String(pid)]).catch(() => {});
}
