import { readFile } from 'node:fs/promises';
import type { DriverChanges, Grant, Provider } from '../../client/index.ts';
import { writePrivately } from '../../terminal/files.ts';
import { secondsOf } from './backend.ts';

/**
 * The driver waits this long past a job's duration, so that the server ends the job first and it is not taken
 * to have finished.
 */
const SKEW_SECONDS = 2;

/**
 * The driver's grants and providers, as the server last gave them. It is saved as grants.json in the state
 * folder.
 */
export interface ServerSnapshot {
  readonly driver: string;
  readonly grants: readonly Grant[];
  readonly providers: readonly Provider[];
}

/** Gives each of a job's grants the fields that they all share. The values are shared too, not copied. */
export function withJobFields(grants: readonly Grant[], jobs: DriverChanges['jobs']): Grant[] {
  return grants.map((grant) => (grant.job === undefined ? grant : { ...grant, ...jobs[grant.job] }));
}

/** Reads the saved snapshot. It is only a cache, so a missing or damaged file gives null. */
export async function loadSnapshot(path: string): Promise<ServerSnapshot | null> {
  try {
    const { driver, grants, providers, jobs = {} } = JSON.parse(await readFile(path, 'utf8'));
    return Array.isArray(providers) ? { driver, grants: withJobFields(grants, jobs), providers } : null;
  } catch {
    return null;
  }
}

/** Saves a snapshot. The large fields of a job are saved once, however many grants it has. */
export function saveSnapshot(path: string, snapshot: ServerSnapshot): Promise<void> {
  const jobs: DriverChanges['jobs'] = {};
  const grants = snapshot.grants.map(({ command, env, copies, ...grant }) => {
    if (grant.job !== undefined) jobs[grant.job] = { command, env, copies };
    return grant;
  });
  return writePrivately(path, JSON.stringify({ ...snapshot, grants, jobs }));
}

function jobEndsAt({ job, deadline, end }: Grant): number {
  return job === undefined ? Infinity : Math.min(secondsOf(deadline), secondsOf(end) + SKEW_SECONDS);
}

/** Marks a job's grant as wanted `absent` once its deadline has passed, without waiting for the server. */
export function withDeadlineApplied(grant: Grant, now: number): Grant {
  return grant.want !== 'absent' && jobEndsAt(grant) <= now ? { ...grant, want: 'absent' } : grant;
}

export function nextDeadline(grants: readonly Grant[], now: number): number {
  return grants.map(jobEndsAt).reduce((next, time) => (time > now ? Math.min(next, time) : next), Infinity);
}
