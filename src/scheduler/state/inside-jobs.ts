import { byProvider } from '../../model/allocation.ts';
import { claimOf, type Job, placeOfJob } from '../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import type { Inventory } from './inventory.ts';
import { restrictionsOf } from './job-queue.ts';
import type { Journal } from './journal.ts';

interface JobsOfLease {
  readonly placed: Set<Job>;
  /** The jobs with no place, by their likeness key. */
  readonly waiting: Map<string, Job[]>;
}

/** Jobs with the same key are alike: if the oldest of them cannot be placed, none of them can. */
export function likenessKeyOf(job: Job): string {
  const { demand, user, homes, priority, reclaims, noticeSeconds } = job;
  return JSON.stringify([
    demand,
    user,
    job.isAssigneeOnly,
    homes,
    priority,
    reclaims > 0 && noticeSeconds,
    ...restrictionsOf(job),
  ]);
}

function indexWaiting(waiting: JobsOfLease['waiting'], job: Job, isIn: boolean): void {
  const key = likenessKeyOf(job);
  const jobs = waiting.get(key) ?? [];
  if (isIn) jobs.splice(jobs.findLastIndex(({ serial }) => serial < job.serial) + 1, 0, job);
  else jobs.splice(jobs.indexOf(job), 1);
  if (jobs.length > 0) waiting.set(key, jobs);
  else waiting.delete(key);
}

/**
 * The index of the unfinished jobs inside each lease. These jobs are not loans, because their lease's booking
 * keeps borrowers off them. While a lease lends, its booking keeps nobody off, so the places of its jobs are kept
 * back one by one instead.
 */
export class InsideJobs {
  private readonly byLease = new Map<string, JobsOfLease>();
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

  /** Returns the jobs that run or have a claim. */
  placedIn(leaseId: string): Job[] {
    return [...(this.byLease.get(leaseId)?.placed ?? [])];
  }

  /** Returns the other jobs as lists of like jobs, oldest first. The lists are live, so a job that is placed drops out. */
  waitingIn(leaseId: string): (readonly Job[])[] {
    return [...(this.byLease.get(leaseId)?.waiting.values() ?? [])];
  }

  indexJob(job: Job, leaseId: string, lease: Lease | undefined, isIn: boolean): void {
    const jobs = this.byLease.get(leaseId) ?? { placed: new Set(), waiting: new Map() };
    if (!placeOfJob(job)) indexWaiting(jobs.waiting, job, isIn);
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

  /** Keeps nothing back for a job until the running what-if ends. */
  supposeAbsent(journal: Journal, lease: Lease, job: Job): void {
    this.keepBack(job, lease, false);
    journal.record(() => this.keepBack(job, lease, true));
  }

  private keepBack(job: Job, lease: Lease, isIn: boolean): void {
    const [place, until] = [job.run ?? claimOf(job), lendsUntil(lease)];
    if (place?.start === undefined || until === null) return;
    const window = { start: place.start, end: Math.min(until, endOf(lease)) };
    for (const [name, allocations] of byProvider(place.allocations)) {
      const schedule = this.inventory.get(name);
      if (isIn) schedule.keepBack(job.id, { lease: lease.id, allocations, ...window });
      else schedule.stopKeepingBack(job.id);
    }
  }
}
