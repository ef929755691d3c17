import { z } from 'zod';
import { BOUNDS } from '../bounds.ts';
import type { Cursor, Subscription } from '../delivery.ts';
import { EVENT_TYPES } from '../event-types.ts';
import { ParseError } from '../refusal.ts';
import { formatInstant } from '../time/instants.ts';
import * as field from './fields.ts';
import { accountName, displayName } from './names.ts';
import { choices, pageFields } from './paging.ts';

const TOO_LONG = `it may have at most ${BOUNDS.urlLength} characters (urlLength); use a shorter one`;

/** Returns a URL in its standard form, which has one spelling for each address. */
function parseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new ParseError('give a whole http or https URL, such as "https://example.org/hooks"');
  if (url.username || url.password)
    throw new ParseError('it may hold no user or password; have the receiver check the signature instead');
  if (url.href.length > BOUNDS.urlLength) throw new ParseError(TOO_LONG);
  return url.href;
}

export const subscriptionRequest = z.strictObject({
  url: z
    .string()
    .max(BOUNDS.urlLength, TOO_LONG)
    .describe('Where each event is posted.')
    .transform((text, context) => field.attempt(context, [], () => parseUrl(text))),
  types: z
    .array(z.string())
    .min(1, 'it is empty; name some types, or leave it out for all')
    .pipe(choices(EVENT_TYPES) as z.ZodType<(typeof EVENT_TYPES)[number][], string[]>)
    .optional()
    .describe('Only these types. `lease.*` is every type of lease event.'),
  where: field.selector.optional().describe('Only events that involve a provider that matches.'),
  name: displayName.optional(),
  project: accountName.optional().describe('An administrator who leaves it out gets every project’s events.'),
});

export const subscriptionQuery = z.strictObject({ project: accountName.optional(), ...pageFields });

export const subscriptionSummarySchema = z.object({
  id: z.string(),
  name: z.string().nullable(),
  url: z.string(),
  types: z.array(z.enum(EVENT_TYPES)).readonly().nullable().describe('Null for all.'),
  where: z.string().nullable(),
  project: z.string(),
  allProjects: z.boolean().describe('Whether it gets every project’s events.'),
  user: z.string().nullable(),
  createdAt: field.instantReply,
  version: z.int(),
});

const deliverySchema = z.object({
  position: z.int().describe('Every event up to this `seq` was delivered, or was not for it.'),
  backlog: z.int().describe(`The events that wait, before \`where\`. It stops at ${BOUNDS.countedBacklog}.`),
  deliveredAt: field.instantReply.nullable().describe('When the receiver last took an event.'),
  failures: z.int().describe('The tries that have failed since then.'),
  lastError: z.object({ time: field.instantReply, message: z.string() }).nullable(),
  nextTry: field.instantReply.nullable().describe('Null unless it is waiting to try again.'),
  missed: z
    .object({ time: field.instantReply, after: z.int(), through: z.int() })
    .nullable()
    .describe('The latest stretch of the log that was pruned before it could be delivered.'),
});

export const subscriptionSchema = subscriptionSummarySchema
  .extend({ delivery: deliverySchema })
  .meta({ id: 'Subscription' });

export const newSubscriptionSchema = subscriptionSummarySchema.extend({
  secret: z.string().optional().describe('Signs each delivery. It is shown once: a repeat leaves it out.'),
});

export type SubscriptionRequest = z.input<typeof subscriptionRequest>;
export type SubscriptionQuery = z.input<typeof subscriptionQuery>;
export type SubscriptionSummaryReply = z.infer<typeof subscriptionSummarySchema>;
export type SubscriptionReply = z.infer<typeof subscriptionSchema>;
export type NewSubscriptionReply = z.infer<typeof newSubscriptionSchema>;

export function subscriptionSummaryReply(subscription: Subscription): SubscriptionSummaryReply {
  const { id, name, url, types, where, project, allProjects, user, version } = subscription;
  const createdAt = formatInstant(subscription.createdAt);
  return { id, name, url, types, where, project, allProjects, user, createdAt, version };
}

export function subscriptionReply(
  subscription: Subscription,
  { position, claimant, dueAt, deliveredAt, failures, lastError, missed }: Cursor,
  backlog: number,
): SubscriptionReply {
  const delivery = {
    position,
    backlog,
    deliveredAt: field.instantOrNull(deliveredAt),
    failures,
    lastError: lastError && { time: formatInstant(lastError.time), message: lastError.message },
    nextTry: field.instantOrNull(claimant === null ? dueAt : null),
    missed: missed && { ...missed, time: formatInstant(missed.time) },
  };
  return { ...subscriptionSummaryReply(subscription), delivery };
}
