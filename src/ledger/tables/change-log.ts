// Writes a batch to the change log and the records' tables, and reads changes and events back.

import { and, gt, inArray, isNotNull, isNull, lt, lte, ne, or, type SQL, sql } from 'drizzle-orm';
import type { AuditEntry } from '../../model/audit.ts';
import { type Change, keyOf } from '../../model/change.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Session } from '../database.ts';
import type { EventFilter, EventQuery, NoticeFilter, Page } from '../queries.ts';
import { changes } from '../schema/change-log.ts';
import { insertEntries } from './audit.ts';
import { bytesOf, runUpToPageBytes } from './byte-pages.ts';
import { deleteRecords, run, TABLES, upsertRecords } from './mapping.ts';
import { SHAPE_VERSION, upgradeRecord } from './upgrades.ts';

/**
 * A change as it is sent to the database. Only a record's `last` change in a batch is written to the record's
 * row.
 */
type Entry = Change & { readonly last: boolean };

const LOG = `with batch as materialized (
    select * from jsonb_to_recordset($1::text::jsonb)
      as entry(seq bigint, actor text, reason text, event text, kind text, removed boolean, record jsonb, vacated jsonb, previous jsonb, notices jsonb, last boolean)
  ), logged as (
    insert into changes (seq, commit_id, time, actor, reason, event, kind, project, removed, record, vacated, previous, notices, shape_version)
    select seq, $2::uuid, to_timestamp($3::float8), actor, reason, event, kind, record ->> 'project', removed, record, vacated, previous,
      notices, ${SHAPE_VERSION}
    from batch
  )`;

const AUDIT = `audited as (${insertEntries('$5')})`;

const ADVANCE = 'update head set seq = $4::bigint, commit_id = $2::uuid, time = to_timestamp($3::float8)';

/**
 * Caches each statement by the tables that its batch touches, and how. There are few combinations in
 * practice.
 */
const statements = new Map<string, string>();

function entriesOf(changes: readonly Change[]): Entry[] {
  const identities = changes.map(({ kind, record }) => `${kind} ${keyOf(record)}`);
  const lastIndex = new Map(identities.map((identity, index) => [identity, index]));
  const lasts = new Set(lastIndex.values());
  return changes.map((change, index) => ({ last: lasts.has(index), ...change }));
}

function rowWrite(name: string, { kind, removed }: Change): string {
  const source = `select record from batch where last and kind = '${kind}' and removed = ${removed}`;
  return `${name} as (${(removed ? deleteRecords : upsertRecords)(TABLES[kind], source)})`;
}

function statementFor(changes: readonly Change[]): string {
  const writes = new Map(
    changes.map((change) => [`${change.removed ? 'drop' : 'put'}_${change.kind}`, change]),
  );
  const signature = [...writes.keys()].sort().join();
  const statement =
    statements.get(signature) ??
    `${[LOG, AUDIT, ...Array.from(writes, ([name, change]) => rowWrite(name, change))].join(', ')} ${ADVANCE}`;
  statements.set(signature, statement);
  return statement;
}

/**
 * Logs a batch's changes, adds its entries to the audit, updates the records' rows and advances the head. It is
 * the last statement of its transaction.
 */
export async function storeChanges(
  session: Session,
  changes: readonly Change[],
  audited: readonly AuditEntry[],
  commitId: string,
): Promise<void> {
  const last = changes.at(-1);
  if (!last) return;
  const params = [JSON.stringify(entriesOf(changes)), commitId, last.time, last.seq, JSON.stringify(audited)];
  await session.query(statementFor(changes), params, { prepare: true, isLast: true });
}

const FIELDS = `seq::float8, date_part('epoch', time) as time, actor, reason, event, kind, removed, record, vacated, previous,
  notices, shape_version::float8 as "shapeVersion"`;

const RECORD_BYTES = bytesOf('record');

type LoggedChange = Change & { readonly commitId: string };

/** A change as the log has it. Its record may have an earlier shape. */
type Stored<C extends Change> = C & { readonly shapeVersion: number };

/** Every change that is read from the log goes through this function. */
function upgraded<C extends Change>(stored: Stored<C>): C {
  const { shapeVersion, ...change } = stored;
  return { ...change, record: upgradeRecord(stored) } as unknown as C;
}

/**
 * Reads the changes from `first` to `last`, as far as the log still has them and they fit in a page. The first
 * does not count towards the page, because a caller has it already.
 */
export async function readChanges(session: Session, first: number, last: number): Promise<LoggedChange[]> {
  const { rows } = await runUpToPageBytes<Stored<LoggedChange>>(
    session,
    sql`select ${sql.raw(FIELDS)}, commit_id as "commitId" from changes
      where changes.seq between ${first}::bigint and ${last}::bigint order by changes.seq`,
    { key: 'seq', bytes: `case when seq > (select min(seq) from found) then ${RECORD_BYTES} else 0 end` },
    { prepare: true },
  );
  return rows.map(upgraded<LoggedChange>);
}

