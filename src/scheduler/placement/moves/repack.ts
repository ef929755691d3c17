/**
 * Gathers the room that is scattered over many providers, by working on one or two of them at a time.
 *
 * The copy takes a provider, and the slices that were in its way become loose. Each other provider is then
 * filled again, as full as it can be, from its own slices and the loose ones. What it leaves over is loose in turn.
 *
 *     loose   4 2 1   →   2 2 1 1   →   2 1 1 1   →   …   →   none
 *     host    4 2 1       4 4
 *     host    4 2 1                     4 2 2
 *
 * A step is kept only if it leaves less loose, or as much in smaller slices, so the search ends. Its cost
 * follows the number of providers that it changes, and not the number of slices on the site.
 */
import { endOf } from '../../../model/lease.ts';
import { compareScores, elementAt, sortedBy, sumBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import { Candidates } from '../candidates/candidates.ts';
import { shareOn } from '../candidates/shares.ts';
import type { PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { canTakeAllocation, placeOn } from '../search/search.ts';
import { placeAndEject } from './eject.ts';
import { bulkOf, fullestChoice, type Slice } from './fullest.ts';
import { placeByItemSwaps } from './item-swaps.ts';
import { isMovable, requestToMove } from './movable.ts';

const BUDGET = 60_000;
const BUDGET_PER_PROVIDER = 16;
/** The copy tries this many providers that are booked differently. */
const MAX_TARGETS = 6;
/** When no single provider can take more, every pair among this many is tried. */
const PROVIDERS_PAIRED = 12;
/** A provider with more bookings than this in the window keeps the later ones. */
const MAX_LIFTED = 32;
/** A lease with no end is measured over this much of its window. */
const MAX_MEASURED_SECONDS = 30 * 86_400;

class Repacking {
  private readonly trial: Trial;
  private readonly start: number;
  private readonly end: number;
  private readonly lastStep: number;
  /** The class of which the candidates have least to spare. Sizes and room are amounts of it. */
  private readonly scarce: string;
  private readonly kinds = new Map<Schedule, string>();
  private loose: Slice[] = [];

  constructor(trial: Trial, request: PlacementRequest, candidates: Candidates) {
    this.trial = trial;
    this.start = request.start;
    this.end = Math.min(endOf(request.lease), request.start + MAX_MEASURED_SECONDS);
    this.lastStep = trial.steps + BUDGET + BUDGET_PER_PROVIDER * trial.view.state.inventory.size;
    const { all } = candidates;
    const classes = Object.keys(request.reservation.resources ?? elementAt(all, 0).shape.resources);
    const spare = (name: string): number =>
      sumBy(all, (schedule) => this.roomOn(schedule, name)) / sumBy(all, ({ shape }) => shape.amountOf(name));
    this.scarce = (classes.length > 1 ? sortedBy(classes, (name) => [spare(name)]) : classes)[0] ?? '';
  }

  *place(request: PlacementRequest, candidates: Candidates): Work<boolean> {
    const { trial } = this;
    const targets = this.roomiestFirst(candidates.all);
    const tried = new Set<string>();
    for (const target of targets) {
      if (this.isSpent || tried.size >= MAX_TARGETS) break;
      const kind = this.kindOf(target);
      if (tried.has(kind)) continue;
      const mark = trial.mark();
      const ejected = placeAndEject(trial, request, target);
      if (ejected) {
        tried.add(kind);
        this.kinds.delete(target);
        this.loose = ejected.map((each) => this.sliceOf(each, target));
        const reach = [...new Set(ejected.map((each) => each.candidates))];
        const partners = reach.every((each) => each === candidates)
          ? targets
          : this.roomiestFirst([...new Set(reach.flatMap(({ all }) => all))]);
        if (yield* this.placeLoose(partners)) return true;
        this.kinds.clear();
      }
      trial.undoTo(mark);
      yield trial.takeSteps();
    }
    return false;
  }

  private get isSpent(): boolean {
    return this.trial.steps >= this.lastStep || this.trial.isOverBudget;
  }

  private roomOn({ booked, shape }: Schedule, className: string): number {
    this.trial.steps++;
    return shape.freeOf(className, booked.peak(this.start, this.end));
  }

  private roomiestFirst(schedules: readonly Schedule[]): Schedule[] {
    return sortedBy(schedules, (schedule) => [-this.roomOn(schedule, this.scarce)]);
  }

  private bookingsOn({ bookings }: Schedule): Booking[] {
    const found = bookings.overlapping(this.start, this.end, MAX_LIFTED);
    this.trial.steps += found.length;
    return found;
  }

  /** Returns a text that is the same for providers that are booked alike. What fails on one is not tried on the others. */
  private kindOf(schedule: Schedule): string {
    this.trial.steps++;
    let kind = this.kinds.get(schedule);
    if (kind === undefined) {
      const describe = (booking: Booking): string => {
        const { start, end, allocation, reservation } = booking;
        const terms = isMovable(this.trial, booking) ? reservation?.where : 'fixed';
        return `${start} ${end} ${Object.entries(allocation.resources)} ${terms}`;
      };
      kind = `${schedule.shape.capacity} ${this.bookingsOn(schedule).map(describe).sort()}`;
      this.kinds.set(schedule, kind);
    }
    return kind;
  }

  /** A slice's size is its amount, times the seconds for which it overlaps the copy's window. */
  private sliceOf(request: PlacementRequest, home: Schedule): Slice {
    const amount = shareOn(home, request.reservation, { copy: 0 }).resources[this.scarce] ?? 0;
    const seconds = Math.min(endOf(request.lease), this.end) - Math.max(request.start, this.start);
    return { request, size: amount * Math.max(0, seconds) };
  }

  private *placeLoose(partners: readonly Schedule[]): Work<boolean> {
    while (this.loose.length > 0)
      if (!(yield* this.refillEach(partners)) && !(yield* this.refillAPair(partners))) return false;
    return true;
  }

  /** Fills each provider again in turn, and says whether any of them took more. */
  private *refillEach(partners: readonly Schedule[]): Work<boolean> {
    const before = this.loose;
    const failed = new Set<string>();
    for (const schedule of partners) {
      if (this.loose.length === 0 || this.isSpent) break;
      const accepted = this.loose.map(({ request }) => Number(request.candidates.has(schedule)));
      const kind = `${accepted} ${this.kindOf(schedule)}`;
      if (failed.has(kind) || !accepted.includes(1)) continue;
      const outcome = yield* this.refill([schedule]);
      if (outcome === 'better') failed.clear();
      else if (outcome === 'no better') failed.add(kind);
    }
    return this.loose !== before;
  }

  /** Some room can be used only by two providers together: 3+2+2 twice, and a loose 2, make 3+3+2 and 2+2+2+2. */
  private *refillAPair(partners: readonly Schedule[]): Work<boolean> {
    const counts = new Map<string, number>();
    const few: Schedule[] = [];
    for (const schedule of partners) {
      if (few.length >= PROVIDERS_PAIRED || this.isSpent) break;
      const kind = this.kindOf(schedule);
      const count = (counts.get(kind) ?? 0) + 1;
      counts.set(kind, count);
      if (count <= 2) few.push(schedule);
    }
    for (const [at, one] of few.entries())
      for (const other of few.slice(0, at))
        if (!this.isSpent && (yield* this.refill([other, one])) === 'better') return true;
    return false;
  }

  /** Fills these providers again. The outcome is `refused` if the totals fit, but another term of a lease does not. */
  private *refill(schedules: readonly Schedule[]): Work<'better' | 'no better' | 'refused'> {
    const { trial } = this;
    yield trial.takeSteps();
    const mark = trial.mark();
    let left = [...this.loose];
    for (const schedule of schedules)
      for (const booking of this.bookingsOn(schedule).filter((each) => isMovable(trial, each))) {
        left.push(this.sliceOf(requestToMove(trial, booking), schedule));
        trial.unbook(booking);
      }
    const choices = schedules.map((schedule) => {
      const chosen = fullestChoice(trial, schedule, left);
      left = left.filter((slice) => !chosen.includes(slice));
      return { schedule, chosen };
    });
    const isBetter = compareScores(bulkOf(left), bulkOf(this.loose)) < 0;
    if (isBetter && (yield* placeChoices(trial, choices))) {
      this.loose = left;
      for (const schedule of schedules) this.kinds.delete(schedule);
      return 'better';
    }
    trial.undoTo(mark);
    return isBetter ? 'refused' : 'no better';
  }
}

/** Books the slices that were chosen for each provider. Those that stay keep their items. */
function* placeChoices(
  trial: Trial,
  choices: readonly { readonly schedule: Schedule; readonly chosen: readonly Slice[] }[],
): Work<boolean> {
  const arrivals: [PlacementRequest, Schedule][] = [];
  for (const { schedule, chosen } of choices)
    for (const { request } of chosen) {
      const { home } = request;
      if (home?.provider === schedule.name && canTakeAllocation(trial, request, home))
        trial.place(request, home);
      else arrivals.push([request, schedule]);
    }
  for (const [request, schedule] of arrivals) {
    if (placeOn(trial, request, schedule)) continue;
    if (!(yield* placeByItemSwaps(trial, request, Candidates.only([schedule])))) return false;
  }
  return true;
}

/** Places the only copy of a request by packing pending slices more tightly, or leaves the trial as it was. */
export function* placeByRepacking(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
): Work<boolean> {
  if (trial.isOverBudget || request.mustKeep === 'home' || candidates.all.length === 0) return false;
  return yield* new Repacking(trial, request, candidates).place(request, candidates);
}
