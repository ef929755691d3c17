import { readFileSync } from 'node:fs';
import { type Benchmark, type Figure, interleave, timed } from './support/benchmark.ts';
import { fill } from './support/fill.ts';
import { openLab, type ServedSite } from './support/served-site.ts';
import { bodiesOf, bookingMaker } from './support/workload.ts';

const HOSTS = 10_000;
/** The benchmarks' bookings take two hosts each. HOSTS_EACH=1 gives the most leases, and so the most memory. */
const HOSTS_EACH = Number(process.env.HOSTS_EACH ?? 2);
const MOST_GIGABYTES = 1.5;
const RUNS = [
  { clients: 64, requests: 1000 },
  { clients: 1, requests: 300 },
];

const nextBookings = bookingMaker();

/** The microseconds that a booking takes. They are cancelled afterwards, so that the site stays as full as it was. */
async function bookingCost(site: ServedSite, requests: number, clients: number): Promise<number> {
  const rate = await site.book(bodiesOf(nextBookings(requests), { name: 'probe' }), clients);
  const client = site.client();
  const probes = await site.sql`select id from leases where name = 'probe' and status = 'pending'`;
  const ids = probes.values();
  const cancelAll = async () => {
    for (const { id } of ids) await client.leases.delete(id);
  };
  await Promise.all(Array.from({ length: 32 }, cancelAll));
  return 1e6 / rate;
}

/** The seconds that postgres.js takes to fetch the live leases, in pages that it drops at once. */
async function selectSeconds({ sql }: ServedSite): Promise<number> {
  return (
    (await timed(() => sql`select * from leases where status = 'pending'`.cursor(5000, () => {}))) / 1000
  );
}

/** The most that the server's process has had resident. */
function peakGigabytes(site: ServedSite): number {
  const status = readFileSync(`/proc/${site.server().pid}/status`, 'utf8');
  return (Number(/VmHWM:\s+(\d+) kB/.exec(status)![1]) * 1024) / 1e9;
}

/** A site with a million live allocations: its restart, its bookings and its memory. */
export const million: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const [full, sparse] = [await lab.site(HOSTS), await lab.site(HOSTS)];
  await fill(full, { leases: 1_000_000 / HOSTS_EACH, hostsEach: HOSTS_EACH, status: 'pending' });
  await fill(sparse, { leases: 1000 / HOSTS_EACH, hostsEach: HOSTS_EACH, status: 'pending' });
  await sparse.restart();

  const restarts = await interleave(3, full.restart, () => selectSeconds(full));
  const figures: Figure[] = [{ work: 'A restart against a SELECT', unit: 's', ...restarts, limit: 5 }];
  for (const { clients, requests } of RUNS) {
    const costs = await interleave(
      7,
      () => bookingCost(full, requests, clients),
      () => bookingCost(sparse, requests, clients),
    );
    const work = `A booking among 1,000,000 allocations against 1,000, ${clients} at a time`;
    figures.push({ work, unit: 'µs', ...costs, limit: 2 });
  }
  const peak = peakGigabytes(full);
  const verdict = peak < MOST_GIGABYTES ? 'met' : 'MISSED';
  return [...figures, `Resident at the peak: ${peak.toFixed(2)} GB; under ${MOST_GIGABYTES}: ${verdict}`];
};
