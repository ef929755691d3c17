// Computes how a resource class was split between leased, lent and idle over time, for the utilisation chart.

import { HOSTS } from '../../model/limit.ts';
import type { CapacitySplit } from '../../model/usage.ts';
import { UNIT } from '../../model/values/amounts.ts';
import type { Session } from '../database.ts';
import type { SplitQuery } from '../queries.ts';
import { IS_FIRM } from './usage.ts';

/**
 * The net change of the split within one bucket. Each `late` field sums every change times the seconds from
 * the bucket's start to that change.
 */
interface Shift extends CapacitySplit {
  readonly bucket: number;
  readonly lateLeased: number;
  readonly lateLent: number;
  readonly lateIdle: number;
  readonly lateMaintenance: number;
}

const [CLASS, FROM, TO, NOW] = ['$1::text', '$2::float8', '$3::float8', '$4::float8'];
/** PostgreSQL evaluates a subquery once, but would evaluate a bare cast for each row. */
const EDGES = '(select $5::text::float8[])';

/**
 * Selects past usage, booked leases and running jobs, which are the rows of usage.ts with their providers,
 * and the maintenance windows that have not ended.
 */
const SPANS = `select kind, share, date_part('epoch', starts_at) as since, date_part('epoch', ends_at) as until
    from stints, jsonb_array_elements(allocations) as share where kind <> 'used' and ends_at > to_timestamp(${FROM})
  union all select 'leased', share, date_part('epoch', coalesce(resized_at, starts_at)), date_part('epoch', ends_at)
    from leases, jsonb_array_elements(reservations) as reservation,
      jsonb_array_elements(reservation -> 'allocations') as share
    where ${IS_FIRM} and starts_at < to_timestamp(${TO})
  union all select 'borrowed', share, (run ->> 'start')::float8, ${NOW}
    from jobs, jsonb_array_elements(run -> 'allocations') as share
    where status in ('running', 'reclaiming') and lease is null
  union all select 'maintenance', jsonb_build_object('provider', closed), date_part('epoch', starts_at), date_part('epoch', ends_at)
    from maintenance, jsonb_array_elements(providers) as closed`;

/** A deleted provider's lifetime gives its size. In it, only a host is `whole`. */
const AMOUNTS = `select case kind when 'lifetime' then 'size' else kind end as kind, share ->> 'provider' as provider, since, until,
      case when kind = 'maintenance' then 1
        when ${CLASS} <> '${HOSTS}' then (share -> 'resources' ->> ${CLASS})::numeric
        when kind <> 'lifetime' or share ? 'whole' then ${UNIT} end as amount
    from (${SPANS}) as spans
  union all select 'size', name, since, case when down then ${NOW} end, size
    from jsonb_to_recordset($6::text::jsonb) as sizes(name text, size numeric, since float8, down boolean)`;

function levelOf(kind: string): string {
  return `sum(sum(case kind when '${kind}' then amount * sign else 0 end)) over by_provider`;
}

function changeIn(part: string): string {
  return `${part} - lag(${part}, 1, 0::numeric) over by_provider as ${part}`;
}

function sumsOf(part: string, late: string): string {
  return `sum(${part})::float8 as ${part}, sum(${part} * (time - (${EDGES})[bucket])::numeric)::float8 as "${late}"`;
}

/** Sweeps each provider by itself, as `presentSplits` does, so that what a lease lends counts once. */
const SHIFTS = `with levels as (
    select provider, time, ${levelOf('size')} as size, ${levelOf('leased')} as booked, ${levelOf('borrowed')} as borrowed,
      ${levelOf('maintenance')} as windows
    from (${AMOUNTS}) as amounts, lateral (values (greatest(since, ${FROM}), 1), (until, -1)) as ends(time, sign)
    where amount > 0 and time < ${TO} and coalesce(until, 'infinity') > greatest(since, ${FROM})
    group by provider, time window by_provider as (partition by provider order by time)
  ), splits as (
    select provider, time, least(size, booked) as leased, least(size, booked + borrowed) - least(size, booked) as lent,
      size - least(size, booked + borrowed) as idle,
      least(windows, 1) * (size - least(size, booked + borrowed)) as maintenance
    from levels
  ), changes as (
    select time, width_bucket(time, ${EDGES}) as bucket, ${['leased', 'lent', 'idle', 'maintenance'].map(changeIn).join(', ')}
    from splits window by_provider as (partition by provider order by time)
  )
  select bucket - 1 as bucket, ${sumsOf('leased', 'lateLeased')}, ${sumsOf('lent', 'lateLent')}, ${sumsOf('idle', 'lateIdle')},
    ${sumsOf('maintenance', 'lateMaintenance')}
  from changes group by changes.bucket`;

/**
 * Returns the mean split in each bucket, which is `level at its end - late / seconds`.
 *
 * For example, 8 GPUs are leased 15 minutes into an empty bucket of 60 minutes. The mean is 8 - 8 * 15 / 60 =
 * 6.
 */
export async function readSplits(session: Session, query: SplitQuery): Promise<CapacitySplit[]> {
  const { className, edges, now, providers } = query;
  const values = [className, edges[0], edges.at(-1), now, `{${edges.join()}}`, JSON.stringify(providers)];
  const shifts = new Map((await session.query<Shift>(SHIFTS, values)).map((row) => [row.bucket, row]));
  let level: CapacitySplit = { leased: 0, lent: 0, idle: 0, maintenance: 0 };
  return edges.slice(1).map((end, bucket) => {
    const shift = shifts.get(bucket);
    if (!shift) return level;
    const seconds = end - (edges[bucket] as number);
    level = {
      leased: level.leased + shift.leased,
      lent: level.lent + shift.lent,
      idle: level.idle + shift.idle,
      maintenance: level.maintenance + shift.maintenance,
    };
    return {
      leased: level.leased - shift.lateLeased / seconds,
      lent: level.lent - shift.lateLent / seconds,
      idle: level.idle - shift.lateIdle / seconds,
      maintenance: level.maintenance - shift.lateMaintenance / seconds,
    };
  });
}
