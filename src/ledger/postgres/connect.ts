import type { Database, QueryOptions, Session, TransactionMode } from '../database.ts';
import { waitAtMost } from '../time-limits.ts';
import { Pool, type Timeouts } from './pool.ts';
import { findPrimary, type Host, hostsOf } from './primary.ts';
import { requireStandby } from './standby.ts';

/**
 * The wait for a lock is brief because readers wait behind it. The writer tries again after a round of reads.
 */
const SERVING_TIMEOUTS: Timeouts = { lockSeconds: 0.25, idleSeconds: 10, statementSeconds: 60 };

/**
 * During an outage, calls wait this long for a new search for the primary. After a failed search, the next
 * one waits for the pause.
 */
const RECONNECT_WAIT_MILLISECONDS = 500;
const RECONNECT_PAUSE_MILLISECONDS = 100;

/**
 * Keeps a pool of connections to whichever host is the primary. While there is no primary, calls fail quickly
 * and start a search for one.
 */
class PrimaryConnection {
  private readonly hosts: readonly Host[];
  private readonly timeouts: Timeouts;
  private readonly closing = new AbortController();
  private pool: Pool | undefined;
  private outage: unknown;
  /** Resolves when the search under way is over, or no longer worth waiting for. */
  private pendingReconnect: Promise<void> | undefined;
  private pausedUntilMs = 0;

  constructor(url: string, timeouts: Timeouts) {
    this.hosts = hostsOf(url);
    this.timeouts = timeouts;
  }

  use<T>(call: (pool: Pool) => Promise<T>): Promise<T> {
    return this.pool && !this.pool.lost ? call(this.pool) : this.reconnect().then(call);
  }

  async close(): Promise<void> {
    this.outage = new Error('its connections have been closed');
    this.closing.abort();
    await this.pool?.close();
  }

  private async reconnect(): Promise<Pool> {
    this.outage = this.pool?.lost ?? this.outage;
    this.pool = undefined;
    if (!this.pendingReconnect && !this.closing.signal.aborted && performance.now() >= this.pausedUntilMs) {
      this.pendingReconnect = this.outage
        ? waitAtMost(RECONNECT_WAIT_MILLISECONDS, this.search())
        : this.search();
    }
    await this.pendingReconnect;
    return this.pool ?? Promise.reject(this.outage);
  }

  private async search(): Promise<void> {
    try {
      const connect = await findPrimary(this.hosts, this.closing.signal);
      if (!this.closing.signal.aborted) this.pool = new Pool(connect, this.timeouts);
    } catch (error) {
      this.outage = error;
      this.pausedUntilMs = performance.now() + RECONNECT_PAUSE_MILLISECONDS;
    }
    this.pendingReconnect = undefined;
  }
}

/**
 * Returns a `Database` for a PostgreSQL server, or for the primary among several. It connects on first use,
 * and again after any failure.
 */
export function connectPostgres(
  url: string,
  timeouts = SERVING_TIMEOUTS,
): Database & { close(): Promise<void> } {
  const connection = new PrimaryConnection(url, timeouts);
  return {
    query: <Row>(text: string, params?: readonly unknown[], options?: QueryOptions): Promise<Row[]> =>
      connection.use((pool) => pool.query<Row>(text, params, options)),
    transaction: <T>(mode: TransactionMode, work: (session: Session) => Promise<T>): Promise<T> =>
      connection.use((pool) => pool.transaction(mode, work)),
    requireWritable: () => connection.use(requireStandby),
    close: () => connection.close(),
  };
}
