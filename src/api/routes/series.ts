import type { z } from 'zod';
import { listEveryLease } from '../../ledger/ledger.ts';
import { invalid, ParseError } from '../../model/refusal.ts';
import { expandRule, type RuleStart } from '../../model/time/recurrence.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import {
  seriesPatch,
  seriesQuery,
  seriesReply,
  seriesRequest,
  seriesSchema,
  seriesSummaryReply,
  seriesSummarySchema,
} from '../../model/wire/series.ts';
import type { ResumableSearch } from '../../scheduler/admission/resumable-search.ts';
import { askedStart } from '../../scheduler/admission/terms/window.ts';
import { confirmSeries, createSeries, deleteSeries, editSeries } from '../../scheduler/commands/series.ts';
import { ledgerPage, serialOf } from '../http/paging.ts';
import { type Route, type RouteGroup, read, visibleHolding, visibleProjects } from '../http/route.ts';
import { write } from '../http/write.ts';

const onSeries = { target: 'series', reply: seriesSummarySchema, present: seriesSummaryReply } as const;

function seriesReader(query?: z.ZodType): Route {
  return read({
    id: 'getSeries',
    at: 'GET /series/{id}',
    summary: 'Read a series, with its leases',
    query,
    reply: seriesSchema,
    async look(reading) {
      const series = await visibleHolding(reading, 'series', 'series');
      return seriesReply(series, await listEveryLease(reading.ledger, { projects: null, series: series.id }));
    },
  });
}

/** A command cannot see finished leases, so the reply to a change is the series as read just after it. */
function withSeriesAsReply(change: Route): Route {
  // The read gets the change's own request, which may have a reason in its query.
  const reader = seriesReader(change.query);
  return {
    ...change,
    reply: seriesSchema,
    async handle(...request) {
      await change.handle(...request);
      return reader.handle(...request);
    },
  };
}

function* startsOf({ rule, start, timeZone }: z.output<typeof seriesRequest>): ResumableSearch<RuleStart[]> {
  const { now } = yield;
  try {
    return expandRule(rule, askedStart(start, now), timeZone, now);
  } catch (error) {
    throw error instanceof ParseError ? invalid('repeat', error.message) : error;
  }
}

export const seriesRoutes: RouteGroup = {
  name: 'Series',
  description:
    'A series is a lease for each occurrence of a rule, at the same local time across clock changes.',
  routes: [
    write({
      id: 'createSeries',
      at: 'POST /series',
      summary: 'Book a series',
      description:
        'Without `skipConflicts` it is all or none, and `no-capacity` lists the `conflicts`. A local time that a clock change skips is moved later by that change; one that it repeats is the first.',
      body: seriesRequest,
      isDemand: true,
      example: {
        name: 'nightly',
        start: 'now',
        duration: '6h',
        timeZone: 'Europe/Paris',
        repeat: 'FREQ=DAILY;BYHOUR=22;BYMINUTE=0;BYSECOND=0;COUNT=10',
        reservations: [{ count: 1 }],
      },
      reply: seriesSchema,
      statuses: [201],
      search: (_view, _caller, body) => startsOf(body),
      decide: ({ draft, caller, body, found = [] }) => createSeries(draft, caller, body, found),
      present: ({ series, leases }) => seriesReply(series, leases),
    }),
    read({
      id: 'listSeries',
      at: 'GET /series',
      summary: 'List series',
      description: 'Finished or not, oldest first, without their leases.',
      query: seriesQuery,
      reply: pageSchema(seriesSummarySchema),
      async look({ caller, ledger, query: { status, project, cursor, ...filters } }) {
        const scope = { projects: visibleProjects(caller, project), after: serialOf('series', cursor) };
        const page = await ledger.list('series', { ...filters, ...scope, statuses: status });
        return ledgerPage('series', page, seriesSummaryReply);
      },
    }),
    seriesReader(),
    ...[
      write({
        ...onSeries,
        id: 'updateSeries',
        isDemand: true,
        at: 'PATCH /series/{id}',
        summary: 'Change the leases that have not started',
        description: 'All of them, or none: `no-capacity` lists the `conflicts`.',
        body: seriesPatch,
        example: { timeOfDay: '21:00', duration: '8h' },
        decide: ({ draft, caller, key, body, ifVersion }) => editSeries(draft, caller, key, body, ifVersion),
      }),
      write({
        ...onSeries,
        id: 'deleteSeries',
        at: 'DELETE /series/{id}',
        summary: 'Cancel the leases that have not started',
        description: 'One that has started runs on. The records stay, and repeating the call is harmless.',
        decide: ({ draft, caller, key }) => deleteSeries(draft, caller, key),
      }),
      write({
        ...onSeries,
        id: 'confirmSeries',
        at: 'POST /series/{id}/confirm',
        summary: 'Confirm the leases that are held',
        decide: ({ draft, caller, key }) => confirmSeries(draft, caller, key),
      }),
    ].map(withSeriesAsReply),
  ],
};
