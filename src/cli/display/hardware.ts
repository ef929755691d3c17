import type { Items } from '../../model/allocation.ts';
import { listed } from '../../terminal/text.ts';
import { amountText } from './values.ts';

/** `gpu=0,1 ip=203.0.113.7`, each class cut short after `most` names. */
export function itemsText(items: Items = {}, most = Infinity): string {
  return Object.entries(items)
    .map(([className, names]) => `${className}=${listed(names, most, ',')}`)
    .join(' ');
}

/** As --numa takes it: `0-15,32-47:256Gi`. */
export function cellText({
  cpus,
  memory,
}: {
  readonly cpus: readonly number[];
  readonly memory: number;
}): string {
  const all = new Set(cpus);
  const sorted = cpus.toSorted((a, b) => a - b);
  const lasts = sorted.filter((cpu) => !all.has(cpu + 1));
  const ranges = sorted
    .filter((cpu) => !all.has(cpu - 1))
    .map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`));
  return `${ranges.join(',') || 'no CPUs'}:${amountText('memory', memory)}`;
}
