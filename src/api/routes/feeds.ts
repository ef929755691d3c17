import { FEED_ROOT } from '../../model/credentials.ts';
import { formatInstant } from '../../model/time/instants.ts';
import {
  feedQuery,
  feedReply,
  feedRequest,
  feedSchema,
  newFeedSchema,
} from '../../model/wire/credentials.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { canSeeFeed, createFeed, revokeFeed, visibleFeed } from '../../scheduler/commands/feeds.ts';
import { memoryPage } from '../http/paging.ts';
import { siteUrl } from '../http/request.ts';
import { type Route, type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';
import { hashSecret, newFeedSecret, sealOf } from '../secrets.ts';

function createFeedRoute(site: string): Route {
  return write({
    id: 'createFeed',
    at: 'POST /feeds',
    summary: 'Make a calendar feed',
    description:
      "`url` serves your leases as iCalendar to anyone who has it. For a project's token those are the project's.",
    body: feedRequest,
    isBodyOptional: true,
    example: { name: 'GPU bookings' },
    reply: newFeedSchema,
    statuses: [201],
    decide({ draft, caller, tokenHash, body }) {
      const secret = newFeedSecret();
      const input = { ...body, hash: hashSecret(secret), seal: sealOf(secret, tokenHash) };
      return { secret, record: createFeed(draft, { caller, tokenHash }, input) };
    },
    present: ({ secret, record }) => ({ ...feedReply(record), url: `${site}${FEED_ROOT}/${secret}.ics` }),
    redact: ({ url: _, ...rest }) => rest,
  });
}

export const feedRoutes: RouteGroup = {
  name: 'Feeds',
  description: 'Secret addresses that calendar apps subscribe to. You manage your own; administrators all.',
  routes: [
    {
      ...createFeedRoute(''),
      handle: (c, credential, services) =>
        createFeedRoute(siteUrl(c.req.url, services.publicUrl)).handle(c, credential, services),
    },
    read({
      id: 'listFeeds',
      at: 'GET /feeds',
      summary: 'List feeds',
      query: feedQuery,
      reply: pageSchema(feedSchema),
      look: ({ view, query, ...asker }) =>
        memoryPage(view, query, {
          name: 'feeds',
          items: [...view.state.records.feeds.values()].filter(
            (feed) => canSeeFeed(view, asker, feed) && feed.user === (query.user ?? feed.user),
          ),
          keyOf: ({ createdAt, id }) => formatInstant(createdAt) + id,
          reply: feedReply,
        }),
    }),
    read({
      id: 'getFeed',
      at: 'GET /feeds/{id}',
      summary: 'Read a feed',
      description: 'Never its address, of which only a hash is stored.',
      reply: feedSchema,
      look: ({ view, key, ...asker }) => feedReply(visibleFeed(view, asker, key)),
    }),
    write({
      id: 'deleteFeed',
      at: 'DELETE /feeds/{id}',
      summary: 'Revoke a feed',
      target: 'feeds',
      reply: feedSchema,
      decide: ({ draft, key, ...asker }) => revokeFeed(draft, asker, key),
      present: feedReply,
    }),
  ],
};
