// Reads a site's providers, and what was asked of it, through its API.

import type { Client } from '../../client/client.ts';
import {
  collect,
  type Job,
  type Lease,
  type Provider,
  type UnmetRequest,
  type WaitlistEntry,
} from '../../client/index.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { isOpenLease } from '../../model/lease-status.ts';
import { formatInstant } from '../../model/time/instants.ts';
import { Failure } from '../../terminal/failure.ts';

/** When a lease was cancelled or released, and the end that it had until then. */
export interface Release {
  readonly time: string;
  readonly bookedEnd: string | null;
}

export interface History {
  readonly from: number;
  readonly to: number;
  readonly providers: readonly Provider[];
  readonly leases: readonly Lease[];
  readonly releases: ReadonlyMap<string, Release>;
  readonly jobs: readonly Job[];
  readonly entries: readonly WaitlistEntry[];
  readonly unmet: readonly UnmetRequest[];
}

const limit = BOUNDS.pageSize;

export function secondsOf(instant: string): number {
  return Date.parse(instant) / 1000;
}

/** A finished lease keeps only the end that it came to, so the rest is read from the audit. */
async function releasesSince(client: Client, from: string): Promise<Map<string, Release>> {
  const releases = new Map<string, Release>();
  for await (const entry of client.audit.all({ kind: 'leases', from, limit })) {
    const [before, after] = [entry.before as Lease | null, entry.after as Lease | null];
    if (before && after && isOpenLease(before) && !isOpenLease(after))
      releases.set(entry.key, { time: entry.time, bookedEnd: before.end });
  }
  return releases;
}

async function jobsBetween(client: Client, from: number, to: number): Promise<Job[]> {
  const jobs: Job[] = [];
  for await (const job of client.jobs.all({ order: 'newest', limit })) {
    if (secondsOf(job.createdAt) < from) break;
    if (secondsOf(job.createdAt) < to) jobs.push(job);
  }
  return jobs.reverse();
}

export async function fetchHistory(client: Client, from: number, to: number): Promise<History> {
  if (!(await client.me()).admin)
    throw new Failure('forbidden', "--history reads every project's past; log in as an administrator.");
  const range = { from: formatInstant(from), to: formatInstant(to) };
  return {
    from,
    to,
    providers: await collect(client.providers.all({ limit })),
    // A lease that was put off until after the range may have been wanted within it.
    leases: await collect(client.leases.all({ from: range.from, limit })),
    releases: await releasesSince(client, range.from),
    jobs: await jobsBetween(client, from, to),
    entries: await collect(client.waitlist.all({ limit })),
    unmet: await collect(client.demand.requests.all({ ...range, limit })),
  };
}
