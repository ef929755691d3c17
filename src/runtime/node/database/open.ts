import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import { migrate } from '../../../ledger/migrate.ts';
import { connectServer, migrateServer } from '../../postgres-server.ts';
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

async function openServer(url: string): Promise<OpenDatabase> {
  try {
    return { ...(await connectServer(url)), migrate: () => migrateServer(url, readMigrations()) };
  } catch (error) {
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
