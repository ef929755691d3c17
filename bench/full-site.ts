// Bookings on a site that is 90% booked for four weeks, and what the failure of a rack does to it.

import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../src/client/index.ts';
import { ADMIN_TOKEN } from '../test/support/processes.ts';
import { type Benchmark, interleave, timed } from './support/benchmark.ts';
import { HOST_RESOURCES, openLab, type ServedSite } from './support/served-site.ts';

const HOSTS = 1523;
const HOURS = 28 * 24;
const RACK = 40;
const ROUNDS = 3;
const BOOKINGS_PER_ROUND = 1000;
const FIRST_HOUR = Math.ceil(Date.now() / 3_600_000) + 24;

let seed = 1;
function random(below: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}

function leaseOf(from: number, to: number, count = 1) {
  const at = (hour: number): string => new Date((FIRST_HOUR + hour) * 3_600_000).toISOString();
  return { start: at(from), end: at(to), reservations: [{ count }] };
}

function plainLease() {
  const hour = random(HOURS);
  return leaseOf(hour, hour + 1);
}

/** Returns leases of 1 to 16 hosts and 4 to 72 hours, which keep nine hosts in ten booked. */
function crowd(): string[] {
  const bodies: string[] = [];
  for (let hour = 0, held: { count: number; end: number }[] = []; hour < HOURS; hour++) {
    held = held.filter(({ end }) => end > hour);
    while (held.reduce((sum, { count }) => sum + count, 0) < HOSTS * 0.9) {
      const [count, end] = [1 + random(16), hour + 4 + random(69)];
      held.push({ count, end });
      bodies.push(JSON.stringify(leaseOf(hour, end, count)));
    }
  }
  return bodies;
}

/** Sets the status of a rack, and books meanwhile. Returns the slowest booking, and the time until no repair is owed. */
async function setRack(site: ServedSite, status: 'up' | 'down') {
  const admin = createClient({ url: site.server().url, token: ADMIN_TOKEN });
  const rack = Array.from({ length: RACK }, (_, n) => ({
    name: `host-${n}`,
    resources: HOST_RESOURCES,
    status,
  }));
  let [totalMs, worstMs] = [0, 0];
  const healing = timed(async () => {
    await admin.providers.putMany(rack);
    while (
      (await site.sql`select 1 from leases where jsonb_typeof(owed_repair) = 'object' limit 1`).length > 0
    )
      await sleep(50);
  }).then((ms) => {
    totalMs = ms;
  });
  const booking = async (): Promise<void> => {
    for (; totalMs === 0; await sleep(20))
      worstMs = Math.max(worstMs, await timed(() => site.client().leases.create(plainLease())));
  };
  await Promise.all([healing, booking()]);
  return { totalMs, worstMs };
}

export const fullSite: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const [full, empty] = [await lab.site(HOSTS), await lab.site(HOSTS)];
  await full.book(crowd(), 1);
  const plainMs = await timed(() => full.client().leases.create(plainLease()), 100);
  const figures = [];
  for (const status of ['down', 'up'] as const) {
    const { totalMs, worstMs } = await setRack(full, status);
    const work = `${RACK} hosts go ${status}`;
    figures.push(
      {
        work: `${work}: the slowest booking, against a plain one`,
        unit: 'ms',
        ours: [worstMs],
        baseline: [plainMs],
        limit: 50,
      },
      {
        work: `${work}: until every repair is made`,
        unit: 'ms',
        ours: [totalMs],
        baseline: [2000],
        limit: 1,
      },
    );
  }
  const bodies = (): string[] =>
    Array.from({ length: BOOKINGS_PER_ROUND }, () => JSON.stringify(plainLease()));
  const rounds = await interleave(
    ROUNDS,
    () => full.book(bodies()),
    () => empty.book(bodies()),
  );
  return [
    ...figures,
    { work: 'bookings at 90% booked, against empty', unit: 'a second', target: 1 / 3, ...rounds },
  ];
};
