import { setTimeout as sleep } from 'node:timers/promises';
import { formatInstant } from '../src/model/time/instants.ts';
import { type Benchmark, interleave } from './support/benchmark.ts';
import { openLab, type ServedSite } from './support/served-site.ts';

const LEASES = 10_000;
const TICK_SECONDS = 1;
/** Long enough to book them all, and for the last round's to end. */
const LEAD_SECONDS = 15;
const POLL_MILLISECONDS = 25;

function bodiesAt(start: number): string[] {
  const body = JSON.stringify({ start: formatInstant(start), duration: '10s', reservations: [{}] });
  return Array.from({ length: LEASES }, () => body);
}

/** The seconds from the leases' start until none is left waiting. */
async function startAll(site: ServedSite): Promise<number> {
  const start = Math.ceil(Date.now() / 1000) + LEAD_SECONDS;
  await site.book(bodiesAt(start));
  if (Date.now() > start * 1000) throw new Error('Booking ran past the start; this machine is too busy');
  await sleep(start * 1000 - Date.now());
  const client = site.client();
  while ((await client.leases.list({ status: ['pending', 'starting'], limit: 1 })).items.length > 0)
    await sleep(POLL_MILLISECONDS);
  const seconds = Date.now() / 1000 - start;
  const [active] = await site.sql`select count(*)::integer from leases where status = 'active'`;
  if (active!.count !== LEASES) throw new Error(`Only ${active!.count} leases became active`);
  return seconds;
}

/** 10,000 leases of a host each that start in the same second, against as many floor requests and a tick. */
export const starts: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const site = await lab.site(LEASES);
  const floor = await lab.floor();
  const times = await interleave(
    3,
    () => startAll(site),
    async () => LEASES / (await floor(bodiesAt(0))) + TICK_SECONDS,
  );
  return [{ work: 'Until 10,000 leases are active', unit: 's', ...times, limit: 1 }];
};
