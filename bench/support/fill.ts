import { formatInstant } from '../../src/model/time/instants.ts';
import type { ServedSite } from './served-site.ts';
import { DAY, HOUR, TOMORROW } from './workload.ts';

export interface Filling {
  readonly leases: number;
  readonly hostsEach: number;
  /** Pending leases fill the coming year. Ended ones fill as much of the past as they need. */
  readonly status: 'pending' | 'ended';
}

/**
 * Copies of one lease that the server itself stored. Each group of hosts gets a chain of them, one to a
 * slot, of 1 to 72 hours, and its slots begin at an hour of its own.
 * Their serials are negative, so that they collide with none that the server gives.
 * Leases after the 990,000th go to a second project, to stay under `liveObjectsPerProject`.
 */
const COPY = `insert into leases
  select copy.* from leases as model, generate_series(0, $2::integer - 1) as n,
    lateral (select n % $3::integer * $4::integer as host, abs(hashint4(n)::bigint) as dice,
      abs(hashint4(-1 - n % $3::integer)::bigint) % ($6::float8 / 3600)::integer as phase) as chain,
    lateral (select to_timestamp($5::float8 + n / $3::integer * $6::float8 + (phase + dice % 12) * 3600) as starts_at) as slot,
    jsonb_populate_record(model, jsonb_build_object(
      'id', gen_random_uuid(), 'serial', n - $2::integer, 'status', $7::text,
      'project', case when n < 990000 then model.project else 'others' end,
      'starts_at', slot.starts_at, 'ready_at', slot.starts_at,
      'ends_at', slot.starts_at + (1 + dice / 12 % 72) * interval '1 hour',
      'reservations', jsonb_build_array(model.reservations -> 0 || jsonb_build_object(
        'id', gen_random_uuid(),
        'allocations', (
          select jsonb_agg(allocation || jsonb_build_object('provider', 'host-' || host + (allocation -> 'copy')::integer))
          from jsonb_array_elements(model.reservations -> 0 -> 'allocations') as allocation)))
    )) as copy
  where model.id = $1`;

const SLOT_SECONDS = 87 * HOUR;

/** Writes leases straight into the tables, as booking a million would take minutes. The site must restart to see them. */
export async function fill(site: ServedSite, { leases, hostsEach, status }: Filling): Promise<void> {
  const client = site.client();
  const { id } = await client.leases.create({
    start: formatInstant(TOMORROW + 400 * DAY),
    duration: '1h',
    reservations: [{ count: hostsEach }],
  });
  await client.leases.delete(id);
  const chains = Math.floor(site.hosts / hostsEach);
  const slots = Math.ceil(leases / chains);
  const from = status === 'pending' ? TOMORROW : TOMORROW - 2 * DAY - (slots + 1) * SLOT_SECONDS;
  await site.sql.unsafe(COPY, [id, leases, chains, hostsEach, from, SLOT_SECONDS, status]);
  await site.sql`vacuum analyze leases`;
  await site.sql`checkpoint`;
}
