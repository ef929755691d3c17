import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { restoreBackup } from '../../src/backup/restore.ts';
import { snapshotInTransaction } from '../../src/backup/snapshot.ts';
import { writeBackup } from '../../src/backup/write.ts';
import type { Database } from '../../src/ledger/database.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';

/** A backup's lines. */
export async function backUp(database: Database, known = readMigrations()) {
  const bytes = await snapshotInTransaction(database, known, (snapshot) =>
    buffer(writeBackup(snapshot, '1.2.3')),
  );
  return bytes.toString().trimEnd().split('\n');
}

export function restore(
  database: Database,
  lines: string[],
  { replace = true, known = readMigrations() } = {},
) {
  async function* each() {
    yield* lines;
  }
  return restoreBackup(database, each(), { known, replace });
}

/** Gives altered lines the checksum that goes with them, as a forger would. */
export function resealed(lines: string[]) {
  const body = lines.slice(0, -1);
  const sha256 = createHash('sha256')
    .update(`${body.join('\n')}\n`)
    .digest('hex');
  return [...body, JSON.stringify({ ...JSON.parse(lines.at(-1)!), sha256 })];
}

/** Every row of every table, by a way that shares nothing with a backup. */
export async function contentOf(database: Database) {
  const tables = await database.query<{ name: string }>(
    `select tablename::text as name from pg_tables where schemaname = 'public'`,
  );
  const content: Record<string, string[]> = {};
  for (const { name } of tables) {
    const rows = await database.query<{ row: string }>(
      `select whole::text as row from "${name}" as whole order by 1`,
    );
    content[name] = rows.map(({ row }) => row);
  }
  return content;
}
