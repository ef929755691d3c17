import type { Upkeep } from '../../../api/services.ts';
import { auditTables } from '../../../ledger/audit.ts';
import { fromCopies } from '../../../ledger/backup/copies.ts';
import { inOneTransaction, type WithSnapshot } from '../../../ledger/backup/snapshot.ts';
import { Refusal } from '../../../model/refusal.ts';
import { type Streaming, streamBackup } from '../backup/stream.ts';
import { readMigrations } from '../database/migrations.ts';
import type { OpenDatabase } from '../database/open.ts';

export interface OwnUpkeep extends Upkeep {
  /** Resolves once no backup is using the database. */
  idle(): Promise<void>;
}

/** `isShared` says that the database has one session, which a server needs meanwhile. */
export function upkeepOf(
  { patiently }: Pick<OpenDatabase, 'patiently'>,
  { isShared }: { readonly isShared: boolean },
): OwnUpkeep {
  const withSnapshot: WithSnapshot = isShared ? fromCopies : inOneTransaction;
  let underway: Promise<void> | undefined;

  async function backup(): Promise<ReadableStream<Uint8Array>> {
    if (underway)
      throw new Refusal('unavailable', 'This server is making another backup; retry once that is done');
    const streaming: Promise<Streaming> = streamBackup((work) =>
      patiently((database) => withSnapshot(database, readMigrations(), work)),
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
