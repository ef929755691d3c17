// The interface that both kinds of database implement: a PostgreSQL server, and the embedded PGlite.

export interface QueryOptions {
  /** Keeps the statement's plan on the server. Use it only for the few statements that run all the time. */
  readonly prepare?: boolean;
  /**
   * Marks the last statement, with which the transaction may commit in the same round trip. No statement may
   * follow it, and it cannot be rolled back.
   */
  readonly isLast?: boolean;
}

export interface Session {
  /**
   * Runs one statement.
   *
   * - Within a transaction, statements run in the order of the calls.
   * - Statements that are not awaited in between share a round trip.
   * - The two drivers agree only on text, boolean, float8 and jsonb results, so cast to those.
   * - Pass JSON as `$1::text::jsonb`.
   */
  query<Row>(text: string, params?: readonly unknown[], options?: QueryOptions): Promise<Row[]>;
}

/** A `write` sees, at each statement, all that has committed. A `snapshot` reads one instant throughout. */
export type TransactionMode = 'write' | 'snapshot';

/** What the ledger needs of PostgreSQL, whether it is a server or embedded. */
export interface Database extends Session {
  /**
   * Commits when `work` resolves, and rolls back when it rejects. It never settles before `work` does.
   *
   * - `work` must use only its own session. The embedded database has one connection, so a call on the outer
   *   handle would wait for ever.
   * - `work` must await a read or a lock before it writes. If BEGIN failed, a write that was sent with it
   *   would commit by itself.
   */
  transaction<T>(mode: TransactionMode, work: (session: Session) => Promise<T>): Promise<T>;
  /** Rejects with a refusal that names the cause, if the database answers but could not commit now. */
  requireWritable?(): Promise<void>;
}

export const ISOLATION: Readonly<Record<TransactionMode, string>> = {
  write: 'isolation level read committed',
  snapshot: 'isolation level repeatable read read only',
};

/**
 * Awaits two statements that were sent together. If both fail, it throws the first error, because that one
 * aborted the transaction.
 */
export async function awaitInOrder<T>(first: Promise<unknown>, second: Promise<T>): Promise<T> {
  second.catch(() => {});
  await first;
  return second;
}
