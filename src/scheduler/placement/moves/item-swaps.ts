// Frees items, such as GPUs, by swapping pending bookings between the items of one provider.
import type { Allocation } from '../../../model/allocation.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { UNIT } from '../../../model/values/amounts.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Work } from '../../state/work.ts';
import type { Candidates } from '../candidates/candidates.ts';
import { itemsIn } from '../candidates/shares.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';
import { firstShortage, fitsExactly } from '../search/fits.ts';
import { placeOn } from '../search/search.ts';
import { requestToMove } from './movable.ts';
import { clearUnit, type Units } from './swap.ts';

/** This bound cannot break promise 5: if no booking is pinned or names its items, no attempt fails. */
const MAX_FAILURES = 8;

function itemUnits(trial: Trial, { booked, bookings, shape }: Schedule, className: string): Units<string> {
  const itemsOf = (allocation: Allocation): readonly string[] =>
    allocation.whole ? [] : itemNamesOf(allocation.items, className);
  return {
    firstUse: (name, start, end) => booked.firstPartClash(partOf.item(className, name), start, end, UNIT),
    bookings: (name, start, end) =>
      bookings.overlapping(start, end).filter(({ allocation }) => itemsOf(allocation).includes(name)),
    partnersFor: () => itemNamesOf(shape.items, className),
    exchange(one, other, ofOne, ofOther) {
      const onEither = [...ofOne, ...ofOther].filter(
        ({ allocation }) => itemsOf(allocation).includes(one) !== itemsOf(allocation).includes(other),
      );
      for (const booking of onEither) trial.unbook(booking);
      return onEither.every((booking) => {
        const request = requestToMove(trial, booking);
        const names = itemsOf(booking.allocation).map((name) =>
          name === one ? other : name === other ? one : name,
        );
        const allocation = {
          ...booking.allocation,
          items: { ...booking.allocation.items, [className]: names },
        };
        const keepsNamed = itemNamesOf(request.items, className).every((name) => names.includes(name));
        if (!keepsNamed || !fitsExactly(trial, request, allocation)) return false;
        trial.place(request, allocation);
        return true;
      });
    },
  };
}

/**
 * Frees as many items of one class as a copy takes: first those that it names, then those that stay free
 * longest.
 */
function* clearItems(
  trial: Trial,
  request: PlacementRequest,
  schedule: Schedule,
  className: string,
  amount: number,
): Work<boolean> {
  const units = itemUnits(trial, schedule, className);
  const window = { start: request.start, end: endOn(request, schedule) };
  const cleared = new Set<string>();
  const clear = function* (name: string): Work<boolean> {
    const mark = trial.mark();
    if (yield* clearUnit(trial, units, name, window, (unit) => cleared.has(unit))) cleared.add(name);
    else trial.undoTo(mark);
    return cleared.has(name);
  };
  for (const name of itemNamesOf(request.items, className)) if (!(yield* clear(name))) return false;
  const freeUntil = (name: string): number => units.firstUse(name, window.start, window.end);
  const freeAtStart = itemNamesOf(schedule.shape.items, className).filter(
    (name) => !cleared.has(name) && freeUntil(name) > window.start,
  );
  let failures = 0;
  for (const name of sortedBy(freeAtStart, (each) => [-freeUntil(each)])) {
    if (cleared.size >= itemsIn(amount).count || failures >= MAX_FAILURES) break;
    if (!(yield* clear(name))) failures++;
  }
  return cleared.size >= itemsIn(amount).count;
}

/**
 * Places the only copy of a request on a provider whose totals allow it, by giving other leases different
 * items there.
 */
export function* placeByItemSwaps(
  trial: Trial,
  request: PlacementRequest,
  candidates: Candidates,
): Work<boolean> {
  const { resources = {} } = request.reservation;
  let failures = 0;
  for (const schedule of candidates.all) {
    const classes = schedule.shape.itemClasses.filter((name) => Object.hasOwn(resources, name));
    if (classes.length === 0 || firstShortage(trial, request, schedule) < Infinity) continue;
    const mark = trial.mark();
    let isClear = true;
    for (const name of classes)
      isClear &&= yield* clearItems(trial, request, schedule, name, resources[name] as number);
    if (isClear && placeOn(trial, request, schedule)) return true;
    trial.undoTo(mark);
    if (++failures >= MAX_FAILURES) break;
  }
  return false;
}
