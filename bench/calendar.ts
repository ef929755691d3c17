import { deepStrictEqual } from 'node:assert';
import type { Calendar } from '../src/client/index.ts';
import { formatInstant } from '../src/model/time/instants.ts';
import { Random } from '../test/simulation/random.ts';
import { type Benchmark, interleave, timed } from './support/benchmark.ts';
import { openLab } from './support/served-site.ts';
import { bodiesOf, DAY, HOUR, TOMORROW } from './support/workload.ts';

const HOSTS = 1000;
const [FROM, TO] = [TOMORROW, TOMORROW + 30 * DAY];
const SLICE = { reservations: [{ resources: { cpu: 16, memory: '128Gi', gpu: 2 } }] };

/**
 * The same answer from the tables. It sweeps each host's starts and ends into steps, takes a peak only in
 * the hours where a step begins or ends, and covers the hours between with one running sum. It is spared
 * owners, selectors, cleaning and maintenance, and it knows the classes in advance.
 */
const QUERY = `with uses as materialized (
    select provider collate "C" as provider, (resources -> 'cpu')::float8 as cpu,
      (resources -> 'memory')::float8 as memory, (resources -> 'gpu')::float8 as gpu,
      greatest(date_part('epoch', starts_at), ${FROM})::integer - ${FROM} as since,
      least(date_part('epoch', ends_at), ${TO})::integer - ${FROM} as until
    from leases, jsonb_to_recordset(reservations) as reservation(allocations jsonb),
      jsonb_to_recordset(allocations) as allocation(provider text, resources jsonb)
    where status in ('held', 'pending', 'starting', 'active', 'ending')
      and starts_at < to_timestamp(${TO}) and ends_at > to_timestamp(${FROM})
  ), steps as materialized (
    select * from (
      select provider, time, lead(time) over host as until, sum(sign) over host as tenants,
        sum(sign * cpu) over host as cpu, sum(sign * memory) over host as memory, sum(sign * gpu) over host as gpu
      from uses, lateral (values (since, 1), (until, -1)) as edge(time, sign)
      window host as (partition by provider order by time rows unbounded preceding)
    ) as swept where tenants > 0 and until > time
  ), spans as (
    select hour as since, hour + 1 as until, max(cpu) as cpu, max(memory) as memory, max(gpu) as gpu
    from steps, lateral (values (time / 3600), ((until - 1) / 3600)) as ends(hour) group by provider, hour
    union all
    select time / 3600 + 1, (until - 1) / 3600, cpu, memory, gpu from steps where (until - 1) / 3600 > time / 3600 + 1
  ), changes as (
    select hour, sum(sign) as hosts, sum(sign * cpu) as cpu, sum(sign * memory) as memory, sum(sign * gpu) as gpu
    from spans, lateral (values (since, 1), (until, -1)) as edge(hour, sign) group by hour
  ), capacity as (
    select count(*) as hosts, sum((resources -> 'cpu')::float8) as cpu, sum((resources -> 'memory')::float8) as memory,
      sum((resources -> 'gpu')::float8) as gpu from providers
  )
  select (capacity.hosts - coalesce(sum(changes.hosts) over past, 0))::float8 as hosts,
    (capacity.cpu - coalesce(sum(changes.cpu) over past, 0)) / 1000 as cpu,
    capacity.memory - coalesce(sum(changes.memory) over past, 0) as memory,
    (capacity.gpu - coalesce(sum(changes.gpu) over past, 0)) / 1000 as gpu
  from capacity, generate_series(0, ${(TO - FROM) / HOUR - 1}) as hour left join changes using (hour)
  window past as (order by hour)`;

/** A 30-day hourly calendar of 1,000 busy hosts over HTTP, against one SQL query that must give the same. */
export const calendar: Benchmark = async (defer) => {
  const site = await (await openLab(defer)).site(HOSTS);
  const random = new Random(1);
  const within = (count: number) =>
    Array.from({ length: count }, () => ({
      start: FROM + random.int(0, (TO - FROM) / 60) * 60,
      hours: random.int(1, 72),
    }));
  await site.book(bodiesOf(within(5500)));
  await site.book(bodiesOf(within(8000), SLICE));
  await site.sql`vacuum analyze`;
  await site.sql.unsafe(`set work_mem = '256MB'; set jit = off`);

  const fetched = () => site.get(`/calendar?from=${formatInstant(FROM)}&to=${formatInstant(TO)}&step=1h`);
  const queried = () => site.sql.unsafe(QUERY, [], { prepare: true });
  const free = (JSON.parse(await fetched()) as Calendar).slots.map((slot) => slot.free);
  deepStrictEqual(free, [...(await queried())]);

  const busy = 1 - free.reduce((sum, { hosts }) => sum + hosts!, 0) / free.length / HOSTS;
  const rates = await interleave(
    7,
    async () => 1000 / (await timed(fetched, 100)),
    async () => 1000 / (await timed(queried, 5)),
  );
  return [
    `In the average hour, ${Math.round(busy * 100)}% of the hosts are in use`,
    { work: 'Calendars against SQL', unit: 'a second', ...rates, target: 20 },
  ];
};
