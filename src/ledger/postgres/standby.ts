// Finds out, without writing, whether a commit would wait for a synchronous standby that is lost.

import { Refusal } from '../../model/refusal.ts';
import type { Session } from '../database.ts';

/**
 * - A role without `pg_read_all_stats` sees no standby's state, so such a standby gets the benefit of the
 *   doubt.
 * - A standby that is frozen stays connected. It shows only in the commit that waits for it.
 */
const STANDBYS = `select current_setting('synchronous_standby_names') as names,
    current_setting('synchronous_commit') <> 'local' as "isAwaited",
    (select count(*) from pg_stat_replication where coalesce(sync_state, 'sync') in ('sync', 'quorum'))::float8 as connected,
    exists (
      select from pg_stat_activity where datname = current_database() and wait_event = 'SyncRep'
        and query_start < clock_timestamp() - interval '3 seconds'
    ) as "isCommitStuck"`;

interface Standbys {
  readonly names: string;
  readonly isAwaited: boolean;
  readonly connected: number;
  readonly isCommitStuck: boolean;
}

/** Reads the number from a setting such as `ANY 2 (a, b, c)`. A plain list of names needs one of them. */
function neededBy(names: string): number {
  if (names.trim() === '') return 0;
  return Number(/^\s*(?:any|first)?\s*(\d+)\s*\(/i.exec(names)?.[1] ?? 1);
}

export async function requireStandby(session: Session): Promise<void> {
  const [found] = await session.query<Standbys>(STANDBYS);
  if (!found?.isAwaited || (found.connected >= neededBy(found.names) && !found.isCommitStuck)) return;
  throw new Refusal(
    'unavailable',
    "The database's synchronous standby does not confirm commits, so no change can be made; bring it back, or take it out of synchronous_standby_names",
  );
}
