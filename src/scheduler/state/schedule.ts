import { IntervalTree, type Window } from '../../capacity/interval-tree.ts';
import type { Allocation } from '../../model/allocation.ts';
import type { Grant } from '../../model/grant.ts';
import type { Job, RunningJob, WaitingJob } from '../../model/job.ts';
import type { Provider } from '../../model/provider.ts';
import { type Booking, compareBookings } from './booking.ts';
import type { Journal } from './journal.ts';
import type { Load } from './load.ts';
import { Shape } from './shape.ts';
import { Timeline } from './timeline.ts';

/** What one job has borrowed of one provider. */
export interface Loan<J extends Job = RunningJob> {
  readonly job: J;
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
  /** The load of all bookings. A new lease must fit beside it. */
  booked: Timeline;
  /**
   * The load that borrowers must fit beside: each booking from its `unlendableFrom` on, and all that is
   * `keptBack`. It is the same object as `booked` until the two differ.
   */
  unlendable: Timeline;
  /** The sum of `loans`. Every run has begun, so this load can only fall, and needs no tree. */
  lent: Load;
  readonly bookings = new IntervalTree<Booking>(compareBookings);
  /** What each borrower has here, by job id. */
  readonly loans = new Map<string, Loan>();
  /** What waiting jobs have claimed here, by job id. It is lent to no other job. */
  readonly claims = new Map<string, Loan<WaitingJob>>();
  /** The places of the jobs inside leases that lend, by job id. */
  readonly keptBack = new Map<string, KeptBack>();
  /** The ids of the leases here that wait for borrowers to leave, or that will have to at their start. */
  readonly awaiting = new Set<string>();
  /** The grants here that are not over. */
  readonly grants = new Set<Grant>();
  /** Those of `grants` that are on the provider now, or wait to be. */
  readonly dueGrants = new Set<Grant>();
  /** Those of `dueGrants` that the driver has failed to remove. */
  readonly failedTeardowns = new Set<Grant>();

  constructor(provider: Provider) {
    this.provider = provider;
    this.shape = new Shape(provider);
    this.booked = new Timeline(this.shape);
    this.unlendable = this.booked;
    this.lent = this.shape.none();
  }

  get name(): string {
    return this.provider.name;
  }

  allBookings(): Booking[] {
    return this.bookings.overlapping(-Infinity, Infinity);
  }

  book(booking: Booking): void {
    if (booking.unlendableFrom !== booking.start && this.unlendable === this.booked)
      this.separateUnlendable();
    this.bookings.insert(booking);
    this.count(booking, 1);
  }

  unbook(booking: Booking): void {
    this.bookings.remove(booking);
    this.count(booking, -1);
  }

  lend(job: RunningJob, allocations: readonly Allocation[]): void {
    const load = this.shape.sumOf(allocations);
    this.loans.set(job.id, { job, allocations, load });
    this.lent.add(load);
  }

  addClaim(job: WaitingJob, allocations: readonly Allocation[]): void {
    this.claims.set(job.id, { job, allocations, load: this.shape.sumOf(allocations) });
  }

  takeBack(jobId: string): void {
    const loan = this.loans.get(jobId);
    if (loan) this.lent.add(loan.load, -1);
    this.loans.delete(jobId);
  }

  keepBack(jobId: string, use: KeptBack): void {
    if (this.unlendable === this.booked) this.separateUnlendable();
    this.keptBack.set(jobId, use);
    this.unlendable.add(use.start, use.end, this.shape.sumOf(use.allocations));
  }

  stopKeepingBack(jobId: string): void {
    const use = this.keptBack.get(jobId);
    if (use) this.unlendable.add(use.start, use.end, this.shape.sumOf(use.allocations), -1);
    this.keptBack.delete(jobId);
  }

  /** Counts a load as not lendable until the running what-if ends. */
  supposeUnlendable(journal: Journal, start: number, end: number, load: Load): void {
    const { unlendable } = this;
    unlendable.add(start, end, load);
    journal.record(() => unlendable.add(start, end, load, -1));
  }

  /** Counts a job's allocations as lent, beside any that it has here, until the running what-if ends. */
  supposeLent(journal: Journal, job: RunningJob, allocations: readonly Allocation[]): void {
    const supposed = { ...job, id: `${job.id} supposed` };
    this.lend(supposed, allocations);
    journal.record(() => this.takeBack(supposed.id));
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
    this.unlendable = this.booked;
    this.lent = shape.none();
    for (const booking of bookings) {
      this.book(booking.kind === 'lease' ? { ...booking, end: booking.end + longer } : booking);
    }
    for (const { job, allocations } of [...this.loans.values()]) this.lend(job, allocations);
    for (const [jobId, use] of this.keptBack) this.keepBack(jobId, use);
    for (const { job, allocations } of this.claims.values()) this.addClaim(job, allocations);
  }

  private count(booking: Booking, sign: 1 | -1): void {
    const load = this.shape.loadOf(booking.allocation);
    this.booked.add(booking.start, booking.end, load, sign);
    if (this.unlendable !== this.booked) this.unlendable.add(booking.unlendableFrom, booking.end, load, sign);
  }

  private separateUnlendable(): void {
    this.unlendable = new Timeline(this.shape);
    for (const { unlendableFrom, end, allocation } of this.allBookings()) {
      this.unlendable.add(unlendableFrom, end, this.shape.loadOf(allocation));
    }
  }
}
