import type { Items } from '../../../model/allocation.ts';
import { BOUNDS, pastBound } from '../../../model/bounds.ts';
import { GPU, itemNamesOf, itemsOf, type Provider } from '../../../model/provider.ts';
import { invalid } from '../../../model/refusal.ts';
import { formatAmount, isByteClass, type Resources, UNIT } from '../../../model/values/amounts.ts';
import { firstDuplicate, sumBy } from '../../../model/values/lists.ts';
import type { MapPatch } from '../../../model/values/patch.ts';

/**
 * The fields of a request that describe hardware. Those that are given must agree with each other, and the
 * rest are derived.
 */
export interface GivenHardware {
  readonly resources?: MapPatch<number> | undefined;
  readonly downItems?: MapPatch<readonly string[]> | null | undefined;
  readonly numa?: unknown;
}

function withoutEmpty(items: Items): Items {
  return Object.fromEntries(Object.entries(items).filter(([, names]) => names.length > 0));
}

function countedResources({ name, resources, items }: Provider, given: GivenHardware): Resources {
  const counted = Object.entries(items).map(([className, names]) => {
    const path = `items.${className}`;
    const repeat = firstDuplicate(names);
    const amount =
      given.resources && Object.hasOwn(given.resources, className) ? given.resources[className] : undefined;
    if (isByteClass(className)) throw invalid(path, `${className} is counted in bytes, so it has no items`);
    if (repeat !== undefined)
      throw invalid(path, `${name} names ${JSON.stringify(repeat)} twice; keep one`, {
        kind: 'repeated',
        item: repeat,
      });
    if (amount !== undefined && amount !== names.length * UNIT) {
      throw invalid(
        `resources.${className}`,
        `${name} names ${names.length} in ${path}, which gives the amount; change the items`,
        { kind: 'named-items', class: className, count: names.length },
      );
    }
    return [className, names.length * UNIT] as const;
  });
  const amounts = Object.entries({ ...resources, ...Object.fromEntries(counted) }).filter(
    ([, amount]) => amount > 0,
  );
  if (amounts.length > BOUNDS.classesPerProvider) {
    throw invalid(
      'resources',
      `${name} may have at most ${BOUNDS.classesPerProvider} classes (classesPerProvider)`,
      pastBound('classesPerProvider'),
    );
  }
  return Object.fromEntries(amounts);
}

function checkGpus({ name, resources }: Provider): void {
  const gpus = (resources[GPU] ?? 0) / UNIT;
  if (Number.isInteger(gpus) && gpus <= BOUNDS.itemsPerClass) return;
  throw invalid(
    `resources.${GPU}`,
    `${name} must have a whole number of GPUs, at most ${BOUNDS.itemsPerClass} (itemsPerClass)`,
    pastBound('itemsPerClass'),
  );
}

/** Forgets the broken items that the provider no longer has. */
function knownDownItems(provider: Provider, given: GivenHardware): Items {
  if (Object.keys(provider.downItems).length === 0) return provider.downItems;
  const items = itemsOf(provider);
  const known = Object.entries(provider.downItems).map(([className, names]) => {
    const all = new Set(itemNamesOf(items, className));
    const unknown = names.find((name) => !all.has(name));
    if (unknown !== undefined && given.downItems && Object.hasOwn(given.downItems, className)) {
      const some = all.size > 0 ? `such as ${JSON.stringify([...all][0])}` : 'of which it has none';
      throw invalid(
        `downItems.${className}`,
        `${provider.name} has no item ${JSON.stringify(unknown)}; name its ${className} items, ${some}`,
        { kind: 'unknown-item', item: unknown },
      );
    }
    return [className, [...new Set(names)].filter((name) => all.has(name))];
  });
  return withoutEmpty(Object.fromEntries(known));
}

function checkCells({ name, numa, resources }: Provider): void {
  const cpus = numa.flatMap((cell) => cell.cpus);
  const repeat = firstDuplicate(cpus);
  if (repeat !== undefined)
    throw invalid('numa', `${name} lists CPU ${repeat} twice; keep it in one cell`, {
      kind: 'repeated',
      item: `CPU ${repeat}`,
    });
  for (const [className, amount] of [
    ['cpu', cpus.length * UNIT],
    ['memory', sumBy(numa, ({ memory }) => memory)],
  ] as const) {
    const [inCells, declared] = [amount, resources[className] ?? 0];
    if (inCells <= declared) continue;
    throw invalid(
      'numa',
      `the cells of ${name} hold ${formatAmount(className, inCells)} ${className}, and its resources only ${formatAmount(className, declared)}; correct one`,
      { kind: 'cells-too-large', class: className },
    );
  }
}

/** Returns the provider with its amounts, items and NUMA cells in agreement, or refuses. */
export function checkedHardware(wanted: Provider, given: GivenHardware): Provider {
  const counted = {
    ...wanted,
    resources: countedResources(wanted, given),
    items: withoutEmpty(wanted.items),
  };
  checkGpus(counted);
  if (given.numa !== undefined) checkCells(counted);
  if (counted.attachedTo !== null && counted.kind !== 'pool') {
    throw invalid(
      'attachedTo',
      `${counted.name} is a host, and only a pool is attached to hosts; set its kind to "pool"`,
    );
  }
  return { ...counted, downItems: knownDownItems(counted, given) };
}
