import type { Allocation } from '../../../model/allocation.ts';
import { type Lease, lendsUntil, withReservations } from '../../../model/lease.ts';
import type { FilterName } from '../../../model/provider.ts';
import { type Booking, leaseBooking, reservationIndexOf } from '../../state/booking.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import type { PlacementRequest } from './request.ts';

/** A longer list is not scanned from its start, because on a full site the start is always busy. */
const LONG_LIST = 256;
/** This prime spreads the starting points of successive commands over a long list. */
const SPREAD = 7919;

export interface TrialOptions {
  /** The filters that a forecast is asked to ignore. */
  readonly ignored?: readonly FilterName[];
  /** The number of steps after which only quick methods are tried. */
  readonly budget?: number;
  /** How far past the lease's end `findShortage` looks for the end of a shortage. */
  readonly lookAheadSeconds?: number;
}

export const DEFAULT_BUDGET = 400_000;
const STEPS_PER_BOOKING = 4;
/** A move counts as this many steps of a budget. Its lease must be stored again, and no plan can save that work. */
export const STEPS_PER_MOVE = 2000;

/**
 * A what-if for placing one lease, which is called its subject. A trial books and unbooks copies on the real
 * schedules, and the journal undoes all of that when the trial ends.
 */
export class Trial {
  readonly view: View;
  /** The lease that is being placed, as it should become. */
  readonly subject: Lease;
  readonly ignored: readonly FilterName[];
  readonly lookAheadSeconds: number;
  /** The work done so far. A step is about one look at one provider. */
  steps = 0;
  /** True once a free allocation was rejected because jobs would not leave it in time. */
  wasStoppedByJobs = false;
  /**
   * True if no decision depends on the outcome. The budget then also limits the swaps that keep promise 5.
   */
  isOnlyExplaining = false;
  /** True while the copies at stake are beyond `minCount`. Only so many bookings are moved for those. */
  isOptional = false;
  /** How many bookings of other leases the trial has given new places. */
  private moves = 0;
  private readonly budget: number;
  private budgetFrom = 0;
  /** The steps that went into bookkeeping. They delay other requests, but take nothing from the search's budget. */
  private overhead = 0;
  private stepsTaken = 0;
  /** The changes in order. The trial reads them to backtrack, to redo and to find the leases that moved. */
  private readonly changes: { readonly booking: Booking; readonly isBooked: boolean }[] = [];
  /** For each lease that the trial has touched, the slots that it has filled or emptied. */
  private readonly overrides = new Map<string, Map<number, Booking | null>>();
  private readonly requests = new Map<Booking, PlacementRequest>();
  private readonly cursors = new Map<readonly unknown[], number>();

  private constructor(view: View, subject: Lease, options: TrialOptions) {
    this.view = view;
    this.subject = subject;
    this.ignored = options.ignored ?? [];
    this.budget = options.budget ?? DEFAULT_BUDGET;
    this.lookAheadSeconds = options.lookAheadSeconds ?? 0;
  }

  /** Runs `attempt` in a new trial, which begins with the subject's stored bookings removed. */
  static run<T>(view: View, subject: Lease, attempt: (trial: Trial) => T, options: TrialOptions = {}): T {
    const trial = new Trial(view, subject, options);
    return view.state.journal.whatIf(() => attempt(trial.begin()));
  }

  /** Does what `run` does, for an attempt that can be paused. */
  static runInSteps<T>(
    view: View,
    subject: Lease,
    attempt: (trial: Trial) => Work<T>,
    options: TrialOptions = {},
  ): Work<T> {
    return view.state.journal.whatIfInSteps(new Trial(view, subject, options).inSteps(attempt));
  }

  private *inSteps<T>(attempt: (trial: Trial) => Work<T>): Work<T> {
    const result = yield* attempt(this.begin());
    yield this.takeSteps();
    return result;
  }

  private begin(): this {
    // One undo step covers the whole trial, so that changes which cancel out never touch the trees again.
    this.view.state.journal.record(() => this.undoAll());
    this.unbookSubject();
    return this;
  }

  addOverhead(steps: number): void {
    this.overhead += steps;
  }

  /** Returns the work done since the last call, for a search to yield at a pause. */
  takeSteps(): number {
    const steps = this.steps + this.overhead - this.stepsTaken;
    this.stepsTaken += steps;
    return steps;
  }

  get isOverBudget(): boolean {
    return this.steps - this.budgetFrom >= this.budget;
  }

  get mayMove(): boolean {
    return !this.isOptional || this.moves * STEPS_PER_MOVE < this.budget;
  }

  /** Grants the whole budget again, from the steps taken so far. */
  renewBudget(): void {
    this.budgetFrom = this.steps;
  }

  ignores(filter: FilterName): boolean {
    return this.ignored.includes(filter);
  }

  scheduleOf({ provider }: Allocation): Schedule {
    return this.view.state.inventory.get(provider);
  }

