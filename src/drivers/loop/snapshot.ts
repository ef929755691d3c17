import { readFile } from 'node:fs/promises';
import type { Client } from '../../client/client.ts';
import { collect, type Grant, type Provider } from '../../client/index.ts';
import { quoteValue } from '../../model/values/selectors.ts';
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

export async function fetchSnapshot(
  client: Client,
  driver: string,
  provider: string | undefined,
): Promise<ServerSnapshot> {
  const where = provider && `name=${quoteValue(provider)}`;
  const [grants, providers] = await Promise.all([
    collect(client.grants(driver).all({ provider })),
    collect(client.providers.all({ where })),
  ]);
  return { driver, grants, providers };
}

/** Reads the saved snapshot. It is only a cache, so a missing or damaged file gives null. */
export async function loadSnapshot(path: string): Promise<ServerSnapshot | null> {
  try {
    const saved = JSON.parse(await readFile(path, 'utf8'));
    return Array.isArray(saved.grants) && Array.isArray(saved.providers) ? saved : null;
  } catch {
    return null;
  }
}

export function saveSnapshot(path: string, snapshot: ServerSnapshot): Promise<void> {
  return writePrivately(path, JSON.stringify(snapshot));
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
