import type { Window } from '../../capacity/interval-tree.ts';
import { plainResources } from '../../model/amounts.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { formatInstant, resolveMoment } from '../../model/instants.ts';
import {
  type BlockReply,
  calendarQuery,
  calendarRowSchema,
  calendarRowsQuery,
  calendarSchema,
  freeReply,
  type Range,
} from '../../model/wire/calendar.ts';
import { instantOrNull } from '../../model/wire/fields.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { availability, checkRange } from '../../scheduler/calendar/availability.ts';
import { type Block, blocksOn } from '../../scheduler/calendar/blocks.ts';
import { memoryPage, nameOf } from '../http/paging.ts';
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
        return {
          capacity: freeReply(capacity),
          slots: slots.map(({ start, end, free }) => ({
            start: formatInstant(start),
            end: formatInstant(end),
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
        return memoryPage(view, query, {
          name: 'calendar',
          items: view.state.inventory.matching(query.where),
          keyOf: nameOf,
          reply: (schedule) => ({
            name: schedule.name,
            blocks: blocksOn(view, caller, schedule, window).map(blockReply),
          }),
          weigh: ({ blocks }) => blocks.length / BOUNDS.calendarSlots,
        });
      },
    }),
  ],
};
