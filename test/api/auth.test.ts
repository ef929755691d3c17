import { expect, test } from 'vitest';
import { createApp } from '../../src/api/app.ts';
import { methodAndPath } from '../../src/api/http/route.ts';
import { ROUTE_GROUPS } from '../../src/api/routes/index.ts';
import { collect, createClient } from '../../src/client/index.ts';
import { APP_URL, at, oneHost, openTestApp } from '../support/app.ts';
import { publicKey } from '../support/ssh-keys.ts';

const refusal = (code) => ({ code });

test('every route turns away a caller without a good token, before reading the request', async () => {
  const { app } = await openTestApp();
  for (const { method, path } of ROUTE_GROUPS.flatMap(({ routes }) => routes.map(methodAndPath))) {
    for (const authorization of ['', 'Bearer wrong', 'Bearer ', 'Basic YTpi']) {
      const response = await app.request(`${path}?junk`, { method, headers: { authorization } });
      expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    }
  }
});

test('a token made or revoked through another process counts at once', async () => {
  const { admin, reopen, logger, webhooks } = await openTestApp();
  const other = createApp({ ledger: await reopen(), logger, webhookGuard: webhooks.guard, version: '1' });
  const { id, token } = await admin.tokens.create({ role: 'admin' });
  const client = createClient({ url: APP_URL, token: token!, fetch: other.request });
  await client.projects.put('a', {});
  await admin.tokens.delete(id);
  await expect(client.projects.put('b')).rejects.toMatchObject(refusal('unauthenticated'));
  expect((await admin.projects.list()).items).toEqual([
    { name: 'a', limits: [], login: null, email: null, version: 1 },
    { name: 'admin', limits: [], login: null, email: null, version: 1 },
  ]);
});

test("the administrators' project is there from the start, stays, and is hidden from others", async () => {
  const { admin, program } = await openTestApp();
  expect(await admin.projects.get('admin')).toEqual({
    name: 'admin',
    limits: [],
    login: null,
    email: null,
    version: 1,
  });
  expect((await admin.send('PUT', '/projects/admin', {})).status).toBe(200);
  await expect(admin.projects.delete('admin')).rejects.toMatchObject(refusal('conflict'));
  const outsider = await program('vision');
  await expect(outsider.projects.get('admin')).rejects.toMatchObject(refusal('not-found'));
  expect((await outsider.projects.list()).items).toEqual([
    { name: 'vision', limits: [], login: null, email: null, version: 1 },
  ]);
});

test('a token stops at its expiry, given as a time or a duration', async () => {
  const { admin, withToken, clock } = await openTestApp();
  const made = [
    await admin.tokens.create({ role: 'admin', expires: '1h' }),
    await admin.tokens.create({ role: 'admin', expires: at(1) }),
  ];
  expect(made.map(({ expires }) => expires)).toEqual([at(1), at(1)]);
  const client = withToken(made[0]!.token!);
  expect((await client.me()).admin).toBe(true);
  clock.advance(3600);
  await expect(client.me()).rejects.toMatchObject(refusal('unauthenticated'));
});

test('only administrators manage the site, and a reader only looks', async () => {
  const { hosts, program } = await openTestApp();
  await hosts(1);
  const [lead, reader] = [await program('vision', 'lead'), await program('vision', 'reader')];
  for (const call of [
    () => lead.providers.put('h2'),
    () => lead.providers.putMany([]),
    () => lead.providers.update('h1', {}),
    () => lead.providers.delete('h1'),
    () => lead.projects.put('vision'),
    () => lead.projects.delete('vision'),
    () => lead.users.put('ada'),
    () => lead.tokens.create({ role: 'admin' }),
    () => lead.jobs.create({ priority: 1 }),
    () => lead.leases.create({ ...oneHost(1, 2), project: 'admin' }),
    () => reader.leases.create(oneHost(1, 2)),
    () => reader.jobs.create({}),
  ]) {
    await expect(call()).rejects.toMatchObject(refusal('forbidden'));
  }
});

test('people manage their own keys and tokens, and see no others', async () => {
  const { admin, person } = await openTestApp();
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { speech: 'lead' })];
  expect(await ada.me()).toEqual({ actor: 'ada', user: 'ada', admin: false, projects: { vision: 'member' } });
  const { sshKeys } = await ada.users.update('ada', { sshKeys: [`${publicKey('a')} ada@laptop\n`] });
  expect(sshKeys).toEqual([`${publicKey('a')} ada@laptop`]);
  await expect(ada.users.update('ada', { admin: true })).rejects.toMatchObject(refusal('forbidden'));
  await expect(bo.users.update('ada', { sshKeys: [] })).rejects.toMatchObject(refusal('forbidden'));
  const { id } = await ada.tokens.create({ name: 'laptop' });
  for (const call of [
    () => bo.tokens.get(id),
    () => bo.tokens.delete(id),
    () => bo.users.get('ada'),
    () => bo.projects.get('vision'),
  ]) {
    await expect(call()).rejects.toMatchObject(refusal('not-found'));
  }
  const lists = [await bo.tokens.list(), await bo.users.list(), await bo.projects.list()];
  expect(lists.map(({ items }) => items.length)).toEqual([1, 1, 1]);
  expect((await admin.tokens.list({ user: 'ada' })).items).toHaveLength(2);
  expect((await ada.tokens.delete(id)).name).toBe('laptop');
});

test('disabling a user stops their tokens and releases what they hold', async () => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const { id } = await ada.leases.create(oneHost(1, 2));
  await admin.users.update('ada', { disabled: true });
  await expect(ada.me()).rejects.toMatchObject(refusal('unauthenticated'));
  expect((await admin.leases.get(id)).status).toBe('cancelled');
});

test('nothing tells a project who else holds capacity', async () => {
  const { hosts, person, program } = await openTestApp();
  await hosts(1);
  const [ada, speech] = [await person('ada-holder', { vision: 'member' }), await program('speech')];
  const job = await speech.jobs.create({});
  const lease = await ada.leases.create({ ...oneHost(0, 2), name: 'secret-plan' });
  await expect(speech.leases.get(lease.id)).rejects.toMatchObject(refusal('not-found'));
  await expect(ada.jobs.get(job.id)).rejects.toMatchObject(refusal('not-found'));
  const seen = JSON.stringify([
    await speech.jobs.get(job.id),
    await speech.leases.list(),
    await speech.calendar.providers.list(),
    await collect(speech.events.all()),
    (await speech.send('POST', '/leases', oneHost(1, 2))).body,
  ]);
  expect(seen).toContain('job.reclaiming');
  for (const secret of [lease.id, 'secret-plan', 'vision', 'ada-holder']) expect(seen).not.toContain(secret);
});

test('a damaged SSH key is refused, and one that is stored already blocks no change', async () => {
  const { person, ledger } = await openTestApp();
  const ada = await person('ada', { vision: 'member' });
  const old = 'ssh-rsa AAAA old';
  await ledger.write({
    queueGroup: '',
    command: (draft) => draft.revise('users', { ...draft.find('users', 'ada')!, sshKeys: [old] }),
  });
  const sshKeys = [old, publicKey('new')];
  expect(await ada.users.update('ada', { sshKeys })).toMatchObject({ sshKeys });
  await expect(ada.users.update('ada', { sshKeys: [old, 'ssh-rsa BBBB'] })).rejects.toThrow(
    'sshKeys.1: it is cut short',
  );
});
