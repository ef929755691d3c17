import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inOneTransaction } from '../../../ledger/backup/snapshot.ts';
import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import type { Migration } from '../../../ledger/migrate.ts';
import { streamBackup } from '../../upkeep/backup-stream.ts';
import { saveBackup } from './save.ts';

const KEPT_OF_EACH = 3;

/** Backs up an embedded database into its own folder, before something that cannot be undone. Returns the path. */
export async function keepBackup(
  database: Database,
  known: readonly Migration[],
  dataDir: string,
  occasion: 'migration' | 'restore',
): Promise<string> {
  const folder = join(dataDir, 'backups');
  const prefix = `before-${occasion}-`;
  const name = `${prefix}${new Date().toISOString().replace(/[-:.]/g, '')}.jsonl.gz`;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const { bytes, released } = await streamBackup((work) => inOneTransaction(database, known, work));
    await saveBackup(bytes, join(folder, name)).finally(() => released);
  } catch (error) {
    throw new Error(
      `The ${occasion} was not begun, since no backup could be kept in ${folder}: ${describeError(error)}`,
    );
  }

  // The new one stays even if the clock has gone back.
  const others = (await readdir(folder)).filter((other) => other.startsWith(prefix) && other !== name).sort();
  const kept = others.filter((other) => !other.endsWith('.partial')).slice(1 - KEPT_OF_EACH);
  for (const other of others) if (!kept.includes(other)) await rm(join(folder, other));
  return join(folder, name);
}
