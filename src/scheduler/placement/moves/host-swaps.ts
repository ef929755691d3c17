import type { CopyId } from '../../../model/allocation.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import { type Ask, endOn } from '../ask.ts';
import type { Candidates } from '../candidates.ts';
import { Relations } from '../relations.ts';
import { placeOn } from '../search.ts';
import type { Trial } from '../trial.ts';
import { askToMove, cheapestFirst } from './movable.ts';
import { clearLane, type Lanes } from './swap.ts';

/** How many hosts are compared for each copy, to clear those that are free longest already. */
const HOSTS_COMPARED = 16;
/** The budget: where every booking accepts every host, the first host that is tried can be cleared. */
const MAX_FAILED_HOSTS = 16;

function hostLanes(trial: Trial): Lanes<Schedule> {
  return {
    firstUse: ({ booked }, start, end) => booked.firstUse(start, end),
    bookings: ({ bookings }, start, end) => bookings.overlapping(start, end),
    partnersFor: (booking) => askToMove(trial, booking).candidates.all,
    exchange(one, other, ofOne, ofOther) {
      const to = (target: Schedule) => (booking: Booking) => ({
        booking,
        ask: askToMove(trial, booking),
        target,
      });
      const moves = [...ofOne.map(to(other)), ...ofOther.map(to(one))];
      if (!moves.every(({ ask, target }) => ask.candidates.has(target))) return false;
      for (const { booking } of moves) trial.lift(booking);
      return sortedBy(moves, ({ booking }) => [booking.start]).every(({ ask, target }) =>
        placeOn(trial, ask, target),
      );
    },
  };
}

/** Clears whole hosts for the copies of one ask, one after another. */
export class HostSwaps {
  private readonly trial: Trial;
  /** The hosts that are free at the start. Swaps begin later, so they never change which those are. */
  private readonly openings: Iterator<Schedule>;
  private failuresLeft: number;

  constructor(trial: Trial, ask: Ask, candidates: Candidates, mostFailures = MAX_FAILED_HOSTS) {
    const { start } = ask;
    this.failuresLeft = trial.isOverBudget ? 1 : mostFailures;
    this.trial = trial;
    this.openings = cheapestFirst(
      trial,
      candidates.all,
      HOSTS_COMPARED * (ask.seats.length + 1),
      (schedule) => {
        const freeUntil = schedule.booked.firstUse(start, endOn(ask, schedule));
        return freeUntil === start ? Infinity : -freeUntil;
      },
    );
  }

  /** Places the only copy of `ask`, or leaves the trial as it was. */
  place(ask: Ask): boolean {
    const { trial } = this;
    const relations = new Relations(trial, ask);
    while (this.failuresLeft > 0 && !(trial.isOnlyExplaining && trial.isOverBudget)) {
      const { done, value: host } = this.openings.next();
      if (done) break;
      if (relations.fault(host, ask.seats[0] as CopyId)) continue;
      const mark = trial.mark();
      const window = { start: ask.start, end: endOn(ask, host) };
      if (!clearLane(trial, hostLanes(trial), host, window)) this.failuresLeft--;
      else if (placeOn(trial, ask, host)) return true;
      trial.undoTo(mark);
    }
    return false;
  }
}
