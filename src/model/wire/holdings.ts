import { z } from 'zod';
import type { Allocation, Demand } from '../allocation.ts';
import { BOUNDS } from '../bounds.ts';
import { type Holding, WARNING_KINDS, type Warning } from '../holding.ts';
import { hourlyTotal, type Price } from '../rates.ts';
import { formatInstant } from '../time/instants.ts';
import { plainResources } from '../values/amounts.ts';
import { allocationReplies, allocationSchema } from './allocations.ts';
import * as field from './fields.ts';
import { accountName, displayName, labelKey } from './names.ts';
import { pageFields } from './paging.ts';
import { costReply } from './rates.ts';

export const count = z
  .int()
  .min(1)
  .max(BOUNDS.copies, `it may be at most ${BOUNDS.copies} (copies)`)
  .describe('How many copies.');

/** The fields with which a reservation or a job asks for capacity. */
export const relationFields = {
  together: labelKey.describe('A label, or `host`: all copies share one value of it.'),
  apart: labelKey.describe('A label, or `host`: no two copies share a value of it.'),
};

export const demandFields = {
  count: count.default(1),
  resources: field.resources.optional().describe('For each copy. Left out, each copy is a whole host.'),
  proportional: z
    .boolean()
    .optional()
    .describe("With `resources: {gpu: 2}`, also take that fraction of the host's `cpu` and `memory`."),
  where: field.selector.optional(),
};

/** The fields that requests for leases and for jobs share. */
export const holdingFields = {
  name: displayName.nullish(),
  labels: field.labels.optional(),
  project: accountName.optional().describe('Needed if you belong to several.'),
  renewWithin: field
    .duration(1, BOUNDS.renewWithinSeconds, 'renewWithin')
    .optional()
    .describe('It ends once this long passes with no renewal.'),
};

export const holdingPatchFields = { name: displayName.nullish(), labels: field.labelsPatch.nullish() };

export const holdingQueryFields = {
  project: accountName.optional(),
  user: accountName.optional().describe('Only those that this person holds.'),
  order: z.enum(['oldest', 'newest']).optional().describe('Which come first. Default `oldest`.'),
  name: displayName.optional().describe('Only those with exactly this name.'),
  idPrefix: displayName.optional().describe('Only those whose id begins so.'),
  where: field.selector.optional().describe('A selector on their labels.'),
  ...pageFields,
};

export const holdingSchema = z.object({
  id: z.string(),
  name: z.string().nullable(),
  project: z.string(),
  user: z.string().nullable(),
  labels: field.labelsReply,
  createdAt: field.instantReply,
  renewWithin: field.durationReply.nullable(),
  renewBy: field.instantReply.nullable().describe('When it ends unless renewed.'),
  version: z.int(),
});

export const demandSchema = z.object({
  count: z.int(),
  resources: field.amountsReply.optional(),
  proportional: z.boolean().optional(),
  where: z.string().optional(),
  allocations: z.array(allocationSchema).describe('Where each copy was placed.'),
});

export function holdingReply(holding: Holding): z.infer<typeof holdingSchema> {
  return {
    id: holding.id,
    name: holding.name,
    project: holding.project,
    user: holding.user,
    labels: holding.labels,
    createdAt: formatInstant(holding.createdAt),
    renewWithin: field.durationOrNull(holding.renewWithinSeconds),
    renewBy: field.instantOrNull(holding.renewBy),
    version: holding.version,
  };
}

export function demandReply(
  demand: Demand,
  allocations: readonly Allocation[],
  assignees?: readonly string[],
): z.infer<typeof demandSchema> {
  return {
    count: demand.count,
    resources: demand.resources && plainResources(demand.resources),
    proportional: demand.proportional,
    where: demand.where,
    allocations: allocationReplies(allocations, assignees),
  };
}

/** The fields that say what has gone wrong with the providers of a lease or job. */
export const troubleFields = {
  failures: z
    .array(z.object({ provider: z.string(), message: z.string() }))
    .readonly()
    .describe('What drivers could not do for it, latest last.'),
  warnings: z
    .array(
      z.object({
        provider: z.string(),
        kind: z.enum(WARNING_KINDS),
        message: z.string(),
        until: field.instantReply
          .nullable()
          .describe('For a `grace`: when it loses the provider, unless that recovers.'),
      }),
    )
    .describe('Trouble on its providers that has not cost it its place.'),
};

export function warningsReply(warnings: readonly Warning[]): z.infer<typeof troubleFields.warnings> {
  return warnings.map((warning) => ({ ...warning, until: field.instantOrNull(warning.until) }));
}

/** The fields that say what a lease or job pays. Each adds its own `cost`. */
export const priceFields = {
  currency: z.string().nullable().describe('The currency of its costs. Null if it met no rates.'),
  hourlyCost: z.number().describe('What an hour of its allocations costs.'),
};

export function priceReply(price: Price | null, cost: number): PriceReply<number>;
export function priceReply(price: Price | null, cost: number | null): PriceReply<number | null>;
export function priceReply(price: Price | null, cost: number | null): PriceReply<number | null> {
  return {
    cost: cost && costReply(cost),
    currency: price?.currency ?? null,
    hourlyCost: price ? costReply(hourlyTotal(price.hourly)) : 0,
  };
}

interface PriceReply<Cost> {
  readonly cost: Cost;
  readonly currency: string | null;
  readonly hourlyCost: number;
}
