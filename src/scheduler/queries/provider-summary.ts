import { BOUNDS } from '../../model/bounds.ts';
import type { Provider } from '../../model/provider.ts';
import { compareNaturally } from '../../model/values/lists.ts';
import type { Inventory } from '../state/inventory.ts';

interface Count {
  hosts: number;
  pools: number;
}

interface LabelSummary extends Count {
  readonly key: string;
  /** How many values the label has, including those that are not listed. */
  readonly distinct: number;
  readonly values: readonly (Count & { readonly value: string })[];
}

/** Amounts are in their integer form. */
interface ClassSummary extends Count {
  readonly name: string;
  total: number;
  largest: number;
}

interface ProviderSummary extends Count {
  readonly labels: readonly LabelSummary[];
  readonly classes: readonly ClassSummary[];
}

function entryOf<T>(map: Map<string, T>, key: string, create: () => T): T {
  const entry = map.get(key) ?? create();
  map.set(key, entry);
  return entry;
}

function countIn(count: Count, { kind }: Provider): void {
  count[kind === 'host' ? 'hosts' : 'pools']++;
}

/** Returns the entries that the most providers have, in natural order. */
function commonest<T extends Count>(entries: Map<string, T>, most: number): [string, T][] {
  return [...entries]
    .sort(([, a], [, b]) => b.hosts + b.pools - a.hosts - a.pools)
    .slice(0, most)
    .sort(([a], [b]) => compareNaturally(a, b));
}

function labelsOf(providers: readonly Provider[]): LabelSummary[] {
  const labels = new Map<string, Count & { values: Map<string, Count> }>();
  for (const provider of providers) {
    for (const [key, value] of Object.entries(provider.labels)) {
      // A selector reads these keys from the provider itself, so such a label can select nothing.
      if (key === 'name' || Object.hasOwn(provider.resources, key)) continue;
      const label = entryOf(labels, key, () => ({ hosts: 0, pools: 0, values: new Map() }));
      countIn(label, provider);
      countIn(
        entryOf(label.values, String(value), () => ({ hosts: 0, pools: 0 })),
        provider,
      );
    }
  }
  return commonest(labels, BOUNDS.listedKeys).map(([key, { hosts, pools, values }]) => ({
    key,
    hosts,
    pools,
    distinct: values.size,
    values: commonest(values, BOUNDS.listedValues).map(([value, count]) => ({ value, ...count })),
  }));
}

function classesOf(providers: readonly Provider[]): ClassSummary[] {
  const classes = new Map<string, ClassSummary>();
  for (const provider of providers) {
    for (const [name, amount] of Object.entries(provider.resources)) {
      const entry = entryOf(classes, name, () => ({ name, hosts: 0, pools: 0, total: 0, largest: 0 }));
      countIn(entry, provider);
      entry.total += amount;
      entry.largest = Math.max(entry.largest, amount);
    }
  }
  return commonest(classes, BOUNDS.listedKeys).map(([, entry]) => entry);
}

/** Summarizes the labels and classes of the matching providers, whatever their status. */
export function summarizeProviders(inventory: Inventory, where = ''): ProviderSummary {
  return inventory.memo(`census ${where}`, () => {
    const providers = inventory.matching(where).map(({ provider }) => provider);
    const hosts = providers.filter(({ kind }) => kind === 'host').length;
    return {
      hosts,
      pools: providers.length - hosts,
      labels: labelsOf(providers),
      classes: classesOf(providers),
    };
  });
}
