// Frees whole hosts by swapping pending bookings between hosts.
import { sortedBy } from '../../../model/values/lists.ts';
import type { Booking } from '../../state/booking.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import type { Candidates } from '../candidates/candidates.ts';
import { endOn, onlyCopyOf, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { Relations } from '../search/relations.ts';
import { placeOn } from '../search/search.ts';
import { cheapestFirst, requestToMove } from './movable.ts';
import { clearUnit, type Units } from './swap.ts';

/** This many hosts are compared for each copy, so that those which stay free longest are cleared first. */
const HOSTS_COMPARED = 16;
/** This bound cannot break promise 5: if every booking accepts every host, the first host can be cleared. */
const MAX_FAILED_HOSTS = 16;

export function hostUnits(trial: Trial): Units<Schedule> {
  return {
    firstUse: ({ booked }, start, end) => booked.firstUse(start, end),
    bookings: ({ bookings }, start, end) => bookings.overlapping(start, end),
    partnersFor: (booking) => requestToMove(trial, booking).candidates.all,
    exchange(one, other, ofOne, ofOther) {
      const to = (target: Schedule) => (booking: Booking) => ({
        booking,
        request: requestToMove(trial, booking),
        target,
      });
      const moves = [...ofOne.map(to(other)), ...ofOther.map(to(one))];
      if (!moves.every(({ request, target }) => request.candidates.has(target))) return false;
      for (const { booking } of moves) trial.unbook(booking);
      return sortedBy(moves, ({ booking }) => [booking.start]).every(({ request, target }) =>
        placeOn(trial, request, target),
      );
    },
  };
}

/** Clears whole hosts for the copies of one request, one after another. */
export class HostSwaps {
  private readonly trial: Trial;
  /** The hosts that are free at the start. Swaps begin later, so they never change which those are. */
  private readonly freeHosts: Iterator<Schedule>;
  private failuresLeft: number;

  constructor(
    trial: Trial,
    request: PlacementRequest,
    candidates: Candidates,
    mostFailures = MAX_FAILED_HOSTS,
  ) {
    const { start } = request;
    this.failuresLeft = trial.isOverBudget ? 1 : mostFailures;
    this.trial = trial;
    this.freeHosts = cheapestFirst(
      trial,
      candidates.all,
      HOSTS_COMPARED * (request.copies.length + 1),
      (schedule) => {
        const freeUntil = schedule.booked.firstUse(start, endOn(request, schedule));
        return freeUntil === start ? Infinity : -freeUntil;
      },
    );
  }

  /** Places the only copy of `request`, or leaves the trial as it was. */
  *place(request: PlacementRequest): Work<boolean> {
    const { trial } = this;
    const relations = new Relations(trial, request);
    while (this.failuresLeft > 0 && !(trial.isOnlyExplaining && trial.isOverBudget)) {
      const { done, value: host } = this.freeHosts.next();
      if (done) break;
      if (relations.violation(host, onlyCopyOf(request))) continue;
      const mark = trial.mark();
      const window = { start: request.start, end: endOn(request, host) };
      if (!(yield* clearUnit(trial, hostUnits(trial), host, window))) this.failuresLeft--;
      else if (placeOn(trial, request, host)) return true;
      trial.undoTo(mark);
    }
    return false;
  }
}
