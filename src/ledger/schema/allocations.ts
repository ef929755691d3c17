import { sql } from 'drizzle-orm';
import { pgView } from 'drizzle-orm/pg-core';

const ALLOCATION = sql.raw(`allocation ->> 'provider' as provider, (allocation -> 'copy')::integer as copy,
    allocation ->> 'role' as role, allocation -> 'resources' as resources,
    allocation -> 'items' as items, allocation -> 'numa' as numa, allocation ? 'whole' as whole,
    allocation ? 'broken' as broken, allocation ? 'awaited' as awaited`);

/** One row for each copy of a lease, finished or not, and of a job that holds capacity. */
export const allocations = pgView('allocations', {}).as(sql`
  select 'lease' as kind, id, project, status, starts_at, ends_at, reservation ->> 'id' as reservation,
    ${ALLOCATION}
  from leases, jsonb_array_elements(reservations) as reservation,
    jsonb_array_elements(reservation -> 'allocations') as allocation
  union all
  select 'job', id, project, status, to_timestamp((run ->> 'start')::float8),
    to_timestamp((run ->> 'deadline')::float8), null,
    ${ALLOCATION}
  from jobs, jsonb_array_elements(run -> 'allocations') as allocation
`);
