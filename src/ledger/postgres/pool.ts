// The connections to one PostgreSQL primary, and the queries that find out why it does not answer.

import type postgres from 'postgres';
import type { QueryOptions, Session, TransactionMode } from '../database.ts';
import { codeOf, isLockTimeout } from '../failures.ts';
import { APPLICATION_NAME, CONNECT_SECONDS, type Connector } from './primary.ts';
import { statementOn, transact } from './transaction.ts';
import { Watchdog } from './watchdog.ts';

const TOO_MANY_CONNECTIONS = '53300';

const HOLDS_HEAD = `backend_xid is not null and pid in (
  select pid from pg_locks where relation = to_regclass('head') and mode = 'RowShareLock')`;

const OTHERS = 'pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()';

/**
 * Finds what our connections are doing. A pooler may give every connection a name of its own choice, so any
 * connection with the probe's name may be ours.
 */
const ACTIVITY = `select coalesce(bool_or(state not like 'idle%'), false) as "isAtWork",
    coalesce(bool_or(case when wait_event = 'SyncRep' then ${HOLDS_HEAD} end), false) as "awaitsStandby"
  from ${OTHERS} and application_name in ($1, nullif(current_setting('application_name'), $2))`;

/**
 * Ends the connection that has the head locked and waits for its client. Connections that wait for the lock
 * have another wait event, so they are spared.
 */
const EVICT = `select pg_terminate_backend(pid) from ${OTHERS}
  and usename = current_user and state = 'active' and wait_event_type = 'Client'
  and query_start < clock_timestamp() - make_interval(secs => $1::float8) and ${HOLDS_HEAD}`;

export interface Activity {
  readonly isAtWork: boolean;
  /** A batch's commit is waiting for the synchronous standby. */
  readonly awaitsStandby: boolean;
}

/**
 * Asks what the server is doing for the connections with this name. A server that has no free connection
 * counts as working.
 */
export async function activityOf(probe: postgres.Sql, applicationName: string): Promise<Activity> {
  try {
    const [activity] = await probe.unsafe<[Activity]>(ACTIVITY, [applicationName, APPLICATION_NAME]);
    return activity;
  } catch (error) {
    return { isAtWork: codeOf(error) === TOO_MANY_CONNECTIONS, awaitsStandby: false };
  }
}

/**
 * Disconnects a process that froze in the middle of a statement with the head locked.
 *
 * PostgreSQL's own timeouts do that only between statements. None of them interrupts a wait for the rest of a
 * message, or for buffer space to send one.
 */
async function evictFrozen(probe: postgres.Sql, frozenSeconds: number): Promise<void> {
  await probe.unsafe(EVICT, [frozenSeconds]);
}

/** A timeout of zero means no limit. */
export interface Timeouts {
  /** How long a write waits for a lock. With a limit, a commit also waits only seconds for the standby. */
  readonly lockSeconds: number;
  /** How long a frozen process keeps the head locked before it is dropped. */
  readonly idleSeconds: number;
  readonly statementSeconds: number;
}

const PROBE_IDLE_SECONDS = 10;

/**
 * Matches the errors which mean that no new connection can be made in the same way, or that the host has
 * stopped taking writes.
 */
const NO_PRIMARY =
  /^(ECONNREFUSED|E(HOST|NET)UNREACH|ENOTFOUND|CONNECTION_DESTROYED|SSL_NOT_SUPPORTED|28000|57P03|25006)$/;

function settingsOf(timeouts: Timeouts): Record<TransactionMode, string[]> {
  const { lockSeconds, idleSeconds, statementSeconds } = timeouts;
  const limits = [idleSeconds, statementSeconds].map((seconds) => `${seconds * 1000}`);
  return { write: [`${lockSeconds * 1000}`, ...limits, 'off'], snapshot: ['0', ...limits, 'on'] };
}

/** Once a pool is `lost`, all its connections are closed, and a new pool must replace it. */
export class Pool {
  lost: Error | undefined;
  private readonly timeouts: Timeouts;
  private readonly settings: Record<TransactionMode, string[]>;
  private readonly client: postgres.Sql;
  /** A separate connection on which no request queues. It is open only while something is wrong. */
  private readonly probe: postgres.Sql;
  private readonly watchdog: Watchdog;
  private awaitsStandby = false;
  private unconfirmedCommits = 0;

  constructor(connect: Connector, timeouts: Timeouts) {
    this.timeouts = timeouts;
    this.settings = settingsOf(timeouts);
    this.probe = connect({ max: 1, idle_timeout: PROBE_IDLE_SECONDS, query_timeout: CONNECT_SECONDS });
    this.client = connect({
      query_timeout: timeouts.statementSeconds,
      connection: { application_name: `${APPLICATION_NAME} ${crypto.randomUUID().slice(0, 8)}` },
      // When its wait for the standby is cancelled, a commit succeeds, and this warning is the only sign.
      onnotice: ({ routine }) => {
        if (routine === 'SyncRepWaitForLSN') this.unconfirmedCommits++;
      },
    });
    this.watchdog = new Watchdog({
      isAtWork: () => this.isAtWork(),
      giveUp: () =>
        this.lose(new Error(this.awaitsStandby ? 'its standby does not confirm commits' : 'it fell silent')),
    });
  }

  query<Row>(text: string, params?: readonly unknown[], options?: QueryOptions): Promise<Row[]> {
    return this.confirmed(this.watchdog.watch(statementOn<Row>(this.client, text, params, options)));
  }

  transaction<T>(mode: TransactionMode, work: (session: Session) => Promise<T>): Promise<T> {
    return this.confirmed(transact(this.client, this.watchdog, mode, this.settings[mode], work));
  }

  async close(): Promise<void> {
    await Promise.all([this.probe.end({ timeout: 0 }), this.client.end({ timeout: CONNECT_SECONDS })]);
    this.watchdog.stop();
  }

  /**
   * Fails a call if a commit lost its wait for the standby meanwhile. The warning does not say which commit
   * it is about, so every call that was under way fails.
   */
  private async confirmed<T>(call: Promise<T>): Promise<T> {
    const before = this.unconfirmedCommits;
    const result = await call.catch((error: Error) => this.fail(error));
    if (this.unconfirmedCommits === before) return result;
    throw new Error('the wait for its standby was cancelled, so a failover could lose the commit');
  }

  private fail(error: Error): never {
    if (NO_PRIMARY.test(codeOf(error))) this.lose(error);
    // If the eviction fails, the next wait for the lock tries it again.
    if (isLockTimeout(error)) evictFrozen(this.probe, this.timeouts.idleSeconds).catch(() => {});
    throw this.lost ?? error;
  }

  private async isAtWork(): Promise<boolean> {
    const activity = await activityOf(this.probe, String(this.client.options.connection.application_name));
    this.awaitsStandby = activity.awaitsStandby;
    return activity.isAtWork && !(activity.awaitsStandby && this.timeouts.lockSeconds > 0);
  }

  /**
   * Closes the connections and does not cancel their statements. A commit then keeps waiting for the standby,
   * so others do not see it.
   */
  private lose(cause: Error): void {
    this.lost ??= cause;
    this.watchdog.stop();
    for (const client of [this.client, this.probe]) void client.end({ timeout: 0 });
  }
}
