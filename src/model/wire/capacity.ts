import { z } from 'zod';
import { plainAmount } from '../amounts.ts';
import { BOUNDS } from '../bounds.ts';
import { HOSTS } from '../limit.ts';
import type { Split } from '../usage.ts';
import { rangeFields, rangeOf } from './calendar.ts';
import * as field from './fields.ts';
import { className } from './names.ts';

export const capacityQuery = z
  .strictObject({
    ...rangeFields,
    from: rangeFields.from.describe('Default: a week before `to`.'),
    to: rangeFields.to.describe('Default `now`.'),
    class: z.literal(HOSTS).or(className).default(HOSTS).describe('A class of resource, or `hosts`.'),
    step: field
      .duration(1, BOUNDS.horizonSeconds, 'horizon')
      .optional()
      .describe('The length of a bucket. Default: a hundredth of the range.'),
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const splitFields = {
  leased: z.number().describe('Held by leases, or booked. What a lease lends stays leased.'),
  lent: z.number().describe('Held by jobs outside any lease.'),
  idle: z.number().describe('The rest.'),
};

const splitSchema = z.object(splitFields);

export const capacitySchema = z
  .object({
    class: z.string(),
    now: field.instantReply,
    present: z.record(z.string(), splitSchema).describe('The split now, for `hosts` and each class.'),
    buckets: z
      .array(z.object({ start: field.instantReply, end: field.instantReply, ...splitFields }))
      .describe('The mean split of `class` in each. The bucket that holds `now` is cut in two there.'),
  })
  .meta({ id: 'Capacity' });

export type CapacityQuery = z.input<typeof capacityQuery>;
export type CapacityReply = z.infer<typeof capacitySchema>;
export type SplitReply = z.infer<typeof splitSchema>;

export function splitReply(name: string, { leased, lent, idle }: Split): SplitReply {
  const plain = (amount: number): number => plainAmount(name, Math.max(0, Math.round(amount)));
  return { leased: plain(leased), lent: plain(lent), idle: plain(idle) };
}
