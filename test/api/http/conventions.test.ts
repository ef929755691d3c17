import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

test('PUT answers 201 and then 200, and an unchanged object keeps its version', async () => {
  const { admin } = await openTestApp();
  for (const path of ['/providers/a', '/projects/a', '/users/a']) {
    const replies = [
      await admin.send('PUT', path, {}),
      await admin.send('PUT', path, {}),
      await admin.send('GET', path),
    ];
    expect(replies.map(({ status, headers }) => `${status} ${headers.get('etag')}`)).toEqual([
      '201 "1"',
      '200 "1"',
      '200 "1"',
    ]);
    expect((await admin.send('DELETE', path)).body.name).toBe('a');
    expect((await admin.send('GET', path)).body.code).toBe('not-found');
  }
});

test.each([
  ['"1"', 200],
  ['W/"1"', 200],
  ['1', 200],
  ['*', 200],
  ['"7", "1"', 200],
  ['"2"', 412],
  ['"stale"', 412],
])('If-Match: %s against version 1 gives %i', async (tag, status) => {
  const { admin, hosts } = await openTestApp();
  await hosts(3);
  const headers = { 'if-match': tag };
  expect((await admin.send('PATCH', '/providers/h1', { status: 'down' }, headers)).status).toBe(status);
  expect((await admin.send('PUT', '/providers/h2', { status: 'down' }, headers)).status).toBe(status);
  expect((await admin.send('DELETE', '/providers/h3', undefined, headers)).status).toBe(status);
  const statuses = (await admin.providers.list()).items.map((provider) => provider.status);
  expect(statuses).toEqual(status === 200 ? ['down', 'down'] : ['up', 'up', 'up']);
});

test('If-Match creates nothing, and tells a stranger nothing', async () => {
  const { admin, hosts, program } = await openTestApp();
  await hosts(1);
  await expect(admin.providers.put('new', {}, { ifMatch: 1 })).rejects.toMatchObject({
    code: 'version-mismatch',
  });
  const { id } = await admin.leases.create(oneHost(1, 2));
  const stranger = await program('speech');
  expect((await stranger.send('DELETE', `/leases/${id}`, undefined, { 'if-match': '"9"' })).status).toBe(404);
});

test('If-Match: 0 adds a record, and never replaces one', async () => {
  const { admin } = await openTestApp();
  await admin.users.put('ada', { login: 'first' }, { ifMatch: 0 });
  await expect(admin.users.put('ada', {}, { ifMatch: 0 })).rejects.toMatchObject({
    code: 'version-mismatch',
  });
  expect((await admin.users.get('ada')).login).toBe('first');
});

test('a repeated PATCH or DELETE gets its first reply, and its key does not hold up another request', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const options = { idempotencyKey: 'k', ifMatch: 1 };
  const drained = await admin.providers.update('h1', { status: 'draining' }, options);
  expect(await admin.providers.update('h1', { status: 'draining' }, options)).toEqual(drained);
  await admin.providers.update('h1', { status: 'down' }, { idempotencyKey: 'k' });
  const deleted = await admin.providers.delete('h1', { idempotencyKey: 'k' });
  expect(deleted).toMatchObject({ status: 'down', version: 3 });
  expect(await admin.providers.delete('h1', { idempotencyKey: 'k' })).toEqual(deleted);
});

test('an idempotency key counts once for its caller, however the body is spelled', async () => {
  const { admin, hosts, person, withToken } = await openTestApp();
  await hosts(5);
  const ada = await person('ada', { vision: 'member' });
  const laptop = withToken((await ada.tokens.create({})).token!);
  const headers = { 'idempotency-key': 'k' };
  const respelled = ` {"reservations":[{}], "end":"${at(2)}", "start":"${at(1)}"}`;
  const [first, second] = await Promise.all([
    ada.send('POST', '/leases', oneHost(1, 2), headers),
    laptop.send('POST', '/leases', respelled, headers),
  ]);
  expect([second.status, second.body]).toEqual([201, first.body]);
  expect((await ada.send('POST', '/leases', oneHost(1, 3), headers)).body.code).toBe('idempotency-mismatch');
  expect((await ada.send('POST', '/jobs', {}, headers)).status).toBe(422);
  expect((await admin.send('POST', '/leases', oneHost(1, 2), headers)).body.id).not.toBe(first.body.id);
});

