// Works out what one copy takes of one provider.
import type { Allocation, CopyId, Demand } from '../../../model/allocation.ts';
import { type Resources, UNIT } from '../../../model/values/amounts.ts';
import type { Schedule } from '../../state/schedule.ts';

/** The classes that every host has, and that `proportional` adds to a slice. */
export const BASIC_CLASSES: readonly string[] = ['cpu', 'memory'];

function scaled(amount: number, part: number, whole: number): number {
  const product = amount * part;
  return Number.isSafeInteger(product)
    ? Math.floor(product / whole)
    : Number((BigInt(amount) * BigInt(part)) / BigInt(whole));
}

/**
 * Adds cpu and memory in proportion to the largest share that is asked of another class. For example, 2 of a
 * host's 8 GPUs bring a quarter of its cpu and memory.
 */
function inProportion({ provider }: Schedule, asked: Resources): Resources {
  const special = Object.keys(asked).filter((name) => !BASIC_CLASSES.includes(name));
  const resources = { ...asked };
  for (const basic of BASIC_CLASSES) {
    const total = provider.resources[basic];
    if (total === undefined || basic in asked) continue;
    const amounts = (special.length > 0 ? special : Object.keys(asked)).map((name) =>
      scaled(total, asked[name] as number, provider.resources[name] as number),
    );
    if (Math.max(...amounts) > 0) resources[basic] = Math.max(...amounts);
  }
  return resources;
}

/** Returns the amounts that one slice takes of a provider that is large enough for it. */
export function amountsOn(schedule: Schedule, asked: Resources, { proportional }: Demand): Resources {
  return proportional ? inProportion(schedule, asked) : asked;
}

/**
 * Returns the allocation of one copy on a provider that is large enough. A slice has no items or NUMA pins
 * yet.
 */
export function shareOn(schedule: Schedule, demand: Demand, copyId: CopyId): Allocation {
  const { name: provider, shape } = schedule;
  if (demand.resources)
    return { provider, ...copyId, resources: amountsOn(schedule, demand.resources, demand) };
  const whole: Allocation = { provider, ...copyId, resources: shape.resources, whole: true };
  return shape.itemClasses.length > 0 ? { items: shape.items, ...whole } : whole;
}

/** Returns how many copies fit on the provider when it is empty. */
export function copiesWhenEmpty(schedule: Schedule, demand: Demand): number {
  const { provider, shape } = schedule;
  if (!demand.resources) return provider.kind === 'host' ? 1 : 0;
  if (!shape.covers(demand.resources)) return 0;
  const fits = Object.entries(amountsOn(schedule, demand.resources, demand)).map(([name, amount]) => {
    const items = shape.itemClasses.includes(name) ? (shape.items[name] as string[]).length : 1;
    const each = shape.amountOf(name) / items;
    return amount < each ? items * Math.floor(each / amount) : Math.floor(shape.amountOf(name) / amount);
  });
  return Math.min(...fits);
}

/** Returns how many items an amount takes, and how much of each. Half a GPU is half of one item. */
export function itemsIn(amount: number): { each: number; count: number } {
  return { each: Math.min(UNIT, amount), count: Math.ceil(amount / UNIT) };
}
