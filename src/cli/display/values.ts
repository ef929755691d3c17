import type { Allocation } from '../../client/index.ts';
import type { Items } from '../../model/allocation.ts';
import { formatDuration, parseDuration } from '../../model/time/durations.ts';
import { formatAmount, isByteClass } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import { type Labels, quoteValue } from '../../model/values/selectors.ts';
import { counted, listed } from '../../terminal/text.ts';

const SHORT_ID_LENGTH = 8;

export interface Named {
  readonly id: string;
  readonly name: string | null;
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

/** Returns a name and short id such as `pretrain (3f9c2a1b)`, or the short id alone if there is no name. */
export function titleOf({ id, name }: Named): string {
  return name === null ? shortId(id) : `${name} (${shortId(id)})`;
}

const USUAL_CLASSES = ['hosts', 'cpu', 'memory', 'gpu'];

/** Amounts by resource class, as plain numbers, the way the API's replies give them. */
export type Amounts = Readonly<Record<string, number>>;

interface Demand {
  readonly count: number;
  readonly resources?: Amounts | undefined;
  readonly proportional?: boolean | undefined;
  readonly where?: string | undefined;
}

export function amountIn(amounts: Amounts, className: string): number {
  return Object.hasOwn(amounts, className) ? (amounts[className] ?? 0) : 0;
}

/** Returns every class in any of the maps: first the usual ones, then the rest by name. */
export function classesIn(maps: readonly Amounts[]): string[] {
  const names = new Set(maps.flatMap((amounts) => Object.keys(amounts)));
  return [
    ...USUAL_CLASSES.filter((name) => names.has(name)),
    ...[...names].filter((name) => !USUAL_CLASSES.includes(name)).sort(),
  ];
}

export function amountText(className: string, amount: number): string {
  return isByteClass(className) ? formatAmount(className, amount) : amount.toLocaleString('en-US');
}

export function amountsText(amounts: Amounts): string {
  return classesIn([amounts])
    .map((name) => `${name}=${amountText(name, amountIn(amounts, name)).replaceAll(',', '')}`)
    .join(',');
}

export function labelsText(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${quoteValue(value)}`)
    .join(',');
}

/** Formats an ISO 8601 duration. The text is empty if the duration is absent or zero. */
export function durationText(iso: string | null): string {
  const seconds = iso === null ? 0 : parseDuration(iso);
  return seconds === 0 ? '' : formatDuration(seconds);
}

/** Writes a demand as --reserve takes it, such as `2 hosts where model=H100` or `4 x cpu=8,memory=32Gi`. */
export function demandText({ count, resources, proportional, where }: Demand): string {
  const copies = count === 1 ? '' : `${count} x `;
  const what = resources ? copies + amountsText(resources) : counted(count, 'host');
  return [what, proportional && 'proportional', where && `where ${where}`].filter(Boolean).join(' ');
}

/** Names the first `most` providers of the allocations, as in `gpu1 (x2), gpu2`. */
export function placesText(allocations: readonly Allocation[], most: number): string {
  const places = [...groupBy(allocations, ({ provider }) => provider)].map(([provider, { length }]) =>
    length === 1 ? provider : `${provider} (x${length})`,
  );
  return listed(places, most);
}

/** Formats resource-hours to two decimals. */
export function hoursText(className: string, hours: number): string {
  return amountText(className, Number(hours.toFixed(2)));
}

/** Writes items such as `gpu=0,1 ip=203.0.113.7`, with at most `most` names for each class. */
export function itemsText(items: Items = {}, most = Infinity): string {
  return Object.entries(items)
    .map(([className, names]) => `${className}=${listed(names, most, ',')}`)
    .join(' ');
}

/** Writes a NUMA cell as --numa takes it, such as `0-15,32-47:256Gi`. */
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
