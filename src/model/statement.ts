// What the command line and the page share to show money: sums of usage, costs as text, and edits of the rates.
import type { Rate } from './rates.ts';
import { ParseError } from './refusal.ts';
import { USAGE_MEASURES, type UsageKey } from './usage.ts';
import { isByteClass } from './values/amounts.ts';
import { groupBy, sumBy } from './values/lists.ts';
import { quote } from './values/quoting.ts';
import type { LabelValue } from './values/selectors.ts';

const SUMMED = [...USAGE_MEASURES, 'cost'] as const;

type Summable = Record<(typeof SUMMED)[number], number> & { readonly [Key in UsageKey]?: LabelValue | null };

/** Sums the items that agree on `keys`, sorted by them. In each result, only those keys and the sums have meaning. */
export function summed<Item extends Summable>(items: readonly Item[], keys: readonly UsageKey[]): Item[] {
  const groups = groupBy(items, (item) => keys.map((key) => item[key] ?? '').join('\0'));
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => ({
      ...(group[0] as Item),
      ...Object.fromEntries(
        SUMMED.map((name) => [name, Number(sumBy(group, (item) => item[name]).toFixed(6))]),
      ),
    }));
}

const CENTS = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const PRICE = new Intl.NumberFormat('en', { maximumSignificantDigits: 12, useGrouping: false });

/** Formats a cost, such as `1,204.50 EUR`. */
export function moneyText(cost: number, currency: string | null = null): string {
  const amount = cost > 0 && cost < 0.005 ? '<0.01' : CENTS.format(cost);
  return currency === null ? amount : `${amount} ${currency}`;
}

interface Priced {
  readonly cost: number | null;
  readonly currency: string | null;
  readonly hourlyCost: number;
}

/** Says what a lease, job or forecast costs. It returns null if no rates apply to it. */
export function costText({ cost, currency, hourlyCost }: Priced): string | null {
  if (!currency) return null;
  const hourly = `${moneyText(hourlyCost, currency)} an hour`;
  if (cost === null) return hourly;
  return moneyText(cost, currency) + (hourlyCost > 0 ? `, at ${hourly}` : '');
}

/** The API prices a byte-hour, which is too small for people. They give and see the price of a GiB-hour. */
function unitsPriced(className: string): number {
  return isByteClass(className) ? 2 ** 30 : 1;
}

export function pricedUnitText(className: string): string {
  return `${isByteClass(className) ? 'GiB' : className === 'hosts' ? 'host' : className}-hour`;
}

export function priceText(className: string, price: number): string {
  return PRICE.format(price * unitsPriced(className));
}

export function parsePrice(className: string, text: string): number {
  if (/^(?:\d+\.?\d*|\.\d+)$/.test(text.trim())) return Number(text) / unitsPriced(className);
  throw new ParseError(
    `${quote(text)} is not a price; write a number such as 2.50, with a point and no currency`,
  );
}

export function isSameRate(a: Pick<Rate, 'class' | 'where'>, b: Pick<Rate, 'class' | 'where'>): boolean {
  return a.class === b.class && (a.where ?? '') === (b.where ?? '');
}

/**
 * Replaces the rate that has the same class and selector, or adds it. The first match counts, so a new rate goes
 * before the one that its class has for all providers.
 */
export function withRate(items: readonly Rate[], rate: Rate): Rate[] {
  const same = items.findIndex((item) => isSameRate(item, rate));
  if (same >= 0) return items.with(same, rate);
  const general = items.findIndex((item) => isSameRate(item, { class: rate.class }));
  return items.toSpliced(general < 0 ? items.length : general, 0, rate);
}
