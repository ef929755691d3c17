// Opens a site's database, which is a PostgreSQL server or the embedded one, and migrates it.

import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { saveSafetyBackup } from '../../../backup/node/save.ts';
import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import { appliedMigrations, type Migration, migrate } from '../../../ledger/migrate.ts';
import type { Environment } from '../../../terminal/terminal.ts';
import { connectServer, migrateServer, withoutTimeoutsAt } from '../../postgres-server.ts';
import type { StorageOptions } from '../options.ts';

/** Where a site is stored: at `url` if there is one, and otherwise in `dataDir`. */
export interface Storage {
  readonly url?: string | undefined;
  readonly dataDir: string;
}

export function storageOf({ dataDir }: StorageOptions, env: Environment): Storage {
  return { url: env.DATABASE_URL?.trim() || undefined, dataDir: resolve(dataDir) };
}

export function hasEmbedded({ dataDir }: Storage): boolean {
  return existsSync(join(dataDir, 'database')) && !existsSync(join(dataDir, 'database.incomplete'));
}

/** Describes the storage for messages and logs. The result never includes the password. */
export function describeStorage({ url, dataDir }: Storage): string {
  if (url === undefined) return dataDir;
  if (!URL.canParse(url)) return 'DATABASE_URL';
  const { host, pathname } = new URL(url);
  return `postgres://${host}${pathname}`;
}

/** These paths lead to `drizzle/` from a bundle in `dist/`, and from this source file. */
const PLACES = ['../drizzle/', '../../../../drizzle/'];

export function readMigrations(): Migration[] {
  const folder = PLACES.map((place) => new URL(place, import.meta.url)).find((url) =>
    existsSync(new URL('meta/_journal.json', url)),
  );
  if (!folder) throw new Error("Leasehold's drizzle/ folder is missing; install the package again");
  return readMigrationFiles({ migrationsFolder: fileURLToPath(folder) });
}

interface DatabaseOptions {
  /** The URL of a PostgreSQL server. Without one, the database is embedded in `dataDir`. */
  readonly url?: string | undefined;
  readonly dataDir: string;
  /** Is called with each connection to the data folder's lock. */
  readonly onConnection?: (socket: Socket) => void;
}

export interface OpenDatabase extends Database {
  /** Applies the pending migrations, and returns how many there were. An embedded database is backed up first. */
  migrate(onBackup?: (file: string) => void): Promise<number>;
  /** Runs long work with none of the time limits of serving. */
  withoutTimeouts<T>(work: (database: Database) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

async function openServer(url: string): Promise<OpenDatabase> {
  try {
    return {
      ...(await connectServer(url)),
      migrate: () => migrateServer(url, readMigrations()),
      withoutTimeouts: (work) => withoutTimeoutsAt(url, work),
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
  const applied = await appliedMigrations(database, known);
  if (applied.length > 0 && applied.length < known.length) {
    const file = await saveSafetyBackup(database, known, dataDir, 'migration');
    onBackup?.(file);
  }
  return migrate(database, known);
}

export async function openDatabase({ url, dataDir, onConnection }: DatabaseOptions): Promise<OpenDatabase> {
  if (url) return openServer(url);
  const { openEmbedded } = await import('./embedded.ts');
  const database = await openEmbedded(dataDir, onConnection);
  return {
    ...database,
    migrate: (onBackup) => migrateEmbedded(database, dataDir, onBackup),
    withoutTimeouts: (work) => work(database),
  };
}
