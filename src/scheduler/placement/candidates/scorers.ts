import { isByteClass, UNIT } from '../../../model/values/amounts.ts';
import { groupBy, sumBy } from '../../../model/values/lists.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Need } from './need.ts';
import { BASIC_CLASSES } from './shares.ts';

/**
 * Scores a provider for a need, and lower is better. A scorer may use which classes are asked for, but not
 * their amounts or any booking, because its result is cached.
 */
export type ProviderScorer = (schedule: Schedule, need: Need, inventory: Inventory) => number;

/** The label that tells one kind of hardware from another. */
const MODEL_LABEL = 'model';

function askedClasses({ resources }: Need): string[] {
  return Object.keys(resources ?? {});
}

/**
 * Returns a scorer that gives 2 to a provider that matches `avoid`, plus 1 if it does not match `prefer`. The
 * selectors are looked up once, because a long one is slow to find in the cache.
 */
export function preferenceFor({ prefer, avoid }: Need, inventory: Inventory): (schedule: Schedule) => number {
  const preferred = prefer === undefined ? undefined : inventory.matchingSet(prefer);
  const avoided = avoid === undefined ? undefined : inventory.matchingSet(avoid);
  return (schedule) =>
    2 * Number(avoided?.has(schedule) === true) + Number(preferred?.has(schedule) === false);
}

/**
 * Scores what the copy would waste: the units of special classes that it does not use, plus 1 for a host over
 * a pool.
 */
export const scarcity: ProviderScorer = ({ shape, provider }, need) => {
  const unused = shape.classes.filter(
    (name) => !BASIC_CLASSES.includes(name) && !askedClasses(need).includes(name),
  );
  if (provider.kind === 'pool') return 0;
  return 1 + sumBy(unused, (name) => (isByteClass(name) ? 1 : shape.amountOf(name) / UNIT));
};

/** Puts the project's own providers first, then those without an owner, then those of other projects. */
export const ownership: ProviderScorer = ({ provider: { owner } }, { access }) =>
  owner === null ? 1 : owner === access?.owner ? 0 : 2;

/** Puts common models first, which keeps rare ones for leases that ask for them. */
export const rarity: ProviderScorer = ({ provider }, _need, inventory) => {
  const model = provider.labels[MODEL_LABEL];
  if (model === undefined) return 0;
  const byModel = inventory.memo('by model', () =>
    groupBy(inventory.matching(), (schedule) => schedule.provider.labels[MODEL_LABEL]),
  );
  return 1 / (byModel.get(model)?.length ?? 1);
};

/** Puts small providers first, measured in the class that matters most to the need. */
export const size: ProviderScorer = ({ shape }, need) => {
  const asked = askedClasses(need);
  return shape.amountOf(asked.find((name) => !BASIC_CLASSES.includes(name)) ?? asked[0] ?? 'cpu');
};
