import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Grant } from '../../../client/index.ts';
import type { Pass } from '../../loop/backend.ts';
import type { GpuFinder } from '../gpus.ts';

/**
 * A lease stays busy for this long after its last sign of use, so that a pause between commands is not
 * reported.
 */
export const QUIET_SECONDS = 60;

/** Whether a lease's own GPUs are at work. A GPU that a job uses does not count. */
export function usesGpus(lease: Grant, grants: readonly Grant[], working: readonly string[]): boolean {
  const holds = ({ whole, items }: Grant, gpu: string): boolean => whole || (items.gpu ?? []).includes(gpu);
  const jobs = grants.filter(({ job, want }) => job !== undefined && want !== 'upcoming');
  return working.some((gpu) => holds(lease, gpu) && !jobs.some((job) => holds(job, gpu)));
}

/** Remembers when each lease was last in use. */
export class Activity {
  private readonly usedAt = new Map<string, number>();

  isBusy(grant: Grant, isInUse: boolean, now: number): boolean {
    const wasBusyBeforeRestart = grant.busy === true && !this.usedAt.has(grant.id);
    if (isInUse || wasBusyBeforeRestart) this.usedAt.set(grant.id, now);
    return now - (this.usedAt.get(grant.id) ?? -Infinity) < QUIET_SECONDS;
  }

  forgetOthers({ grants }: Pass): void {
    for (const id of this.usedAt.keys()) if (!grants.some((grant) => grant.id === id)) this.usedAt.delete(id);
  }
}

const GPU_QUERY = ['--query-gpu=uuid,utilization.gpu', '--format=csv,noheader,nounits'];

const GPU_TIMEOUT_MS = 5000;

const GPU_FRESH_MS = 10_000;

/** Returns the UUIDs of the GPUs that are at work. */
export function parseWorkingGpus(output: string): string[] {
  return [...output.matchAll(/^(\S+), [1-9]\d*\s*$/gm)].flatMap(([, uuid]) => uuid ?? []);
}

/**
 * Samples GPU use in the background, because nvidia-smi can take seconds and a job's deadline must not wait.
 * Failures are ignored here, since the inventory reports them.
 */
export function gpuSampler(finder: GpuFinder): () => readonly string[] {
  let working: readonly string[] = [];
  let askedAtMs = -Infinity;
  const sample = async (): Promise<void> => {
    askedAtMs = performance.now();
    const answer = await promisify(execFile)('nvidia-smi', GPU_QUERY, { timeout: GPU_TIMEOUT_MS }).catch(
      () => null,
    );
    const uuids = parseWorkingGpus(answer?.stdout ?? '');
    working = (await finder.known()).flatMap(({ name, uuid }) => (uuids.includes(uuid) ? name : []));
  };
  return () => {
    if (performance.now() - askedAtMs >= GPU_FRESH_MS) void sample();
    return working;
  };
}
