import type { Session } from '../database.ts';

const DAY = 86_400;
const KEEP_CHANGES_SECONDS = 30 * DAY;
const KEEP_KEYS_SECONDS = DAY;
const PRUNE_ROWS = 5000;

/** Time never falls along the log, so what is old is a prefix. The last change stays, to vouch for the head. */
const PRUNE = `with old_changes as (
    delete from changes
    where seq < least((select min(seq) from changes) + ${PRUNE_ROWS}, (select seq from head))
      and time < to_timestamp($1::float8)
    returning 1
  ), old_keys as (
    delete from idempotency_keys where key = any(array(
      select key from idempotency_keys where created_at < to_timestamp($2::float8)
      order by created_at limit ${PRUNE_ROWS}
    ))
    returning 1
  )
  select greatest((select count(*) from old_changes), (select count(*) from old_keys)) < ${PRUNE_ROWS} as done`;

/** Deletes a bounded number of old changes and idempotency keys, and says whether that was all of them. */
export async function prune(session: Session, now: number): Promise<boolean> {
  const cutoffs = [now - KEEP_CHANGES_SECONDS, now - KEEP_KEYS_SECONDS];
  const [result] = await session.query<{ done: boolean }>(PRUNE, cutoffs);
  return result?.done ?? true;
}
