import { expect, test } from 'vitest';
import { createApp } from '../../../src/api/app.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { ADMIN_TOKEN, oneHost } from '../../support/app.ts';
import { openFeeds } from './reading.ts';

test('an address is absolute, shown once, and kept out of the log', async () => {
  const { ada, admin, statusAt, ledger, logger, webhooks } = await openFeeds();
  const once = () => ada.send('POST', '/feeds', undefined, { 'idempotency-key': 'k' });
  const { status, body } = await once();
  const { url, ...feed } = body;
  expect([status, await statusAt(url)]).toEqual([201, 200]);
  expect(url).toMatch(/^http:\/\/localhost\/feeds\/lhf_[0-9a-f]{64}\.ics$/);
  expect([(await once()).body, ...(await ada.feeds.list()).items]).toEqual([feed, feed]);

  await ada.feeds.delete(feed.id);
  expect(await statusAt(url)).toBe(404);
  expect(JSON.stringify(logger.entries)).toContain('/feeds/lhf_….ics');
  expect(JSON.stringify(logger.entries)).not.toMatch(/lhf_[0-9a-f]/);

  const services = { ledger, logger, webhookGuard: webhooks.guard, version: '1' };
  const proxied = createApp({ ...services, adminToken: ADMIN_TOKEN, publicUrl: 'https://lab.example/gpu' });
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const made = await (await proxied.request('/api/v1/feeds', { method: 'POST', headers })).json();
  expect(made.url).toMatch(/^https:\/\/lab\.example\/gpu\/feeds\/lhf_/);

  const sites = (await admin.feeds.create()).url!;
  const rotated = createApp({ ...services, adminToken: 'a-new-secret' });
  expect([await statusAt(sites), (await rotated.request(sites)).status]).toEqual([200, 404]);
});

test('each kind of caller gets their own leases, finished or not, and never more than they may see now', async () => {
  const { ada, admin, person, program, namesAt, eventsAt, advance } = await openFeeds();
  const [bo, ci] = [await person('bo', { speech: 'member' }), await program('vision')];
  await ada.leases.create({ ...oneHost(1, 2), name: 'ada' });
  await ci.leases.create({ ...oneHost(2, 3), name: 'ci' });
  await admin.leases.create({ ...oneHost(3, 4), name: 'admin' });
  await bo.leases.create({
    ...oneHost(4, 5),
    name: 'class',
    reservations: [{ count: 2, assignTo: ['bo', 'ada'] }],
  });
  const urls = [
    await ada.feeds.create(),
    await ada.feeds.create({ project: 'vision' }),
    await ci.feeds.create(),
    await admin.feeds.create(),
  ].map(({ url }) => url);
  const shown = [['ada', 'class'], ['ada', 'ci'], ['ada', 'ci'], ['admin']];
  expect(await Promise.all(urls.map(namesAt))).toEqual(shown);
  await advance(5 * 3600);
  expect(await Promise.all(urls.map(namesAt))).toEqual(shown);

  await admin.users.update('ada', { projects: { vision: null } });
  expect(await eventsAt(urls[0])).toMatchObject([
    { summary: 'class', location: expect.stringMatching(/^h\d$/) },
  ]);
  expect((await ada.feeds.list()).items).toMatchObject([{ project: null }]);
});

test("a feed stops with its token or its user for good, but outlasts a session's end", async () => {
  const { ada, admin, withToken, statusAt, advance } = await openFeeds();
  async function feedBy(name: string) {
    const { id, token } = await ada.tokens.create({ name, expires: '1h' });
    return { id, url: (await withToken(token!).feeds.create()).url };
  }
  const [revoked, expired, session] = [await feedBy('a'), await feedBy('b'), await feedBy('browser session')];
  for (const { id } of [revoked, session]) await ada.tokens.delete(id);
  const statuses = () => Promise.all([revoked, expired, session].map(({ url }) => statusAt(url)));
  expect(await statuses()).toEqual([404, 200, 200]);
  await advance(3600);
  expect(await statuses()).toEqual([404, 404, 200]);

  for (const disabled of [true, false]) await admin.users.update('ada', { disabled });
  expect(await statuses()).toEqual([404, 404, 404]);
  const { url } = await ada.feeds.create();
  await admin.users.delete('ada');
  await admin.users.put('ada');
  expect(await statusAt(url)).toBe(404);
});

test('the bound on feeds counts each owner apart', async () => {
  const { program } = await openFeeds();
  const [first, second] = [await program('vision'), await program('vision')];
  await Promise.all(Array.from({ length: BOUNDS.feedsPerCaller }, () => first.feeds.create()));
  await expect(first.feeds.create()).rejects.toThrow('feedsPerCaller');
  await second.feeds.create();
  expect((await second.feeds.list()).items).toHaveLength(1);
});
