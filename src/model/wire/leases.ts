import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { isoDuration } from '../durations.ts';
import { formatInstant, type Moment } from '../instants.ts';
import { LEASE_STATUSES, type Lease } from '../lease.ts';
import { rangeFields, rangeOf } from './calendar.ts';
import * as field from './fields.ts';
import * as holding from './holdings.ts';
import { listOf } from './maps.ts';
import { choices } from './paging.ts';

const reservationRequest = z.strictObject(holding.demandFields);

const reservationPatch = z.strictObject({
  id: z.string().optional().describe('The reservation to change. Left out, one is added.'),
  count: holding.count.optional(),
  resources: field.resourcesPatch.nullish(),
  where: field.selector.nullish(),
});

const windowFields = {
  end: field.instant
    .nullish()
    .describe('Give this or `duration`. Null, with `renewWithin`, is until released.'),
  duration: field.duration(1, BOUNDS.horizonSeconds, 'horizon').optional(),
  timeZone: field.timeZone.optional(),
  warnBefore: field
    .duration(0, BOUNDS.horizonSeconds, 'horizon')
    .optional()
    .describe('How long before the end `lease.expiring` is sent. Default `1h`.'),
};

function endOf(
  body: { end?: string | null; timeZone?: string },
  context: field.Context,
): Moment | null | undefined {
  return typeof body.end === 'string' ? field.momentAt(context, 'end', body.end, body.timeZone) : body.end;
}

const leaseFields = z.strictObject({
  start: field.instant,
  ...windowFields,
  reservations: listOf(reservationRequest, 'reservations').describe('Granted whole or not at all.'),
  holdFor: field
    .duration(1, BOUNDS.holdForSeconds, 'holdFor')
    .optional()
    .describe('Makes it `held`: it expires unless confirmed within this time.'),
  ...holding.holdingFields,
});

export const leaseRequest = leaseFields.transform((body, context) => ({
  name: body.name,
  labels: body.labels,
  project: body.project,
  start: field.momentAt(context, 'start', body.start, body.timeZone),
  end: endOf(body, context),
  durationSeconds: body.duration,
  reservations: body.reservations,
  holdForSeconds: body.holdFor,
  renewWithinSeconds: body.renewWithin,
  warnBeforeSeconds: body.warnBefore,
}));

export const leasePatch = z
  .strictObject({
    start: field.instant.optional(),
    ...windowFields,
    reservations: listOf(reservationPatch, 'reservations').optional(),
    ...holding.holdingPatchFields,
  })
  .transform((body, context) => ({
    name: body.name,
    labels: body.labels,
    start: body.start === undefined ? undefined : field.momentAt(context, 'start', body.start, body.timeZone),
    end: endOf(body, context),
    durationSeconds: body.duration,
    reservations: body.reservations,
    warnBeforeSeconds: body.warnBefore,
  }));

export const leaseQuery = z
  .strictObject({ status: choices(LEASE_STATUSES).optional(), ...rangeFields, ...holding.holdingQueryFields })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

const reservationSchema = z
  .object({ id: z.string(), ...holding.demandSchema.shape })
  .meta({ id: 'Reservation' });

export const leaseSchema = holding.holdingSchema
  .extend({
    status: z.enum(LEASE_STATUSES),
    start: field.instantReply,
    end: field.instantReply.nullable(),
    readyAt: field.instantReply.describe("`start`, unless a job's deadline falls later."),
    degraded: z.boolean().describe('Some of its capacity has failed, and nothing could replace it.'),
    holdUntil: field.instantReply.nullable(),
    warnBefore: field.durationReply,
    reservations: z.array(reservationSchema),
  })
  .meta({ id: 'Lease' });

export type LeaseRequest = z.input<typeof leaseRequest>;
export type ReservationRequest = z.input<typeof reservationRequest>;
export type LeasePatchRequest = z.input<typeof leasePatch>;
export type LeaseQuery = z.input<typeof leaseQuery>;
export type ReservationReply = z.infer<typeof reservationSchema>;
export type LeaseReply = z.infer<typeof leaseSchema>;

export function leaseReply(lease: Lease): LeaseReply {
  return Object.assign(holding.holdingReply(lease), {
    status: lease.status,
    start: formatInstant(lease.start),
    end: field.instantOrNull(lease.end),
    readyAt: formatInstant(lease.readyAt),
    degraded: lease.degraded,
    holdUntil: field.instantOrNull(lease.holdUntil),
    warnBefore: isoDuration(lease.warnBeforeSeconds),
    reservations: lease.reservations.map((reservation) => ({
      id: reservation.id,
      ...holding.demandReply(reservation, reservation.allocations),
    })),
  });
}
