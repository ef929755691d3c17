// Makes a consumer of events for each webhook subscription, which signs and posts them.

import { Webhook } from 'standardwebhooks';
import { withTimeout } from '../../ledger/time-limits.ts';
import { type Change, providersUsedBy } from '../../model/change.ts';
import { audienceOf, SUBSCRIPTION_CURSOR, type Subscription } from '../../model/delivery.ts';
import { providerLookup } from '../../model/provider.ts';
import { type Lookup, labelLookup, matches, parseSelector } from '../../model/values/selectors.ts';
import { eventReply } from '../../model/wire/events.ts';
import { ownersKnownTo } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { type Consumer, Deferral } from '../consumer.ts';
import type { Guard } from './guard.ts';

/** Returns the cursor's name, start and filter for a subscription's events. */
export function eventSourceOf(subscription: Subscription): Pick<Consumer, 'name' | 'start' | 'filter'> {
  const { id, serial, project, allProjects, types } = subscription;
  return {
    name: SUBSCRIPTION_CURSOR + id,
    start: serial,
    filter: { projects: allProjects ? null : [project], types: types ?? undefined },
  };
}

/**
 * Returns the labels of each provider that a change involves. For a provider that has since been removed,
 * only the name is known.
 */
function lookupsOf({ state }: View, change: Change): Lookup[] {
  if (change.kind === 'providers') return [providerLookup(change.record)];
  return Array.from(new Set([...providersUsedBy(change), ...(change.vacated ?? [])]), (name) => {
    const provider = state.records.providers.get(name);
    return provider ? providerLookup(provider) : labelLookup({ name });
  });
}

/**
 * Keeps the changes that involve a provider which matches `where`. A change involves a provider if it is
 * about that provider, or about a record that is on it or has just left it.
 */
function involving(view: View, where: string, changes: readonly Change[]): Change[] {
  const selector = parseSelector(where);
  return changes.filter((change) => lookupsOf(view, change).some((lookup) => matches(selector, lookup)));
}

const TIMEOUT_SECONDS = 20;
const LONGEST_RETRY_AFTER_SECONDS = 86_400;

export interface Post {
  readonly url: URL;
  /** The addresses that passed the guard. The list is empty for a name if the guard has no resolver. */
  readonly addresses: readonly string[];
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

/** The parts of a receiver's reply that are read. */
export interface PostReply {
  readonly status: number;
  readonly retryAfter: string | undefined;
}

/** Sends a post, to one of its `addresses` if it has any. It follows no redirect and reads no body. */
export type Sender = (post: Post, signal: AbortSignal) => Promise<PostReply>;

export interface WebhookOptions {
  readonly guard: Guard;
  readonly send: Sender;
  /** This timeout covers the lookup, the connection and the reply together. */
  readonly timeoutSeconds?: number | undefined;
}

/**
 * The message id includes the event's time, because a restored database gives the same `seq` to another
 * event.
 */
function signedHeaders({ id, secret }: Subscription, { seq, time }: Change, body: string): Post['headers'] {
  const messageId = `msg_${id}_${seq}_${time}`;
  const sentAt = new Date();
  return {
    'content-type': 'application/json',
    'user-agent': 'Leasehold',
    'webhook-id': messageId,
    'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(messageId, sentAt, body),
  };
}

/** Reads `Retry-After`, which gives either seconds or a date. A value that is neither counts as 0. */
function secondsToWait(retryAfter = ''): number {
  const seconds = /^\d+$/.test(retryAfter)
    ? Number(retryAfter)
    : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Math.min(Math.ceil(seconds) || 0, LONGEST_RETRY_AFTER_SECONDS);
}

function requireSuccess({ status, retryAfter }: PostReply): void {
  if (status >= 200 && status < 300) return;
  if (status === 410)
    throw new Deferral(
      'The receiver answered 410, so nothing more is sent; subscribe again to go on',
      Infinity,
    );
  const remedy =
    status >= 300 && status < 400 ? '; redirects are not followed, so subscribe the final URL' : '';
  throw new Deferral(`The receiver answered ${status}${remedy}`, secondsToWait(retryAfter));
}

function consumerOf(
  subscription: Subscription,
  site: Pick<View, 'policy'>,
  options: WebhookOptions,
): Consumer {
  const { id, where } = subscription;
  const { guard, send, timeoutSeconds = TIMEOUT_SECONDS } = options;

  async function post(change: Change, signal: AbortSignal): Promise<void> {
    const url = new URL(subscription.url);
    const addresses = await guard.addressesOf(url);
    signal.throwIfAborted();
    const body = JSON.stringify(eventReply(change, ownersKnownTo(site, audienceOf(subscription))));
    const headers = signedHeaders(subscription, change, body);
    requireSuccess(await send({ url, addresses, headers, body }, signal));
  }

  return {
    select: (view, changes) => (where === null ? changes : involving(view, where, changes)),
    isOpen: ({ state }) => state.records.subscriptions.has(id),
    send: (change, cutOff) => withTimeout(timeoutSeconds, (signal) => post(change, signal), cutOff),
    ...eventSourceOf(subscription),
  };
}

/** Returns a consumer for each subscription. */
export function webhookConsumers({ state, policy }: View, options: WebhookOptions): Consumer[] {
  return Array.from(state.records.subscriptions.values(), (each) => consumerOf(each, { policy }, options));
}
