import type { Window } from '../../capacity/interval-tree.ts';
import { BOUNDS } from '../../model/bounds.ts';
import type { Caller } from '../../model/people.ts';
import { formatInstant, resolveMoment } from '../../model/time/instants.ts';
import { plainResources } from '../../model/values/amounts.ts';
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
import { pageSchema } from '../../model/wire/paging.ts';
import { canSee } from '../../scheduler/access/rights.ts';
import { availability, checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { type Block, blocksOn } from '../../scheduler/queries/calendar/blocks.ts';
import { groupsOf, rowsOf } from '../../scheduler/queries/calendar/rows.ts';
import type { View } from '../../scheduler/state/draft.ts';
import type { Schedule } from '../../scheduler/state/schedule.ts';
import { memoryPage } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';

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
      look({ view, caller, query }) {
        const window = windowOf(query, view.now);
        const { offset = 0, limit, cursor } = query;
        // One row more than a page tells whether another follows.
        const end = cursor === undefined ? offset + limit + 1 : undefined;
        return memoryPage(view, query, {
          name: 'calendar',
          items: rowsOf(view.state.inventory, query).slice(offset, end),
          keyOf: ({ key }) => key,
          reply: ({ schedule }) => rowReply(view, caller, schedule, window),
          weigh: ({ blocks }) => blocks.length / BOUNDS.calendarSlots,
        });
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
      look: ({ view, query }) => ({ groups: groupsOf(view.state.inventory, query) }),
    }),
  ],
};
