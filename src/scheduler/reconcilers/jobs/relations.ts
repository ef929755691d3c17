/** Applies a job's `together` and `apart` to the places that its copies could take. */

import type { Demand } from '../../../model/allocation.ts';
import { groupBy } from '../../../model/values/lists.ts';
import { labelValueOf } from '../../placement/candidates/candidates.ts';
import type { Schedule } from '../../state/schedule.ts';

export function hasRelations({ together, apart }: Demand): boolean {
  return together !== undefined || apart !== undefined;
}

/**
 * Splits places into the sets that share a value of `together`, in the order of their first places. A place
 * is left out if its provider lacks a label that the job names.
 */
export function setsTogether<Place>(
  { together, apart }: Demand,
  places: readonly Place[],
  scheduleOf: (place: Place) => Schedule,
): Place[][] {
  const hasLabels = (place: Place): boolean =>
    [together, apart].every(
      (label) => label === undefined || labelValueOf(scheduleOf(place), label) !== undefined,
    );
  const sharedValueOf = (place: Place): string | undefined =>
    together && labelValueOf(scheduleOf(place), together);
  return [...groupBy(places.filter(hasLabels), sharedValueOf).values()];
}

/** Whether `apart` forbids one copy on each of these providers. */
export function areTooClose({ apart }: Demand, a: Schedule, b: Schedule): boolean {
  return apart !== undefined && labelValueOf(a, apart) === labelValueOf(b, apart);
}

/**
 * Narrows the places for single copies, given best first, so that any choice among those left keeps the job's
 * rules. It returns the first set that has enough places, or else the largest.
 */
export function withinRelations<Place>(
  demand: Demand,
  places: readonly Place[],
  scheduleOf: (place: Place) => Schedule,
): readonly Place[] {
  if (!hasRelations(demand)) return places;
  const { apart, count } = demand;
  let largest: Place[] = [];
  for (const set of setsTogether(demand, places, scheduleOf)) {
    const alike = apart && groupBy(set, (place) => labelValueOf(scheduleOf(place), apart));
    const usable = alike ? Array.from(alike.values(), ([first]) => first as Place) : set;
    if (usable.length >= count) return usable;
    if (usable.length > largest.length) largest = usable;
  }
  return largest;
}
