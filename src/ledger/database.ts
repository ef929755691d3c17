export interface QueryOptions {
  /** Keeps the statement planned on the server. Only for the few texts that run all the time. */
  readonly prepare?: boolean;
  /** The transaction may commit with it, in the same round trip. Nothing may follow it, and nothing undoes it. */
  readonly isLast?: boolean;
}

export interface Session {
  /**
   * Runs one statement. Within a transaction, statements run in the order of the calls, and those that
   * are not awaited in between share a round trip. The drivers agree on text, boolean, float8 and jsonb
   * results, so cast to those; pass JSON as `$1::text::jsonb`.
   */
  query<Row>(text: string, params?: readonly unknown[], options?: QueryOptions): Promise<Row[]>;
}

/** A `write` sees, at each statement, all that has committed. A `snapshot` reads one instant throughout. */
export type TransactionMode = 'write' | 'snapshot';

/** What the ledger needs of PostgreSQL, whether it is a server or embedded. */
export interface Database extends Session {
  /**
   * Commits when `work` resolves, rolls back what is uncommitted when it rejects, and never settles before it.
   * `work` must use only its own session: the embedded database has one connection, so the outer handle would wait for ever.
   * It must await a read or a lock before it writes: if BEGIN failed, a write sent with it would commit by itself.
   */
  transaction<T>(mode: TransactionMode, work: (session: Session) => Promise<T>): Promise<T>;
}

export const ISOLATION: Readonly<Record<TransactionMode, string>> = {
  write: 'isolation level read committed',
  snapshot: 'isolation level repeatable read read only',
};

/** Awaits two statements that were sent together. If both fail, the first has the cause: it aborted the transaction. */
export async function awaitInOrder<T>(first: Promise<unknown>, second: Promise<T>): Promise<T> {
  second.catch(() => {});
  await first;
  return second;
}
