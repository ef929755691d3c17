import type { UnmetPosition } from '../../ledger/queries.ts';
import { NO_RATES } from '../../model/rates.ts';
import { settingOf } from '../../model/settings.ts';
import { formatInstant, resolveMoment } from '../../model/time/instants.ts';
import { auditEntryReply, auditEntrySchema, auditQuery } from '../../model/wire/audit.ts';
import {
  demandItemReply,
  demandQuery,
  unmetDemandSchema,
  unmetRequestQuery,
  unmetRequestReply,
  unmetRequestSchema,
} from '../../model/wire/demand.ts';
import { pageSchema } from '../../model/wire/paging.ts';
import { ratesReply, ratesRequest, ratesSchema } from '../../model/wire/rates.ts';
import { requireAdmin } from '../../scheduler/access/rights.ts';
import { putRates } from '../../scheduler/commands/settings.ts';
import { checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { badCursor, cursorAt, ledgerPage, positionOf, serialOf } from '../http/paging.ts';
import { type RouteGroup, read } from '../http/route.ts';
import { write } from '../http/write.ts';
import { reportQueryOf } from './usage.ts';

const onRates = { target: 'settings', key: 'rates', reply: ratesSchema, present: ratesReply } as const;

function unmetPositionOf(cursor: string | undefined): UnmetPosition | undefined {
  if (cursor === undefined) return undefined;
  const [, askedAt, id] = /^(\d{1,11}) ([\w-]+)$/.exec(positionOf('unmet', cursor)) ?? [];
  if (id === undefined) throw badCursor();
  return { askedAt: Number(askedAt), id };
}

export const accountRoutes: RouteGroup = {
  name: 'Accounts',
  description: 'What capacity costs, who changed what, and the demand that the site did not meet.',
  routes: [
    read({
      id: 'getRates',
      at: 'GET /rates',
      summary: 'See what a resource-hour costs',
      reply: ratesSchema,
      look: ({ view }) => ratesReply(settingOf(view.state.records.settings, 'rates')),
    }),
    write({
      ...onRates,
      id: 'putRates',
      at: 'PUT /rates',
      summary: 'Set the rates',
      description:
        'For an administrator. Leases that are booked, and jobs that are running, keep their rates.',
      body: ratesRequest,
      example: { currency: 'EUR', items: [{ where: 'model=H100', class: 'gpu', leased: 3, borrowed: 1 }] },
      decide: ({ draft, caller, body: { currency, items } }) => putRates(draft, caller, { currency, items }),
    }),
    write({
      ...onRates,
      id: 'deleteRates',
      at: 'DELETE /rates',
      summary: 'Remove the rates',
      description: 'For an administrator. What is booked afterwards is free.',
      decide: ({ draft, caller }) => putRates(draft, caller, NO_RATES),
    }),
    read({
      id: 'listAudit',
      at: 'GET /audit',
      summary: 'List the changes that callers made',
      description:
        'For an administrator. Each has the object before and after the change, without its secrets.',
      query: auditQuery,
      reply: pageSchema(auditEntrySchema),
      async look({ view, caller, ledger, query }) {
        requireAdmin(caller, 'read the audit');
        const [from, to] = [query.from, query.to].map((moment) => moment && resolveMoment(moment, view.now));
        checkRange({ start: from ?? -Infinity, end: to ?? Infinity });
        const page = await ledger.audit({ ...query, from, to, after: serialOf('audit', query.cursor) });
        return ledgerPage('audit', page, auditEntryReply);
      },
    }),
    read({
      id: 'getDemand',
      at: 'GET /usage/demand',
      summary: 'Sum what was refused or had to wait',
      description:
        'By class and selector, for the projects that the caller may see. A request counts in full if it was made in the range, or wanted time in it.',
      query: demandQuery,
      reply: unmetDemandSchema,
      async look({ view, caller, ledger, query }) {
        const report = reportQueryOf(query, caller, view.now);
        const items = (await ledger.demand(report)).map(demandItemReply);
        return { from: formatInstant(report.from), to: formatInstant(report.to), items };
      },
    }),
    read({
      id: 'listUnmetRequests',
      at: 'GET /usage/demand/requests',
      summary: 'List what was refused or had to wait',
      description: 'The requests that `GET /usage/demand` sums, in the order in which they were made.',
      query: unmetRequestQuery,
      reply: pageSchema(unmetRequestSchema),
      async look({ view, caller, ledger, query }) {
        const { seq } = view.state;
        const report = reportQueryOf(query, caller, view.now);
        const found = await ledger.unmet(report, unmetPositionOf(query.cursor), query.limit + 1);
        const last = found.length > query.limit ? found[query.limit - 1] : undefined;
        const next = last ? cursorAt('unmet', `${last.askedAt} ${last.id}`) : null;
        return { items: found.slice(0, query.limit).map(unmetRequestReply), next, seq };
      },
    }),
  ],
};
