import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Client } from '../src/client/client.ts';
import { createClient } from '../src/client/index.ts';
import { openLedger } from '../src/ledger/open.ts';
import { connectPostgres } from '../src/ledger/postgres/connect.ts';
import { DEFAULT_POLICY } from '../src/model/bounds.ts';
import { formatInstant } from '../src/model/time/instants.ts';
import { listen } from '../src/runtime/node/listener.ts';
import { createLogger } from '../src/runtime/node/logger.ts';
import { webhookOptionsIn } from '../src/runtime/node/webhooks.ts';
import { siteApp } from '../src/runtime/site.ts';
import { Random } from '../test/simulation/random.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { ADMIN_TOKEN, LEASEHOLD, run } from '../test/support/processes.ts';
import type { Benchmark, Defer } from './support/benchmark.ts';
import { HOST_RESOURCES } from './support/served-site.ts';
import { DAY, HOUR, TOMORROW } from './support/workload.ts';

const MINUTES = Number(process.env.CHURN_MINUTES ?? 5);
/** Each step moves the clock on by an hour. */
const STEP_MILLISECONDS = 200;
const SAMPLES = 6;
const MOST_GROWTH = 1.1;

const COUNTS = `select (select count(*) from changes)::float8 as changes,
  (select count(*) from idempotency_keys)::float8 as keys, (select seq from head)::float8 as written`;

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

/** The server runs in this process, as no flag gives it another clock. */
async function serveOnClock(defer: Defer, clock: () => number) {
  const postgres = await startPostgres();
  defer(() => postgres.stop());
  const url = await postgres.createDatabase();
  await run([...LEASEHOLD, 'migrate'], { env: { DATABASE_URL: url } });
  const database = connectPostgres(url);
  defer(() => database.close());
  const logger = createLogger('warn', 'text', console.error);
  const ledger = await openLedger({ database, logger, policy: DEFAULT_POLICY, newId: randomUUID, clock });
  defer(() => ledger.close());
  const listener = await listen('127.0.0.1', 0);
  defer(() => listener.close());
  const webhookGuard = webhookOptionsIn({}).guard;
  listener.answerWith(siteApp({ ledger, logger, adminToken: ADMIN_TOKEN, webhookGuard }).fetch);

  const admin = createClient({ url: listener.url, token: ADMIN_TOKEN });
  await admin.providers.putMany(
    Array.from({ length: 400 }, (_, index) => ({ name: `host-${index}`, resources: HOST_RESOURCES })),
  );
  await admin.projects.put('bench', { limits: [{ budget: { per: '7d', hours: { gpu: 1_000_000 } } }] });
  const { token } = await admin.tokens.create({ project: 'bench', role: 'member' });
  return { database, ledger, client: createClient({ url: listener.url, token }) };
}

/** An hour's requests, each POST with a key: a lease that will run, one that is cancelled, and a job. */
async function makeRequests(client: Client, random: Random, now: number): Promise<void> {
  const keyed = () => ({ idempotencyKey: randomUUID() });
  const book = (reservation: object) => {
    const start = formatInstant(now + random.int(1, 14 * 24) * HOUR);
    const duration = `${random.int(1, 72)}h`;
    return client.leases.create({ start, duration, reservations: [reservation] }, keyed());
  };
  await Promise.all([
    book(random.chance(0.5) ? { count: 2 } : { resources: { gpu: 2 } }),
    book({}).then(({ id }) => client.leases.delete(id)),
    client.jobs.create({ resources: { gpu: 4 }, duration: `${random.int(1, 48)}h` }, keyed()),
    client.calendar.get({ step: '6h' }),
  ]);
}

/** Steady use on a fast clock. The first sample is taken once the log has reached the age at which it is pruned. */
export const churn: Benchmark = async (defer) => {
  let now = TOMORROW;
  const { database, ledger, client } = await serveOnClock(defer, () => now);
  const random = new Random(1);

  async function runUntil(isOver: () => boolean) {
    while (!isOver()) {
      now += HOUR;
      await Promise.all([
        ledger.tick().then(() => makeRequests(client, random, now)),
        sleep(STEP_MILLISECONDS),
      ]);
    }
    const [counts] = await database.query<{ changes: number; keys: number; written: number }>(COUNTS);
    collectGarbage();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return { megabytes: (heapUsed + arrayBuffers) / 1e6, ...counts! };
  }

  const samples = [await runUntil(() => now >= TOMORROW + 45 * DAY)];
  while (samples.length <= SAMPLES) {
    const endMs = performance.now() + (MINUTES * 60_000) / SAMPLES;
    samples.push(await runUntil(() => performance.now() >= endMs));
  }
  const [first, last] = [samples[0]!, samples.at(-1)!];
  const growth = (work: string, unit: 'megabytes' | 'changes' | 'keys') => ({
    work: `${work}, at the end against the start`,
    unit,
    ours: [last[unit]],
    baseline: [first[unit]],
    limit: MOST_GROWTH,
  });
  return [
    `${Math.round((now - TOMORROW) / DAY)} days passed, and ${last.written} changes were written`,
    `Live memory, in megabytes: ${samples.map(({ megabytes }) => megabytes.toFixed(1)).join(', ')}`,
    growth('Live memory', 'megabytes'),
    growth('The change log', 'changes'),
    growth('Idempotency keys', 'keys'),
  ];
};