async function isKept(session: Session, seq: number): Promise<boolean> {
  return (await session.query('select from changes where seq = $1::bigint', [seq])).length > 0;
}

function gone(after: number, cause: string): Refusal {
  return new Refusal(
    'gone',
    `Event ${after} ${cause}; list what you follow again, and watch from that list's seq`,
  );
}

function audienceOf({ projects, driver }: EventQuery): SQL | undefined {
  if (driver !== undefined) return sql`${changes.record} ->> 'driver' = ${driver}`;
  if (!projects) return undefined;
  return and(
    ne(changes.kind, 'grants'),
    or(isNull(changes.project), inArray(changes.project, [...projects])),
  );
}

/** Whether a change that is in memory passes a filter. `eventsIn` says the same in SQL. */
export function isEventIn(
  { projects, driver, types, hasNotices }: EventFilter,
  { event, kind, record, notices }: Change,
): boolean {
  if (event === null || (types && !types.includes(event)) || (hasNotices && !notices)) return false;
  if (driver !== undefined) return 'driver' in record && record.driver === driver;
  if (!projects) return true;
  const project = 'project' in record ? record.project : null;
  return kind !== 'grants' && (project === null || projects.includes(project));
}

function eventsIn(query: EventQuery): SQL | undefined {
  const { types, hasNotices, after = 0 } = query;
  return and(
    gt(changes.seq, after),
    types ? inArray(changes.event, [...types]) : isNotNull(changes.event),
    hasNotices ? isNotNull(changes.notices) : undefined,
    audienceOf(query),
  );
}

/** Counts the events that a query matches, up to its `limit`. */
export async function countEvents(session: Session, query: EventQuery): Promise<number> {
  const found = sql`select from ${changes} where ${eventsIn(query)} order by ${changes.seq} limit ${query.limit}`;
  const [total] = await run<{ count: number }>(
    session,
    sql`select count(*)::float8 from (${found}) as found`,
  );
  return total?.count ?? 0;
}

/**
 * Reads a page of events, up to the change `seq`.
 *
 * The log is pruned only from its old end. So if the change that follows `after` is still there once the page
 * has been read, the page missed nothing.
 */
export async function readEvents(session: Session, query: EventQuery, seq: number): Promise<Page<Change>> {
  const { after, limit } = query;
  if (after !== undefined && after > seq) throw gone(after, `is ahead of the log, which ends at ${seq}`);
  if (after === seq) return { items: [], next: null, seq };
  const filter = and(eventsIn(query), lte(changes.seq, seq));
  const { rows: found, isCut } = await runUpToPageBytes<Stored<Change>>(
    session,
    sql`select ${sql.raw(FIELDS)} from ${changes} where ${filter} order by ${changes.seq} limit ${limit + 1}`,
    { key: 'seq', bytes: RECORD_BYTES },
  );
  if (after !== undefined && !(await isKept(session, after + 1))) throw gone(after, 'is no longer kept');
  const items = found.slice(0, limit).map(upgraded<Change>);
  return { items, next: isCut || found.length > limit ? (items.at(-1)?.seq ?? null) : null, seq };
}

/** Reads a page of the changes that have a notice for one addressee, up to the change `seq`. */
export async function readNoticed(
  session: Session,
  filter: NoticeFilter,
  seq: number,
): Promise<Page<Change>> {
  const { to, kinds, after, limit } = filter;
  const isDescending = filter.order === 'newest';
  const wanted = (kinds?.map((kind) => ({ to, kind })) ?? [{ to }]).map(
    (notice) => sql`${changes.notices} @> ${JSON.stringify([notice])}::text::jsonb`,
  );
  const conditions = and(
    isNotNull(changes.notices),
    or(...wanted),
    lte(changes.seq, seq),
    after === undefined ? undefined : (isDescending ? lt : gt)(changes.seq, after),
  );
  const order = sql.raw(`order by changes.seq ${isDescending ? 'desc' : 'asc'}`);
  // With a limit in sight, the planner would walk the whole log in order to find a few notices.
  const { rows, isCut } = await runUpToPageBytes<Stored<Change>>(
    session,
    sql`with noticed as materialized (select seq from ${changes} where ${conditions})
      select ${sql.raw(FIELDS)} from ${changes}
      where changes.seq = any(array(select seq from noticed as changes ${order} limit ${limit + 1})) ${order}`,
    { key: 'seq', isDescending, bytes: RECORD_BYTES },
  );
  const items = rows.slice(0, limit).map(upgraded<Change>);
  return { items, next: isCut || rows.length > limit ? (items.at(-1)?.seq ?? null) : null, seq };
}
