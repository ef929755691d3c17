import type { Allocation, Demand } from '../../model/allocation.ts';
import { sortedBy } from '../../model/lists.ts';
import { namesIn } from '../../model/provider.ts';
import { itemsIn } from '../placement/items.ts';
import { shareOn } from '../placement/shares.ts';
import { type Load, partOf } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';

/** Items with room beside `taken`: those that leases leave longest, and for a fraction the fullest of them. */
function itemsFor(
  now: number,
  { shape, claimed }: Schedule,
  taken: Load,
  className: string,
  amount: number,
): string[] {
  const { each, count } = itemsIn(amount);
  const parts = namesIn(shape.items, className)
    .map((name) => ({ name, part: partOf.item(className, name) }))
    .filter(({ part }) => taken.part(part) + each <= shape.sizeOf(part));
  const bestFirst = sortedBy(parts, ({ part }) => [
    -claimed.firstPartClash(part, now, Infinity, taken.part(part) + each),
    -taken.part(part),
  ]);
  return bestFirst.slice(0, count).map(({ name }) => name);
}

/** One more copy of a job on a provider, beside the `taken` load of all jobs there; or null if there is no room. */
export function jobShareOn(now: number, schedule: Schedule, demand: Demand, taken: Load): Allocation | null {
  const { shape } = schedule;
  const share = shareOn(schedule, demand, { copy: 0 });
  if (!shape.fitsBeside(shape.loadOf(share), taken)) return null;
  const classes = share.whole ? [] : shape.itemClasses.filter((name) => Object.hasOwn(share.resources, name));
  if (classes.length === 0) return share;
  const items = classes.map(
    (name) => [name, itemsFor(now, schedule, taken, name, share.resources[name] as number)] as const,
  );
  const isComplete = items.every(
    ([name, names]) => names.length === itemsIn(share.resources[name] as number).count,
  );
  return isComplete ? { ...share, items: Object.fromEntries(items) } : null;
}
