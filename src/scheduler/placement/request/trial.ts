import type { Allocation } from '../../../model/allocation.ts';
import { type Lease, lendsUntil, withReservations } from '../../../model/lease.ts';
import type { FilterName } from '../../../model/provider.ts';
import { type Booking, leaseBooking, reservationIndexOf } from '../../state/booking.ts';
import type { View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { PlacementRequest } from './request.ts';

/** A list longer than this is not scanned from its start, which on a full site would be busy every time. */
const LONG_LIST = 256;
const SPREAD = 7919;

export interface TrialOptions {
  /** Filters that a forecast is to do without. */
  readonly ignored?: readonly FilterName[];
  /** The steps after which only what is sure to be quick is tried. */
  readonly budget?: number;
  /** How far past the lease's end to look for when a shortage is over. */
  readonly lookAheadSeconds?: number;
}

export const DEFAULT_BUDGET = 400_000;
const STEPS_PER_BOOKING = 4;

/** Bookings tried out on the real schedules for the sake of one lease, and taken back before anyone else looks. */
export class Trial {
  readonly view: View;
  /** The lease as it should become. */
  readonly subject: Lease;
  readonly ignored: readonly FilterName[];
  readonly lookAheadSeconds: number;
  /** The work done so far. A step is about one look at one provider. */
  steps = 0;
  wasStoppedByJobs = false;
  /** Nothing depends on the outcome, so the budget also binds the swaps that keep promise 5. */
  isOnlyExplaining = false;
  private readonly budget: number;
  private budgetFrom = 0;
  private readonly journal: { readonly booking: Booking; readonly isHeld: boolean }[] = [];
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

  /** The trial begins with the subject's stored bookings lifted. */
  static run<T>(view: View, subject: Lease, attempt: (trial: Trial) => T, options: TrialOptions = {}): T {
    const trial = new Trial(view, subject, options);
    try {
      trial.unbookSubject();
      return attempt(trial);
    } finally {
      trial.end();
    }
  }

  get isOverBudget(): boolean {
    return this.steps - this.budgetFrom >= this.budget;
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

  /** The members of a list that pass. A long list is entered where the last scan of it found one. */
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

  /** Where a lease's copies are at this point of the trial. */
  bookingsOf(leaseId: string): Booking[] {
    const { state } = this.view;
    const stored = state.records.leases.get(leaseId);
    const overrides = this.overrides.get(leaseId);
    const kept = (stored ? state.bookingsOf(stored) : []).filter(({ slot }) => !overrides?.has(slot));
    return [...kept, ...[...(overrides?.values() ?? [])].filter((booking) => booking !== null)];
  }

  /** The request that a booking of the subject answers, unless it was simply kept. */
  requestBehind(booking: Booking): PlacementRequest | undefined {
    return this.requests.get(booking);
  }

  place(request: PlacementRequest, allocation: Allocation): Booking {
    const booking = this.keep(request.lease, request.index, allocation);
    this.requests.set(booking, request);
    return booking;
  }

  /** Books a copy. The subject's claims its whole window, so that later copies see what jobs must leave for it. */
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

  mark(): number {
    return this.journal.length;
  }

  /** Returns a function that does the same again, from the same point. */
  undoTo(mark: number): () => void {
    const undone = this.journal.splice(mark);
    for (const { booking, isHeld } of undone.toReversed()) this.set(booking, !isHeld);
    return () => {
      for (const { booking, isHeld } of undone) this.record(booking, isHeld);
    };
  }

  /** The stored leases, other than the subject, that the trial has placed anew. */
  touchedLeases(): Lease[] {
    const ids = new Set(this.journal.flatMap(({ booking, isHeld }) => (isHeld ? booking.owner : [])));
    ids.delete(this.subject.id);
    return [...ids].flatMap((id) => this.view.state.records.leases.get(id) ?? []);
  }

  /** The lease with the allocations that it has in the trial. */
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

  /** Undoes everything. What was held and then lifted again, as a placed subject is, needs no undoing. */
  private end(): void {
    const left: typeof this.journal = [];
    for (const entry of this.journal) {
      if (left.at(-1)?.booking === entry.booking) left.pop();
      else left.push(entry);
    }
    for (const { booking, isHeld } of left.reverse()) this.set(booking, !isHeld);
  }

  private record(booking: Booking, isHeld: boolean): void {
    this.steps += STEPS_PER_BOOKING;
    this.set(booking, isHeld);
    this.journal.push({ booking, isHeld });
  }

  private set(booking: Booking, isHeld: boolean): void {
    const schedule = this.scheduleOf(booking.allocation);
    if (isHeld) schedule.book(booking);
    else schedule.unbook(booking);
    const overrides = this.overrides.get(booking.owner) ?? new Map<number, Booking | null>();
    this.overrides.set(booking.owner, overrides.set(booking.slot, isHeld ? booking : null));
  }
}
