import type { Demand } from '../../../model/allocation.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import type { ReservationSpec } from '../../../model/lease.ts';
import { GPU } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import { formatAmount, UNIT } from '../../../model/values/amounts.ts';
import { firstDuplicate } from '../../../model/values/lists.ts';
import { itemsIn } from '../../placement/candidates/shares.ts';
import type { View } from '../../state/draft.ts';

/** Whether every provider that has the class gives it out as items. */
function comesInItems({ state: { inventory } }: View, className: string): boolean {
  return inventory.memo(`comes in items ${className}`, () => {
    const holders = inventory.matching().filter(({ shape }) => shape.classes.includes(className));
    return (
      className === GPU ||
      (holders.length > 0 && holders.every(({ shape }) => shape.itemClasses.includes(className)))
    );
  });
}

/** Drops the classes of which nothing is asked. `path` is where the demand's fields are in the request. */
export function checkedDemand<T extends Demand>(view: View, demand: T, path: string): T {
  if (demand.count > BOUNDS.copies)
    throw invalid(`${path}count`, `it may be at most ${BOUNDS.copies} (copies)`);
  if (!demand.resources) {
    if (!demand.proportional) return demand;
    throw invalid(`${path}proportional`, 'it needs resources to be in proportion to, such as {"gpu": 2}');
  }
  const amounts = Object.entries(demand.resources).filter(([, amount]) => amount > 0);
  if (amounts.length === 0) {
    throw invalid(
      `${path}resources`,
      'it asks for nothing; give an amount above 0, or leave it out to take whole hosts',
    );
  }
  for (const [name, amount] of amounts) {
    if (amount <= UNIT || amount % UNIT === 0 || !comesInItems(view, name)) continue;
    throw invalid(
      `${path}resources.${name}`,
      `${formatAmount(name, amount)} would split an item; ask for a whole number, or for less than 1`,
    );
  }
  return { ...demand, resources: Object.fromEntries(amounts) };
}

/** Named items that `resources` leaves out are shared evenly between the copies. */
function withNamedAmounts<T extends ReservationSpec>(spec: T): T {
  const named = Object.entries(spec.items ?? {}).filter(([, names]) => names.length > 0);
  if (named.length === 0) return spec;
  const amounts = named.map(([className, names]) => [className, Math.ceil(names.length / spec.count) * UNIT]);
  return { ...spec, resources: { ...Object.fromEntries(amounts), ...spec.resources } };
}

function checkItems({ items = {}, resources = {}, count }: ReservationSpec, path: string): void {
  for (const [className, names] of Object.entries(items)) {
    const repeat = firstDuplicate(names);
    const most =
      count * itemsIn(Object.hasOwn(resources, className) ? (resources[className] as number) : 0).count;
    if (repeat !== undefined)
      throw invalid(`${path}items.${className}`, `${JSON.stringify(repeat)} is named twice; keep one`);
    if (names.length <= most) continue;
    throw invalid(
      `${path}items.${className}`,
      `it names ${names.length}, and the copies take ${most}; raise resources or count`,
    );
  }
}

function checkSpread(
  { together, apart, standby, numa, resources, proportional }: ReservationSpec,
  path: string,
): void {
  if (together !== undefined && together === apart) {
    throw invalid(`${path}apart`, `copies cannot be both together and apart by ${together}; drop one`);
  }
  if (together === 'host' && standby)
    throw invalid(`${path}standby`, 'a standby is on another host, so drop together: "host"');
  if (numa && resources && !proportional && !('cpu' in resources || 'memory' in resources)) {
    throw invalid(`${path}numa`, 'there is nothing to pin; ask for cpu or memory, or set proportional');
  }
}

/** Refuses assignees who are unknown or disabled. Those who were assigned before need no new look. */
export function checkAssignees({ state }: View, users: readonly string[], path: string): void {
  const unknown = users.find((name) => state.records.users.get(name)?.disabled !== false);
  if (unknown === undefined) return;
  throw invalid(
    `${path}assignTo`,
    `there is no active user ${JSON.stringify(unknown)}; ask an administrator to add them`,
  );
}

/** A reservation whose fields agree with each other. */
export function checkedTerms<T extends ReservationSpec>(view: View, given: T, path: string): T {
  const spec = checkedDemand(view, withNamedAmounts(given), path);
  const { count, minCount = count, assignTo } = spec;
  if (minCount > count) throw invalid(`${path}minCount`, `it is above count, ${count}; lower it`);
  if (assignTo && assignTo.length !== count) {
    throw invalid(
      `${path}assignTo`,
      `it names ${assignTo.length} user(s), and count is ${count}; give one for each copy`,
    );
  }
  checkItems(spec, path);
  checkSpread(spec, path);
  return spec;
}
