import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import { migrate } from '../../../ledger/migrate.ts';
import { connectPostgres } from '../../../ledger/postgres.ts';
import { readMigrations } from './migrations.ts';

export interface DatabaseOptions {
  /** A PostgreSQL server. Without one, the database is embedded in `dataDir`. */
  readonly url?: string | undefined;
  readonly dataDir: string;
}

export interface OpenDatabase extends Database {
  /** Applies the pending migrations, and returns how many there were. */
  migrate(): Promise<number>;
  close(): Promise<void>;
}

const OLDEST_POSTGRES = 15;

/** A migration may take long, and so may the wait for another process's. */
async function migrateServer(url: string): Promise<number> {
  const patient = connectPostgres(url, { lockSeconds: 0, idleSeconds: 60, statementSeconds: 0 });
  try {
    return await migrate(patient, readMigrations());
  } finally {
    await patient.close();
  }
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

async function openServer(url: string): Promise<OpenDatabase> {
  let database: ReturnType<typeof connectPostgres> | undefined;
  try {
    if (!/^postgres(ql)?:\/\//.test(url))
      throw new Error('it should look like postgres://user:password@host/name');
    database = connectPostgres(url);
    await checkServer(database);
    return { ...database, migrate: () => migrateServer(url) };
  } catch (error) {
    await database?.close();
    throw new Error(
      `Cannot use the PostgreSQL database at DATABASE_URL: ${describeError(error)}; correct that, or unset it to use the embedded database`,
    );
  }
}

export async function openDatabase({ url, dataDir }: DatabaseOptions): Promise<OpenDatabase> {
  if (url) return openServer(url);
  const { openEmbedded } = await import('./embedded.ts');
  const database = await openEmbedded(dataDir);
  return { ...database, migrate: () => migrate(database, readMigrations()) };
}
