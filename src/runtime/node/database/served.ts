import type { AdminTasks } from '../../../api/services.ts';
import type { Database } from '../../../ledger/database.ts';
import type { Logger } from '../../../ledger/logger.ts';
import { localAdminTasks, withRefusals } from '../../admin.ts';
import { serveOnLockSocket } from '../admin/lock-socket.ts';
import { openDatabase, readMigrations, type Storage } from './open.ts';
import { startVacuum } from './vacuum.ts';

interface ServedDatabase {
  readonly database: Database;
  readonly adminTasks: AdminTasks;
  close(): Promise<void>;
}

/**
 * Opens and migrates a server's database. An embedded one is also vacuumed, and answers admin commands on its
 * lock socket.
 */
export async function serveDatabase(storage: Storage, logger: Logger): Promise<ServedDatabase> {
  const isEmbedded = storage.url === undefined;
  let lockServer: ReturnType<typeof serveOnLockSocket> | undefined;
  const database = await openDatabase({
    ...storage,
    onConnection: (socket) => (lockServer ? lockServer.onConnection(socket) : socket.destroy()),
  });
  try {
    await database.migrate((file) => logger.info('Backed up the database before migrating it', { file }));
  } catch (error) {
    await database.close();
    throw error;
  }

  const local = localAdminTasks({
    withoutTimeouts: database.withoutTimeouts,
    migrations: readMigrations(),
    hasSingleSession: isEmbedded,
  });
  const adminTasks = withRefusals(local, logger);
  const stopVacuum = isEmbedded ? startVacuum(database, logger) : undefined;
  if (isEmbedded) lockServer = serveOnLockSocket(adminTasks);

  async function close(): Promise<void> {
    lockServer?.close();
    lockServer = undefined;
    await Promise.all([stopVacuum?.(), local.idle()]);
    await database.close();
  }

  return { database, adminTasks, close };
}
