import type { Items } from '../../model/allocation.ts';
import { itemNamesOf } from '../../model/provider.ts';
import { type Resources, UNIT } from '../../model/values/amounts.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { readyFrom } from '../preemption/readiness.ts';
import { partOf } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { type Ask, endOn } from './ask.ts';
import { combinations } from './combinations.ts';
import type { Trial } from './trial.ts';

/** How much of each item, and how many items, an amount takes. */
export function itemsIn(amount: number): { each: number; count: number } {
  return { each: Math.min(UNIT, amount), count: Math.ceil(amount / UNIT) };
}

/** Items that no job delays or borrows come first; a fraction goes in the fullest item that has room. */
function bestFirst(
  trial: Trial,
  ask: Ask,
  schedule: Schedule,
  className: string,
  each: number,
  names: Iterable<string>,
): string[] {
  const end = endOn(ask, schedule);
  return sortedBy(names, (name) => {
    const part = partOf.item(className, name);
    const load = schedule.shape.none().addPart(part, each);
    return [
      readyFrom(trial.view.now, schedule, ask.start, end, load),
      Number(!schedule.shape.fitsBeside(load, schedule.lent)),
      schedule.booked.freeOf(part, ask.start, end),
    ];
  });
}

function* choicesOf(
  trial: Trial,
  ask: Ask,
  schedule: Schedule,
  className: string,
  amount: number,
): Generator<string[]> {
  const { each, count } = itemsIn(amount);
  const end = endOn(ask, schedule);
  const isFree = (name: string): boolean =>
    schedule.booked.firstPartClash(partOf.item(className, name), ask.start, end, each) === Infinity;
  const named = new Set(itemNamesOf(ask.items, className));
  if (![...named].every(isFree)) return;
  const free = trial.scan(
    itemNamesOf(schedule.shape.items, className),
    (name) => !named.has(name) && isFree(name),
  );
  const areAlike = each === UNIT && schedule.loans.size === 0;
  const ranked = areAlike ? free : bestFirst(trial, ask, schedule, className, each, free);
  for (const rest of combinations(ranked, count - named.size)) yield [...named, ...rest];
}

/** Every choice of free items for a slice, the best first. One that takes no items has one choice: undefined. */
export function* itemChoices(
  trial: Trial,
  ask: Ask,
  schedule: Schedule,
  resources: Resources,
  classes = schedule.shape.itemClasses.filter((name) => Object.hasOwn(resources, name)),
): Generator<Items | undefined> {
  const [className, ...others] = classes;
  if (className === undefined) return yield undefined;
  for (const names of choicesOf(trial, ask, schedule, className, resources[className] as number)) {
    let isFeasible = false;
    for (const rest of itemChoices(trial, ask, schedule, resources, others)) {
      isFeasible = true;
      yield { [className]: names, ...rest };
    }
    if (!isFeasible) return;
  }
}
