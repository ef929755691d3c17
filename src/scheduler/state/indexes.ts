import { byProvider } from '../../model/allocation.ts';
import { KINDS, type Kind, type Records } from '../../model/change.ts';
import type { Feed, Invite, Token } from '../../model/credentials.ts';
import { claimOf, isWaiting, type Job } from '../../model/job.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import type { User } from '../../model/people.ts';
import { lacksStandby } from '../../model/reservation.ts';
import { Agenda } from './agenda.ts';
import { type Booking, haveSameBookings, haveSameLoad, leaseBooking } from './booking.ts';
import { Grants } from './grants.ts';
import { InsideJobs } from './inside-jobs.ts';
import { Inventory } from './inventory.ts';
import { JobQueue } from './job-queue.ts';
import { Journal } from './journal.ts';
import { Groups, Holders } from './lease-indexes.ts';
import { TrackedLimits } from './limits.ts';
import { Shares } from './shares.ts';
import { Waiters } from './waiters.ts';

type Tables = { readonly [K in Kind]: Map<string, Records[K]> };

/** The kinds of record whose key is a name that people type. */
export type NamedKind = 'providers' | 'projects' | 'users';

type Named = Records[NamedKind];

function awaitsCapacity(lease: Lease): boolean {
  if (lease.lentUntil !== null) return true;
  return lease.status === 'starting' || (lease.status === 'pending' && lease.readyAt > lease.start);
}

function toggle<T>(set: { add(member: T): void; delete(member: T): void }, member: T, isIn: boolean): void {
  if (isIn) set.add(member);
  else set.delete(member);
}

function toggleIn<T>(sets: Map<string, Set<T>>, key: string, member: T, isIn: boolean): void {
  const set = sets.get(key) ?? new Set();
  toggle(set, member, isIn);
  if (set.size > 0) sets.set(key, set);
  else sets.delete(key);
}

/** The tables of live records, and every way to look them up. `kinds.ts` says where each kind of record goes. */
export class Indexes {
  readonly records = Object.fromEntries(KINDS.map((kind) => [kind, new Map()])) as Tables;
  readonly journal = new Journal();
  readonly inventory = new Inventory();
  readonly insideJobs = new InsideJobs(this.inventory);
  readonly grants = new Grants(this.inventory);
  readonly limits = new TrackedLimits(this.records);
  readonly agenda = new Agenda();
  readonly usersByIdentity = new Map<string, User>();
  readonly tokensByHash = new Map<string, Token>();
  readonly invitesByHash = new Map<string, Invite>();
  readonly feedsByHash = new Map<string, Feed>();
  /** The ids of the leases that are degraded, lack a standby, or wait for a repair. */
  readonly needingRepair = new Set<string>();
  readonly groups = new Groups();
  readonly holders = new Holders();
  /** The ids of each series' unfinished leases. */
  readonly leasesBySeries = new Map<string, Set<string>>();
  readonly waiting = new JobQueue();
  readonly waiters = new Waiters();
  readonly shares = new Shares(this.inventory);
  /** The names that have capitals, by their kind and their lower case. Other names are found in `records`. */
  private readonly capitalisedNames = new Map<string, Set<string>>();
  private readonly liveByProject = new Map<string, number>();

  /** How many unfinished leases and jobs a project has. */
  liveCount(project: string): number {
    return this.liveByProject.get(project) ?? 0;
  }

  /** Returns a stored name that is this one if letter case is ignored. */
  nameInAnyCase(kind: NamedKind, name: string): string | undefined {
    const lower = name.toLowerCase();
    if (this.records[kind].has(lower)) return lower;
    return this.capitalisedNames.get(`${kind} ${lower}`)?.values().next().value;
  }

  indexName(kind: NamedKind, before: Named | undefined, after: Named | undefined): void {
    const name = (after ?? before)?.name ?? '';
    const lower = name.toLowerCase();
    if (name !== lower) toggleIn(this.capitalisedNames, `${kind} ${lower}`, name, after !== undefined);
  }

