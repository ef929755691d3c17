// Formats amounts of resources, such as `8 GPUs, 512 GiB memory`.
import type { Labels } from '../../client/index.ts';
import type { Totals } from '../../importers/entry.ts';
import { formatAmount, isByteClass } from '../../model/values/amounts.ts';
import { capitalised, countText, numberText } from './text.ts';

export const GIB = 2 ** 30;

/** Amounts by resource class, as plain numbers, which is how the API returns them. */
export type Amounts = Readonly<Record<string, number>>;

/** The nouns of the common classes, in the order in which people usually list them. */
const NOUNS = new Map<string, readonly [one: string, many: string]>([
  ['hosts', ['host', 'hosts']],
  ['gpu', ['GPU', 'GPUs']],
  ['cpu', ['CPU', 'CPUs']],
  ['memory', ['memory', 'memory']],
  ['ip', ['IP address', 'IP addresses']],
]);

export function amountIn(amounts: Amounts, className: string): number {
  return Object.hasOwn(amounts, className) ? (amounts[className] ?? 0) : 0;
}

/** Sorts the common classes first, and the rest by name. */
export function inClassOrder(names: Iterable<string>): string[] {
  const given = new Set(names);
  return [
    ...[...NOUNS.keys()].filter((name) => given.has(name)),
    ...[...given].filter((name) => !NOUNS.has(name)).sort(),
  ];
}

/** Formats a class as a heading: `GPUs`, `Memory`. */
export function classTitle(className: string): string {
  return capitalised(NOUNS.get(className)?.[1] ?? className);
}

/** Formats an amount without its class: `8`, `512 GiB`. */
export function quantityText(className: string, amount: number): string {
  return isByteClass(className)
    ? formatAmount(className, amount).replace(/(\wi)?B?$/, (unit, prefix = '') => unit && ` ${prefix}B`)
    : numberText(amount);
}

/** Formats an amount with its class: `8 GPUs`, `512 GiB memory`. */
export function amountText(className: string, amount: number): string {
  const [one, many] = NOUNS.get(className) ?? [className, className];
  return isByteClass(className)
    ? `${quantityText(className, amount)} ${className}`
    : countText(amount, one, many);
}

/** Formats several amounts: `8 GPUs, 64 CPUs, 512 GiB memory`. */
export function amountsText(amounts: Amounts): string {
  return inClassOrder(Object.keys(amounts))
    .map((name) => amountText(name, amountIn(amounts, name)))
    .join(', ');
}

/** Formats what a reservation or a job asks for: `2 whole hosts`, `4 × 8 CPUs, 32 GiB memory`. */
export function demandText({ count, resources }: { count: number; resources?: Amounts | undefined }): string {
  if (!resources) return countText(count, 'whole host');
  return count === 1 ? amountsText(resources) : `${numberText(count)} × ${amountsText(resources)}`;
}

export function findClass({ classes }: Labels, name: string): Labels['classes'][number] | undefined {
  return classes.find((each) => each.name === name);
}

/** Summarises an inventory: `16 hosts and 1 pool, with 128 GPUs, 8 TiB memory`. */
export function inventoryText({ hosts, pools, resources }: Totals): string {
  const kinds = [hosts > 0 && countText(hosts, 'host'), pools > 0 && countText(pools, 'pool')].filter(
    Boolean,
  );
  return [kinds.join(' and '), amountsText(resources)].filter(Boolean).join(', with ');
}
