import { z } from 'zod';
import { type DemandRow, UNMET_CAUSES, UNMET_OUTCOMES, type UnmetRequest } from '../demand.ts';
import { formatInstant } from '../time/instants.ts';
import { plainResources } from '../values/amounts.ts';
import { rangeOf } from './calendar.ts';
import * as field from './fields.ts';
import { pageFields } from './paging.ts';
import { reservationSchema } from './reservations.ts';
import { hoursReply, reportFields } from './usage.ts';

export const demandQuery = z
  .strictObject(reportFields)
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

export const unmetRequestQuery = z
  .strictObject({ ...reportFields, ...pageFields })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const demandItemSchema = z.object({
  class: z.string().describe('A class of resource, or `hosts` for whole hosts.'),
  where: z.string().nullable().describe('The selector that was asked for.'),
  people: z.int().describe("How many people asked. A project's programs count as one."),
  requests: z.int(),
  refused: z.int().describe('How many of the requests were refused. The others had to wait.'),
  limited: z.int().describe('How many of the requests met a limit, and not a lack of room.'),
  hours: z.number().describe('The resource-hours that they asked for.'),
  medianWait: field.durationReply
    .nullable()
    .describe('How long until a request fitted, or would have. Null if that is known for none.'),
  longestWait: field.durationReply.nullable(),
});

export const unmetDemandSchema = z
  .object({ from: field.instantReply, to: field.instantReply, items: z.array(demandItemSchema) })
  .meta({ id: 'UnmetDemand' });

export const unmetRequestSchema = z
  .object({
    id: z.string().describe("The id of the job, the lease or the waitlist's entry. A refusal has its own."),
    kind: z.enum(['lease', 'job']),
    outcome: z.enum(UNMET_OUTCOMES),
    cause: z.enum(UNMET_CAUSES),
    project: z.string(),
    user: z.string().nullable(),
    askedAt: field.instantReply,
    start: field.instantReply.describe('The start that was wanted.'),
    duration: field.durationReply.nullable(),
    reservations: z.array(reservationSchema.omit({ id: true, allocations: true })),
    wait: field.durationReply
      .nullable()
      .describe('How long it waited. For a refusal, how much later it would have fitted, if that is known.'),
  })
  .meta({ id: 'UnmetRequest' });

export type DemandQuery = z.input<typeof demandQuery>;
export type DemandReply = z.infer<typeof unmetDemandSchema>;
export type DemandItemReply = z.infer<typeof demandItemSchema>;
export type UnmetRequestQuery = z.input<typeof unmetRequestQuery>;
export type UnmetRequestReply = z.infer<typeof unmetRequestSchema>;

export function demandItemReply(row: DemandRow): DemandItemReply {
  const { className, amountSeconds, medianWaitSeconds, longestWaitSeconds, ...counts } = row;
  return {
    class: className,
    ...counts,
    hours: hoursReply(className, amountSeconds),
    medianWait: field.durationOrNull(medianWaitSeconds),
    longestWait: field.durationOrNull(longestWaitSeconds),
  };
}

export function unmetRequestReply(request: UnmetRequest): UnmetRequestReply {
  const { askedAt, start, seconds, reservations, waitSeconds, ...rest } = request;
  return {
    ...rest,
    askedAt: formatInstant(askedAt),
    start: formatInstant(start),
    duration: field.durationOrNull(seconds),
    reservations: reservations.map((shape) => ({
      ...shape,
      resources: shape.resources && plainResources(shape.resources),
    })),
    wait: field.durationOrNull(waitSeconds),
  };
}
