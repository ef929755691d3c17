import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { COLLECTIONS, changePhrases } from '../../../src/model/audit.ts';
import { DEFAULT_POLICY } from '../../../src/model/bounds.ts';
import { DAY, HOUR } from '../../../src/model/time/durations.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';
import { openSampleSite } from '../../support/sample-site.ts';

test('an entry has who changed what, when and why, with the object before and after', async () => {
  const { admin, person, advance } = await openTestApp();
  await person('ada', { red: 'member' });
  await advance(HOUR);
  await admin.users.update('ada', { admin: true });
  await admin.users.delete('ada', { reason: 'left the lab' });
  const { items } = await admin.audit.list({ kind: 'users', key: 'ada' });
  const { actor } = await admin.me();
  expect(items[0]).toMatchObject({
    time: at(0),
    actor,
    kind: 'users',
    key: 'ada',
    before: null,
    reason: null,
  });
  expect(items[1]).toMatchObject({ time: at(1), before: { admin: false }, after: { admin: true } });
  expect(items.at(-1)).toMatchObject({ before: { name: 'ada' }, after: null, reason: 'left the lab' });
  expect(items.slice(0, 2).map(changePhrases)).toEqual([['created'], ['admin: false → true']]);
});

test('it leaves out what Leasehold does by itself, renewals, and requests that change nothing', async () => {
  const { admin, person, hosts, advance } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { red: 'member' });
  const { id } = await ada.leases.create({ ...oneHost(0, 5), renewWithin: '3h' });
  await refusalOf(ada.leases.create(oneHost(0, 5)));
  await advance(HOUR);
  await ada.leases.renew(id);
  await ada.leases.update(id, { end: at(2) });
  await advance(2 * HOUR);
  const { items } = await admin.audit.list({ kind: 'leases' });
  expect(items.map(({ actor, key, after }) => [actor, key, after?.end])).toEqual([
    ['ada', id, at(5)],
    ['ada', id, at(2)],
  ]);
});

test('it filters by actor and time, and pages in either order', async () => {
  const { admin, person, hosts, advance } = await openTestApp();
  await hosts(1);
  const [ada, bob] = [await person('ada', { red: 'member' }), await person('bob', { red: 'member' })];
  for (let hour = 0; hour < 4; hour++) {
    await (hour % 2 ? bob : ada).leases.create({ ...oneHost(10 + hour, 11 + hour), name: `l${hour}` });
    await advance(HOUR);
  }
  const names = async (query) =>
    (await collect(admin.audit.all({ kind: 'leases', limit: 1, ...query }))).map(({ after }) => after?.name);
  expect(await names({ actor: 'bob' })).toEqual(['l1', 'l3']);
  expect(await names({ from: at(1), to: at(3) })).toEqual(['l1', 'l2']);
  expect(await names({ order: 'newest' })).toEqual(['l3', 'l2', 'l1', 'l0']);
  expect((await admin.send('GET', '/audit?kind=user')).body.detail).toContain('users');
});

test('it covers the collections of a whole site, and its table holds none of their secrets', async () => {
  const { admin, ada, lab, webhook, ledger, database } = await openSampleSite();
  await ada.jobs.create({
    resources: { cpu: 1 },
    command: 'true',
    env: { PASSWORD: 'in-the-env' },
    secretEnv: { KEY: 'in-the-secrets' },
  });
  await ada.subscriptions.create({ url: 'http://127.0.0.1:9/hook?key=in-the-query' });
  const data = btoa('in an upload');
  await ada.send('POST', '/uploads', { data });
  const { tokens, invites, feeds } = ledger.peek().state.records;
  const hashes = [...tokens.values(), ...invites.values(), ...feeds.values()].map(({ hash }) => hash);
  const stored = JSON.stringify(await database.query('select before, after from audit'));
  for (const secret of [
    ada.token,
    lab.token,
    webhook.secret!,
    'in-the-env',
    'in-the-secrets',
    'in-the-query',
    data,
    ...hashes,
  ])
    expect(stored).not.toContain(secret);
  expect(stored).toContain('PASSWORD');
  const seen = new Set((await collect(admin.audit.all())).map(({ kind }) => kind));
  // Only a driver changed a grant, and a sample has one of the site's settings.
  expect(['grants', 'limits']).toEqual(expect.arrayContaining(COLLECTIONS.filter((kind) => !seen.has(kind))));
});

test('it outlives the change log, for two years unless the site chooses otherwise', async () => {
  const { admin, database, clock } = await openTestApp();
  await admin.projects.put('red');
  const countAfter = async (days, policy = DEFAULT_POLICY) => {
    await prune(database, clock.now + days * DAY, policy);
    return (await admin.audit.list()).items.length;
  };
  expect(await countAfter(731)).toBe(1);
  expect(await countAfter(732, { ...DEFAULT_POLICY, keepAuditSeconds: 3650 * DAY })).toBe(1);
  expect(await countAfter(732)).toBe(0);
});
