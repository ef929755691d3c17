// The embedded database has no background processes, so the server vacuums, analyzes and checkpoints it.

import { setImmediate } from 'node:timers/promises';
import type { Session } from '../../../ledger/database.ts';
import { describeError } from '../../../ledger/failures.ts';
import type { Logger } from '../../../ledger/logger.ts';

const EVERY_MILLISECONDS = 30_000;

/**
 * Finds the tables that need work, from the statistics that autovacuum uses.
 *
 * - The threshold for a vacuum stops growing with the table, and new rows count too. So each vacuum has few
 *   pages to visit.
 * - A TOAST table is vacuumed as a step of its own.
 */
const DUE = `select relid::regclass::text as name,
    n_dead_tup > 50 + least(n_live_tup / 10, 20000) or n_ins_since_vacuum > 20000
      or age(relfrozenxid) > 150000000 as "needsVacuum",
    relkind = 'r' and n_mod_since_analyze > 50 + greatest(reltuples, 0) / 5 as "needsAnalysis"
  from pg_stat_all_tables join pg_class on oid = relid where relpersistence = 'p'`;

/** With no checkpointer, the write-ahead log would grow until the next stop, and so would a recovery. */
const NEEDS_CHECKPOINT = `select from pg_control_checkpoint()
  where pg_current_wal_insert_lsn() - redo_lsn > 8 * 1024 * 1024`;

interface Due {
  readonly name: string;
  readonly needsVacuum: boolean;
  readonly needsAnalysis: boolean;
}

/** Does what a server's background processes would, a step at a time, with requests let in between. */
export async function vacuumIfDue(database: Session): Promise<void> {
  // This is a tenth of the usual sample, on which the analysis of a large table would spend seconds.
  await database.query(
    `select pg_stat_force_next_flush(), set_config('default_statistics_target', '10', false)`,
  );
  const steps = (await database.query<Due>(DUE)).flatMap(({ name, needsVacuum, needsAnalysis }) => [
    ...(needsVacuum ? [`vacuum (process_toast false) ${name}`] : []),
    ...(needsAnalysis && name !== 'pg_statistic' ? [`analyze ${name}`] : []),
  ]);
  if ((await database.query(NEEDS_CHECKPOINT)).length > 0) steps.push('checkpoint');
  for (const step of steps) {
    await setImmediate();
    await database.query(step);
  }
}

/** Vacuums an embedded database regularly, until the returned function is called. */
export function startVacuum(database: Session, logger: Logger): () => Promise<void> {
  let running: Promise<void> | undefined;
  const timer = setInterval(() => {
    running ??= vacuumIfDue(database)
      .catch((error: unknown) => logger.warn('The vacuum failed', { error: describeError(error) }))
      .finally(() => {
        running = undefined;
      });
  }, EVERY_MILLISECONDS);
  return async () => {
    clearInterval(timer);
    await running;
  };
}
