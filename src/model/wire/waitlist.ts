import { z } from 'zod';
import { WAIVERS } from '../limit.ts';
import type { ReservationSpec } from '../reservation.ts';
import { isoDuration } from '../time/durations.ts';
import { formatInstant } from '../time/instants.ts';
import { ENTRY_STATUSES, limitsBlocking, WAITING_FOR, type WaitlistEntry, waiverOf } from '../waitlist.ts';
import * as field from './fields.ts';
import * as holding from './holdings.ts';
import {
  type LeaseChange,
  type LeaseInput,
  type LeasePatchRequest,
  leaseFields,
  leaseInputOf,
  leasePatch,
} from './leases.ts';
import { limitFindingSchema, limitReply, limitSchema } from './limits.ts';
import { displayName } from './names.ts';
import { choices } from './paging.ts';
import { reservationSchema } from './reservations.ts';

/** The body of `POST /waitlist`, parsed. */
export type EntryInput = { readonly message?: string | undefined; readonly reason?: string | undefined } & (
  | { readonly booking: LeaseInput }
  | { readonly lease: string; readonly change: LeaseChange }
);

function refuse(context: field.Context, path: string, message: string): never {
  context.issues.push({ code: 'custom', message, path: [path], input: undefined });
  return z.NEVER;
}

// One object takes both forms, because a union's errors could not name the field at fault.
export const entryRequest = leaseFields
  .partial({ start: true, reservations: true })
  .extend({
    lease: displayName
      .optional()
      .describe("With `change`, in place of a lease's fields: the lease to change."),
    change: leasePatch.optional().describe('The body of a `PATCH` of that lease.'),
    message: field.text.optional().describe('For whoever must approve it.'),
    reason: field.reason,
  })
  .transform(({ lease, change, message, reason, ...fields }, context): EntryInput => {
    const { start, reservations } = fields;
    if (lease === undefined && change === undefined) {
      if (start === undefined)
        return refuse(context, 'start', 'it is required, unless you give lease and change');
      if (reservations === undefined) return refuse(context, 'reservations', 'it is required');
      return { booking: leaseInputOf({ ...fields, start, reservations }, context), message, reason };
    }
    const [stray] = Object.keys(fields);
    if (lease === undefined)
      return refuse(context, 'lease', 'it is required with change; give the id of a lease');
    if (change === undefined)
      return refuse(context, 'change', 'it is required with lease; give the body of a PATCH');
    if (stray)
      return refuse(context, stray, 'it is for a new lease; to change a lease, put it inside change');
    return { lease, change, message, reason: reason ?? change.reason };
  });

export const decisionRequest = z.strictObject({ reason: field.reason });

export const entryQuery = z.strictObject({
  status: choices(ENTRY_STATUSES).optional(),
  waitingFor: z.enum(WAITING_FOR).optional().describe('Only those that wait for this.'),
  lease: displayName.optional().describe('Only those that change, or have booked, the lease with this id.'),
  ...holding.holdingQueryFields,
});

const wantedSchema = reservationSchema.omit({ id: true });

export const entrySchema = holding.holdingSchema
  .omit({ renewWithin: true, renewBy: true })
  .extend({
    status: z.enum(ENTRY_STATUSES),
    waitingFor: z.enum(WAITING_FOR).nullable().describe('Null unless it is `waiting`.'),
    position: z
      .int()
      .nullable()
      .describe(
        'From 1, among the entries that want some of the same providers at the same time. Null unless it is `waiting`, and in events.',
      ),
    lease: z.string().nullable().describe('The lease to change, or the new lease once it is `booked`.'),
    isChange: z.boolean().describe('It asks for a change to `lease`.'),
    earliest: z.boolean().describe('It takes the earliest start, from `start` on.'),
    start: field.instantReply.describe(
      'The window that is wanted. Once it is `booked`, the window that it got.',
    ),
    end: field.instantReply.nullable(),
    duration: field.durationReply.nullable(),
    lapsesAfter: field.instantReply.nullable().describe('The last time at which it can be booked.'),
    reservations: z.array(wantedSchema).describe('For a change: as they would be after it.'),
    message: z.string().nullable(),
    askedBy: z.string().describe('The actor who made it.'),
    displaced: z
      .string()
      .nullable()
      .describe('The lease that an urgent booking cancelled, if it stands in for one.'),
    blockedBy: z
      .array(limitFindingSchema.extend({ detail: z.string() }))
      .describe('The limits that refuse it, with their figures when they first did.'),
    approver: z.enum(WAIVERS).nullable().describe('Who may waive all of `blockedBy`. Null if that is empty.'),
    waivedLimits: z.array(limitSchema).describe('The limits that an approval has waived.'),
    decidedBy: z.string().nullable().describe('The actor who last approved or declined it.'),
    reason: z.string().nullable().describe('Why it was declined or withdrawn, or has lapsed.'),
    closedAt: field.instantReply.nullable().describe('When it stopped waiting.'),
  })
  .meta({ id: 'WaitlistEntry' });

export type EntryRequest = { message?: string; reason?: string } & (
  | z.input<typeof leaseFields>
  | { lease: string; change: LeasePatchRequest }
);
export type DecisionRequest = z.input<typeof decisionRequest>;
export type EntryQuery = z.input<typeof entryQuery>;
export type EntryReply = z.infer<typeof entrySchema>;

/** The `allocations` are always empty. They are there for programs that take whatever has reservations for a lease. */
function wantedReply(spec: ReservationSpec): z.infer<typeof wantedSchema> {
  return { ...spec, ...holding.demandReply(spec, []) };
}

export function entryReply(entry: WaitlistEntry, position: number | null = null): EntryReply {
  const { start, end, blockedBy } = entry;
  return {
    id: entry.id,
    name: entry.name,
    project: entry.project,
    user: entry.user,
    labels: entry.labels,
    createdAt: formatInstant(entry.createdAt),
    version: entry.version,
    status: entry.status,
    waitingFor: entry.waitingFor,
    position,
    lease: entry.lease,
    isChange: entry.change !== null,
    earliest: entry.isEarliest,
    start: formatInstant(start),
    end: field.instantOrNull(end),
    duration: end === null ? null : isoDuration(end - start),
    lapsesAfter: field.instantOrNull(entry.lastChance),
    reservations: entry.reservations.map(wantedReply),
    message: entry.message,
    askedBy: entry.askedBy,
    displaced: entry.displaced,
    blockedBy: blockedBy.map(({ finding, detail }) => ({ ...finding, detail })),
    approver: blockedBy.length > 0 ? waiverOf(limitsBlocking(entry)) : null,
    waivedLimits: entry.waivedLimits.map(limitReply),
    decidedBy: entry.decidedBy,
    reason: entry.reason,
    closedAt: field.instantOrNull(entry.closedAt),
  };
}
