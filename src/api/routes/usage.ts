import type { Context } from 'hono';
import { accepts } from 'hono/accepts';
import { rolesOf } from '../../model/people.ts';
import { invalid } from '../../model/refusal.ts';
import { formatInstant, resolveMoment } from '../../model/time/instants.ts';
import { USAGE_KEYS, USAGE_MEASURES } from '../../model/usage.ts';
import { csvLines } from '../../model/values/quoting.ts';
import { standingQuery, standingSchema } from '../../model/wire/limits.ts';
import { usageItemReply, usageQuery, usageSchema } from '../../model/wire/usage.ts';
import { canSee, findProject, notFound } from '../../scheduler/access/rights.ts';
import { checkRange } from '../../scheduler/queries/calendar/availability.ts';
import { limitUsageOf } from '../../scheduler/queries/limit-usage.ts';
import { type Route, type RouteGroup, read, replyWith } from '../http/route.ts';
import { readUrl } from '../http/url.ts';
import { capacityRoute } from './capacity.ts';
import { visibleProjects } from './holdings.ts';

const DEFAULT_RANGE_SECONDS = 30 * 86_400;
const CSV_HEADERS = {
  'content-type': 'text/csv; charset=utf-8',
  'content-disposition': 'attachment; filename="usage.csv"',
};

function acceptsCsv(c: Context): boolean {
  const supports = ['application/json', 'text/csv'];
  return accepts(c, { header: 'Accept', supports, default: 'application/json' }) === 'text/csv';
}

const getUsage: Route = {
  id: 'getUsage',
  at: 'GET /usage',
  summary: 'See what was leased, used, idle and borrowed',
  description:
    'By project, user and class, clipped to the range. Time still to come counts only as `leased`. It answers as CSV to `format=csv` or `Accept: text/csv`.',
  query: usageQuery,
  reply: usageSchema,
  hasCsv: true,
  async handle(c, { callerIn }, { ledger }) {
    const query = readUrl(c.req.url, usageQuery);
    const { project } = query;
    const { caller, now, exists } = await ledger.read((view) => ({
      caller: callerIn(view),
      now: view.now,
      exists: project !== undefined && findProject(view, project) !== undefined,
    }));
    const to = resolveMoment(query.to ?? 'now', now);
    const from = resolveMoment(query.from ?? to - DEFAULT_RANGE_SECONDS, now);
    if (query.to === undefined && from >= to)
      throw invalid('to', 'it defaults to now, which is not after from; give a later one');
    checkRange({ start: from, end: to });
    const rows = await ledger.usage({ from, to, now, projects: visibleProjects(caller, project) });
    // A project that was deleted still has its history.
    if (project !== undefined && rows.length === 0 && !(exists && canSee(caller, { project })))
      throw notFound('project', project);
    const items = rows.map(usageItemReply);
    c.header('vary', 'Accept', { append: true });
    if (query.format ? query.format === 'json' : !acceptsCsv(c))
      return replyWith(c, { from: formatInstant(from), to: formatInstant(to), items });
    return c.body(
      `${csvLines([...USAGE_KEYS, ...USAGE_MEASURES], items).join('\r\n')}\r\n`,
      200,
      CSV_HEADERS,
    );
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
