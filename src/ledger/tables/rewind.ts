// Takes a site's time back to the database's clock, after changes were made while that clock was ahead.

import { Refusal } from '../../model/refusal.ts';
import type { Database } from '../database.ts';
import { type Clock, lockHead } from './head.ts';

const NOW = 'to_timestamp($1::float8)';
const NAMED_IN_REFUSAL = 20;

/** These hold capacity now, although the calendar has them only from a later time on. */
const BEGUN_EARLY = `select 'lease ' || id as name from leases
    where status in ('starting', 'active', 'ending') and greatest(starts_at, active_since, resized_at) > ${NOW}
  union all select 'job ' || id from jobs
    where status in ('running', 'reclaiming') and (run ->> 'start')::float8 > $1::float8
  order by 1`;

const ENDED_EARLY = `select distinct record ->> 'id' as id from changes
  where time > ${NOW} and event in ('lease.ended', 'lease.expired') order by 1`;

const TAKE_BACK = [
  `update changes set time = ${NOW} where time > ${NOW}`,
  `update audit set time = ${NOW} where time > ${NOW}`,
  `delete from unmet_requests where asked_at > ${NOW}`,
  `update head set time = ${NOW}`,
  `delete from stints where starts_at >= ${NOW} and ends_at is not null`,
  `update stints set ends_at = ${NOW} where ends_at > ${NOW}`,
  `update stints set starts_at = ${NOW} where starts_at > ${NOW}`,
  `update cursors set due_at = ${NOW} where due_at > ${NOW}`,
  `update outbox set due_at = ${NOW} where due_at > ${NOW}`,
];

/** A running server that finds another commit id at the head reloads its memory. */
const RENAME_COMMIT = `with last as (update changes set commit_id = $1::uuid where seq = (select seq from head))
  update head set commit_id = $1::uuid`;

export interface Rewound {
  /** Zero if the site's time was not ahead. */
  readonly seconds: number;
  /** The ids of the leases that ended while it was ahead. They stay ended. */
  readonly endedLeases: readonly string[];
}

/** Rewinds the site's time, its log and its usage, all or nothing. It undoes no decision. */
export function rewindTime(database: Database, clock?: Clock): Promise<Rewound> {
  return database.transaction('write', async (session) => {
    const head = await lockHead(session, clock);
    const now = Math.floor(head.clock);
    if (head.time <= now) return { seconds: 0, endedLeases: [] };
    const early = (await session.query<{ name: string }>(BEGUN_EARLY, [now])).map(({ name }) => name);
    if (early.length > 0) {
      const more = early.length > NAMED_IN_REFUSAL ? ` and ${early.length - NAMED_IN_REFUSAL} more` : '';
      throw new Refusal(
        'conflict',
        `These began at a time that has not come yet: ${early.slice(0, NAMED_IN_REFUSAL).join(', ')}${more}; release them and rewind again, or restore a backup`,
      );
    }
    const ended = await session.query<{ id: string }>(ENDED_EARLY, [now]);
    for (const statement of TAKE_BACK) await session.query(statement, [now]);
    await session.query(RENAME_COMMIT, [crypto.randomUUID()]);
    return { seconds: head.time - now, endedLeases: ended.map(({ id }) => id) };
  });
}
