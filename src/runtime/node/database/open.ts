import type { Socket } from 'node:net';
import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import { appliedIn, migrate } from '../../../ledger/migrate.ts';
import { connectServer, migrateServer, patientlyAt } from '../../postgres-server.ts';
import { keepBackup } from '../backup/kept.ts';
import { readMigrations } from './migrations.ts';

interface DatabaseOptions {
  /** A PostgreSQL server. Without one, the database is embedded in `dataDir`. */
  readonly url?: string | undefined;
  readonly dataDir: string;
  /** Takes each connection to the data folder's lock. */
  readonly greet?: (socket: Socket) => void;
}

export interface OpenDatabase extends Database {
  /** Applies the pending migrations, and returns how many there were. An embedded database is backed up first. */
  migrate(onBackup?: (file: string) => void): Promise<number>;
  /** Runs long work with none of the time limits of serving. */
  patiently<T>(work: (database: Database) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

async function openServer(url: string): Promise<OpenDatabase> {
  try {
    return {
      ...(await connectServer(url)),
      migrate: () => migrateServer(url, readMigrations()),
      patiently: (work) => patientlyAt(url, work),
    };
  } catch (error) {
    throw new Error(
      `Cannot use the PostgreSQL database at DATABASE_URL: ${describeError(error)}; correct that, or unset it to use the embedded database`,
    );
  }
}

async function migrateEmbedded(
  database: Database,
  dataDir: string,
  onBackup?: (file: string) => void,
): Promise<number> {
  const known = readMigrations();
  const applied = await appliedIn(database, known);
  if (applied.length > 0 && applied.length < known.length) {
    const file = await keepBackup(database, known, dataDir, 'migration');
    onBackup?.(file);
  }
  return migrate(database, known);
}

export async function openDatabase({ url, dataDir, greet }: DatabaseOptions): Promise<OpenDatabase> {
  if (url) return openServer(url);
  const { openEmbedded } = await import('./embedded.ts');
  const database = await openEmbedded(dataDir, greet);
  return {
    ...database,
    migrate: (onBackup) => migrateEmbedded(database, dataDir, onBackup),
    patiently: (work) => work(database),
  };
}
