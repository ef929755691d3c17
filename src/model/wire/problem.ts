import { z } from 'zod';
import { type ErrorCode, STATUS_BY_CODE } from '../refusal.ts';
import { WAITING_FOR } from '../waitlist.ts';
import { instantReply } from './fields.ts';
import { reservationForecastSchema } from './forecasts.ts';
import { limitFindingSchema } from './limits.ts';
import { occurrenceSchema } from './series.ts';

/**
 * The body of every error reply of the native API, as `application/problem+json`. Which of the optional
 * fields it has depends on its `code`.
 */
export const problemSchema = z
  .looseObject({
    status: z.int(),
    title: z.string(),
    code: z.enum(Object.keys(STATUS_BY_CODE) as ErrorCode[]),
    detail: z.string().describe('The cause and the remedy.'),
    errors: z
      .array(z.object({ path: z.string(), message: z.string() }))
      .optional()
      .describe('With `invalid-request`: each field at fault.'),
    cause: z
      .looseObject({ kind: z.string() })
      .optional()
      .describe(
        'On common refusals: the cause as data. Its other fields depend on `kind`, and more kinds may be added.',
      ),
    exhaustive: z.boolean().optional().describe('With `no-capacity`: false if the search ran out of budget.'),
    reservations: z
      .array(reservationForecastSchema)
      .optional()
      .describe('With `no-capacity`: as in a forecast.'),
    limit: limitFindingSchema
      .optional()
      .describe('With `limit-exceeded`: which limit, and what is used of it.'),
    earliestStart: instantReply
      .nullish()
      .describe(
        'With `no-capacity` or `limit-exceeded`: the first start that fits, from the one asked for on.',
      ),
    latestEnd: instantReply.nullish().describe('With a refused extension: the latest end that fits.'),
    waitlist: z
      .enum(WAITING_FOR)
      .nullish()
      .describe(
        'With `no-capacity` or `limit-exceeded`: what an entry would wait for. Null if the waitlist cannot help.',
      ),
    item: z.int().optional().describe('With a refused bulk booking: the index of the item.'),
    conflicts: z
      .array(occurrenceSchema)
      .optional()
      .describe('With a refused series: every occurrence that does not fit.'),
  })
  .meta({ id: 'Problem' });

export type Problem = z.infer<typeof problemSchema>;
