import { byProvider } from '../../model/allocation.ts';
import { isLive, KINDS, type Kind, keyOf, type Records, type Write } from '../../model/change.ts';
import type { Feed, Invite, Token } from '../../model/credentials.ts';
import { isWaiting, type Job } from '../../model/job.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { identityKey, type User } from '../../model/people.ts';
import { lacksStandby } from '../../model/reservation.ts';
import { Agenda } from './agenda.ts';
import { Allowances } from './allowances.ts';
import { type Booking, booksAlike, cleaningBooking, leaseBooking, maintenanceBookings } from './booking.ts';
import { Grants } from './grants.ts';
import { Groups } from './groups.ts';
import { Holders } from './holders.ts';
import { Insiders } from './insiders.ts';
import { Inventory } from './inventory.ts';
import { Journal } from './journal.ts';
import { Waiting } from './waiting.ts';

type Tables = { readonly [K in Kind]: Map<string, Records[K]> };

function isAwaiting(lease: Lease): boolean {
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

/** The live records of a site and the indexes over them. Only `apply` changes it. */
export class State {
  /** The last change that it holds. The ledger and drafts keep this up to date. */
  seq = 0;
  readonly records = Object.fromEntries(KINDS.map((kind) => [kind, new Map()])) as Tables;
  readonly journal = new Journal();
  readonly inventory = new Inventory();
  readonly insiders = new Insiders(this.inventory);
  readonly grants = new Grants(this.inventory);
  readonly allowances = new Allowances(this.records);
  readonly agenda = new Agenda();
  readonly usersByIdentity = new Map<string, User>();
  readonly tokensByHash = new Map<string, Token>();
  readonly invitesByHash = new Map<string, Invite>();
  readonly feedsByHash = new Map<string, Feed>();
  /** The leases that are degraded, or that lack a standby. */
  readonly ailing = new Set<string>();
  readonly groups = new Groups();
  readonly holders = new Holders();
  /** The ids of each series' unfinished leases. */
  readonly leasesBySeries = new Map<string, Set<string>>();
  readonly waiting = new Waiting();
  private readonly liveByProject = new Map<string, number>();

  /** Stores, replaces or drops one record. Returns the write that undoes it. */
  apply(write: Write): Write {
    const table: Map<string, Records[Kind]> = this.records[write.kind];
    const key = keyOf(write.record);
    const stored = table.get(key);
    const previous = stored && ({ kind: write.kind, record: stored, removed: false } as Write);
    const next = isLive(write) ? write : undefined;
    if (next) table.set(key, next.record);
    else table.delete(key);
    this.reindex(previous, next);
    return previous ?? ({ kind: write.kind, record: write.record, removed: true } as Write);
  }

  /** How many unfinished leases and jobs a project has. */
  liveCount(project: string): number {
    return this.liveByProject.get(project) ?? 0;
  }

  bookingsOf(lease: Lease): Booking[] {
    return lease.reservations.flatMap((reservation, reservationIndex) =>
      reservation.allocations.map((allocation) => {
        const { cleaningSeconds } = this.inventory.get(allocation.provider).provider;
        return leaseBooking(lease, reservationIndex, allocation, cleaningSeconds);
      }),
    );
  }

  private reindex(previous: Write | undefined, next: Write | undefined): void {
    if (previous?.kind === 'providers' || next?.kind === 'providers') {
      const [before, after] = [recordOf(previous, 'providers'), recordOf(next, 'providers')];
      this.inventory.update(before, after);
      this.allowances.providerChanged(before, after);
      return;
    }
    this.allowances.projectChanged(recordOf(previous, 'projects'), recordOf(next, 'projects'));
    const keepsBookings =
      previous?.kind === 'leases' && next?.kind === 'leases' && booksAlike(previous.record, next.record);
    if (previous) this.index(previous, false, keepsBookings);
    if (next) this.index(next, true, keepsBookings);
  }

  private index(write: Write, isIn: boolean, keepsBookings: boolean): void {
    if (isIn) this.agenda.add(write);
    else this.agenda.remove(write);
    this.allowances.index(write, isIn);
    if (write.kind === 'leases') this.indexLease(write.record, isIn, keepsBookings);
    else if (write.kind === 'jobs') this.indexJob(write.record, isIn);
    else if (write.kind === 'grants') this.grants.index(write.record, isIn);
    else if (write.kind === 'cleanings') this.indexBooking(cleaningBooking(write.record), isIn);
    else if (write.kind === 'maintenance')
      for (const booking of maintenanceBookings(write.record)) this.indexBooking(booking, isIn);
    else if (write.kind === 'users') this.indexUser(write.record, isIn);
    else if (write.kind === 'tokens' && isIn) this.tokensByHash.set(write.record.hash, write.record);
    else if (write.kind === 'tokens') this.tokensByHash.delete(write.record.hash);
    else if (write.kind === 'invites' && isIn) this.invitesByHash.set(write.record.hash, write.record);
    else if (write.kind === 'invites') this.invitesByHash.delete(write.record.hash);
    else if (write.kind === 'feeds' && isIn) this.feedsByHash.set(write.record.hash, write.record);
    else if (write.kind === 'feeds') this.feedsByHash.delete(write.record.hash);
  }

  private indexUser(user: User, isIn: boolean): void {
    if (!user.identity) return;
    if (isIn) this.usersByIdentity.set(identityKey(user.identity), user);
    else this.usersByIdentity.delete(identityKey(user.identity));
  }

  private indexLease(lease: Lease, isIn: boolean, keepsBookings: boolean): void {
    this.countLive(lease.project, isIn);
    if (lease.degraded || lease.reservations.some(lacksStandby)) toggle(this.ailing, lease.id, isIn);
    this.groups.index(lease, isIn);
    this.holders.index(lease, isIn);
    if (lease.series !== null) toggleIn(this.leasesBySeries, lease.series, lease.id, isIn);
    if (!keepsBookings) for (const booking of this.bookingsOf(lease)) this.indexBooking(booking, isIn);
    if (!keepsBookings) this.insiders.indexLease(lease, isIn);
    if (!isAwaiting(lease)) return;
    for (const { provider } of allocationsOf(lease))
      toggle(this.inventory.get(provider).awaiting, lease.id, isIn);
  }

  private indexBooking(booking: Booking, isIn: boolean): void {
    const schedule = this.inventory.get(booking.allocation.provider);
    if (isIn) schedule.book(booking);
    else schedule.unbook(booking);
  }

  private indexJob(job: Job, isIn: boolean): void {
    this.countLive(job.project, isIn);
    if (job.lease !== null) {
      this.insiders.indexJob(job, job.lease, this.records.leases.get(job.lease), isIn);
      return;
    }
    if (isWaiting(job)) toggle(this.waiting, job, isIn);
    if (job.status === 'running' && job.run?.passed?.turnEnd === null)
      toggle(this.waiting.overstaying, job, isIn);
    for (const [name, allocations] of byProvider(job.claim ?? [])) {
      if (isIn) this.inventory.get(name).keepFor(job, allocations);
      else this.inventory.get(name).claimants.delete(job.id);
    }
    for (const [name, allocations] of byProvider(job.run?.allocations ?? [])) {
      if (isIn) this.inventory.get(name).lend(job, allocations);
      else this.inventory.get(name).takeBack(job.id);
    }
  }

  private countLive(project: string, isIn: boolean): void {
    this.liveByProject.set(project, this.liveCount(project) + (isIn ? 1 : -1));
  }
}

/** The record of a write, if it is of this kind and not a removal. */
export function recordOf<K extends Kind>(write: Write | undefined, kind: K): Records[K] | undefined {
  return write?.kind === kind && !write.removed ? (write.record as Records[K]) : undefined;
}
