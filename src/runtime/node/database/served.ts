import type { Upkeep } from '../../../api/services.ts';
import type { Database } from '../../../ledger/database.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { servedUpkeep, upkeepOf } from '../../admin.ts';
import { answerVisitors } from '../admin/lock-socket.ts';
import { openDatabase, readMigrations, type Storage } from './open.ts';
import { startVacuum } from './vacuum.ts';

interface ServedDatabase {
  readonly database: Database;
  readonly upkeep: Upkeep;
  close(): Promise<void>;
}

/** A migrated database for a server. An embedded one is also vacuumed, and answers at its folder's lock. */
export async function serveDatabase(storage: Storage, logger: Logger): Promise<ServedDatabase> {
  const isEmbedded = storage.url === undefined;
  let visitors: ReturnType<typeof answerVisitors> | undefined;
  const database = await openDatabase({
    ...storage,
    greet: (socket) => (visitors ? visitors.greet(socket) : socket.destroy()),
  });
  try {
    await database.migrate((file) => logger.info('Backed up the database before migrating it', { file }));
  } catch (error) {
    await database.close();
    throw error;
  }

  const own = upkeepOf({ patiently: database.patiently, migrations: readMigrations(), isShared: isEmbedded });
  const upkeep = servedUpkeep(own, logger);
  const stopVacuum = isEmbedded ? startVacuum(database, logger) : undefined;
  if (isEmbedded) visitors = answerVisitors(upkeep);

  async function close(): Promise<void> {
    visitors?.close();
    visitors = undefined;
    await Promise.all([stopVacuum?.(), own.idle()]);
    await database.close();
  }

  return { database, upkeep, close };
}
