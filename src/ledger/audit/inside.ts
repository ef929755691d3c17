// Audit checks that the jobs inside a lease stay within it.

import { UNIT } from '../../model/values/amounts.ts';
import type { Check } from './check.ts';

/**
 * Joins each copy of an inside job to the copy of the lease that it runs in. The stored field `rooms` names
 * those copies.
 */
const INSIDE = `inside as (
    select job.*, jobs.lease, jobs.run -> 'rooms' ->> job.copy as room,
      own.resources as room_resources, own.items as room_items, own.whole as room_whole
    from allocations as job join jobs using (id) left join allocations as own
      on own.id = jobs.lease and own.status in ('active', 'starting') and own.role is null
      and own.provider = job.provider and own.reservation || ' ' || own.copy = jobs.run -> 'rooms' ->> job.copy
    where job.kind = 'job' and jobs.lease is not null
  )`;

const OUTSIDE = `with ${INSIDE}
  select distinct format('The job %s runs on %s, outside its lease %s', id, provider, lease)
  from inside where room_resources is null`;

/** A whole host is as large as its provider is now. */
const OVERFULL = `with ${INSIDE}, overfull as (
    select lease, provider, 'the whole host' as what from inside
    group by lease, room, provider having bool_or(whole) and count(*) > 1
    union all
    select lease, provider, class
    from inside join providers on name = provider, jsonb_each_text(inside.resources) as used(class, amount)
    where not whole group by lease, room, provider, class having sum(amount::numeric) > coalesce(min(
      (case when room_whole then providers.resources else room_resources end ->> class)::numeric
    ), 0)
    union all
    select lease, provider, format('%s "%s"', class, item)
    from inside, jsonb_each(items) as named(class, names), jsonb_array_elements_text(names) as item
    where not whole group by lease, provider, class, item
    having sum(least(${UNIT}, (resources ->> class)::numeric)) > ${UNIT}
      or not bool_and(room_whole or coalesce(room_items -> class @> to_jsonb(item), false))
  )
  select format('Jobs oversubscribe %s of the lease %s on %s', what, lease, provider) from overfull`;

const ORPHANED = `select format('The job %s is still %s, though its lease is over', id, status) from jobs
  where status in ('queued', 'shelved') and lease is not null and not exists (
    select from leases where leases.id = jobs.lease and leases.status not in ('ending', 'ended', 'cancelled', 'expired')
  )`;

export const INSIDE_CHECKS: readonly Check[] = [
  { promise: 1, query: OUTSIDE },
  { promise: 1, query: OVERFULL },
  { promise: 6, query: ORPHANED },
];
