import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import type { Allocation } from '../../model/allocation.ts';
import type { Grant } from '../../model/grant.ts';
import type { Job } from '../../model/job.ts';
import type { Provider } from '../../model/provider.ts';
import { type Booking, compareBookings } from './booking.ts';
import type { Load } from './load.ts';
import { Shape } from './shape.ts';
import { Timeline } from './timeline.ts';

/** What one job has borrowed of one provider. */
export interface Loan {
  readonly job: Job;
  readonly allocations: readonly Allocation[];
  readonly load: Load;
}

/** What a lease that lends keeps back for one of its own jobs, on one provider. */
interface KeptBack extends Window {
  readonly lease: string;
  readonly allocations: readonly Allocation[];
}

/** Everything that is booked or lent on one provider. */
export class Schedule {
  provider: Provider;
  shape: Shape;
  /** All bookings: what a new lease must fit beside. */
  booked: Timeline;
  /** Bookings from their `claimFrom` on: what jobs must fit beside. The same tree until the two differ. */
  claimed: Timeline;
  /** The sum of `loans`. Every run has begun, so this load can only fall, and needs no tree. */
  lent: Load;
  readonly bookings = new IntervalTree<Booking>(compareBookings);
  readonly loans = new Map<string, Loan>();
  /** What waiting jobs have claimed here by right. It is lent to no other. */
  readonly claimants = new Map<string, Loan>();
  /** By job id. These count among the claims. */
  readonly keptBack = new Map<string, KeptBack>();
  /** The leases here that are `starting`, or that will be because they are not ready at their start. */
  readonly awaiting = new Set<string>();
  /** Those that are not over; and of them, those that are on it or wait to be. */
  readonly grants = new Set<Grant>();
  readonly dueGrants = new Set<Grant>();

  constructor(provider: Provider) {
    this.provider = provider;
    this.shape = new Shape(provider);
    this.booked = new Timeline(this.shape);
    this.claimed = this.booked;
    this.lent = this.shape.none();
  }

  get name(): string {
    return this.provider.name;
  }

  allBookings(): Booking[] {
    return this.bookings.overlapping(-Infinity, Infinity);
  }

  book(booking: Booking): void {
    if (booking.claimFrom !== booking.start && this.claimed === this.booked) this.separateClaims();
    this.bookings.insert(booking);
    this.count(booking, 1);
  }

  unbook(booking: Booking): void {
    this.bookings.remove(booking);
    this.count(booking, -1);
  }

  lend(job: Job, allocations: readonly Allocation[]): void {
    const load = this.shape.sumOf(allocations);
    this.loans.set(job.id, { job, allocations, load });
    this.lent.add(load);
  }

  keepFor(job: Job, allocations: readonly Allocation[]): void {
    this.claimants.set(job.id, { job, allocations, load: this.shape.sumOf(allocations) });
  }

  takeBack(jobId: string): void {
    const loan = this.loans.get(jobId);
    if (loan) this.lent.add(loan.load, -1);
    this.loans.delete(jobId);
  }

  keepBack(jobId: string, use: KeptBack): void {
    if (this.claimed === this.booked) this.separateClaims();
    this.keptBack.set(jobId, use);
    this.claimed.add(use.start, use.end, this.shape.sumOf(use.allocations));
  }

  stopKeepingBack(jobId: string): void {
    const use = this.keptBack.get(jobId);
    if (use) this.claimed.add(use.start, use.end, this.shape.sumOf(use.allocations), -1);
    this.keptBack.delete(jobId);
  }

  /** Takes a new version of the provider, and counts everything again if its size or cleaning time changed. */
  update(provider: Provider): void {
    const longer = provider.cleaningSeconds - this.provider.cleaningSeconds;
    const shape = new Shape(provider);
    this.provider = provider;
    if (longer === 0 && shape.equals(this.shape)) return;
    const bookings = this.allBookings();
    for (const booking of bookings) this.bookings.remove(booking);
    this.shape = shape;
    this.booked = new Timeline(shape);
    this.claimed = this.booked;
    this.lent = shape.none();
    for (const booking of bookings) {
      this.book(booking.kind === 'lease' ? { ...booking, end: booking.end + longer } : booking);
    }
    for (const { job, allocations } of [...this.loans.values()]) this.lend(job, allocations);
    for (const [jobId, use] of this.keptBack) this.keepBack(jobId, use);
    for (const { job, allocations } of this.claimants.values()) this.keepFor(job, allocations);
  }

  private count(booking: Booking, sign: 1 | -1): void {
    const load = this.shape.loadOf(booking.allocation);
    this.booked.add(booking.start, booking.end, load, sign);
    if (this.claimed !== this.booked) this.claimed.add(booking.claimFrom, booking.end, load, sign);
  }

  private separateClaims(): void {
    this.claimed = new Timeline(this.shape);
    for (const { claimFrom, end, allocation } of this.allBookings()) {
      this.claimed.add(claimFrom, end, this.shape.loadOf(allocation));
    }
  }
}
