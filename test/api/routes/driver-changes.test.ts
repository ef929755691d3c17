import { expect, test } from 'vitest';
import { collect, createClient } from '../../../src/client/index.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { siteApp } from '../../../src/runtime/site.ts';
import { APP_URL, at, oneHost, openTestApp } from '../../support/app.ts';

async function withDriver(hostCount = 2) {
  const site = await openTestApp();
  const stored = await site.admin.tokens.create({ role: 'driver', driver: 'lab' });
  const lab = site.withToken(stored.token!);
  await site.hosts(hostCount, { driver: 'lab' });
  const book = (name, start, end) =>
    site.admin.leases.create({ ...oneHost(start, end), reservations: [{ where: `name=${name}` }] });

  /** Keeps a cursor, and tells of each reply which providers it names, and how many grants it has. */
  async function follower(scope = {}) {
    let { cursor } = await lab.grants('lab').changes(scope);
    return async (query = {}) => {
      const page = await lab.grants('lab').changes({ ...scope, cursor, ...query });
      cursor = page.cursor;
      return { ...page, summary: [...page.providers.map(({ name }) => name), page.grants.length] };
    };
  }
  return { ...site, lab, calls: lab.grants('lab'), tokenId: stored.id, book, follower };
}

test('a driver is sent only the providers on which something changed', async () => {
  const { admin, book, follower } = await withDriver(3);
  const [all, second] = [await follower(), await follower({ provider: 'h2' })];
  await book('h1', 1, 2);
  await book('h1', 3, 4);
  expect([(await all()).summary, (await second()).summary, (await all()).summary]).toEqual([
    ['h1', 2],
    [0],
    [0],
  ]);
  await admin.providers.delete('h3');
  await admin.providers.update('h2', { driver: 'other' });
  expect(await all()).toMatchObject({ reset: false, providers: [], removed: ['h2', 'h3'] });
});

test('a request waits through changes elsewhere and far ahead, until one concerns it', async () => {
  const { admin, book, follower } = await withDriver();
  const waiting = (await follower({ provider: 'h1', within: '1h' }))({ wait: '1m' });
  await book('h2', 0, 1);
  await admin.leases.delete((await book('h1', 5, 6)).id);
  await book('h1', 7, 8);
  await book('h1', 0, 1);
  expect((await waiting).grants.map(({ want, start }) => [want, start])).toEqual([
    ['absent', at(5)],
    ['present', at(0)],
  ]);
});

test('a grant far ahead that is given up wakes its driver if the answer cannot wait', async () => {
  const { admin, book, follower } = await withDriver();
  await admin.providers.update('h1', { confirmWithin: '30s' });
  const { id } = await book('h1', 5, 6);
  const waiting = (await follower({ provider: 'h1', within: '1h' }))({ wait: '1m' });
  await admin.me();
  await admin.leases.delete(id);
  expect((await waiting).grants).toMatchObject([{ want: 'absent' }]);
});

test('a grant comes into view with time, and leaves it when its lease is put off', async () => {
  const { admin, advance, book, follower } = await withDriver();
  const next = await follower({ within: '1h' });
  const { id } = await book('h1', 3, 4);
  expect((await next()).summary).toEqual([0]);
  await advance(2 * 3600);
  expect([(await next()).summary, (await next()).summary]).toEqual([['h1', 1], [0]]);
  await admin.leases.update(id, { start: at(8), end: at(9) });
  expect((await next()).summary).toEqual(['h1', 0]);
});

test("a change of the holder's account reaches the providers of their grants", async () => {
  const { admin, person, follower } = await withDriver();
  await (await person('ada', { red: 'member' })).leases.create(oneHost(0, 1));
  const next = await follower();
  await admin.users.update('ada', { login: 'lovelace' });
  expect((await next()).grants).toMatchObject([{ login: 'lovelace' }]);
});

test('a waiting request ends when its token is revoked, or the server stops', async () => {
  const { admin, tokenId, shutdown, follower } = await withDriver();
  const revoked = (await follower())({ wait: '1m' }).catch(({ status }) => status);
  const { cursor } = await admin.grants('lab').changes();
  await admin.tokens.delete(tokenId);
  expect(await revoked).toBe(401);
  const waiting = admin.grants('lab').changes({ cursor, wait: '1m' });
  await admin.me();
  shutdown.abort();
  expect((await waiting).providers).toEqual([]);
});

