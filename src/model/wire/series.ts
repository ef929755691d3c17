import { z } from 'zod';
import { type Lease, type LeftOutOccurrence, SERIES_STATUSES, type Series } from '../lease.ts';
import { leaseOptionFields, leaseOptionsIn } from '../lease-options.ts';
import { formatInstant } from '../time/instants.ts';
import { parseRule } from '../time/recurrence.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import { instantReply } from './fields.ts';
import * as holding from './holdings.ts';
import { leaseFields, leaseInputOf, leaseReply, leaseSchema, newHolder } from './leases.ts';
import { limitFindingSchema } from './limits.ts';
import { choices } from './paging.ts';
import { reservationPatch } from './reservations.ts';

export const occurrenceSchema = z
  .object({
    start: instantReply,
    end: instantReply,
    code: z.enum(['no-capacity', 'limit-exceeded']).describe('Why this occurrence was not booked.'),
    detail: z.string(),
    causeUnknown: z
      .literal(true)
      .optional()
      .describe('An early version left it out, and `code` is only a guess.'),
    limit: limitFindingSchema
      .optional()
      .describe('With `limit-exceeded`: which limit, and what is used of it.'),
  })
  .meta({ id: 'Occurrence' });

export type OccurrenceReply = z.infer<typeof occurrenceSchema>;

export function occurrenceReply({ start, end, ...cause }: LeftOutOccurrence): OccurrenceReply {
  return {
    start: formatInstant(start),
    end: formatInstant(end),
    code: 'no-capacity',
    detail: 'There was no room, or a limit refused it; the cause was not recorded',
    ...(cause.code ? cause : { causeUnknown: true }),
  };
}

const OFFSET = /[+-]\d\d:\d\d$/;

export const seriesRequest = leaseFields
  .omit({ notBefore: true, notAfter: true, moveUp: true })
  .extend({
    start: field.instant
      .refine(
        (start) => start !== 'earliest',
        'a series cannot start at "earliest"; give the time of its first lease',
      )
      .describe('Where the rule counts from. It gives the time of day, and is an occurrence if it matches.'),
    repeat: field.text.meta({
      description: 'An RRULE with COUNT or UNTIL.',
      examples: ['FREQ=WEEKLY;COUNT=10'],
    }),
    timeZone: field.timeZone
      .optional()
      .describe('The IANA zone whose local time the occurrences keep. Default: the offset of `start`.'),
    skipConflicts: z.boolean().optional().describe('Book the occurrences that fit. Default: all or none.'),
    keepLocalEnd: z
      .boolean()
      .optional()
      .describe(
        'End each occurrence at the same local time, also across a clock change. Default: each is as long in elapsed time.',
      ),
  })
  .transform((body, context) => {
    const { start, ...lease } = leaseInputOf(body, context);
    // The refinement of `start` has refused this already.
    if (start === 'earliest') return z.NEVER;
    return {
      ...lease,
      start,
      repeat: body.repeat,
      rule: field.attempt(context, ['repeat'], () => parseRule(body.repeat)),
      timeZone: body.timeZone ?? OFFSET.exec(body.start)?.[0] ?? 'UTC',
      skipConflicts: body.skipConflicts ?? false,
      keepLocalEnd: body.keepLocalEnd ?? false,
    };
  });

const timeOfDay = z
  .string()
  .regex(/^([01]\d|2[0-3]):[0-5]\d(:[0-5]\d)?$/, 'write a time of day like "09:00" or "21:30"')
  .meta({
    description: "A new start for each lease, on its own day in the series' zone.",
    examples: ['14:00'],
  })
  .transform((time) => Date.parse(`1970-01-01T${time}Z`) / 1000);

const positionedPatch = reservationPatch.extend({
  id: z.string().optional().describe('A reservation of any one lease stands for the same position in all.'),
  position: z
    .int()
    .min(0)
    .optional()
    .describe('In place of `id`, from 0. With neither, a reservation is added.'),
});

/** The occurrences of a series would all move up to its first. */
const { moveUp: _, ...optionFields } = leaseOptionFields;

export const seriesPatch = leaseFields
  .pick({ duration: true, overrideLimits: true })
  .extend({
    ...optionFields,
    timeOfDay: timeOfDay.optional(),
    reservations: listOf(positionedPatch, 'reservations').optional(),
    ...holding.holdingPatchFields,
    user: newHolder,
    reason: field.reason,
  })
  .transform((body) => ({
    name: body.name,
    labels: body.labels,
    user: body.user,
    timeOfDaySeconds: body.timeOfDay,
    durationSeconds: body.duration,
    reservations: body.reservations,
    ...leaseOptionsIn(body),
    overrideLimits: body.overrideLimits,
    reason: body.reason,
  }));

export const seriesQuery = z.strictObject({
  status: choices(SERIES_STATUSES).optional(),
  ...holding.holdingQueryFields,
});

export const seriesSummarySchema = holding.holdingSchema
  .omit({ renewWithin: true, renewBy: true })
  .extend({
    status: z.enum(SERIES_STATUSES),
    repeat: z.string(),
    timeZone: z.string(),
    keepLocalEnd: z.boolean().describe('Whether the length of its leases is measured on the local clock.'),
    booked: z.int().describe('How many leases were booked.'),
  })
  .meta({ id: 'SeriesSummary' });

export const seriesSchema = seriesSummarySchema
  .extend({
    leases: z.array(leaseSchema).describe('Finished or not, in the order of the rule.'),
    skipped: z.array(occurrenceSchema).describe('The occurrences that `skipConflicts` left out.'),
  })
  .meta({ id: 'Series' });

export type SeriesRequest = z.input<typeof seriesRequest>;
export type SeriesPatchRequest = z.input<typeof seriesPatch>;
export type SeriesQuery = z.input<typeof seriesQuery>;
export type SeriesSummaryReply = z.infer<typeof seriesSummarySchema>;
export type SeriesReply = z.infer<typeof seriesSchema>;

export function seriesSummaryReply(series: Series): SeriesSummaryReply {
  const { id, name, project, user, labels, version, status, repeat, timeZone, booked } = series;
  const createdAt = formatInstant(series.createdAt);
  const keepLocalEnd = series.localSeconds !== null;
  return {
    id,
    name,
    project,
    user,
    labels,
    createdAt,
    version,
    status,
    repeat,
    timeZone,
    keepLocalEnd,
    booked,
  };
}

export function seriesReply(series: Series, leases: readonly Lease[]): SeriesReply {
  return {
    ...seriesSummaryReply(series),
    leases: leases.map(leaseReply),
    skipped: series.skipped.map(occurrenceReply),
  };
}
