import type postgres from 'postgres';
import {
  awaitInOrder,
  ISOLATION,
  type QueryOptions,
  type Session,
  type TransactionMode,
} from '../database.ts';
import { codeOf } from '../failures.ts';
import type { Watchdog } from './watchdog.ts';

const TRANSACTION_ABORTED = '25P02';

/**
 * These settings are made in each transaction, because a pooler keeps no session.
 *
 * - A commit always waits for the disk, and warns if it stops waiting for the standby.
 * - A write avoids table scans, because a plan that was prepared for a small table would still be used when
 *   the table is large.
 */
const SETTINGS = `select
  set_config('lock_timeout', $1, true),
  set_config('idle_in_transaction_session_timeout', $2, true),
  set_config('statement_timeout', $3, true),
  set_config('enable_seqscan', $4, true),
  set_config('jit', 'off', true),
  set_config('client_min_messages', 'warning', true),
  case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end`;

/** Builds a statement without sending it. */
export function statementOn<Row>(
  client: Pick<postgres.Sql, 'unsafe'>,
  text: string,
  params: readonly unknown[] = [],
  options: QueryOptions = {},
): postgres.PendingQuery<(Row & object)[]> {
  return client.unsafe<(Row & object)[]>(text, params as string[], options);
}

/** PostgreSQL answers COMMIT without an error even if the transaction has failed. */
function requireCommitted({ command }: { readonly command: string }): void {
  if (command !== 'COMMIT') throw new Error('it rolled the transaction back');
}

/**
 * Runs a transaction like the driver's own `begin`, but in two round trips fewer. The first statements are
 * sent together with BEGIN, and a statement marked `isLast` together with COMMIT.
 */
export async function transact<T>(
  client: postgres.Sql,
  watchdog: Watchdog,
  mode: TransactionMode,
  settings: readonly string[],
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const connection = await watchdog.watch(client.reserve());
  let firstFailure: unknown;
  const send = <Row>(
    ...statement: Parameters<Session['query']>
  ): Promise<Row[] & Pick<postgres.ResultMeta<number>, 'command'>> =>
    watchdog.watch(statementOn<Row>(connection, ...statement).execute()).catch((error: unknown) => {
      firstFailure ??= error;
      throw error;
    });
  const begun = Promise.all([send(`begin ${ISOLATION[mode]}`), send(SETTINGS, settings, { prepare: true })]);
  // If BEGIN fails, the statement that follows it reports the error.
  begun.catch(() => {});
  let ending: Promise<unknown> | undefined;

  async function commitWith<Row>(statement: ReturnType<typeof statementOn<Row>>): Promise<Row[]> {
    await begun;
    // Nothing of a batch is run after a statement that fails, or that cannot be sent.
    const [rows, commit] = await watchdog.watch(
      connection.batch([statement, statementOn(connection, 'commit')]),
    );
    requireCommitted(commit);
    return rows;
  }

  function query<Row>(text: string, params?: readonly unknown[], options?: QueryOptions): Promise<Row[]> {
    if (ending) return Promise.reject(new Error('The transaction has ended'));
    if (!options?.isLast) return awaitInOrder(begun, send<Row>(text, params, options));
    const rows = commitWith<Row>(statementOn<Row>(connection, text, params, options));
    ending = rows;
    return rows;
  }

  try {
    const result = await work({ query });
    ending ??= awaitInOrder(begun, send('commit')).then(requireCommitted);
    await ending;
    return result;
  } catch (error) {
    // If this fails too, the connection is gone, and the transaction with it.
    ending = send('rollback').catch(() => {});
    await ending;
    // Statements are sent together, so `work` may first hear from one that only followed the failure.
    throw codeOf(error) === TRANSACTION_ABORTED ? (firstFailure ?? error) : error;
  } finally {
    connection.release();
  }
}