  /** Yields the members of a list that pass. The scan of a long list starts where its last scan found one. */
  *scan<T>(list: readonly T[], passes: (member: T) => boolean): Generator<T> {
    const isLong = list.length > LONG_LIST;
    const from = isLong ? (this.cursors.get(list) ?? (this.view.state.seq * SPREAD) % list.length) : 0;
    for (let offset = 0; offset < list.length; offset++) {
      const index = (from + offset) % list.length;
      if (!passes(list[index] as T)) continue;
      if (isLong) this.cursors.set(list, index);
      yield list[index] as T;
    }
  }

  /** Returns a lease's bookings at this point of the trial. */
  bookingsOf(leaseId: string): Booking[] {
    const { state } = this.view;
    const stored = state.records.leases.get(leaseId);
    const overrides = this.overrides.get(leaseId);
    const kept = (stored ? state.bookingsOf(stored) : []).filter(({ slot }) => !overrides?.has(slot));
    this.overhead += (kept.length + (overrides?.size ?? 0)) >> 2;
    return [...kept, ...[...(overrides?.values() ?? [])].filter((booking) => booking !== null)];
  }

  /** Returns the request for which a booking was placed, or undefined if it was only kept. */
  requestBehind(booking: Booking): PlacementRequest | undefined {
    return this.requests.get(booking);
  }

  place(request: PlacementRequest, allocation: Allocation): Booking {
    const booking = this.keep(request.lease, request.index, allocation);
    this.requests.set(booking, request);
    return booking;
  }

  /**
   * Books a copy without checking it. A copy of the subject counts against jobs for its whole window, so that
   * later copies see what jobs must leave free.
   */
  keep(lease: Lease, reservationIndex: number, allocation: Allocation): Booking {
    const { cleaningSeconds } = this.scheduleOf(allocation).provider;
    const usual = leaseBooking(lease, reservationIndex, allocation, cleaningSeconds);
    const claimsAll = lease.id === this.subject.id && lendsUntil(lease) === null;
    const booking = claimsAll ? { ...usual, unlendableFrom: lease.start } : usual;
    this.book(booking);
    return booking;
  }

  book(booking: Booking): void {
    this.record(booking, true);
  }

  unbook(booking: Booking): void {
    this.record(booking, false);
  }

  unbookSubject(): void {
    for (const booking of this.bookingsOf(this.subject.id).reverse()) this.unbook(booking);
  }

  /** Returns a point to which `undoTo` can go back. */
  mark(): number {
    return this.changes.length;
  }

  /** Undoes the changes since `mark`. Returns a function that makes them again, from the same point. */
  undoTo(mark: number): () => void {
    const undone = this.changes.splice(mark);
    this.overhead += STEPS_PER_BOOKING * undone.length;
    for (const { booking, isBooked } of undone.toReversed()) {
      this.set(booking, !isBooked);
      if (isBooked && booking.owner !== this.subject.id) this.moves--;
    }
    return () => {
      for (const { booking, isBooked } of undone) this.record(booking, isBooked);
    };
  }

  /** Returns the stored leases, other than the subject, that the trial has given new places. */
  touchedLeases(): Lease[] {
    const ids = new Set(this.changes.flatMap(({ booking, isBooked }) => (isBooked ? booking.owner : [])));
    ids.delete(this.subject.id);
    return [...ids].flatMap((id) => this.view.state.records.leases.get(id) ?? []);
  }

  /** Returns the lease with the allocations that it has in the trial. */
  placed(lease: Lease): Lease {
    const allocations = lease.reservations.map((): Allocation[] => []);
    const isStandby = ({ allocation }: Booking): number => Number(allocation.role !== undefined);
    const inOrder = this.bookingsOf(lease.id).sort((a, b) => isStandby(a) - isStandby(b) || a.slot - b.slot);
    for (const booking of inOrder) allocations[reservationIndexOf(booking)]?.push(booking.allocation);
    return withReservations(
      lease,
      lease.reservations.map((reservation, index) => ({
        ...reservation,
        allocations: allocations[index] ?? [],
      })),
    );
  }

  /**
   * Undoes every change. A booking that was added and then removed again, as the subject's usually are, is
   * skipped.
   */
  private undoAll(): void {
    const left: typeof this.changes = [];
    for (const entry of this.changes) {
      if (left.at(-1)?.booking === entry.booking) left.pop();
      else left.push(entry);
    }
    for (const { booking, isBooked } of left.reverse()) this.set(booking, !isBooked);
  }

  private record(booking: Booking, isBooked: boolean): void {
    this.steps += STEPS_PER_BOOKING;
    this.set(booking, isBooked);
    this.changes.push({ booking, isBooked });
    if (isBooked && booking.owner !== this.subject.id) this.moves++;
  }

  private set(booking: Booking, isBooked: boolean): void {
    const schedule = this.scheduleOf(booking.allocation);
    if (isBooked) schedule.book(booking);
    else schedule.unbook(booking);
    const overrides = this.overrides.get(booking.owner) ?? new Map<number, Booking | null>();
    this.overrides.set(booking.owner, overrides.set(booking.slot, isBooked ? booking : null));
  }
}
