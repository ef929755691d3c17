// Connects to a PostgreSQL server and migrates it, for both runtimes.

import type { Database } from '../ledger/database.ts';
import { type Migration, migrate } from '../ledger/migrate.ts';
import { connectPostgres } from '../ledger/postgres/connect.ts';

const OLDEST_POSTGRES = 15;

/** Runs long work on a connection of its own, which waits for locks and statements however long they take. */
export async function withoutTimeoutsAt<T>(
  url: string,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const connection = connectPostgres(url, { lockSeconds: 0, idleSeconds: 60, statementSeconds: 0 });
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}

/**
 * Migrates without timeouts, because a migration may take long, and so may the wait for another process's.
 */
export function migrateServer(url: string, migrations: readonly Migration[]): Promise<number> {
  return withoutTimeoutsAt(url, (database) => migrate(database, migrations));
}

async function checkServer(database: Database): Promise<void> {
  const [server] = await database.query<{ version: string; encoding: string }>(
    `select current_setting('server_version') as version, current_setting('server_encoding') as encoding`,
  );
  if (!server || Number.parseInt(server.version, 10) < OLDEST_POSTGRES) {
    throw new Error(`it is version ${server?.version}, and ${OLDEST_POSTGRES} or later is needed`);
  }
  if (server.encoding !== 'UTF8') throw new Error(`its encoding is ${server.encoding}, and UTF8 is needed`);
}

/** Connects to a PostgreSQL server, and rejects unless Leasehold can run on it. */
export async function connectServer(url: string): Promise<ReturnType<typeof connectPostgres>> {
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new Error('it should look like postgres://user:password@host/name');
  const database = connectPostgres(url);
  try {
    await checkServer(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