test('a cursor that this server cannot follow gets everything, and one of another scope is refused', async () => {
  const { admin, lab, calls, ledger, logger, webhooks } = await withDriver(1);
  const { cursor } = await calls.changes();
  await admin.projects.put('red');
  const restarted = siteApp({ ledger, logger, webhookGuard: webhooks.guard });
  const elsewhere = createClient({ url: APP_URL, token: lab.token, fetch: restarted.request }).grants('lab');
  const everything = await elsewhere.changes({ cursor });
  expect(everything).toMatchObject({ reset: true, providers: [{ name: 'h1' }] });
  expect(await calls.changes({ cursor: everything.cursor })).toMatchObject({ reset: false, providers: [] });
  await expect(calls.changes({ cursor, provider: 'h1' })).rejects.toMatchObject({ status: 400 });
});

test('a cursor from commits that a failover lost gets everything, though the log has grown as long again', async () => {
  const lost = await withDriver();
  await lost.book('h1', 1, 2);
  const { cursor } = await lost.calls.changes();
  const kept = await withDriver();
  await kept.calls.changes();
  await kept.advance(10);
  await kept.book('h2', 1, 2);
  expect(await kept.calls.changes({ cursor })).toMatchObject({ reset: true, grants: [{ provider: 'h2' }] });
});

test('a cursor from a time that has not come gets everything, as after the repair of a wrong clock', async () => {
  const ahead = await withDriver();
  await ahead.advance(86_400);
  await ahead.book('h1', 25, 26);
  const { cursor } = await ahead.calls.changes();
  const restored = await withDriver();
  await restored.calls.changes();
  await restored.book('h2', 1, 2);
  expect(await restored.calls.changes({ cursor })).toMatchObject({
    reset: true,
    grants: [{ provider: 'h2' }],
  });
});

test("a gang's env is sent once a page of changes, and the list of grants pages by bytes", async () => {
  const { admin, calls } = await withDriver(1);
  const env = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`V${n}`, 'x'.repeat(65_536)]));
  const { id } = await admin.jobs.create({ count: 16, resources: { cpu: 0.5 }, command: 'true', env });
  const changes = await calls.changes();
  expect([changes.grants.length, changes.more, changes.jobs[id]!.env]).toEqual([16, false, env]);
  expect(JSON.stringify(changes).length).toBeLessThan(700_000);
  expect(JSON.stringify(await calls.list()).length).toBeLessThan(BOUNDS.pageBytes + 700_000);
  expect((await collect(calls.all())).map(({ id }) => id)).toEqual(changes.grants.map(({ id }) => id));
});

test('what changes between two pages is sent again afterwards', async () => {
  const { admin, calls } = await withDriver(1);
  await admin.jobs.create({ count: 1100, resources: { cpu: 0.001 } });
  const first = await calls.changes();
  await admin.providers.update('h1', { labels: { rack: 'r1' } });
  const second = await calls.changes({ cursor: first.cursor });
  expect([first.more, second.more, second.reset, second.providers]).toEqual([true, false, false, []]);
  expect(new Set([...first.grants, ...second.grants].map(({ id }) => id)).size).toBe(1100);
  expect((await calls.changes({ cursor: second.cursor })).providers).toMatchObject([
    { labels: { rack: 'r1' } },
  ]);
});

test('in a batch of reports, one that is refused keeps no other out', async () => {
  const { admin, calls, book } = await withDriver();
  const leases = [await book('h1', 0, 1), await book('h2', 0, 1), await book('h2', 2, 3)];
  const [first, second, upcoming] = (await calls.list()).items;
  const { refused } = await calls.reportMany([
    { id: 'nothing', state: 'absent' },
    { id: first!.id, state: 'present', ifVersion: first!.version + 1 },
    { id: upcoming!.id, state: 'absent' },
    { id: second!.id, state: 'present', ifVersion: second!.version },
  ]);
  expect(refused.map(({ code }) => code)).toEqual(['not-found', 'version-mismatch', 'conflict']);
  const statuses = await Promise.all(leases.map(async ({ id }) => (await admin.leases.get(id)).status));
  expect(statuses).toEqual(['starting', 'active', 'pending']);
});

test('a batch that fails every copy of a job has the effect of single reports, fault included', async () => {
  async function outcome(send) {
    const { admin, calls } = await withDriver(4);
    const { id } = await admin.jobs.create({ count: 2 });
    await send(calls, (await calls.list()).items, { state: 'failed', fault: 'host', message: 'no disk' });
    const { status, reason } = await admin.jobs.get(id);
    return [status, reason, (await admin.events.list()).items.map(({ type }) => type)];
  }
  expect(
    await outcome((calls, grants, report) => calls.reportMany(grants.map(({ id }) => ({ id, ...report })))),
  ).toEqual(
    await outcome(async (calls, grants, report) => {
      for (const { id } of grants) await calls.report(id, report);
    }),
  );
});
