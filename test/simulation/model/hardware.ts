import type { Allocation } from '../../../src/model/allocation.ts';
import type { Provider } from '../../../src/model/provider.ts';

export type Share = Pick<Allocation, 'resources' | 'items' | 'numa' | 'whole'>;

export const UNIT = 1000;
const GPUS = ['0', '1', '2', '3'];

/** The names of a class's working items, or undefined if it does not come in items. */
function workingItems({ items, downItems, resources }: Provider, className: string) {
  const all =
    items[className] ?? (className === 'gpu' ? GPUS.slice(0, (resources.gpu ?? 0) / UNIT) : undefined);
  return all?.filter((name) => !downItems[className]?.includes(name));
}

function workingAmount(provider: Provider, className: string) {
  const items = workingItems(provider, className);
  return items ? items.length * UNIT : (provider.resources[className] ?? 0);
}

/** What a slice takes of each class, item, CPU and cell, and how much of that there is. */
function drawsOf(provider: Provider, { resources, items = {}, numa = [] }: Share) {
  const draws: { of: string; amount: number; size: number }[] = [];
  for (const [name, amount] of Object.entries(resources)) {
    draws.push({ of: name, amount, size: workingAmount(provider, name) });
    for (const item of items[name] ?? []) {
      const size = workingItems(provider, name)?.includes(item) ? UNIT : 0;
      draws.push({ of: `${name}/${item}`, amount: Math.min(amount, UNIT), size });
    }
  }
  for (const { cell, cpus, memory } of numa) {
    const has = provider.numa[cell];
    if (memory > 0) draws.push({ of: `cell ${cell}`, amount: memory, size: has?.memory ?? 0 });
    for (const cpu of cpus)
      draws.push({ of: `pin ${cpu}`, amount: 1, size: has?.cpus.includes(cpu) ? 1 : 0 });
  }
  return draws;
}

/** Whether `shares` fit beside `others` at once. What `shares` leave alone may be over already. */
export function fit(provider: Provider, shares: Share[], others: Share[] = []) {
  const all = [...shares, ...others];
  if (shares.length === 0) return true;
  if (all.some(({ whole }) => whole)) return all.length === 1;
  const draws = all.flatMap((share) => drawsOf(provider, share));
  const total = (of: string) => draws.reduce((sum, draw) => sum + (draw.of === of ? draw.amount : 0), 0);
  return shares.flatMap((share) => drawsOf(provider, share)).every(({ of, size }) => total(of) <= size);
}

/** Whether the provider has all that a share was given, and the share names an item for each that it takes. */
export function isIntact(provider: Provider, share: Share) {
  return (
    fit(provider, [share]) &&
    Object.entries(share.resources).every(([name, amount]) => {
      const isNamed =
        share.whole ||
        !workingItems(provider, name) ||
        new Set(share.items?.[name]).size === Math.ceil(amount / UNIT);
      return isNamed && amount <= workingAmount(provider, name);
    })
  );
}

/** A slice with the first items that `hasRoom` for it, or undefined if there are too few. */
export function withItems(provider: Provider, { resources }: Share, hasRoom: (share: Share) => boolean) {
  const items: Record<string, string[]> = {};
  for (const [name, amount] of Object.entries(resources)) {
    const one = (item: string) => ({
      resources: { [name]: Math.min(amount, UNIT) },
      items: { [name]: [item] },
    });
    const free = workingItems(provider, name)?.filter((item) => hasRoom(one(item)));
    if (free && free.length * UNIT < amount) return undefined;
    if (free) items[name] = free.slice(0, Math.ceil(amount / UNIT));
  }
  return { resources, items };
}
