import { invalid } from '../../model/refusal.ts';
import { eventQuery, eventReply, eventSchema } from '../../model/wire/events.ts';
import { pageSchema, wholeNumber } from '../../model/wire/paging.ts';
import { ownersKnownTo } from '../../scheduler/access/rights.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { readUrl } from '../http/request.ts';
import { type Route, type RouteGroup, read, visibleProjects } from '../http/route.ts';
import { eventStream } from './event-stream.ts';

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  // This header keeps nginx from buffering events.
  'x-accel-buffering': 'no',
};

const list = read({
  id: 'listEvents',
  at: 'GET /events',
  summary: 'List events, or follow them live',
  description:
    'With `Accept: text/event-stream` it follows from `Last-Event-ID`, or `after`, or else from now. A position that is no longer kept is `gone`.',
  query: eventQuery,
  reply: pageSchema(eventSchema),
  streams: true,
  isForDrivers: true,
  async look({ view, caller, ledger, query: { type, limit, cursor, after } }) {
    const scope = {
      projects: visibleProjects(caller),
      driver: caller.driver,
      after: serialOf('events', cursor) ?? after,
    };
    const knowsOwner = ownersKnownTo(view, caller);
    const page = await ledger.events({ ...scope, types: type, limit });
    return ledgerPage('events', page, (change) => eventReply(change, knowsOwner));
  },
});

function lastEventId(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const { data } = wholeNumber.safeParse(header);
  if (data === undefined) throw invalid('Last-Event-ID', 'expected the id of the last event that you got');
  return data;
}

const listOrFollow: Route = {
  ...list,
  async handle(c, credential, services) {
    if (!/text\/event-stream/i.test(c.req.header('accept') ?? ''))
      return list.handle(c, credential, services);
    const query = readUrl(c.req.url, eventQuery);
    const after =
      lastEventId(c.req.header('last-event-id')) ?? serialOf('events', query.cursor) ?? query.after;
    const wantsUnseen = /\bunseen-changes\b/i.test(c.req.header('prefer') ?? '');
    return c.body(
      await eventStream(services, c.get('quota'), credential, { types: query.type, wantsUnseen }, after),
      200,
      STREAM_HEADERS,
    );
  },
};

export const eventRoutes: RouteGroup = {
  name: 'Events',
  description:
    "Every change in order. A project sees its own events and the providers'; a driver, those of its grants and providers.",
  routes: [listOrFollow],
};
