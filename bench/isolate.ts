import type { Client } from '../src/client/client.ts';
import { createClient, LeaseholdError } from '../src/client/index.ts';
import { formatInstant } from '../src/model/time/instants.ts';
import { LEASES_IN_AN_ISOLATE } from '../src/runtime/worker/settings.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { ADMIN_TOKEN, startServe } from '../test/support/processes.ts';
import { startWorker } from '../test/support/wrangler.ts';
import type { Benchmark } from './support/benchmark.ts';
import { heapMegabytes } from './support/heap.ts';
import { HOST_RESOURCES } from './support/served-site.ts';
import { HOUR, TOMORROW } from './support/workload.ts';

const HOSTS = 500;
const CLIENTS = 32;

/** One way to fill a site: `add` is called until it is refused. */
interface Filling {
  readonly what: string;
  readonly host?: object;
  readonly limits?: readonly object[];
  readonly add: (admin: Client, index: number) => Promise<unknown>;
}

function hosts(count: number, prefix: string, fields = {}) {
  return Array.from({ length: count }, (_, index) => {
    const name = `${prefix}-${index}`;
    const labels = { model: 'A100', rack: `${prefix}-rack-${index >> 4}`, serial: name };
    return { name, resources: HOST_RESOURCES, labels, ...fields };
  });
}

/** So many at a time, and no two with the same times. */
function leases(atOnce: number, reservation: object, labels = (_: number) => ({})): Filling['add'] {
  return (admin, index) =>
    admin.leases.create({
      project: 'bench',
      name: `experiment-${index}`,
      labels: labels(index),
      start: formatInstant(TOMORROW + Math.floor(index / atOnce) * 2 * HOUR + (index % atOnce)),
      duration: '1h',
      reservations: [reservation],
    });
}

const manyLabels = (lease: number) =>
  Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`k${lease}-${index}`, `v${lease}-${index}`]));

const LIMITS = [{ concurrent: { gpu: 4000 }, budget: { per: '30d', hours: { gpu: 3_000_000 } } }];

const FILLINGS: readonly Filling[] = [
  { what: 'leases of one host, under limits', limits: LIMITS, add: leases(400, { count: 1 }) },
  { what: 'leases of 64 hosts', add: leases(7, { count: 64 }) },
  { what: 'leases of 4 × 2 GPUs', add: leases(400, { count: 4, resources: { gpu: 2, cpu: 8 } }) },
  { what: 'leases of 4 hosts under a driver', host: { driver: 'bench' }, add: leases(100, { count: 4 }) },
  { what: 'leases with 100 labels', add: leases(400, { count: 1 }, manyLabels) },
  {
    what: 'running jobs of 4 copies',
    add: (admin) => admin.jobs.create({ project: 'bench', count: 4, resources: { cpu: 0.25 } }),
  },
  { what: 'racks of 16 more hosts', add: (admin, index) => admin.providers.putMany(hosts(16, `r${index}`)) },
];

/** Returns how many were added before a Node server with a Worker's bound refused one. */
async function fillUp(DATABASE_URL: string, { host, limits, add }: Filling): Promise<number> {
  const server = await startServe({ DATABASE_URL }, '--max-live-leases', `${LEASES_IN_AN_ISOLATE}`);
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  let asked = 0;
  async function addUntilRefused() {
    try {
      for (;;) await add(admin, asked++);
    } catch (error) {
      if (!(error instanceof LeaseholdError && error.message.includes('(liveLeases)'))) throw error;
    }
  }
  try {
    await admin.projects.put('bench', { limits });
    await admin.providers.putMany(hosts(HOSTS, 'host', host));
    await Promise.all(Array.from({ length: CLIENTS }, addUntilRefused));
    return asked - CLIENTS;
  } finally {
    await server.stop();
  }
}

async function heapOnceLoaded(DATABASE_URL: string): Promise<string> {
  const worker = await startWorker({ DATABASE_URL });
  try {
    await createClient({ url: worker.url, token: ADMIN_TOKEN }).calendar.get({ step: '1h' });
    return `${(await heapMegabytes(worker.inspectorUrl)).toFixed(0)} MB`;
  } finally {
    await worker.stop();
  }
}

export const isolate: Benchmark = async (defer) => {
  const postgres = await startPostgres();
  defer(() => postgres.stop());
  const lines = [`an empty site: ${await heapOnceLoaded(await postgres.createDatabase())} of a Worker's 128`];
  for (const filling of FILLINGS) {
    const url = await postgres.createDatabase();
    const count = await fillUp(url, filling);
    lines.push(`full, with ${count.toLocaleString('en-US')} ${filling.what}: ${await heapOnceLoaded(url)}`);
  }
  return lines;
};
