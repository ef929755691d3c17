// Audit checks on the parts of a host: named items such as GPUs, pinned CPUs, and the memory of NUMA cells.

import { UNIT } from '../../model/values/amounts.ts';
import { type Check, COUNTED_ONCE, NOW, UNFINISHED } from './check.ts';

/**
 * Selects each item, pinned CPU and cell's memory that an allocation takes. Whole hosts are checked in
 * capacity.ts.
 */
const TAKEN = `live as (
    select kind, id, status, provider, resources, items, numa, greatest(starts_at, ${NOW}) as starts_at,
      coalesce(ends_at, 'infinity') as ends_at
    from allocations where ${UNFINISHED} and not broken and not whole and (items is not null or numa is not null)
  ), pins as (
    select live.*, pin, format('cell %s', pin ->> 'cell') as cell from live, jsonb_array_elements(numa) as pin
  ), taken as (
    select kind, id, status, provider, starts_at, ends_at, format('%s "%s"', class, item) as part,
      least(${UNIT}, (resources ->> class)::numeric) as amount, ${UNIT}::numeric as size
    from live, jsonb_each(items) as named(class, names), jsonb_array_elements_text(names) as item
    union all
    select kind, id, status, provider, starts_at, ends_at, format('CPU %s', cpu), 1, 1
    from pins, jsonb_array_elements_text(pin -> 'cpus') as cpu
    union all
    select kind, id, status, provider, starts_at, ends_at, 'the memory of ' || cell, (pin ->> 'memory')::numeric,
      (select coalesce((providers.numa -> (pin ->> 'cell')::integer ->> 'memory')::numeric, 0)
        from providers where name = provider)
    from pins
  )`;

const PROMISED_TWICE = `with ${TAKEN}, levels as (
    select provider, part, size, at, sum(sign * amount) over (partition by provider, part order by at) as level
    from taken, lateral (values (starts_at, 1), (ends_at, -1)) as edge(at, sign)
    where kind = 'lease' and starts_at < ends_at
  )
  select format('%s has promised %s twice, at %s', provider, part, min(at))
  from levels where level > size group by provider, part`;

/** Selects the parts that jobs oversubscribe now, alone or together with active leases. */
const CROWDED = `with ${TAKEN}, crowded as (
    select provider, part, bool_or(kind = 'lease') as has_lease from taken
    where (kind = 'job' or (status = 'active' and ends_at > ${NOW})) and ${COUNTED_ONCE}
    group by provider, part having bool_or(kind = 'job') and sum(amount) > min(size)
  )`;

/** A GPU with no name is known by its number. */
const WORKING = `working as (
    select name as provider, format('%s "%s"', class, item) as part
    from providers, lateral (
      select class, item from jsonb_each(items) as named(class, names), jsonb_array_elements_text(names) as item
      union all
      select 'gpu', number::text from generate_series(0, (resources ->> 'gpu')::bigint / ${UNIT} - 1) as number
      where items -> 'gpu' is null
    ) as item
    where not coalesce(down_items -> class @> to_jsonb(item), false)
    union all
    select name, format('CPU %s', cpu)
    from providers, jsonb_array_elements(numa) as cell, jsonb_array_elements_text(cell -> 'cpus') as cpu
  )`;

const NOT_THERE = `with ${TAKEN}, ${WORKING}
  select distinct format('The lease %s counts on %s of %s, which is down or gone', id, part, provider)
  from taken where kind = 'lease' and starts_at < ends_at and part not like 'the memory of %' and not exists (
    select from working where (working.provider, working.part) = (taken.provider, taken.part)
  )`;

export const PART_CHECKS: readonly Check[] = [
  { promise: 1, query: PROMISED_TWICE },
  { promise: 1, query: NOT_THERE },
  {
    promise: 1,
    query: `${CROWDED} select format('Jobs oversubscribe %s of %s', part, provider) from crowded where not has_lease`,
  },
  {
    promise: 4,
    query: `${CROWDED} select format('A job is in the way of an active lease on %s (%s)', provider, part)
      from crowded where has_lease`,
  },
];
