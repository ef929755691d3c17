import { z } from 'zod';
import type { Allocation } from '../allocation.ts';
import { BOUNDS } from '../bounds.ts';
import { FILTER_NAMES } from '../provider.ts';
import { formatInstant } from '../time/instants.ts';
import { allocationReplies, allocationSchema } from './allocations.ts';
import * as field from './fields.ts';
import { priceFields } from './holdings.ts';
import { bookingFields, leaseFields, leaseInputOf } from './leases.ts';
import { limitFindingSchema } from './limits.ts';

const DEFAULT_OFFERS = 5;

const filterName = z.enum(FILTER_NAMES);

export const forecastRequest = bookingFields
  .extend({
    suggestionLimit: z
      .int()
      .min(0)
      .max(BOUNDS.forecastProviders, `it may be at most ${BOUNDS.forecastProviders} (forecastProviders)`)
      .optional()
      .describe('How many candidates to list for each reservation. Default 10.'),
    ignoreFilters: z
      .array(filterName)
      .optional()
      .describe('Filters to switch off, to see what would fit without them.'),
  })
  .transform((body, context) => ({
    lease: leaseInputOf(body, context),
    displace: body.displace,
    options: { suggestionLimit: body.suggestionLimit, ignoreFilters: body.ignoreFilters },
  }));

export const offersRequest = leaseFields
  .pick({
    reservations: true,
    notBefore: true,
    notAfter: true,
    project: true,
    user: true,
    timeZone: true,
    overrideLimits: true,
  })
  .extend({
    duration: field.duration(1, BOUNDS.horizonSeconds, 'horizon'),
    limit: z
      .int()
      .min(1)
      .max(BOUNDS.offers, `it may be at most ${BOUNDS.offers} (offers)`)
      .default(DEFAULT_OFFERS),
  })
  .transform(({ limit, ...body }, context) => ({
    lease: leaseInputOf({ ...body, start: 'earliest' }, context),
    seconds: body.duration,
    limit,
  }));

const exhaustive = z.boolean().describe('False if the search ran out of budget, so a no may be wrong.');

export const reservationForecastSchema = z
  .object({
    requested: z.int(),
    possible: z.int().describe('How many copies fit, beside those of the reservations before it.'),
    allocations: z.array(allocationSchema),
    candidates: z
      .array(z.object({ provider: z.string(), readyAt: field.instantReply }))
      .describe('Providers with room for a copy, best first.'),
    rejected: z
      .array(
        z.object({
          provider: z.string(),
          filter: filterName,
          reason: z.string(),
          at: field.instantReply
            .optional()
            .describe('With `busy` or `maintenance`: when it first has no room.'),
        }),
      )
      .readonly()
      .describe(
        'The providers that came nearest, at most `forecastProviders`, shared evenly between the filters.',
      ),
    rejectedBy: z
      .partialRecord(filterName, z.int())
      .describe('Every rejected provider, counted under the first filter that drops it.'),
  })
  .meta({ id: 'ReservationForecast' });

export const forecastSchema = z
  .object({
    fits: z.boolean(),
    exhaustive,
    start: field.instantReply.describe('With `earliest`: the first offer, or else the first start tried.'),
    end: field.instantReply.nullable(),
    readyAt: field.instantReply.nullable().describe('Null unless it fits.'),
    limit: limitFindingSchema
      .extend({ detail: z.string() })
      .optional()
      .describe('The limit that stands in its way.'),
    cost: z.number().nullable().describe('What the lease would cost. Null unless it fits and has an end.'),
    ...priceFields,
    moves: z.int().describe('How many pending leases would move to make room.'),
    displaces: z.array(z.string()).describe('With `displace`: the ids of the leases that it would cancel.'),
    reservations: z.array(reservationForecastSchema),
  })
  .meta({ id: 'Forecast' });

const offerSchema = z.object({ start: field.instantReply, end: field.instantReply });

export const offersSchema = z.object({ items: z.array(offerSchema), exhaustive }).meta({ id: 'Offers' });

export const latestEndSchema = z.object({
  latestEnd: field.instantReply
    .nullable()
    .describe('Its own end if it cannot be extended, and null if nothing but the horizon is in the way.'),
});

export type LatestEndReply = z.infer<typeof latestEndSchema>;
export type ForecastRequest = z.input<typeof forecastRequest>;
export type OffersRequest = z.input<typeof offersRequest>;
export type ForecastReply = z.infer<typeof forecastSchema>;
export type ReservationForecastReply = z.infer<typeof reservationForecastSchema>;
export type OfferReply = z.infer<typeof offerSchema>;
export type OffersReply = z.infer<typeof offersSchema>;

interface Findings extends Omit<ReservationForecastReply, 'allocations' | 'candidates'> {
  readonly allocations: readonly Allocation[];
  readonly candidates: readonly { readonly provider: string; readonly readyAt: number }[];
}

export function reservationForecastReply(found: Findings): ReservationForecastReply {
  return {
    requested: found.requested,
    possible: found.possible,
    allocations: allocationReplies(found.allocations),
    candidates: found.candidates.map(({ provider, readyAt }) => ({
      provider,
      readyAt: formatInstant(readyAt),
    })),
    rejected: found.rejected,
    rejectedBy: found.rejectedBy,
  };
}
