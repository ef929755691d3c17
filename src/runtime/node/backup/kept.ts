import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inOneTransaction } from '../../../ledger/backup/snapshot.ts';
import type { Database } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import type { Migration } from '../../../ledger/migrate.ts';
import { streamBackup } from '../../upkeep/backup-stream.ts';
import { saveBackup } from './save.ts';

const KEPT_BEFORE_MIGRATIONS = 3;

/** The newest stays even if the clock has gone back. */
async function prune(folder: string, prefix: string, newest: string): Promise<void> {
  const others = (await readdir(folder)).filter((name) => name.startsWith(prefix) && name !== newest).sort();
  const kept = others.filter((name) => !name.endsWith('.partial')).slice(1 - KEPT_BEFORE_MIGRATIONS);
  for (const name of others) if (!kept.includes(name)) await rm(join(folder, name));
}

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
    const remedy = occasion === 'restore' ? '. Put that right, or restore into a new --data-dir' : '';
    throw new Error(
      `The ${occasion} was not begun, since no backup could be kept in ${folder}: ${describeError(error)}${remedy}`,
    );
  }

  // What a restore replaces lives on nowhere else, and may be the very file that is being restored.
  if (occasion === 'migration') await prune(folder, prefix, name);
  return join(folder, name);
}
