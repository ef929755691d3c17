// Deletes the rows that are too old to keep, a bounded number at a time.

import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import { BOUNDS, DEFAULT_POLICY } from '../../model/bounds.ts';
import { SUBSCRIPTION_CURSOR } from '../../model/delivery.ts';
import { DAY } from '../../model/time/durations.ts';
import type { Session } from '../database.ts';
import { audit, unmetRequests } from '../schema/accounts.ts';
import { UNFINISHED, waitlist } from '../schema/holdings.ts';
import { logOffsets, logPieces } from '../schema/job-logs.ts';
import { run } from './mapping.ts';
import { pruneUploads } from './uploads.ts';

const KEEP_CHANGES_SECONDS = 30 * DAY;
const KEEP_KEYS_SECONDS = DAY;
const PRUNE_ROWS = 5000;

/**
 * Times never decrease along the log, so the old changes are its first rows. The last change always stays, so
 * that the head can be checked against it.
 */
const PRUNE = `with old_changes as (
    delete from changes
    where seq < least((select min(seq) from changes) + ${PRUNE_ROWS}, (select seq from head))
      and time < to_timestamp($1::float8)
    returning 1
  ), old_keys as (
    delete from idempotency_keys where key = any(array(
      select key from idempotency_keys where created_at < to_timestamp($2::float8)
      order by created_at limit ${PRUNE_ROWS}
    ))
    returning 1
  ), orphans as (
    delete from cursors where starts_with(name, '${SUBSCRIPTION_CURSOR}')
      and name not in (select '${SUBSCRIPTION_CURSOR}' || id from subscriptions)
  )
  select greatest((select count(*) from old_changes), (select count(*) from old_keys)) < ${PRUNE_ROWS} as done`;

/** An unfinished job keeps its output, so that the positions in it never start again from zero. */
function pruneOutput(table: PgTable, now: number): SQL {
  const most = sql.raw(String(PRUNE_ROWS));
  return sql`with old as (
      delete from ${table} where ctid = any(array(
        select ctid from ${table} where time < to_timestamp(${now - BOUNDS.logAgeSeconds}::float8)
          and not exists (select from jobs where id = job and ${UNFINISHED.jobs})
        order by time limit ${most}
      ))
      returning 1
    )
    select count(*) < ${most} as done from old`;
}

/** A letter of happenings has no lease. It stays for a day once it is sent, so that its notices are not sent again. */
function pruneOutbox(now: number): SQL {
  const most = sql.raw(String(PRUNE_ROWS));
  return sql`with old as (
      delete from outbox where ctid = any(array(
        select ctid from outbox
        where case when kind = 'happenings' then due_at is null and time < to_timestamp(${now - DAY}::float8)
          else not exists (select from leases where id = outbox.lease and ${UNFINISHED.leases}) end
        limit ${most}
      ))
      returning 1
    )
    select count(*) < ${most} as done from old`;
}

function pruneBefore(table: PgTable, column: PgColumn, time: number | SQL): SQL {
  const most = sql.raw(String(PRUNE_ROWS));
  return sql`with old as (
      delete from ${table} where ctid = any(array(
        select ctid from ${table} where ${column} < to_timestamp(${time}::float8) order by ${column} limit ${most}
      ))
      returning 1
    )
    select count(*) < ${most} as done from old`;
}

/** An entry stays while the log has a change to it, because `leasehold check` compares the two. */
function pruneEntries(now: number): SQL {
  const logStart = sql`(select date_part('epoch', time) from changes order by seq limit 1)`;
  return pruneBefore(
    waitlist,
    waitlist.closedAt,
    sql`least(${now - BOUNDS.entryAgeSeconds}::float8, ${logStart})`,
  );
}

/**
 * Deletes unused cursors, and a bounded number of old changes, idempotency keys, job output, letters, uploads,
 * entries of the audit and of the waitlist, and unmet requests.
 * Returns true if no more is left to delete.
 */
export async function prune(session: Session, now: number, policy = DEFAULT_POLICY): Promise<boolean> {
  const keptFrom = now - policy.keepAuditSeconds;
  const results = [
    ...(await session.query<{ done: boolean }>(PRUNE, [now - KEEP_CHANGES_SECONDS, now - KEEP_KEYS_SECONDS])),
    ...(await run<{ done: boolean }>(session, pruneOutput(logPieces, now))),
    ...(await run<{ done: boolean }>(session, pruneOutput(logOffsets, now))),
    ...(await run<{ done: boolean }>(session, pruneOutbox(now))),
    ...(await run<{ done: boolean }>(session, pruneBefore(audit, audit.time, keptFrom))),
    ...(await run<{ done: boolean }>(session, pruneBefore(unmetRequests, unmetRequests.askedAt, keptFrom))),
    ...(await run<{ done: boolean }>(session, pruneEntries(now))),
    ...(await run<{ done: boolean }>(session, pruneUploads(now))),
  ];
  return results.every(({ done }) => done);
}