test('a refusal does not use up its idempotency key', async () => {
  const { admin, hosts } = await openTestApp();
  const book = () => admin.leases.create(oneHost(1, 2), { idempotencyKey: 'k' });
  await expect(book()).rejects.toMatchObject({ code: 'no-capacity' });
  await hosts(1);
  expect((await book()).status).toBe('pending');
});

test('a repeated request for a token gets it without the secret, which is stored nowhere', async () => {
  const { admin, database, logger } = await openTestApp();
  const make = () => admin.tokens.create({ role: 'admin' }, { idempotencyKey: 'k' });
  const [{ token, ...rest }, repeated] = await Promise.all([make(), make()]);
  expect([repeated, await make(), await admin.tokens.get(rest.id)]).toEqual([rest, rest, rest]);
  const tables = await database.query<{ name: string }>(
    `select tablename::text as name from pg_tables where schemaname = 'public'`,
  );
  const rows = await Promise.all(tables.map(({ name }) => database.query(`select t::text from ${name} t`)));
  expect(JSON.stringify([rows, logger.entries])).not.toContain(token);
});

test('pages hold still while items come and go, and a cursor serves only its own list', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(4);
  const first = await admin.providers.list({ limit: 2 });
  await admin.providers.delete('h2');
  await admin.providers.put('a0');
  const second = await admin.providers.list({ limit: 2, cursor: first.next! });
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['h1', 'h2', 'h3', 'h4']);
  expect(second.next).toBeNull();
  await expect(admin.leases.list({ cursor: first.next! })).rejects.toMatchObject({ status: 400 });
  const missed = await admin.events.list({ after: first.seq });
  expect(missed.items.map(({ type }) => type)).toEqual(['provider.deleted', 'provider.created']);
});

test('a page has 100 items unless told otherwise', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(101);
  expect((await admin.providers.list()).items).toHaveLength(100);
  expect(await collect(admin.providers.all({ limit: 7 }))).toHaveLength(101);
});

test.each(['__proto__', 'constructor', 'toString', 'naïve-節点'])(
  '%s is an ordinary name and label',
  async (name) => {
    const { admin, person } = await openTestApp();
    const user = await person(name, { [name]: 'member' });
    await admin.providers.put(name, { resources: { cpu: 1 }, labels: { [name]: 'yes' } });
    const labels = { [name]: name };
    const lease = await user.leases.create({
      ...oneHost(1, 2),
      name,
      labels,
      reservations: [{ where: `${name}=yes` }],
    });
    expect([lease.project, lease.user, Object.entries(lease.labels)]).toEqual([name, name, [[name, name]]]);
    expect((await user.leases.list({ where: `${name}=${name}` })).items).toEqual([lease]);
    expect((await user.leases.update(lease.id, { labels: { [name]: null } })).labels).toEqual({});
  },
);

test.each(['nvidia.com/gpu', 'CUSTOM_FPGA', 'constructor', 'valueOf'])(
  '%s is an ordinary class',
  async (name) => {
    const { admin, hosts } = await openTestApp();
    await hosts(1);
    await admin.providers.put('rich', { resources: { [name]: 3 } });
    const resources = { [name]: 2 };
    await admin.leases.create({ ...oneHost(1, 2), reservations: [{ resources }] });
    await expect(
      admin.leases.create({ ...oneHost(1, 2), reservations: [{ resources }] }),
    ).rejects.toMatchObject({ code: 'no-capacity' });
    expect((await admin.jobs.create({ resources })).allocations[0]!.provider).toBe('rich');
    const range = { from: at(1), to: at(2), where: 'name=rich' };
    expect((await admin.calendar.get(range)).slots[0]!.free[name]).toBe(1);
    expect((await admin.calendar.providers.list(range)).items[0]!.blocks[0]!.resources[name]).toBe(2);
  },
);

test('the bounds include what the site chose', async () => {
  const { admin } = await openTestApp({ policy: { maxNoticeSeconds: 60 } });
  expect(await admin.bounds()).toMatchObject({
    notice: 'PT1M',
    minRun: 'PT15M',
    holdFor: 'PT24H',
    pageSize: 1000,
  });
});
