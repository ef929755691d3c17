import type postgres from 'postgres';
import { codeOf } from '../failures.ts';
import { APPLICATION_NAME } from './primary.ts';

const TOO_MANY_CONNECTIONS = '53300';

const HOLDS_HEAD = `backend_xid is not null and pid in (
  select pid from pg_locks where relation = to_regclass('head') and mode = 'RowShareLock')`;

const OTHERS = 'pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()';

/** Behind a pooler that gives every connection a name of its own choosing, any with the probe's name may be ours. */
const ACTIVITY = `select coalesce(bool_or(state not like 'idle%'), false) as "isAtWork",
    coalesce(bool_or(case when wait_event = 'SyncRep' then ${HOLDS_HEAD} end), false) as "awaitsStandby"
  from ${OTHERS} and application_name in ($1, nullif(current_setting('application_name'), $2))`;

/** Those that wait for the lock are not waiting for their client, so only its holder is left. */
const EVICT = `select pg_terminate_backend(pid) from ${OTHERS}
  and usename = current_user and state = 'active' and wait_event_type = 'Client'
  and query_start < clock_timestamp() - make_interval(secs => $1::float8) and ${HOLDS_HEAD}`;

export interface Activity {
  readonly isAtWork: boolean;
  /** A batch's commit is waiting for the synchronous standby. */
  readonly awaitsStandby: boolean;
}

/** What the server is doing for the connections of one name. A server that is merely full gets the benefit of the doubt. */
export async function activityOf(probe: postgres.Sql, applicationName: string): Promise<Activity> {
  try {
    const [activity] = await probe.unsafe<[Activity]>(ACTIVITY, [applicationName, APPLICATION_NAME]);
    return activity;
  } catch (error) {
    return { isAtWork: codeOf(error) === TOO_MANY_CONNECTIONS, awaitsStandby: false };
  }
}

/**
 * Drops a process that froze in the middle of a statement with the head locked. PostgreSQL's own timeouts
 * drop one only between statements: none of them interrupts a wait for the rest of a message, or for room to send.
 */
export async function evictFrozen(probe: postgres.Sql, frozenSeconds: number): Promise<void> {
  await probe.unsafe(EVICT, [frozenSeconds]);
}
