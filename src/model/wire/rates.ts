import { z } from 'zod';
import { HOSTS } from '../limit.ts';
import { NO_RATES } from '../rates.ts';
import type { Setting } from '../settings.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { className } from './names.ts';

/** With this bound, no sum of costs is too large for a number. */
const HIGHEST_PRICE = 1e12;
const CURRENCY_LENGTH = 16;

const price = z
  .number('write a price as a number, such as 2.5')
  .min(0, 'it is negative; a price is 0 or more')
  .max(HIGHEST_PRICE, `it may be at most ${HIGHEST_PRICE}; choose a larger unit as the currency`);

const rateFields = {
  where: field.selector.optional().describe('The providers that it is for. Default: all.'),
  class: z.literal(HOSTS).or(className).describe('A class of resource, or `hosts` for whole hosts.'),
  leased: price.describe('For a resource-hour of a lease. For memory, disk and storage, a byte-hour.'),
  borrowed: price.describe('For a resource-hour of a job outside any lease.'),
};

export const ratesRequest = z
  .strictObject({
    currency: z
      .string()
      .max(CURRENCY_LENGTH, `it may have at most ${CURRENCY_LENGTH} characters; use a code such as EUR`)
      .regex(/^[\p{L}\p{Sc}][\p{L}\p{N}\p{Sc} _-]*$/u, 'write a code or a word, such as EUR or credits')
      .nullable(),
    items: listOf(z.strictObject(rateFields), 'rates').describe('The first that matches counts.'),
    reason: field.reason,
  })
  .refine(({ currency, items }) => currency !== null || items.length === 0, {
    path: ['currency'],
    message: 'rates need a currency, such as EUR or credits',
  });

export const ratesSchema = z
  .object({
    currency: z.string().nullable().describe('Null if the site has no rates.'),
    items: z.array(z.object(rateFields)).readonly(),
    version: z.int(),
  })
  .meta({ id: 'Rates' });

export type RatesRequest = z.input<typeof ratesRequest>;
export type RatesReply = z.infer<typeof ratesSchema>;
export type RateReply = RatesReply['items'][number];

export function ratesReply(setting: Setting<'rates'> | undefined): RatesReply {
  const { currency, items } = setting?.value ?? NO_RATES;
  return { currency, items, version: setting?.version ?? 0 };
}

/** Rounds a cost to six decimals. Cents would be too coarse for a sum of many short jobs. */
export function costReply(cost: number): number {
  return Number(cost.toFixed(6));
}
