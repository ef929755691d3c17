import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import type { Migration } from '../../../ledger/migrate.ts';

/** Where `drizzle/` is from a bundle in `dist/`, and from this source file. */
const PLACES = ['../drizzle/', '../../../../drizzle/'];

export function readMigrations(): Migration[] {
  const folder = PLACES.map((place) => new URL(place, import.meta.url)).find((url) =>
    existsSync(new URL('meta/_journal.json', url)),
  );
  if (!folder) throw new Error("Leasehold's drizzle/ folder is missing; install the package again");
  return readMigrationFiles({ migrationsFolder: fileURLToPath(folder) });
}
