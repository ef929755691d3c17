import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import { idleReleaseAt, type Lease, leaseCost } from '../lease.ts';
import {
  type LeaseOptions,
  leaseOptionFields,
  leaseOptionReplyFields,
  leaseOptionsIn,
  leaseOptionsReply,
} from '../lease-options.ts';
import { isUsable, LEASE_STATUSES } from '../lease-status.ts';
import { formatInstant, type Moment } from '../time/instants.ts';
import type { Fields } from '../values/patch.ts';
import { rangeFields, rangeOf } from './calendar.ts';
import { listOf } from './collections.ts';
import * as field from './fields.ts';
import * as holding from './holdings.ts';
import { limitReply, limitSchema } from './limits.ts';
import { accountName, displayName, providerName } from './names.ts';
import { choices } from './paging.ts';
import { reservationPatch, reservationReply, reservationRequest, reservationSchema } from './reservations.ts';

const windowFields = {
  end: field.instant
    .nullish()
    .describe('Give this or `duration`. Null, with `renewWithin`, is until released.'),
  duration: field.duration(1, BOUNDS.horizonSeconds, 'horizon').optional(),
  timeZone: field.timeZone.optional(),
};

const overrideLimits = z
  .boolean()
  .optional()
  .describe("For an administrator: leaves the project's limits out of this request.");

function endOf(
  body: { end?: string | null; timeZone?: string },
  context: field.Context,
): Moment | null | undefined {
  return typeof body.end === 'string' ? field.momentAt(context, 'end', body.end, body.timeZone) : body.end;
}

export const leaseFields = z.strictObject({
  start: field.instant.describe(
    'RFC 3339, `now`, a local time in `timeZone`, or `earliest`: the first offer.',
  ),
  ...windowFields,
  notBefore: field.instant
    .optional()
    .describe('The earliest start to look at, or to move up to. Default `now`.'),
  notAfter: field.instant.optional().describe('The latest end to look at.'),
  reservations: listOf(reservationRequest, 'reservations').describe('Granted whole or not at all.'),
  holdFor: field
    .duration(1, BOUNDS.holdForSeconds, 'holdFor')
    .optional()
    .describe('Makes it `held`: it expires unless confirmed within this time.'),
  ...leaseOptionFields,
  overrideLimits,
  ...holding.holdingFields,
  user: accountName.optional().describe('For a lead: books it in the name of this person of the project.'),
});

/** The body of a request for a lease, with its times parsed and its fields under the scheduler's names. */
export interface LeaseInput
  extends Pick<
      z.output<typeof leaseFields>,
      'name' | 'labels' | 'project' | 'user' | 'reservations' | 'overrideLimits'
    >,
    Record<'notBefore' | 'notAfter', Moment | undefined>,
    Record<`${'duration' | 'holdFor' | 'renewWithin'}Seconds`, number | undefined>,
    Fields<LeaseOptions> {
  readonly start: Moment | 'earliest';
  readonly end: Moment | null | undefined;
}

export function leaseInputOf(body: z.output<typeof leaseFields>, context: field.Context): LeaseInput {
  const { start, timeZone } = body;
  return {
    name: body.name,
    labels: body.labels,
    project: body.project,
    user: body.user,
    start: start === 'earliest' ? start : field.momentAt(context, 'start', start, timeZone),
    end: endOf(body, context),
    durationSeconds: body.duration,
    notBefore: field.optionalMomentAt(context, 'notBefore', body.notBefore, timeZone),
    notAfter: field.optionalMomentAt(context, 'notAfter', body.notAfter, timeZone),
    reservations: body.reservations,
    holdForSeconds: body.holdFor,
    renewWithinSeconds: body.renewWithin,
    ...leaseOptionsIn(body),
    overrideLimits: body.overrideLimits,
  };
}

export const leaseRequest = leaseFields.transform(leaseInputOf);

/** A lease that is booked by itself may also be urgent. */
export const bookingFields = leaseFields.extend({
  displace: z
    .boolean()
    .optional()
    .describe("For an administrator, with `reason`: cancels as few of others' pending leases as it needs."),
  reason: field.reason,
});

export const bookingRequest = bookingFields.transform((body, context) => ({
  ...leaseInputOf(body, context),
  displace: body.displace,
  reason: body.reason,
}));

const importedReservation = reservationRequest.extend({
  providers: listOf(providerName, 'copies').optional().describe('The provider that each copy must get.'),
});

export const leaseImportRequest = leaseFields
  .pick({ name: true, labels: true, project: true, user: true, end: true, warnBefore: true })
  .extend({
    id: z.guid('it is not a UUID').toLowerCase().describe('The UUID that it keeps.'),
    start: field.instant.refine((start) => start !== 'earliest', 'give the start that the lease has'),
    reservations: listOf(importedReservation, 'reservations'),
  })
  .transform((body, context): LeaseInput & { id: string; homes: (string[] | undefined)[] } => ({
    ...leaseInputOf(
      { ...body, reservations: body.reservations.map(({ providers: _, ...rest }) => rest) },
      context,
    ),
    id: body.id,
    homes: body.reservations.map(({ providers }) => providers),
  }));

