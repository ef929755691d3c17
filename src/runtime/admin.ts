import type { Upkeep } from '../api/services.ts';
import { snapshotByCopying, snapshotInTransaction, type WithSnapshot } from '../backup/snapshot.ts';
import { type BackupStream, streamBackup } from '../backup/write.ts';
import { auditTables } from '../ledger/audit/audit.ts';
import type { Database } from '../ledger/database.ts';
import { refusalFor } from '../ledger/failures.ts';
import type { Logger } from '../ledger/logger.ts';
import type { Migration } from '../ledger/migrate.ts';
import { Refusal } from '../model/refusal.ts';

export interface LocalAdminTasks extends Upkeep {
  /** Resolves once no backup is using the database. */
  idle(): Promise<void>;
}

interface AdminOptions {
  /** Runs long work where it holds up no request, if it can. */
  readonly withoutTimeouts: <T>(work: (database: Database) => Promise<T>) => Promise<T>;
  readonly migrations: readonly Migration[];
  /** The database has one session, which a server needs meanwhile. */
  readonly hasSingleSession: boolean;
}

export function localAdminTasks({
  withoutTimeouts,
  migrations,
  hasSingleSession,
}: AdminOptions): LocalAdminTasks {
  const withSnapshot: WithSnapshot = hasSingleSession ? snapshotByCopying : snapshotInTransaction;
  let underway: Promise<void> | undefined;

  async function backup(): Promise<ReadableStream<Uint8Array>> {
    if (underway)
      throw new Refusal('unavailable', 'This server is making another backup; retry once that is done');
    const streaming: Promise<BackupStream> = streamBackup((work) =>
      withoutTimeouts((database) => withSnapshot(database, migrations, work)),
    );
    underway = streaming
      .then(
        ({ released }) => released,
        () => {},
      )
      .finally(() => {
        underway = undefined;
      });
    return (await streaming).bytes;
  }

  return { backup, check: () => withoutTimeouts(auditTables), idle: async () => underway };
}

/** For a server's callers, who get a refusal while the database's own error goes to the log. */
export function withRefusals(local: Upkeep, logger: Logger): Upkeep {
  const refuse = (error: unknown): Promise<never> => Promise.reject(refusalFor(error, logger));
  return { backup: () => local.backup().catch(refuse), check: () => local.check().catch(refuse) };
}
