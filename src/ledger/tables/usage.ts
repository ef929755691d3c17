// Sums what each project and user leased, used and borrowed in a range of time, and what it cost.

import { isFirm, leaseStatusesWhere } from '../../model/lease-status.ts';
import { HOSTS } from '../../model/limit.ts';
import { HOUR } from '../../model/time/durations.ts';
import type { UsageRow } from '../../model/usage.ts';
import { UNIT } from '../../model/values/amounts.ts';
import type { Session } from '../database.ts';
import type { UsageQuery } from '../queries.ts';

/** The SQL condition for a lease that is confirmed and not over. */
export const IS_FIRM = `status in ('${leaseStatusesWhere(isFirm).join("', '")}')`;

/** The amounts of `share`, in which a whole host counts as one of `hosts`. */
const AMOUNTS = `(share -> 'resources') ||
  case when share ? 'whole' then '{"${HOSTS}": ${UNIT}}' else '{}' end::jsonb`;

/** A `used` interval of an early version has no shares. It counts on its lease's first provider. */
const SHARES = `case when allocations <> '[]' then allocations else jsonb_build_array(jsonb_build_object(
    'resources', amounts,
    'provider', (select reservations #> '{0,allocations,0,provider}' from leases where leases.id = holder)
  )) end`;

/**
 * Selects the shares of the usage intervals, closed and open. An open one stops at its lease's end, even if no
 * tick has ended the lease yet.
 */
const USAGE_INTERVALS = `select kind, holder, project, user_name, share, share -> 'hourly' as hourly, starts_at,
    coalesce(ends_at, (select leases.ends_at from leases where leases.id = holder)) as ends_at
  from stints, jsonb_array_elements(${SHARES}) as share
  where kind in ('leased', 'used', 'borrowed') and (ends_at is null or ends_at > to_timestamp($1::float8))`;

const HOURLY = `price -> 'hourly' -> (position::integer - 1)`;

/** A hold does not count as leased yet. What an `ending` lease held is already in its usage intervals. */
const LEASES = `select 'leased', id, project, user_name, share, ${HOURLY}, coalesce(resized_at, starts_at), ends_at
  from leases, jsonb_path_query(reservations, 'strict $[*].allocations[*]') with ordinality as shares(share, position)
  where ${IS_FIRM}`;

const RUNS = `select 'borrowed', id, project, user_name, share, ${HOURLY}, to_timestamp((run ->> 'start')::float8),
    to_timestamp((run ->> 'start')::float8 + duration_seconds - ran_seconds)
  from jobs, jsonb_array_elements(run -> 'allocations') with ordinality as shares(share, position)
  where status in ('running', 'reclaiming') and lease is null`;

/** The last labels of each provider that was deleted in the range or after it. */
const DELETED = `select holder as name, starts_at as added_at, ends_at as deleted_at, allocations #> '{0,labels}' as labels
  from stints where $5::text is not null and kind = 'lifetime' and ends_at > to_timestamp($1::float8)`;

/** As in a selector, the key `name` stands for the provider's name. */
const PROVIDER_LABEL = `case when $5::text is null then null when $5::text = 'name' then share -> 'provider'
  when deleted.name is not null then deleted.labels -> $5::text
  else (select labels -> $5::text from providers where providers.name = share ->> 'provider') end`;

const LABEL = `case when $6::text is null then null
  when kind = 'borrowed' then (select labels -> $6::text from jobs where jobs.id = holder)
  else (select labels -> $6::text from leases where leases.id = holder) end`;

/** `least` ignores a null, so a span with no end lasts to the end of the range. */
function secondsUntil(limit: string): string {
  return `greatest(0, least(date_part('epoch', ends_at), ${limit})
    - greatest(date_part('epoch', starts_at), $1::float8))::numeric`;
}

function sumOf(kind: string, seconds: string): string {
  return `coalesce(sum(value::numeric * ${seconds}) filter (where kind = '${kind}'), 0)`;
}

/** Only leases count in the time that is still to come. */
const COUNTED_SECONDS = `case kind when 'leased' then seconds else past_seconds end`;

/**
 * One statement sees one instant, so an interval that closes meanwhile is counted once: as open, or as
 * closed. Like shares are summed before they are taken apart by class, which is the costly step.
 */
const USAGE = `with clipped as (
    select kind, project, user_name, ${AMOUNTS} as amounts, hourly,
      ${PROVIDER_LABEL} as provider_label, ${LABEL} as label,
      sum(${secondsUntil('$2::float8')}) as seconds, sum(${secondsUntil('$2::float8, $3::float8')}) as past_seconds
    from (${USAGE_INTERVALS} union all ${LEASES} union all ${RUNS}) as spans
      left join (${DELETED}) as deleted
        on deleted.name = share ->> 'provider' and starts_at >= added_at and starts_at < deleted_at
    where starts_at < to_timestamp($2::float8)
      and ($4::text is null or project in (select jsonb_array_elements_text($4::text::jsonb)))
    group by 1, 2, 3, 4, 5, 6, 7
  )
  select project, user_name as "user", key as "className", provider_label as "providerLabel", label,
    ${sumOf('leased', 'seconds')}::float8 as leased,
    ${sumOf('used', 'past_seconds')}::float8 as used,
    (${sumOf('leased', 'past_seconds')} - ${sumOf('used', 'past_seconds')})::float8 as idle,
    ${sumOf('borrowed', 'past_seconds')}::float8 as borrowed,
    (coalesce(sum((hourly ->> key)::numeric * ${COUNTED_SECONDS}), 0) / ${HOUR})::float8 as cost
  from clipped, jsonb_each_text(amounts)
  where ${COUNTED_SECONDS} > 0
  group by project, user_name, key, provider_label, label
  order by project collate "C", user_name collate "C", key collate "C",
    provider_label::text collate "C", label::text collate "C"`;

export function readUsage(session: Session, query: UsageQuery): Promise<UsageRow[]> {
  const { from, to, now, projects, providerLabel = null, label = null } = query;
  return session.query(USAGE, [from, to, now, projects && JSON.stringify(projects), providerLabel, label]);
}
