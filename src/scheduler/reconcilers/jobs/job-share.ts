import type { Allocation, Demand } from '../../../model/allocation.ts';
import type { Job } from '../../../model/job.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { type Candidates, candidatesFor } from '../../placement/candidates/candidates.ts';
import { amountsOn, itemsIn, shareOn } from '../../placement/candidates/shares.ts';
import type { Inventory } from '../../state/inventory.ts';
import { type Load, partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';

/** Items with room beside `taken`: those that leases leave longest, and for a fraction the fullest of them. */
function itemsFor(
  now: number,
  { shape, claimed }: Schedule,
  taken: Load,
  className: string,
  amount: number,
): string[] {
  const { each, count } = itemsIn(amount);
  const parts = itemNamesOf(shape.items, className)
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
  if (!shape.fitsBeside(share.whole ? shape.whole : shape.loadOf(share), taken)) return null;
  if (share.whole || shape.itemClasses.length === 0) return share;
  const classes = shape.itemClasses.filter((name) => Object.hasOwn(share.resources, name));
  if (classes.length === 0) return share;
  const items = classes.map(
    (name) => [name, itemsFor(now, schedule, taken, name, share.resources[name] as number)] as const,
  );
  const isComplete = items.every(
    ([name, names]) => names.length === itemsIn(share.resources[name] as number).count,
  );
  return isComplete ? { ...share, items: Object.fromEntries(items) } : null;
}

/** A quick test by totals, which a provider must pass to take a copy now. */
export function hasRoomNow(now: number, schedule: Schedule, demand: Demand): boolean {
  const { shape, lent, loans, claimed } = schedule;
  if (!demand.resources) return loans.size === 0 && claimed.firstUse(now, now + 1) === Infinity;
  const resources = amountsOn(schedule, demand.resources, demand);
  const load = shape.loadOf({ resources });
  return shape.fitsBeside(load, lent) && claimed.fits(now, now + 1, load);
}

/** The providers that could take a copy of a job if they were empty, best first. */
export function providersOfJob(inventory: Inventory, { demand, homes }: Job): Candidates {
  const candidates = candidatesFor(inventory, demand);
  return homes ? candidates.narrowed(({ name }) => homes.includes(name)) : candidates;
}

export function copiesWantedOn({ demand, homes }: Job, { name }: Schedule): number {
  return homes ? homes.filter((home) => home === name).length : demand.count;
}
