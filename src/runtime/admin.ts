import type { Upkeep } from '../api/services.ts';
import { fromCopies, inOneTransaction, type WithSnapshot } from '../backup/snapshot.ts';
import { type Streaming, streamBackup } from '../backup/write.ts';
import { auditTables } from '../ledger/audit/audit.ts';
import type { Database } from '../ledger/database.ts';
import { refusalFor } from '../ledger/failures.ts';
import type { Logger } from '../ledger/logger.ts';
import type { Migration } from '../ledger/migrate.ts';
import { Refusal } from '../model/refusal.ts';

export interface OwnUpkeep extends Upkeep {
  /** Resolves once no backup is using the database. */
  idle(): Promise<void>;
}

interface UpkeepOptions {
  /** Runs long work where it holds up no request, if it can. */
  readonly patiently: <T>(work: (database: Database) => Promise<T>) => Promise<T>;
  readonly migrations: readonly Migration[];
  /** The database has one session, which a server needs meanwhile. */
  readonly isShared: boolean;
}

export function upkeepOf({ patiently, migrations, isShared }: UpkeepOptions): OwnUpkeep {
  const withSnapshot: WithSnapshot = isShared ? fromCopies : inOneTransaction;
  let underway: Promise<void> | undefined;

  async function backup(): Promise<ReadableStream<Uint8Array>> {
    if (underway)
      throw new Refusal('unavailable', 'This server is making another backup; retry once that is done');
    const streaming: Promise<Streaming> = streamBackup((work) =>
      patiently((database) => withSnapshot(database, migrations, work)),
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

  return { backup, check: () => patiently(auditTables), idle: async () => underway };
}

/** For a server's callers, who get a refusal while the database's own error goes to the log. */
export function servedUpkeep(own: Upkeep, logger: Logger): Upkeep {
  const refuse = (error: unknown): Promise<never> => Promise.reject(refusalFor(error, logger));
  return { backup: () => own.backup().catch(refuse), check: () => own.check().catch(refuse) };
}
