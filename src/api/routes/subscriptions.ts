import { eventSourceOf } from '../../delivery/webhooks/consumers.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Subscription } from '../../model/delivery.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import {
  newSubscriptionSchema,
  type SubscriptionReply,
  subscriptionQuery,
  subscriptionReply,
  subscriptionRequest,
  subscriptionSchema,
  subscriptionSummaryReply,
  subscriptionSummarySchema,
} from '../../model/wire/subscriptions.ts';
import { canSee, notFound } from '../../scheduler/access/rights.ts';
import { createSubscription, deleteSubscription } from '../../scheduler/commands/subscriptions.ts';
import { memoryPage } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';
import { newSigningSecret } from '../secrets.ts';

const SERIAL_DIGITS = 16;

async function withDelivery({ cursors }: Ledger, subscription: Subscription): Promise<SubscriptionReply> {
  const { name, start, filter } = eventSourceOf(subscription);
  const cursor = await cursors.read(name, start);
  return subscriptionReply(
    subscription,
    cursor,
    await cursors.backlog(cursor, filter, BOUNDS.countedBacklog),
  );
}

export const subscriptionRoutes: RouteGroup = {
  name: 'Subscriptions',
  description:
    'Webhooks. Each event is posted to a URL, signed per Standard Webhooks, in order and at least once.',
  routes: [
    write({
      id: 'createSubscription',
      at: 'POST /subscriptions',
      summary: 'Subscribe a URL to events',
      description:
        'It gets the project’s events and the providers’, from now on. A loopback, link-local or private address is refused unless `LEASEHOLD_WEBHOOK_ALLOW` lists it.',
      body: subscriptionRequest,
      example: { url: 'https://example.org/hooks', types: ['lease.active', 'job.reclaiming'] },
      reply: newSubscriptionSchema,
      statuses: [201],
      precheck: ({ url }, { webhookGuard }) => webhookGuard.vet(url),
      decide: ({ draft, caller, body }) =>
        createSubscription(draft, caller, { ...body, secret: newSigningSecret() }),
      present: (subscription) => ({ ...subscriptionSummaryReply(subscription), secret: subscription.secret }),
      redact: ({ secret: _, ...rest }) => rest,
    }),
    read({
      id: 'listSubscriptions',
      at: 'GET /subscriptions',
      summary: 'List subscriptions',
      description: 'Oldest first.',
      query: subscriptionQuery,
      reply: pageSchema(subscriptionSchema),
      async look({ view, caller, query, ledger }) {
        const page = memoryPage(view, query, {
          name: 'subscriptions',
          items: [...view.state.records.subscriptions.values()].filter(
            (each) => canSee(caller, each) && each.project === (query.project ?? each.project),
          ),
          keyOf: ({ serial }) => String(serial).padStart(SERIAL_DIGITS, '0'),
          reply: (subscription) => subscription,
        });
        const items: SubscriptionReply[] = [];
        for (const subscription of page.items) items.push(await withDelivery(ledger, subscription));
        return { ...page, items };
      },
    }),
    read({
      id: 'getSubscription',
      at: 'GET /subscriptions/{id}',
      summary: 'Read a subscription, and how its deliveries are going',
      reply: subscriptionSchema,
      look({ view, caller, key, ledger }) {
        const subscription = view.state.records.subscriptions.get(key);
        if (!subscription || !canSee(caller, subscription)) throw notFound('subscription', key);
        return withDelivery(ledger, subscription);
      },
    }),
    write({
      id: 'deleteSubscription',
      at: 'DELETE /subscriptions/{id}',
      summary: 'Remove a subscription',
      description: 'What it has not been sent is dropped.',
      target: 'subscriptions',
      reply: subscriptionSummarySchema,
      decide: ({ draft, caller, key }) => deleteSubscription(draft, caller, key),
      present: subscriptionSummaryReply,
    }),
  ],
};
