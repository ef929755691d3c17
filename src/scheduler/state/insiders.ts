import { byProvider } from '../../model/allocation.ts';
import type { Job } from '../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import type { Inventory } from './inventory.ts';

/**
 * The unfinished jobs inside each lease. They are no loans: their lease's booking keeps guests off them.
 * While a lease lends, that booking claims nothing, and what its jobs have is kept back in its place.
 */
export class Insiders {
  private readonly byLease = new Map<string, Map<string, Job>>();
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

  of(leaseId: string): Job[] {
    return [...(this.byLease.get(leaseId)?.values() ?? [])];
  }

  indexJob(job: Job, leaseId: string, lease: Lease | undefined, isIn: boolean): void {
    const jobs = this.byLease.get(leaseId) ?? new Map<string, Job>();
    if (isIn) jobs.set(job.id, job);
    else jobs.delete(job.id);
    if (jobs.size > 0) this.byLease.set(leaseId, jobs);
    else this.byLease.delete(leaseId);
    if (lease) this.keepBack(job, lease, isIn);
  }

  indexLease(lease: Lease, isIn: boolean): void {
    if (lendsUntil(lease) !== null) for (const job of this.of(lease.id)) this.keepBack(job, lease, isIn);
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