export const newHolder = accountName
  .nullish()
  .describe(
    'For a lead: transfers it to this person of the project, within their limits. Null is the project.',
  );

export const leasePatch = z
  .strictObject({
    start: field.instant
      .optional()
      .describe(
        'A time, or `earliest`. With `earliest` the lease keeps its length, unless `duration` is given.',
      ),
    ...windowFields,
    notBefore: field.instant
      .nullish()
      .describe(
        "The earliest start to look at, or to move up to. Default: the lease's own. Null removes it.",
      ),
    notAfter: field.instant.optional().describe('With `earliest`: the latest end to look at.'),
    reservations: listOf(reservationPatch, 'reservations').optional(),
    ...leaseOptionFields,
    overrideLimits,
    ...holding.holdingPatchFields,
    user: newHolder,
    reason: field.reason,
  })
  .transform((body, context) => ({
    name: body.name,
    labels: body.labels,
    user: body.user,
    start:
      body.start === 'earliest'
        ? ('earliest' as const)
        : field.optionalMomentAt(context, 'start', body.start, body.timeZone),
    notBefore:
      body.notBefore === null
        ? null
        : field.optionalMomentAt(context, 'notBefore', body.notBefore, body.timeZone),
    notAfter: field.optionalMomentAt(context, 'notAfter', body.notAfter, body.timeZone),
    end: endOf(body, context),
    durationSeconds: body.duration,
    reservations: body.reservations,
    ...leaseOptionsIn(body),
    overrideLimits: body.overrideLimits,
    reason: body.reason,
  }));

/** The body of a `PATCH` of a lease, parsed. */
export type LeaseChange = Partial<z.output<typeof leasePatch>>;

export const leaseDeleteQuery = field.reasonQuery.extend({
  grace: field
    .duration(0, BOUNDS.horizonSeconds, 'horizon')
    .optional()
    .describe('Ends an active lease this much later, if that is sooner than its end.'),
});

export const replaceRequest = z.strictObject({
  provider: providerName.describe('The provider to leave.'),
  where: field.selector.optional().describe("Narrows the reservation's own selector, for this once."),
  to: providerName
    .optional()
    .describe(
      'The provider to go to. Where `where` or `prefer` of the reservation names the old provider, it then names this one.',
    ),
});

export const leaseQuery = z
  .strictObject({
    status: choices(LEASE_STATUSES).optional(),
    series: displayName.optional().describe('Only those of the series with this id.'),
    assignedTo: accountName
      .optional()
      .describe('Only those with a copy for this user. Your own name also finds those of other projects.'),
    ...rangeFields,
    ...holding.holdingQueryFields,
  })
  .transform((query, context) => ({ ...query, ...rangeOf(query, context) }));

export const leaseSchema = holding.holdingSchema
  .extend({
    status: z.enum(LEASE_STATUSES),
    start: field.instantReply,
    end: field.instantReply.nullable(),
    readyAt: field.instantReply.describe("`start`, unless a job's deadline falls later."),
    degraded: z.boolean().describe('Some of its capacity has failed, and nothing could replace it.'),
    ...holding.troubleFields,
    cost: z.number().nullable().describe('From its start to its end. Null while it has a price and no end.'),
    ...holding.priceFields,
    holdUntil: field.instantReply.nullable(),
    notBefore: field.instantReply.nullable().describe('It does not move up to a start before this.'),
    waivedLimits: z.array(limitSchema).describe('The limits that an approval waived for it.'),
    series: z.string().nullable().describe('The series that it is an occurrence of.'),
    ...leaseOptionReplyFields,
    lentUntil: field.instantReply
      .nullable()
      .describe('After `lendIdle` is turned off: when its last guest will be gone.'),
    releaseAt: field.instantReply.nullable().describe('When `releaseIfIdle` ends it, if it stays idle.'),
    reservations: z.array(reservationSchema),
  })
  .meta({ id: 'Lease' });
export type LeaseRequest = z.input<typeof bookingRequest>;
export type LeaseImportRequest = z.input<typeof leaseImportRequest>;
export type ReplaceRequest = z.input<typeof replaceRequest>;
export type LeasePatchRequest = z.input<typeof leasePatch>;
export type LeaseQuery = z.input<typeof leaseQuery>;
export type LeaseReply = z.infer<typeof leaseSchema>;

export function leaseReply(lease: Lease): LeaseReply {
  return Object.assign(
    holding.holdingReply(lease),
    leaseOptionsReply(lease),
    holding.priceReply(lease.price, leaseCost(lease)),
    {
      status: lease.status,
      start: formatInstant(lease.start),
      end: field.instantOrNull(lease.end),
      readyAt: formatInstant(lease.readyAt),
      degraded: lease.degraded,
      failures: lease.failures,
      warnings: holding.warningsReply(lease.warnings),
      holdUntil: field.instantOrNull(lease.holdUntil),
      notBefore: field.instantOrNull(lease.notBefore),
      waivedLimits: lease.waivedLimits.map(limitReply),
      series: lease.series,
      lentUntil: field.instantOrNull(isUsable(lease) ? lease.lentUntil : null),
      releaseAt: field.instantOrNull(idleReleaseAt(lease)),
      reservations: lease.reservations.map(reservationReply),
    },
  );
}
