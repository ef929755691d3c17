import type { Window } from '../../capacity/interval-tree.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Caller } from '../../model/people.ts';
import { formatInstant, type Moment, resolveMoment } from '../../model/time/instants.ts';
import { plainResources } from '../../model/values/amounts.ts';
import { groupBy } from '../../model/values/lists.ts';
import {
  type BlockReply,
  type CalendarRowReply,
  calendarGroupsQuery,
  calendarGroupsSchema,
  calendarQuery,
  calendarRowSchema,
  calendarRowsQuery,
  calendarSchema,
  freeReply,
  type Range,
} from '../../model/wire/calendar.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { type PageReply, pageSchema } from '../../model/wire/paging.ts';
import { canSee } from '../../scheduler/access/rights.ts';
import { availability, checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { type Block, blocksOn, pastBlocks, tooManyBlocks } from '../../scheduler/queries/calendar/blocks.ts';
import { groupsOf, providersHeldBy, rowsOf } from '../../scheduler/queries/calendar/rows.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Schedule } from '../../scheduler/state/schedule.ts';
import { cursorAt, memoryPage } from '../http/paging.ts';
import { type ReadContext, type RouteGroup, read } from '../http/route.ts';

const DEFAULT_RANGE_SECONDS = 7 * 86_400;

function windowOf({ from = 'now', to }: Range, now: number): Window {
  const start = resolveMoment(from, now);
  const window = { start, end: to === undefined ? start + DEFAULT_RANGE_SECONDS : resolveMoment(to, now) };
  checkRange(window);
  return window;
}

function blockReply({ start, end, resources, ...rest }: Block): BlockReply {
  return {
    start: formatInstant(start),
    end: instantOrNull(end),
    ...rest,
    resources: plainResources(resources),
  };
}

function rowReply(view: View, caller: Caller, schedule: Schedule, window: Window): CalendarRowReply {
  const { name, kind, status, resources, owner, openWithinSeconds } = schedule.provider;
  const isOthers = owner !== null && !canSee(caller, { project: owner });
  return {
    name,
    kind,
    status,
    resources: plainResources(resources),
    ...(isOthers && { openUntil: formatInstant(view.now + openWithinSeconds) }),
    blocks: blocksOn(view, caller, schedule, window).map(blockReply),
  };
}

/** Returns the names of the providers that `mineSince` keeps. */
async function ownProviders(
  { view, caller, ledger }: ReadContext<unknown>,
  since: Moment,
): Promise<Set<string>> {
  const [present, from] = [providersHeldBy(view, caller), resolveMoment(since, view.now)];
  const past = caller.user !== null && from < view.now ? await ledger.pastProviders(caller.user, from) : [];
  return new Set([...present, ...past]);
}

/** Runs `look` with the names that `mineSince` keeps, or with none if the query does not have it. */
async function withOwnProviders<T>(
  reading: ReadContext<{ readonly mineSince?: Moment | undefined }>,
  look: (view: View, only?: ReadonlySet<string>) => T,
): Promise<T> {
  const { view, ledger, query } = reading;
  if (query.mineSince === undefined) return look(view);
  const only = await ownProviders(reading, query.mineSince);
  return ledger.read((later) => look(later, only));
}

/** Adds the finished leases to a page of rows. If they are many, the page ends before the row that has too many. */
async function withPast(
  { view: { policy }, caller, ledger }: ReadContext<unknown>,
  page: PageReply<CalendarRowReply>,
  { start: from, end: to }: Window,
  keys: ReadonlyMap<string, string>,
): Promise<PageReply<CalendarRowReply>> {
  const providers = page.items.map(({ name }) => name);
  const uses = await ledger.pastUse({
    providers,
    from,
    to,
    user: caller.user,
    limit: BOUNDS.calendarSlots + 1,
  });
  const overfull = uses[BOUNDS.calendarSlots]?.provider;
  const byProvider = groupBy(uses, ({ provider }) => provider);
  const items = page.items
    .slice(0, overfull === undefined ? undefined : providers.indexOf(overfull))
    .map((row) => {
      // A lease that finished after the page was read is in both lists.
      const own = (byProvider.get(row.name) ?? []).filter(
        ({ id }) => !row.blocks.some((block) => block.id === id),
      );
      const blocks = [...pastBlocks({ policy }, caller, own).map(blockReply), ...row.blocks];
      return { ...row, blocks: blocks.sort((a, b) => a.start.localeCompare(b.start)) };
    });
  if (overfull === undefined) return { ...page, items };
  const lastKey = keys.get(items.at(-1)?.name ?? '');
  if (lastKey === undefined) throw tooManyBlocks(overfull);
  return { ...page, items, next: cursorAt('calendar', lastKey) };
}

export const calendarRoutes: RouteGroup = {
  name: 'Calendar',
  description: 'What is free, and when. It shows that capacity is busy, and never who else holds it.',
  routes: [
    read({
      id: 'getCalendar',
      at: 'GET /calendar',
      summary: 'See what is free',
      description:
        "Slots tile the range, cut wherever `free` changes. Jobs do not count: what they borrow can be booked. Another project's provider counts only within its `openWithin`. Past time shows as free once its leases have ended.",
      query: calendarQuery,
      reply: calendarSchema,
      look({ view, caller, query }) {
        const asked = { ...windowOf(query, view.now), where: query.where, stepSeconds: query.step };
        const { capacity, slots } = availability(view, caller, asked);
        const cuts = [...slots.map(({ start }) => start), asked.end].map(formatInstant);
        return {
          capacity: freeReply(capacity),
          slots: slots.map(({ free }, index) => ({
            start: cuts[index] as string,
            end: cuts[index + 1] as string,
            free: freeReply(free),
          })),
        };
      },
    }),
    read({
      id: 'listCalendarRows',
      at: 'GET /calendar/providers',
      summary: 'See what each provider holds',
      description: 'A page of busy providers may end before `limit`; follow `next`.',
      query: calendarRowsQuery,
      reply: pageSchema(calendarRowSchema),
      async look(reading) {
        const { caller, query } = reading;
        const { now } = reading.view;
        const window = windowOf(query, now);
        const { offset = 0, limit, cursor } = query;
        // One row more than a page tells whether another follows.
        const end = cursor === undefined ? offset + limit + 1 : undefined;
        const keys = new Map<string, string>();
        const page = await withOwnProviders(reading, (view, only) =>
          memoryPage(view, query, {
            name: 'calendar',
            items: rowsOf(view.state.inventory, { ...query, only }).slice(offset, end),
            keyOf: ({ key }) => key,
            reply({ schedule, key }) {
              keys.set(schedule.name, key);
              return rowReply(view, caller, schedule, window);
            },
            weigh: ({ blocks }) => blocks.length / BOUNDS.calendarSlots,
          }),
        );
        return query.past === 'true' && window.start < now ? withPast(reading, page, window, keys) : page;
      },
    }),
    read({
      id: 'getCalendarGroups',
      at: 'GET /calendar/groups',
      summary: 'Count the rows in each group',
      description:
        'In the order of `GET /calendar/providers`, so that a view can ask for just the rows that it shows.',
      query: calendarGroupsQuery,
      reply: calendarGroupsSchema,
      look: (reading) =>
        withOwnProviders(reading, ({ state }, only) => ({
          groups: groupsOf(state.inventory, { ...reading.query, only }),
        })),
    }),
  ],
};
