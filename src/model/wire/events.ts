import { z } from 'zod';
import type { Change, PreviousTerms } from '../change.ts';
import { EVENT_TYPES, type EventType } from '../event-types.ts';
import { formatInstant } from '../time/instants.ts';
import { instantOrNull, instantReply } from './fields.ts';
import { type GrantReply, grantReply, grantSchema } from './grants.ts';
import { type JobReply, jobReply, jobSchema } from './jobs.ts';
import { type LeaseReply, leaseReply, leaseSchema } from './leases.ts';
import { choices, pageFields, wholeNumber } from './paging.ts';
import { type KnowsOwner, type ProviderReply, providerReply, providerSchema } from './providers.ts';
import { type EntryReply, entryReply, entrySchema } from './waitlist.ts';

export const eventQuery = z.strictObject({
  after: wholeNumber.optional().describe('Only events after this `seq`.'),
  type: choices(EVENT_TYPES).optional().describe('Only these types. `lease.*` is every type of lease event.'),
  ...pageFields,
});

const previousSchema = z
  .object({
    user: z.string().nullable(),
    start: instantReply,
    end: instantReply.nullable(),
    assignees: z.array(z.string()).readonly(),
  })
  .partial()
  .describe("If the change altered a lease's holder, window or assignees: those, as they were.");

const isAboutEntry = (type: EventType): boolean => type.startsWith('waitlist.');

const holdingEventSchema = z
  .object({
    seq: z.int(),
    time: instantReply,
    type: z.enum(EVENT_TYPES.filter((type) => !isAboutEntry(type))),
    actor: z.string().describe('A user, `token:NAME`, `driver:NAME`, or `system:scheduler`.'),
    reason: z.string().nullable().describe('Why, if the actor said.'),
    previous: previousSchema.optional(),
    data: z
      .union([leaseSchema, jobSchema, providerSchema, grantSchema])
      .describe('The object after the change.'),
  })
  .meta({ id: 'Event' });

const entryEventSchema = holdingEventSchema
  .extend({ type: z.enum(EVENT_TYPES.filter(isAboutEntry)), data: entrySchema })
  .meta({ id: 'WaitlistEvent' });

export const eventSchema = z.union([holdingEventSchema, entryEventSchema]);

interface EventAbout<Noun extends string, Data>
  extends Omit<z.infer<typeof holdingEventSchema>, 'type' | 'data'> {
  type: Extract<EventType, `${Noun}.${string}`>;
  data: Data;
}

export type EventQuery = z.input<typeof eventQuery>;
export type EventReply =
  | EventAbout<'lease', LeaseReply>
  | EventAbout<'job', JobReply>
  | EventAbout<'provider', ProviderReply>
  | EventAbout<'grant', GrantReply>
  | EventAbout<'waitlist', EntryReply>;

function dataOf(change: Change, knowsOwner: KnowsOwner): EventReply['data'] {
  if (change.kind === 'leases') return leaseReply(change.record);
  if (change.kind === 'jobs') return jobReply(change.record, change.time);
  if (change.kind === 'providers') return providerReply(change.record, knowsOwner);
  if (change.kind === 'grants') return grantReply(change.record);
  if (change.kind === 'waitlist') return entryReply(change.record);
  throw new Error(`A change to ${change.kind} has no public event`);
}

function previousReply({ start, end, ...people }: PreviousTerms): z.infer<typeof previousSchema> {
  return {
    ...people,
    ...(start !== undefined && { start: formatInstant(start) }),
    ...(end !== undefined && { end: instantOrNull(end) }),
  };
}

/** Returns the public form of a change that carries an event. */
export function eventReply(change: Change, knowsOwner: KnowsOwner): EventReply {
  const { seq, time, event: type, actor, reason } = change;
  return {
    seq,
    time: formatInstant(time),
    type,
    actor,
    reason,
    ...(change.previous && { previous: previousReply(change.previous) }),
    data: dataOf(change, knowsOwner),
  } as EventReply;
}
