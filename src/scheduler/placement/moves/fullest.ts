// Chooses, among some slices, those that fill one provider best. It compares totals, and names no items.
import { compareScores, sortedBy, sumBy } from '../../../model/values/lists.ts';
import type { Schedule } from '../../state/schedule.ts';
import { shareOn } from '../candidates/shares.ts';
import { endOn, type PlacementRequest } from '../request/request.ts';
import type { Trial } from '../request/trial.ts';

/** The search for one provider tries this many slices, and then keeps the best choice that it has seen. */
const MAX_TRIES = 96;

/** A copy that has lost its place, with how much it needs of the scarce class. */
export interface Slice {
  readonly request: PlacementRequest;
  readonly size: number;
}

/** Measures slices by their total size. Of two equal totals, the one with larger slices is harder to place. */
export function bulkOf(slices: readonly Slice[]): number[] {
  return [sumBy(slices, ({ size }) => size), sumBy(slices, ({ size }) => size ** 2), slices.length];
}

/** Returns the slices with the greatest bulk that fit on a provider together. Of equal slices, it keeps those that were there. */
export function fullestChoice(trial: Trial, schedule: Schedule, slices: readonly Slice[]): Slice[] {
  const { booked, shape, name } = schedule;
  const able = slices.filter(({ request }) => request.candidates.has(schedule));
  const options = sortedBy(able, ({ size, request }) => [-size, Number(request.home?.provider !== name)]).map(
    (slice) => {
      const { request } = slice;
      const [start, end] = [request.start, endOn(request, schedule)];
      const load = shape.loadOf(shareOn(schedule, request.reservation, { copy: 0 }));
      return { slice, start, end, load, kind: `${start} ${end} ${load.row}` };
    },
  );
  const chosen: Slice[] = [];
  let best: Slice[] = [];
  let tries = 0;
  const extend = (from: number): void => {
    if (compareScores(bulkOf(chosen), bulkOf(best)) > 0) best = [...chosen];
    const seen = new Set<string>();
    for (const [offset, { slice, start, end, load, kind }] of options.slice(from).entries()) {
      if (seen.has(kind) || tries >= MAX_TRIES) continue;
      seen.add(kind);
      trial.steps++;
      if (!booked.fits(start, end, load)) continue;
      tries++;
      booked.add(start, end, load);
      chosen.push(slice);
      extend(from + offset + 1);
      chosen.pop();
      booked.add(start, end, load, -1);
    }
  };
  extend(0);
  trial.steps += options.length + 2 * tries;
  return best;
}
