import { createClient } from '../src/client/index.ts';
import { formatInstant } from '../src/model/instants.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { ADMIN_TOKEN, ROOT, startProcess, startServe } from '../test/support/processes.ts';
import { type Benchmark, type Figure, interleave } from './support/benchmark.ts';
import { postsPerSecond } from './support/load.ts';

const HOSTS = 1000;
const ROUNDS = 7;
const HOUR = 3600;
const RUNS = [
  { clients: 64, requests: 3000, target: 0.25 },
  { clients: 1, requests: 400 },
];

/** The same bookings on every run: two whole hosts each, for 1 to 72 hours, within a year. */
function bookingMaker(): () => string {
  const tomorrow = (Math.ceil(Date.now() / 1000 / HOUR) + 24) * HOUR;
  let seed = 1;
  const below = (bound: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  return () => {
    const start = formatInstant(tomorrow + below(365 * 24) * HOUR);
    return JSON.stringify({ start, duration: `${1 + below(72)}h`, reservations: [{ count: 2 }] });
  };
}

/** Adds the hosts, and returns a member's token. */
async function setUpSite(url: string): Promise<string> {
  const admin = createClient({ url, token: ADMIN_TOKEN });
  const resources = { cpu: 64, memory: '512Gi', gpu: 8 };
  await admin.providers.putMany(
    Array.from({ length: HOSTS }, (_, index) => ({ name: `host-${index}`, resources })),
  );
  await admin.projects.put('bench');
  return (await admin.tokens.create({ project: 'bench', role: 'member' })).token;
}

/** Durable bookings a second over HTTP on PostgreSQL, against a route that makes one INSERT. */
export const bookings: Benchmark = async (defer) => {
  const postgres = await startPostgres();
  defer(() => postgres.stop());
  const server = await startServe({ DATABASE_URL: await postgres.createDatabase() });
  defer(() => server.stop());
  const floor = await startProcess([process.execPath, '--import', 'tsx', `${ROOT}bench/support/floor.ts`], {
    env: { DATABASE_URL: await postgres.createDatabase() },
  });
  defer(() => floor.stop());

  const token = await setUpSite(server.url);
  const nextBooking = bookingMaker();
  const figures: Figure[] = [];
  for (const { clients, requests, target } of RUNS) {
    const load = (url: string) => () =>
      postsPerSecond({ url, token, clients, bodies: Array.from({ length: requests }, nextBooking) });
    const rates = await interleave(ROUNDS, load(`${server.url}/api/v1/leases`), load(floor.url));
    figures.push({
      work: `Bookings against the floor, ${clients} at a time`,
      unit: 'a second',
      ...rates,
      target,
    });
  }
  return figures;
};