  bookingsOf(lease: Lease): Booking[] {
    return lease.reservations.flatMap((reservation, reservationIndex) =>
      reservation.allocations.map((allocation) => {
        const { cleaningSeconds } = this.inventory.get(allocation.provider).provider;
        return leaseBooking(lease, reservationIndex, allocation, cleaningSeconds);
      }),
    );
  }

  reindexLease(before: Lease | undefined, after: Lease | undefined): void {
    const keepsBookings = before !== undefined && after !== undefined && haveSameBookings(before, after);
    if (before) this.indexLease(before, false, keepsBookings);
    if (!keepsBookings)
      this.rebook(before ? this.bookingsOf(before) : [], after ? this.bookingsOf(after) : []);
    if (after) this.indexLease(after, true, keepsBookings);
  }

  /** A move or a repair leaves most copies of a lease where they are, and their loads are not counted again. */
  private rebook(before: readonly Booking[], after: readonly Booking[]): void {
    const staying = before.map((booking, index) => haveSameLoad(booking, after[index]));
    before.forEach((booking, index) => {
      if (!staying[index]) this.indexBooking(booking, false);
    });
    after.forEach((booking, index) => {
      if (staying[index]) this.inventory.get(booking.allocation.provider).bookings.replace(booking);
      else this.indexBooking(booking, true);
    });
  }

  private indexLease(lease: Lease, isIn: boolean, keepsBookings: boolean): void {
    this.limits.indexLease(lease, isIn);
    this.countLive(lease.project, isIn);
    if (lease.degraded || lease.owedRepair || lease.reservations.some(lacksStandby))
      toggle(this.needingRepair, lease.id, isIn);
    this.groups.index(lease, isIn);
    this.holders.index(lease, isIn);
    this.waiters.indexLease(lease, isIn);
    if (lease.series !== null) toggleIn(this.leasesBySeries, lease.series, lease.id, isIn);
    if (!keepsBookings) this.insideJobs.indexLease(lease, isIn);
    if (!awaitsCapacity(lease)) return;
    for (const { provider } of allocationsOf(lease))
      toggle(this.inventory.get(provider).awaiting, lease.id, isIn);
  }

  indexBooking(booking: Booking, isIn: boolean): void {
    const schedule = this.inventory.get(booking.allocation.provider);
    if (isIn) schedule.book(booking);
    else schedule.unbook(booking);
  }

  indexJob(job: Job, isIn: boolean): void {
    this.countLive(job.project, isIn);
    if (job.lease !== null) {
      this.insideJobs.indexJob(job, job.lease, this.records.leases.get(job.lease), isIn);
      return;
    }
    if (isWaiting(job)) {
      toggle(this.waiting, job, isIn);
      for (const [name, allocations] of byProvider(claimOf(job)?.allocations ?? [])) {
        const schedule = this.inventory.get(name);
        this.shares.index(job, allocations, schedule.provider.owner, isIn);
        if (isIn) schedule.addClaim(job, allocations);
        else schedule.claims.delete(job.id);
      }
    }
    if (!job.run) return;
    this.shares.indexRun(job, isIn);
    if (job.status === 'running' && job.run.passed?.turnEnd === null)
      toggle(this.waiting.recallable, job, isIn);
    if (job.run.movesTo) toggle(this.waiting.moving, job, isIn);
    for (const [name, allocations] of byProvider(job.run.allocations)) {
      const schedule = this.inventory.get(name);
      this.shares.index(job, allocations, schedule.provider.owner, isIn);
      if (isIn) schedule.lend(job, allocations);
      else schedule.takeBack(job.id);
    }
  }

  private countLive(project: string, isIn: boolean): void {
    this.liveByProject.set(project, this.liveCount(project) + (isIn ? 1 : -1));
  }
}
