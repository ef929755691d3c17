// Audit checks that no provider is overbooked, and that no job is in the way of an active lease.

import { type Check, COUNTED_ONCE, NOW, UNFINISHED } from './check.ts';

const CAPACITY = `coalesce((select resources ->> class from providers where name = provider)::numeric, 0)`;

/** Selects what leases are promised from now on. A broken allocation promises nothing. */
const PROMISED = `promised as (
    select provider, resources, whole, greatest(starts_at, ${NOW}) as starts_at, coalesce(ends_at, 'infinity') as ends_at
    from allocations where kind = 'lease' and ${UNFINISHED} and not broken
  ), edges as (
    select provider, resources, whole, at, sign
    from promised, lateral (values (starts_at, 1), (ends_at, -1)) as edge(at, sign)
    where starts_at < ends_at
  )`;

const WHOLE_HOST_SHARED = `with ${PROMISED}, levels as (
    select provider, at, sum(sign) over sweep as holders, sum(sign * whole::integer) over sweep as whole_holders
    from edges window sweep as (partition by provider order by at)
  )
  select format('%s is leased whole, and to another lease or copy as well, at %s', provider, min(at))
  from levels where whole_holders > 0 and holders > 1 group by provider`;

const CLASS_OVERBOOKED = `with ${PROMISED}, levels as (
    select provider, class, at, sum(sign * amount::numeric) over (partition by provider, class order by at) as level
    from edges, jsonb_each_text(resources) as asked(class, amount) where not whole
  )
  select format('%s has promised more %s than it has, at %s', provider, class, min(at))
  from levels where level > ${CAPACITY} group by provider, class`;

const UNDER_MAINTENANCE = `with ${PROMISED}, closed as (
    select jsonb_array_elements_text(providers) as provider, starts_at, ends_at from maintenance
  )
  select format('%s is promised to a lease during maintenance, at %s', provider, min(since))
  from promised join closed using (provider), greatest(promised.starts_at, closed.starts_at) as since
  where since < least(promised.ends_at, closed.ends_at) group by provider`;

/** Selects what is in use now on the providers where a job runs. */
const IN_USE = `loans as (
    select provider, resources, whole, starts_at, jobs.run ->> 'expectedUntil' is not null as is_leaving
    from allocations join jobs using (id) where kind = 'job' and ${COUNTED_ONCE}
  ), in_use as (
    select *, false as is_lease from loans
    union all
    select provider, resources, whole, null, false, true from allocations
    where kind = 'lease' and status = 'active' and not broken and coalesce(ends_at > ${NOW}, true)
      and provider in (select provider from loans) and ${COUNTED_ONCE}
  )`;

/**
 * Selects the providers that are oversubscribed now. Jobs that are leaving may exceed a provider that shrank
 * under them, because they keep their notice.
 */
const CROWDED = `with ${IN_USE}, shared as (
    select provider, bool_or(is_lease) as has_lease, 'the whole host' as what
    from in_use group by provider having bool_or(whole) and count(*) > 1
  ), levels as (
    select provider, class, bool_or(is_lease) as has_lease, min(starts_at) as since,
      sum(amount::numeric) as level, sum(amount::numeric) filter (where not is_leaving) as staying
    from in_use, jsonb_each_text(resources) as used(class, amount) where not whole group by provider, class
  ), crowded as (
    select * from shared
    union all
    select provider, has_lease, class from levels
    where level > ${CAPACITY} and (staying > ${CAPACITY} or not exists (
      select from changes where event = 'provider.updated' and record ->> 'name' = provider and time >= since
    ))
  )`;

export const CAPACITY_CHECKS: readonly Check[] = [
  { promise: 1, query: WHOLE_HOST_SHARED },
  { promise: 1, query: CLASS_OVERBOOKED },
  { promise: 1, query: UNDER_MAINTENANCE },
  {
    promise: 1,
    query: `${CROWDED} select format('Jobs oversubscribe %s of %s', what, provider) from crowded where not has_lease`,
  },
  {
    promise: 4,
    query: `${CROWDED} select format('A job is in the way of an active lease on %s (%s)', provider, what)
      from crowded where has_lease`,
  },
];
