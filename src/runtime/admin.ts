// Runs an administrator's long tasks, backup and audit, on a database that this process has open.

import type { AdminTasks } from '../api/services.ts';
import { snapshotByCopying, snapshotInTransaction, type WithSnapshot } from '../backup/snapshot.ts';
import { type BackupStream, streamBackup } from '../backup/write.ts';
import { auditTables } from '../ledger/audit/audit.ts';
import type { Database } from '../ledger/database.ts';
import { refusalFor } from '../ledger/failures.ts';
import type { Logger } from '../ledger/logger.ts';
import type { Migration } from '../ledger/migrate.ts';
import { Refusal } from '../model/refusal.ts';

export interface LocalAdminTasks extends AdminTasks {
  /** Resolves once no backup is using the database. */
  idle(): Promise<void>;
}

interface AdminOptions {
  /** Runs long work on a connection of its own if there is one, so that it delays no request. */
  readonly withoutTimeouts: <T>(work: (database: Database) => Promise<T>) => Promise<T>;
  readonly migrations: readonly Migration[];
  /** Whether the database has only one session, which a server also needs while a backup runs. */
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

/** Wraps the tasks for a server. Its callers get a refusal, and the database's own error goes to the log. */
export function withRefusals(local: AdminTasks, logger: Logger): AdminTasks {
  const refuse = (error: unknown): Promise<never> => Promise.reject(refusalFor(error, logger));
  return { backup: () => local.backup().catch(refuse), check: () => local.check().catch(refuse) };
}
