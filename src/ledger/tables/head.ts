// Reads and locks the head: the one row that names the last change, and that every writer locks.

import journal from '../../../drizzle/meta/_journal.json' with { type: 'json' };
import { Refusal } from '../../model/refusal.ts';
import type { Session } from '../database.ts';

/** A place in the change log. The commit's random id tells it from the same `seq` in another history. */
interface Position {
  readonly seq: number;
  /** Null before the first change. */
  readonly commitId: string | null;
}

export interface Head extends Position {
  /** The current time in whole seconds. It is never earlier than the last change. */
  readonly now: number;
  /** The time of the last change. */
  readonly time: number;
  /** What the database's clock says, which may be earlier than the last change. */
  readonly clock: number;
}

/** Returns seconds since 1970. It replaces the database's clock. */
export type Clock = () => number;

/** The clock is read in the outer query, so that it is read after any wait for the lock. */
function headQuery(locking: string): string {
  return `select seq::float8, commit_id as "commitId", migrations::float8,
      date_part('epoch', time) as time, coalesce($1::float8, date_part('epoch', clock_timestamp())) as clock
    from (select * from head ${locking}) as head`;
}

const READ = headQuery('');
const LOCK = headQuery('for update');

async function fetchHead(session: Session, query: string, clock: Clock | undefined): Promise<Head> {
  const [head] = await session.query<Omit<Head, 'now'> & { migrations: number }>(query, [clock?.() ?? null], {
    prepare: true,
  });
  if (!head) throw new Error('The head table has lost its row; restore the database from a backup');
  if (head.migrations <= journal.entries.length)
    return { ...head, now: Math.max(head.time, Math.floor(head.clock)) };
  throw new Refusal(
    'unavailable',
    'A later version of Leasehold has migrated the database; use a server of that version, and upgrade this one',
  );
}

export function readHead(session: Session, clock: Clock | undefined): Promise<Head> {
  return fetchHead(session, READ, clock);
}

/** Waits for any other writer, and keeps the rest out until the transaction ends. */
export function lockHead(session: Session, clock: Clock | undefined): Promise<Head> {
  return fetchHead(session, LOCK, clock);
}
