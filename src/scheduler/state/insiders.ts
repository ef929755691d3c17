import { byProvider } from '../../model/allocation.ts';
import type { Job } from '../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import type { Inventory } from './inventory.ts';

interface Jobs {
  readonly placed: Set<Job>;
  readonly waiting: Map<string, Job[]>;
}

/** If the oldest job of a kind cannot be placed, none of that kind can. */
export function kindOf({ demand, user, homes, priority, reclaims, noticeSeconds }: Job): string {
  return JSON.stringify([demand, user, homes, priority, reclaims > 0 && noticeSeconds]);
}

function indexWaiting(waiting: Jobs['waiting'], job: Job, isIn: boolean): void {
  const kind = kindOf(job);
  const jobs = waiting.get(kind) ?? [];
  if (isIn) jobs.splice(jobs.findLastIndex(({ serial }) => serial < job.serial) + 1, 0, job);
  else jobs.splice(jobs.indexOf(job), 1);
  if (jobs.length > 0) waiting.set(kind, jobs);
  else waiting.delete(kind);
}

/**
 * The unfinished jobs inside each lease. They are no loans: their lease's booking keeps guests off them.
 * While a lease lends, that booking claims nothing, and what its jobs have is kept back in its place.
 */
export class Insiders {
  private readonly byLease = new Map<string, Jobs>();
  private readonly inventory: Inventory;

  constructor(inventory: Inventory) {
    this.inventory = inventory;
  }

  get isEmpty(): boolean {
    return this.byLease.size === 0;
  }

  has(leaseId: string): boolean {
    return this.byLease.has(leaseId);
  }

  /** Those that run, or have an earmark. */
  placedIn(leaseId: string): Job[] {
    return [...(this.byLease.get(leaseId)?.placed ?? [])];
  }

  /** The others: a list for each kind, oldest first. The lists are live, so a job that is placed drops out. */
  waitingIn(leaseId: string): (readonly Job[])[] {
    return [...(this.byLease.get(leaseId)?.waiting.values() ?? [])];
  }

  indexJob(job: Job, leaseId: string, lease: Lease | undefined, isIn: boolean): void {
    const jobs = this.byLease.get(leaseId) ?? { placed: new Set(), waiting: new Map() };
    if (!job.run && !job.earmark) indexWaiting(jobs.waiting, job, isIn);
    else if (isIn) jobs.placed.add(job);
    else jobs.placed.delete(job);
    if (jobs.placed.size + jobs.waiting.size > 0) this.byLease.set(leaseId, jobs);
    else this.byLease.delete(leaseId);
    if (lease) this.keepBack(job, lease, isIn);
  }

  indexLease(lease: Lease, isIn: boolean): void {
    if (lendsUntil(lease) !== null)
      for (const job of this.placedIn(lease.id)) this.keepBack(job, lease, isIn);
  }

  /** Runs `look` as if these jobs of a lease had nothing. */
  without<T>(lease: Lease, jobs: readonly Job[], look: () => T): T {
    for (const job of jobs) this.keepBack(job, lease, false);
    try {
      return look();
    } finally {
      for (const job of jobs) this.keepBack(job, lease, true);
    }
  }

  private keepBack({ id, run, earmark }: Job, lease: Lease, isIn: boolean): void {
    const [place, until] = [run ?? earmark, lendsUntil(lease)];
    if (!place || until === null) return;
    const window = { start: place.start, end: Math.min(until, endOf(lease)) };
    for (const [name, allocations] of byProvider(place.allocations)) {
      const schedule = this.inventory.get(name);
      if (isIn) schedule.keepBack(id, { lease: lease.id, allocations, ...window });
      else schedule.stopKeepingBack(id);
    }
  }
}
