import { isByteClass, UNIT } from '../../../model/values/amounts.ts';
import { groupBy, sumBy } from '../../../model/values/lists.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Need } from './need.ts';
import { BASIC_CLASSES } from './shares.ts';

/** Looks at the provider alone, and at which classes are asked for but not their amounts. Lower is better. */
export type ProviderScorer = (schedule: Schedule, need: Need, inventory: Inventory) => number;

/** The label that tells one kind of hardware from another. */
const MODEL_LABEL = 'model';

function askedClasses({ resources }: Need): string[] {
  return Object.keys(resources ?? {});
}

/** To be avoided counts for more than to be preferred. */
export const preference: ProviderScorer = (schedule, { prefer, avoid }, inventory) =>
  2 * Number(avoid !== undefined && inventory.matchingSet(avoid).has(schedule)) +
  Number(prefer !== undefined && !inventory.matchingSet(prefer).has(schedule));

/** What the copy would strand: units of special classes that it does not use, and a host where a pool would do. */
export const scarcity: ProviderScorer = ({ shape, provider }, need) => {
  const unused = shape.classes.filter(
    (name) => !BASIC_CLASSES.includes(name) && !askedClasses(need).includes(name),
  );
  if (provider.kind === 'pool') return 0;
  return 1 + sumBy(unused, (name) => (isByteClass(name) ? 1 : shape.amountOf(name) / UNIT));
};

/** Its project's own providers, then those that nobody owns, then those where it is a guest. */
export const ownership: ProviderScorer = ({ provider: { owner } }, { access }) =>
  owner === null ? 1 : owner === access?.owner ? 0 : 2;

/** The fewer hosts of its model there are, the more it is kept for those who request for that model. */
export const rarity: ProviderScorer = ({ provider }, _need, inventory) => {
  const model = provider.labels[MODEL_LABEL];
  if (model === undefined) return 0;
  const byModel = inventory.memo('by model', () =>
    groupBy(inventory.matching(), (schedule) => schedule.provider.labels[MODEL_LABEL]),
  );
  return 1 / (byModel.get(model)?.length ?? 1);
};

/** The smallest provider that will do, by the class that matters most. */
export const size: ProviderScorer = ({ shape }, need) => {
  const asked = askedClasses(need);
  return shape.amountOf(asked.find((name) => !BASIC_CLASSES.includes(name)) ?? asked[0] ?? 'cpu');
};
