// Sums what each project and user leased, used and borrowed in a range of time.

import { isFirm, leaseStatusesWhere } from '../../model/lease-status.ts';
import { HOSTS } from '../../model/limit.ts';
import type { UsageRow } from '../../model/usage.ts';
import { UNIT } from '../../model/values/amounts.ts';
import type { Session } from '../database.ts';
import type { UsageQuery } from '../queries.ts';

/** The SQL condition for a lease that is confirmed and not over. */
export const IS_FIRM = `status in ('${leaseStatusesWhere(isFirm).join("', '")}')`;

const AMOUNTS = `(allocation -> 'resources') ||
  case when allocation ? 'whole' then '{"${HOSTS}": ${UNIT}}' else '{}' end::jsonb`;

/**
 * Selects the usage intervals, closed and open. An open one stops at its lease's end, even if no tick has
 * ended the lease yet.
 */
const USAGE_INTERVALS = `select kind, project, user_name, amounts, starts_at,
    coalesce(ends_at, (select leases.ends_at from leases where leases.id = holder)) as ends_at
  from stints where ends_at is null or ends_at > to_timestamp($1::float8)`;

/** A hold does not count as leased yet. What an `ending` lease held is already in its usage intervals. */
const LEASES = `select 'leased', project, user_name, ${AMOUNTS}, coalesce(resized_at, starts_at), ends_at
  from leases, jsonb_array_elements(reservations) as reservation,
    jsonb_array_elements(reservation -> 'allocations') as allocation
  where ${IS_FIRM}`;

const RUNS = `select 'borrowed', project, user_name, ${AMOUNTS}, to_timestamp((run ->> 'start')::float8),
    to_timestamp((run ->> 'start')::float8 + duration_seconds - ran_seconds)
  from jobs, jsonb_array_elements(run -> 'allocations') as allocation
  where status in ('running', 'reclaiming') and lease is null`;

/** `least` ignores a null, so a span with no end lasts to the end of the range. */
function secondsUntil(limit: string): string {
  return `greatest(0, least(date_part('epoch', ends_at), ${limit})
    - greatest(date_part('epoch', starts_at), $1::float8))::numeric`;
}

function sumOf(kind: string, seconds: string): string {
  return `coalesce(sum(value::numeric * ${seconds}) filter (where kind = '${kind}'), 0)`;
}

/**
 * One statement sees one instant, so an interval that closes meanwhile is counted once: as open, or as
 * closed.
 */
const USAGE = `with clipped as (
    select kind, project, user_name, amounts,
      ${secondsUntil('$2::float8')} as seconds, ${secondsUntil('$2::float8, $3::float8')} as past_seconds
    from (${USAGE_INTERVALS} union all ${LEASES} union all ${RUNS}) as spans
    where starts_at < to_timestamp($2::float8)
      and ($4::text is null or project in (select jsonb_array_elements_text($4::text::jsonb)))
  )
  select project, user_name as "user", key as "className",
    ${sumOf('leased', 'seconds')}::float8 as leased,
    ${sumOf('used', 'past_seconds')}::float8 as used,
    (${sumOf('leased', 'past_seconds')} - ${sumOf('used', 'past_seconds')})::float8 as idle,
    ${sumOf('borrowed', 'past_seconds')}::float8 as borrowed
  from clipped, jsonb_each_text(amounts)
  where case kind when 'leased' then seconds else past_seconds end > 0
  group by project, user_name, key
  order by project collate "C", user_name collate "C", key collate "C"`;

export function readUsage(session: Session, { from, to, now, projects }: UsageQuery): Promise<UsageRow[]> {
  return session.query(USAGE, [from, to, now, projects && JSON.stringify(projects)]);
}
