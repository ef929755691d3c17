// Converts a provider's items and NUMA cells to and from the rows of its form.
import type { Provider, ProviderPatchRequest } from '../../../client/index.ts';
import { BOUNDS } from '../../../model/bounds.ts';
import { isSame } from '../../../model/values/patch.ts';
import { quantityText } from '../../format/amounts.ts';
import { atField, Mistake } from '../../format/causes.ts';
import { type Pair, patchOf } from '../components/form-values.ts';

export interface HardwareValues {
  /** A class, and the names of its items. */
  readonly items: readonly Pair[];
  readonly downItems: readonly Pair[];
  /** A cell's CPUs, and its memory. */
  readonly numa: readonly Pair[];
}

function itemPairs(items: Provider['items'] = {}): Pair[] {
  return Object.entries(items).map(([className, names]) => [className, names.join(', ')]);
}

/** Writes numbers as ranges: `0-3,8`. */
function rangesText(cpus: readonly number[]): string {
  const marks = cpus.map((cpu, index) => {
    if (cpus[index - 1] !== cpu - 1) return `,${cpu}`;
    return cpus[index + 1] === cpu + 1 ? '' : `-${cpu}`;
  });
  return marks.join('').slice(1);
}

function readRanges(typed: string): number[] {
  return typed.split(',').flatMap((range) => {
    const [, first, last = first] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(range) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length >= 1 && length <= BOUNDS.cpusPerCell)
      return Array.from({ length }, (_, step) => Number(first) + step);
    throw new Mistake('numa', `“${typed}” is not a list of CPUs. Write it like “0-15,32-47”`);
  });
}

export function hardwareValuesOf(provider: Provider | undefined): HardwareValues {
  return {
    items: itemPairs(provider?.items),
    downItems: itemPairs(provider?.downItems),
    numa: provider?.numa.map(({ cpus, memory }) => [rangesText(cpus), quantityText('memory', memory)]) ?? [],
  };
}

/** Returns only what was edited. The form shows rounded memory, so a cell that was not edited keeps its own. */
export function hardwarePatch(
  stored: Provider,
  after: HardwareValues,
): Pick<ProviderPatchRequest, keyof HardwareValues> {
  const before = hardwareValuesOf(stored);
  const namesPatch = (path: 'items' | 'downItems'): Record<string, string[] | null> | undefined => {
    const edited = Object.entries(atField(path, () => patchOf(before[path], after[path])));
    const namesIn = (typed: string): string[] =>
      typed
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean);
    return edited.length > 0
      ? Object.fromEntries(edited.map(([name, typed]) => [name, typed ? namesIn(typed) : null]))
      : undefined;
  };
  const cells = after.numa
    .filter((pair) => pair.join('').trim() !== '')
    .map(([cpus, memory]) => ({
      cpus: readRanges(cpus),
      memory: stored.numa[before.numa.findIndex((pair) => isSame(pair, [cpus, memory]))]?.memory ?? memory,
    }));
  return {
    items: namesPatch('items'),
    downItems: namesPatch('downItems'),
    numa: isSame(before.numa, after.numa) ? undefined : cells,
  };
}
