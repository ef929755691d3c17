import type { Context } from 'hono';
import { accepts } from 'hono/accepts';
import type { Window } from '../../capacity/interval-tree.ts';
import type { ReportQuery, SplitQuery } from '../../ledger/queries.ts';
import { BOUNDS } from '../../model/bounds.ts';
import { type Caller, rolesOf } from '../../model/people.ts';
import { invalid } from '../../model/refusal.ts';
import { settingOf } from '../../model/settings.ts';
import { formatInstant, resolveMoment } from '../../model/time/instants.ts';
import { USAGE_KEYS, USAGE_MEASURES, USAGE_SPLITS } from '../../model/usage.ts';
import { csvLines } from '../../model/values/quoting.ts';
import type { Range } from '../../model/wire/calendar.ts';
import { standingQuery, standingSchema } from '../../model/wire/limits.ts';
import {
  capacityQuery,
  capacitySchema,
  splitReply,
  usageItemReply,
  usageQuery,
  usageSchema,
} from '../../model/wire/usage.ts';
import { canSee, findProject, notFound, requireAdmin } from '../../scheduler/access/rights.ts';
import { checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { limitUsageOf } from '../../scheduler/queries/limit-usage.ts';
import { currentSplits, sizeOf } from '../../scheduler/queries/utilization.ts';
import type { View } from '../../scheduler/state/draft.ts';
import { readUrl } from '../http/request.ts';
import { type Route, type RouteGroup, read, replyWith, visibleProjects } from '../http/route.ts';

const DEFAULT_CAPACITY_RANGE_SECONDS = 7 * 86_400;
const DEFAULT_BUCKETS = 100;

/**
 * Returns the edges of the buckets. `now` is an edge too, so that no bucket mixes what happened with what is
 * booked.
 */
function edgesOf({ start, end }: Window, now: number, stepSeconds: number | undefined): number[] {
  const step = stepSeconds ?? Math.ceil((end - start) / DEFAULT_BUCKETS);
  const count = Math.ceil((end - start) / step);
  if (count > BOUNDS.calendarSlots)
    throw invalid('step', `there may be ${BOUNDS.calendarSlots} buckets (calendarSlots); use a longer step`);
  const edges = new Set([...Array.from({ length: count }, (_, index) => start + index * step), end]);
  if (start < now && now < end) edges.add(now);
  return [...edges].sort((a, b) => a - b);
}

function providersWith({ state }: View, className: string): SplitQuery['providers'] {
  return state.inventory.matching().flatMap((schedule) => {
    const { name, createdAt, status } = schedule.provider;
    const size = sizeOf(schedule, className);
    return size > 0 ? { name, size, since: createdAt, down: status === 'down' } : [];
  });
}

const capacityRoute: Route = read({
  id: 'getCapacity',
  at: 'GET /usage/capacity',
  summary: 'See how much capacity is leased, lent and idle over time',
  description:
    'For administrators. It covers each provider at its latest size, from when it was added until it was deleted; one that is down counts only in the past. As `hosts`, a host is leased if any of it is, and otherwise lent if any of it is.',
  query: capacityQuery,
  reply: capacitySchema,
  async look({ view, caller, query, ledger }) {
    requireAdmin(caller, "see the site's capacity");
    const { now } = view;
    const end = resolveMoment(query.to ?? 'now', now);
    const start = resolveMoment(query.from ?? end - DEFAULT_CAPACITY_RANGE_SECONDS, now);
    checkRange({ start, end });
    const edges = edgesOf({ start, end }, now, query.step);
    const present = [...currentSplits(view)].map(([name, split]) => [name, splitReply(name, split)]);
    const providers = providersWith(view, query.class);
    const splits = await ledger.splits({ className: query.class, edges, now, providers });
    return {
      class: query.class,
      now: formatInstant(now),
      present: Object.fromEntries(present),
      buckets: splits.map((split, index) => ({
        start: formatInstant(edges[index] as number),
        end: formatInstant(edges[index + 1] as number),
        ...splitReply(query.class, split),
      })),
    };
  },
});

const DEFAULT_USAGE_RANGE_SECONDS = 30 * 86_400;
const CSV_HEADERS = {
  'content-type': 'text/csv; charset=utf-8',
  'content-disposition': 'attachment; filename="usage.csv"',
};

function acceptsCsv(c: Context): boolean {
  const supports = ['application/json', 'text/csv'];
  return accepts(c, { header: 'Accept', supports, default: 'application/json' }) === 'text/csv';
}

/** Returns the range and the projects that a report covers. */
export function reportQueryOf(
  query: Range & { project?: string | undefined },
  caller: Caller,
  now: number,
): ReportQuery {
  const to = resolveMoment(query.to ?? 'now', now);
  const from = resolveMoment(query.from ?? to - DEFAULT_USAGE_RANGE_SECONDS, now);
  if (query.to === undefined && from >= to)
    throw invalid('to', 'it defaults to now, which is not after from; give a later one');
  checkRange({ start: from, end: to });
  return { from, to, now, projects: visibleProjects(caller, query.project) };
}

const getUsage: Route = {
  id: 'getUsage',
  at: 'GET /usage',
  summary: 'See what was leased, used, idle and borrowed, and what it cost',
  description:
    'By project, user and class, clipped to the range. Time still to come counts only as `leased`. It answers as CSV to `format=csv` or `Accept: text/csv`.',
  query: usageQuery,
  reply: usageSchema,
  hasCsv: true,
  async handle(c, { callerIn }, { ledger }) {
    const query = readUrl(c.req.url, usageQuery);
    const { project, providerLabel, label } = query;
    const { caller, now, exists, rates } = await ledger.read((view) => ({
      caller: callerIn(view),
      now: view.now,
      rates: settingOf(view.state.records.settings, 'rates')?.value,
      exists: project !== undefined && findProject(view, project) !== undefined,
    }));
    const report = reportQueryOf(query, caller, now);
    const { from, to } = report;
    const rows = await ledger.usage({ ...report, providerLabel, label });
    // A project that was deleted still has its history.
    if (project !== undefined && rows.length === 0 && !(exists && canSee(caller, { project })))
      throw notFound('project', project);
    const splits = USAGE_SPLITS.filter((split) => query[split] !== undefined);
    const items = rows.map((row) => usageItemReply(row, splits));
    c.header('vary', 'Accept', { append: true });
    if (query.format ? query.format === 'json' : !acceptsCsv(c))
      return replyWith(c, {
        from: formatInstant(from),
        to: formatInstant(to),
        currency: rates?.currency ?? null,
        items,
      });
    // A site that has never had rates keeps the columns that its spreadsheets know.
    const columns = [...USAGE_KEYS, ...USAGE_MEASURES, ...(rates ? (['cost'] as const) : []), ...splits];
    return c.body(`${csvLines(columns, items).join('\r\n')}\r\n`, 200, CSV_HEADERS);
  },
};

export const usageRoutes: RouteGroup = {
  name: 'Usage',
  description:
    'What projects have had, and what their limits leave them. You see your own; administrators see all.',
  routes: [
    getUsage,
    capacityRoute,
    read({
      id: 'getLimits',
      at: 'GET /projects/{name}/limits',
      summary: "See what is left under a project's limits",
      query: standingQuery,
      reply: standingSchema,
      look({ view, caller, key: project, query }) {
        if (!findProject(view, project) || !canSee(caller, { project })) throw notFound('project', project);
        const user = query.user ?? caller.user;
        const named = view.state.records.users.get(user ?? '');
        if (user !== caller.user && !(named && Object.hasOwn(rolesOf(named).projects, project)))
          throw invalid('user', `${project} has no user ${JSON.stringify(user)}; name one of its people`);
        return { project, user, items: limitUsageOf(view, project, user) };
      },
    }),
  ],
};
