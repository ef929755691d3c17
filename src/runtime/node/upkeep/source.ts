import type { Command } from 'commander';
import type { Upkeep } from '../../../api/services.ts';
import { appliedIn } from '../../../ledger/migrate.ts';
import { withClient } from '../../../terminal/connection.ts';
import { Failure } from '../../../terminal/failure.ts';
import type { Terminal } from '../../../terminal/terminal.ts';
import { upkeepOf } from '../../upkeep/own.ts';
import { FolderInUse } from '../database/folder-lock.ts';
import { readMigrations } from '../database/migrations.ts';
import { openDatabase } from '../database/open.ts';
import { describeStorage, hasEmbedded, type Storage } from '../storage.ts';
import type { Site } from './choice.ts';
import { upkeepByHolder } from './holder.ts';

/** `name` tells people which site it is. */
type Work<T> = (upkeep: Upkeep, name: string) => Promise<T>;

function noDatabaseAt(name: string): Failure {
  return new Failure(
    'not-found',
    `There is no Leasehold database at ${name}; correct --data-dir or DATABASE_URL`,
  );
}

/** A mistyped folder or database name must not be made, and then pass for a site. */
async function atStorage<T>(storage: Storage, work: Work<T>): Promise<T> {
  const name = describeStorage(storage);
  if (storage.url === undefined && !hasEmbedded(storage)) throw noDatabaseAt(name);
  const database = await openDatabase(storage).catch((error: unknown) => {
    if (error instanceof FolderInUse) return error;
    throw error;
  });
  if (database instanceof FolderInUse) return work(upkeepByHolder(database), name);
  const migrations = readMigrations();
  const upkeep = upkeepOf({ patiently: database.patiently, migrations, isShared: false });
  try {
    if ((await appliedIn(database, migrations)).length === 0) throw noDatabaseAt(name);
    return await work(upkeep, name);
  } finally {
    await upkeep.idle();
    await database.close();
  }
}

export function withUpkeep<T>(terminal: Terminal, command: Command, site: Site, work: Work<T>): Promise<T> {
  if ('dataDir' in site) return atStorage(site, work);
  return withClient(terminal, command, site, (client) =>
    work({ backup: () => client.backup(), check: async () => (await client.check()).findings }, site.url),
  );
}
