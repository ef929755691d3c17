import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { HOSTS } from '../limit.ts';
import type { CapacitySplit, UsageRow, UsageSplit } from '../usage.ts';
import { plainAmount } from '../values/amounts.ts';
import { rangeFields, rangeOf } from './calendar.ts';
import * as field from './fields.ts';
import { accountName, className, labelKey } from './names.ts';
import { costReply } from './rates.ts';

/** The fields that choose what a report covers. */
export const reportFields = {
  ...rangeFields,
  from: rangeFields.from.describe('Default: 30 days before `to`.'),
  to: rangeFields.to.describe('Default `now`.'),
  project: accountName.optional(),
};

export const usageQuery = z
  .strictObject({
    ...reportFields,
    providerLabel: labelKey
      .optional()
      .describe('Splits the items by this label of the provider, such as `model`.'),
    label: labelKey
      .optional()
      .describe('Splits the items by this label of the lease or job, such as `grant`.'),
    format: z.enum(['json', 'csv']).optional().describe('Default: as `Accept` says, or else JSON.'),
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const labelValue = z.union([z.string(), z.number(), z.boolean()]).nullable().optional();

const usageItemSchema = z.object({
  project: z.string(),
  user: z.string().nullable().describe("Null for a token that is nobody's."),
  class: z.string().describe('A class of resource, or `hosts` for whole hosts.'),
  leased: z.number().describe('Held by leases, or booked for a time still to come.'),
  used: z.number().describe('The part of `leased` that ran jobs, or that a driver reported busy.'),
  idle: z.number().describe('The part of `leased` that has passed unused.'),
  borrowed: z.number().describe('Held by jobs outside any lease.'),
  cost: z.number().describe('What `leased` and `borrowed` cost.'),
  providerLabel: labelValue.describe("If it was asked for: the label's value, or null."),
  label: labelValue.describe("If it was asked for: the label's value, or null."),
});

export const usageSchema = z
  .object({
    from: field.instantReply,
    to: field.instantReply,
    currency: z.string().nullable().describe("The currency of today's rates."),
    items: z.array(usageItemSchema).describe('In resource-hours; for memory, disk and storage, byte-hours.'),
  })
  .meta({ id: 'Usage' });

export type UsageQuery = Omit<z.input<typeof usageQuery>, 'format'>;
export type UsageReply = z.infer<typeof usageSchema>;
export type UsageItemReply = z.infer<typeof usageItemSchema>;

/** Converts amount-seconds to resource-hours, rounded to six decimals. */
export function hoursReply(className: string, amountSeconds: number): number {
  return Number((plainAmount(className, amountSeconds) / 3600).toFixed(6));
}

export function usageItemReply(
  { project, user, className, ...sums }: UsageRow,
  splits: readonly UsageSplit[],
): UsageItemReply {
  return {
    project,
    user,
    class: className,
    leased: hoursReply(className, sums.leased),
    used: hoursReply(className, sums.used),
    idle: hoursReply(className, sums.idle),
    borrowed: hoursReply(className, sums.borrowed),
    cost: costReply(sums.cost),
    ...Object.fromEntries(splits.map((split) => [split, sums[split]])),
  };
}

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
  maintenance: z.number().describe('The part of `idle` that is closed for maintenance.'),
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

export function splitReply(name: string, { leased, lent, idle, maintenance }: CapacitySplit): SplitReply {
  const plain = (amount: number): number => plainAmount(name, Math.max(0, Math.round(amount)));
  return { leased: plain(leased), lent: plain(lent), idle: plain(idle), maintenance: plain(maintenance) };
}
