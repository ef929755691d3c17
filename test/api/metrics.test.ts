import { expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../../src/api/app.ts';
import { gauge } from '../../src/api/prometheus.ts';
import { openWatched } from '../ledger/contract/open.ts';
import { ADMIN_TOKEN, oneHost, openTestApp } from '../support/app.ts';
import { openBlazar } from '../support/blazar.ts';
import { emptyDatabase } from '../support/ledger.ts';

const request = (app, token = ADMIN_TOKEN) =>
  app.request('/metrics', { headers: { authorization: `Bearer ${token}` } });

/** Each sample, by its name and labels without the prefix. */
async function scrape(app, token?: string) {
  const lines = (await (await request(app, token)).text()).split('\n');
  const samples = lines.flatMap((line) => [...line.matchAll(/^leasehold_(.+) (\S+)$/g)]);
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

async function openFaulty() {
  const { database, faults, ledger } = await openWatched(await emptyDatabase());
  await ledger.close();
  return { ...(await openTestApp({ database })), faults };
}

test('a loan, its reclaim and a late activation are each counted once, by the process that made them', async () => {
  const { app, admin, hosts, advance, reopen, logger, webhooks } = await openTestApp();
  const ledger = await reopen();
  onTestFinished(() => ledger.close());
  const other = createApp({
    ledger,
    logger,
    adminToken: ADMIN_TOKEN,
    webhookGuard: webhooks.guard,
    version: '1',
  });
  await hosts(1);
  await admin.jobs.create({ resources: { cpu: 2 }, notice: '10s' });
  expect(await scrape(app)).toMatchObject({
    'capacity{class="cpu",state="lent"}': 2,
    'capacity{class="cpu",state="idle"}': 6,
    'capacity{class="memory",state="idle"}': 32 * 2 ** 30,
    'jobs{status="running"}': 1,
  });

  await admin.leases.create(oneHost(0, 1));
  await advance(12);
  const site = { 'capacity{class="hosts",state="leased"}': 1, 'leases{status="active"}': 1, ready: 1 };
  expect(await scrape(app)).toMatchObject({
    ...site,
    'reclaims_total{action="shelve"}': 1,
    'activation_lag_seconds_bucket{le="5"}': 0,
    'activation_lag_seconds_bucket{le="15"}': 1,
    'activation_lag_seconds_bucket{le="+Inf"}': 1,
    activation_lag_seconds_sum: 12,
  });
  expect(await scrape(other)).toMatchObject({
    ...site,
    'reclaims_total{action="shelve"}': 0,
    activation_lag_seconds_count: 0,
  });
});

test('what is refused, only forecast or not committed counts as no activation', async () => {
  const { app, admin, hosts, faults } = await openFaulty();
  await hosts(1);
  await admin.forecast(oneHost(0, 1));
  await admin.send('POST', '/leases', { ...oneHost(0, 1), reservations: [{ count: 2 }] });
  faults.beforeCommit.push(() => Promise.reject(new Error('lost')));
  await admin.send('POST', '/leases', oneHost(0, 1));
  expect(await scrape(app)).toMatchObject({
    activation_lag_seconds_count: 0,
    changes_total: 1,
    'refusals_total{cause="no-capacity"}': 1,
    'refusals_total{cause="unavailable"}': 1,
    'refusals_total{cause="conflict"}': 0,
  });
});

test("refusals count Blazar's and unknown routes too", async () => {
  const { app, admin, call } = await openBlazar();
  await call('GET', '/leases/missing');
  await admin.send('GET', '/nothing');
  expect(await scrape(app)).toMatchObject({ 'refusals_total{cause="not-found"}': 2 });
});

test('the queue and the batch that takes it are measured', async () => {
  const { app, ledger } = await openTestApp();
  const writes = Array.from({ length: 7 }, () => ledger.write({ queueGroup: 'a', command: () => null }));
  expect(ledger.queued()).toBe(7);
  await Promise.all(writes);
  expect(await scrape(app)).toMatchObject({ queue_depth: 0, batch_size_count: 1, batch_size_sum: 7 });
});

test('a reader still gets the figures of the process while the database is away', async () => {
  const { app, program, faults } = await openFaulty();
  const { token } = await program('monitoring', 'reader');
  faults.isAway = true;
  const samples = await scrape(app, token);
  expect(samples).toMatchObject({ ready: 0, changes_total: 2 });
  expect(samples).not.toHaveProperty('overdue_seconds');
});

test('a database that has fallen silent delays a scrape by two seconds', async () => {
  const { app, database } = await openTestApp();
  let release = () => {};
  const silence = new Promise<void>((resolve) => (release = resolve));
  const holding = database.transaction('snapshot', () => silence);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const scraping = scrape(app);
  await vi.advanceTimersByTimeAsync(2000).finally(() => vi.useRealTimers());
  expect(await scraping).toMatchObject({ ready: 0 });
  release();
  await holding;
});

test('a token that has expired reads nothing', async () => {
  const { app, admin, clock } = await openTestApp();
  const { token } = await admin.tokens.create({ role: 'admin', expires: '1h' });
  clock.advance(3600);
  expect((await request(app, token!)).status).toBe(401);
});

test('classes are bounded, and their text stays text', async () => {
  const { app, admin } = await openTestApp();
  const classes = (host: number) =>
    Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`c${host}-${n}`, 1]));
  await admin.providers.putMany(
    Array.from({ length: 10 }, (_, n) => ({ name: `h${n}`, resources: classes(n) })),
  );
  expect(Object.keys(await scrape(app)).filter((name) => name.startsWith('capacity'))).toHaveLength(300);
  expect(gauge('g', 'Help.', [[1, { class: 'a"\\\n' }]])).toContain('g{class="a\\"\\\\\\n"} 1\n');
});
