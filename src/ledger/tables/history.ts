// Finds and lists leases, series, jobs and entries of the waitlist in their tables, which also hold the finished ones.

import { and, asc, desc, eq, gt, inArray, isNull, like, lt, or, type SQL, sql } from 'drizzle-orm';
import type { Records } from '../../model/change.ts';
import { labelLookup, matches, type Requirement, type Selector } from '../../model/values/selectors.ts';
import type { QueryOptions, Session } from '../database.ts';
import type { HistoryKind, HistoryQuery, LeaseScope, Page } from '../queries.ts';
import {
  FINISHED_LEASES,
  HAS_ASSIGNEES,
  jobs,
  LAST_INSTANT,
  leases,
  series,
  waitlist,
} from '../schema/holdings.ts';
import { bytesOf, runUpToPageBytes } from './byte-pages.ts';
import { run, selectRecords } from './mapping.ts';

const HISTORY = { leases, series, jobs, waitlist };
const SELECT = {
  leases: selectRecords(leases),
  series: selectRecords(series),
  jobs: selectRecords(jobs),
  waitlist: selectRecords(waitlist),
};
const BYTES = {
  leases: bytesOf('labels', 'reservations'),
  series: bytesOf('labels', 'skipped'),
  waitlist: bytesOf('labels', 'reservations', 'change', 'message'),
  jobs: bytesOf('labels', 'work', 'run'),
};
const SCAN_ROWS = 1000;

export function findRecords<K extends HistoryKind>(
  session: Session,
  kind: K,
  ids: readonly string[],
  options?: QueryOptions,
): Promise<Records[K][]> {
  return session.query(
    `${SELECT[kind]} where id = any(array(select jsonb_array_elements_text($1::text::jsonb)))`,
    [JSON.stringify(ids)],
    options,
  );
}

/**
 * Returns SQL that drops most rows which cannot match. `matches` still checks each row, so that a selector
 * means the same everywhere.
 */
function prefilterFor(requirement: Requirement): SQL | undefined {
  const label = sql`labels -> ${requirement.key}::text`;
  if (requirement.operator === 'notin') return undefined;
  if (requirement.operator === 'absent') return isNull(label);
  if (requirement.operator !== 'in') return sql`${label} is not null`;
  return or(inArray(sql`${label} #>> '{}'`, [...requirement.values]), sql`jsonb_typeof(${label}) = 'number'`);
}

function overlapping({ from, to }: HistoryQuery<HistoryKind>): SQL | undefined {
  return and(
    from === undefined
      ? undefined
      : or(isNull(leases.end), sql`${leases.end} > to_timestamp(${from}::float8)`),
    to === undefined ? undefined : lt(leases.start, sql`to_timestamp(${to}::float8)`),
  );
}

function filterOf(kind: HistoryKind, query: HistoryQuery<HistoryKind>, selector: Selector): SQL | undefined {
  const { projects, statuses, name, idPrefix, user } = query;
  const table = HISTORY[kind];
  return and(
    projects ? inArray(table.project, [...projects]) : undefined,
    statuses ? inArray(sql`status`, [...statuses]) : undefined,
    name === undefined ? undefined : eq(table.name, name),
    idPrefix === undefined ? undefined : like(table.id, `${idPrefix.replace(/[\\%_]/g, '\\$&')}%`),
    user === undefined ? undefined : user === null ? isNull(table.user) : eq(table.user, user),
    kind === 'leases' ? overlapping(query) : undefined,
    query.series === undefined ? undefined : eq(leases.series, query.series),
    query.lease === undefined ? undefined : eq((kind === 'jobs' ? jobs : waitlist).lease, query.lease),
    query.waitingFor === undefined ? undefined : eq(waitlist.waitingFor, query.waitingFor),
    query.assignedTo === undefined
      ? undefined
      : sql`${HAS_ASSIGNEES} and ${leases.reservations} @> ${JSON.stringify([{ assignTo: [query.assignedTo] }])}::text::jsonb`,
    ...selector.map(prefilterFor),
  );
}

/**
 * Lists a page of leases, series or jobs in the order of their creation. It fetches one more than the limit,
 * to know whether the page is the last.
 */
export async function listRecords<K extends HistoryKind>(
  session: Session,
  kind: K,
  query: HistoryQuery<K>,
  selector: Selector,
): Promise<Omit<Page<Records[K]>, 'seq'>> {
  const { serial } = HISTORY[kind];
  const filter = filterOf(kind, query, selector);
  const found: Records[K][] = [];
  const [beyond, sorted, first] =
    query.order === 'newest' ? [lt, desc, Number.MAX_SAFE_INTEGER] : [gt, asc, 0];
  let after = query.after ?? first;
  for (let size = query.limit + 1; found.length <= query.limit; size = SCAN_ROWS) {
    const { rows, isCut } = await runUpToPageBytes<Records[K]>(
      session,
      sql`${sql.raw(SELECT[kind])} where ${and(beyond(serial, after), filter)} order by ${sorted(serial)} limit ${size}`,
      { key: 'serial', isDescending: query.order === 'newest', bytes: BYTES[kind] },
    );
    found.push(...rows.filter(({ labels }) => matches(selector, labelLookup(labels))));
    if (!isCut && rows.length < size) break;
    after = rows.at(-1)?.serial ?? after;
    if (isCut && found.length > 0 && found.length <= query.limit) return { items: found, next: after };
  }
  const items = found.slice(0, query.limit);
  return { items, next: found.length > query.limit ? (items.at(-1)?.serial ?? null) : null };
}

export function listFinishedLeases(
  session: Session,
  { holder, ...scope }: LeaseScope,
  from: number,
  limit: number,
): Promise<Records['leases'][]> {
  const filter = and(
    FINISHED_LEASES,
    sql`${LAST_INSTANT} > to_timestamp(${from}::float8)`,
    filterOf('leases', { ...scope, user: holder?.user, limit }, []),
    holder && eq(leases.byProgram, holder.byProgram),
  );
  const order = sql`${LAST_INSTANT} desc, ${leases.serial} desc`;
  return run(session, sql`${sql.raw(SELECT.leases)} where ${filter} order by ${order} limit ${limit}`);
}
