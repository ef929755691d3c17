import postgres from 'postgres';
import { type Database, ISOLATION, type QueryOptions, type Session } from './database.ts';

/** Zero is no limit. */
export interface Timeouts {
  /** How long to wait for another process's batch. */
  readonly lockSeconds: number;
  /** How long a frozen process keeps the head locked before PostgreSQL drops it. */
  readonly idleSeconds: number;
  readonly statementSeconds: number;
}

const SERVING: Timeouts = { lockSeconds: 5, idleSeconds: 10, statementSeconds: 60 };
const CONNECT_SECONDS = 5;

/**
 * Set in each transaction, because a pooler keeps no session. A commit always waits for the disk. A write
 * avoids table scans, as a plan that was prepared while a table was small would outlive that.
 */
const SETTINGS = `select
  set_config('lock_timeout', $1, true),
  set_config('idle_in_transaction_session_timeout', $2, true),
  set_config('statement_timeout', $3, true),
  set_config('enable_seqscan', $4, true),
  set_config('jit', 'off', true),
  case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end`;

function sessionOn(client: Pick<postgres.Sql, 'unsafe'>): Session {
  return {
    query: <Row>(text: string, params: readonly unknown[] = [], options: QueryOptions = {}): Promise<Row[]> =>
      client.unsafe<Row[]>(text, params as string[], options).execute(),
  };
}

/** A PostgreSQL server, through postgres.js. It connects on first use, and again after any failure. */
export function connectPostgres(url: string, timeouts = SERVING): Database & { close(): Promise<void> } {
  const { lockSeconds, idleSeconds, statementSeconds } = timeouts;
  const limits = [lockSeconds, idleSeconds, statementSeconds].map((seconds) => `${seconds * 1000}`);
  const client = postgres(url, {
    connect_timeout: CONNECT_SECONDS,
    query_timeout: statementSeconds,
    backoff: () => 0.1,
    fetch_types: false,
    connection: { application_name: 'leasehold' },
    onnotice: () => {},
  });
  return {
    ...sessionOn(client),
    async transaction(mode, work) {
      let working: Promise<unknown> | undefined;
      try {
        const [, result] = await client.begin(ISOLATION[mode], (transaction) => {
          const session = sessionOn(transaction);
          const settings = [...limits, mode === 'write' ? 'off' : 'on'];
          const steps = [session.query(SETTINGS, settings, { prepare: true }), work(session)] as const;
          working = steps[1];
          return Promise.all(steps);
        });
        return result;
      } finally {
        // postgres.js gives up as soon as the connection closes, while `work` may still be running.
        await Promise.allSettled([working]);
      }
    },
    close: () => client.end({ timeout: CONNECT_SECONDS }),
  };
}
