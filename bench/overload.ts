import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { createClient } from '../src/client/index.ts';
import { ADMIN_TOKEN } from '../test/support/processes.ts';
import { type Benchmark, timed } from './support/benchmark.ts';
import { type Flood, startFlood } from './support/flood.ts';
import { postsPerSecond } from './support/load.ts';
import { openLab, type ServedSite } from './support/served-site.ts';
import { bodiesOf, bookingMaker } from './support/workload.ts';

const HOSTS = 1000;
const LEASES = 5000;
const WARM_UP_MILLISECONDS = 4000;
const MEASURED_MILLISECONDS = 8000;

const [BOOKING] = bodiesOf(bookingMaker()(1), { reservations: [{ resources: { cpu: 0.001 } }] }) as [string];
const SEARCH = JSON.stringify({ duration: '30d', reservations: [{ count: 900 }], limit: 100 });

const FLOODS: Record<string, Flood> = {
  'No flood': { method: 'GET', path: '/me', connections: 0 },
  Searches: { method: 'POST', path: '/offers', body: SEARCH, connections: 1000 },
  Calendars: { method: 'GET', path: '/calendar?step=1h', connections: 1000 },
  'Pages of 1,000 leases': { method: 'GET', path: '/leases?limit=1000', connections: 1000 },
  'Bodies of 8 MiB': { method: 'POST', path: '/leases', body: BOOKING.padEnd(8 * 2 ** 20), connections: 200 },
  // Last, since it leaves many leases behind.
  Bookings: { method: 'POST', path: '/leases', body: BOOKING, connections: 8000 },
};

function peakResidentMegabytes(pid: number): number {
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1000);
}

function summary(milliseconds: number[]): string {
  const sorted = milliseconds.map(Math.round).sort((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (worst ${sorted.at(-1)})`;
}

/** A quiet project books and reads, one request at a time, while another floods a fresh process. Any refusal ends the run. */
async function measure(site: ServedSite, floodToken: string, flood: Flood): Promise<string> {
  await site.restart();
  const { url, pid } = site.server();
  const quiet = site.client();
  // Its connections are opened beforehand, so that the flood's own are not ahead of them.
  await Promise.all([quiet.me(), quiet.me(), quiet.me()]);
  const { statuses, stop } = startFlood(url, floodToken, flood);
  const [bookings, lists]: [number[], number[]] = [[], []];
  try {
    const startMs = performance.now() + WARM_UP_MILLISECONDS;
    while (performance.now() < startMs) await quiet.me().then(() => pause(100));
    while (performance.now() < startMs + MEASURED_MILLISECONDS || bookings.length === 0) {
      bookings.push(await timed(() => quiet.leases.create(JSON.parse(BOOKING))));
      lists.push(await timed(() => quiet.leases.list({ limit: 10 })));
    }
    const replies = Object.entries(statuses).map(([status, count]) => `; ${count} × ${status}`);
    return `a booking ${summary(bookings)}, a list ${summary(lists)}; at most ${peakResidentMegabytes(pid)} MB resident${replies.join('')}`;
  } finally {
    stop();
  }
}

/** What one project's flood costs another in latency, and the server in memory. */
export const overload: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const lines: string[] = [];
  const site = await lab.site(HOSTS);
  const admin = createClient({ url: site.server().url, token: ADMIN_TOKEN });
  await admin.projects.put('flood');
  const token = (await admin.tokens.create({ project: 'flood', role: 'member' })).token!;
  await postsPerSecond({
    url: `${site.server().url}/api/v1/leases`,
    token,
    clients: 64,
    bodies: bodiesOf(bookingMaker()(LEASES)),
  });
  for (const [name, flood] of Object.entries(FLOODS))
    lines.push(`${name}, ${flood.connections} connections: ${await measure(site, token, flood)}`);
  return lines;
};
