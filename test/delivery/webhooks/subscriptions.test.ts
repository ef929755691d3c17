import { expect, test } from 'vitest';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { oneHost } from '../../support/app.ts';
import { openWebhooks } from '../support.ts';

const request = { url: 'https://hooks.test/' };

test('the secret is shown once', async () => {
  const { admin } = await openWebhooks();
  const create = () => admin.send('POST', '/subscriptions', request, { 'idempotency-key': 'k' });
  const { secret, ...rest } = (await create()).body;
  expect(secret).toMatch(/^whsec_[\w+/]{43}=$/);
  expect((await create()).body).toEqual(rest);
  const { subscriptions, events } = admin;
  const replies = [await subscriptions.list(), await events.list(), await subscriptions.delete(rest.id)];
  expect(JSON.stringify(replies)).not.toContain(secret);
});

test('roles and privacy are as for leases', async () => {
  const { person, program } = await openWebhooks();
  const [ada, bob] = [await person('ada', { a: 'member' }), await person('bob', { a: 'member' })];
  const [reader, lead, outsider] = [
    await program('a', 'reader'),
    await program('a', 'lead'),
    await program('b'),
  ];
  const path = `/subscriptions/${(await ada.subscriptions.create(request)).id}`;
  expect((await reader.send('POST', '/subscriptions', request)).status).toBe(403);
  expect((await reader.send('GET', path)).status).toBe(200);
  expect((await outsider.send('GET', path)).status).toBe(404);
  expect((await outsider.subscriptions.list()).items).toEqual([]);
  expect((await outsider.send('DELETE', path)).status).toBe(404);
  expect((await bob.send('DELETE', path)).status).toBe(403);
  expect((await lead.send('DELETE', path)).status).toBe(200);
});

test('a project has a bounded number, and types must exist', async () => {
  const { admin } = await openWebhooks();
  for (const types of [[], ['lease.nope'], 'lease.created'])
    expect((await admin.send('POST', '/subscriptions', { ...request, types })).status).toBe(400);
  await Promise.all(
    Array.from({ length: BOUNDS.subscriptionsPerProject }, () => admin.subscriptions.create(request)),
  );
  await expect(admin.subscriptions.create(request)).rejects.toThrow('subscriptionsPerProject');
});

test('each gets what its owner sees of events, with owners hidden alike', async () => {
  const { admin, program, subscribe, hosts, deliver } = await openWebhooks();
  const [a, b] = [await program('a'), await program('b')];
  const [ofA, ofAll, forA] = [
    await subscribe(a),
    await subscribe(admin),
    await subscribe(admin, { project: 'a' }),
  ];
  await hosts(1, { owner: 'b', driver: 'd' });
  await admin.providers.put('open', { resources: { cpu: 1 }, driver: 'd' });
  await a.leases.create(oneHost(0, 2));
  await b.leases.create(oneHost(0, 2));
  await deliver();
  expect(ofA.events()).toEqual((await a.events.list()).items);
  expect(forA.events()).toEqual(ofA.events());
  expect(ofAll.events()).toEqual((await admin.events.list()).items);
});

test.each([
  ['its user is disabled', (admin) => admin.users.update('ada', { disabled: true })],
  ['its user leaves the project', (admin) => admin.users.update('ada', { projects: { a: null } })],
  ['its user is removed', (admin) => admin.users.delete('ada')],
  ['its project is removed', (admin) => admin.projects.delete('a')],
])('it ends when %s', async (_, change) => {
  const { admin, person, subscribe, hosts, deliver } = await openWebhooks();
  const hook = await subscribe(await person('ada', { a: 'member' }));
  hook.answer = (response) => change(admin).then(() => response.end());
  await hosts(2);
  await deliver();
  expect([hook.posts.length, (await admin.subscriptions.list()).items]).toEqual([1, []]);
});

test('one for all projects ends when its user stops being an administrator', async () => {
  const { admin, person } = await openWebhooks();
  const ada = await person('ada', { a: 'member', admin: 'member' });
  await admin.users.update('ada', { admin: true });
  await ada.subscriptions.create(request);
  await ada.subscriptions.create({ ...request, project: 'a' });
  await admin.users.update('ada', { admin: false });
  expect((await admin.subscriptions.list()).items).toMatchObject([{ project: 'a' }]);
});

test('where follows a lease onto and off a provider', async () => {
  const { admin, subscribe, hosts, deliver } = await openWebhooks();
  await hosts(3);
  const hooks = [];
  for (const name of ['h1', 'h2', 'h3']) hooks.push(await subscribe(admin, { where: `name=${name}` }));
  await admin.leases.create({ ...oneHost(1, 2), reservations: [{ where: 'name!=h3', prefer: 'name=h1' }] });
  await admin.providers.update('h1', { status: 'down' });
  await deliver();
  expect(hooks.map((hook) => hook.types())).toEqual([
    ['lease.created', 'provider.updated', 'lease.moved'],
    ['lease.moved'],
    [],
  ]);
  expect((await hooks[2]!.status()).backlog).toBe(0);
});

test('where follows a job through a reclaim to its end', async () => {
  const { admin, subscribe, hosts, deliver } = await openWebhooks();
  await hosts(1, { labels: { rack: 'r1' } });
  const hook = await subscribe(admin, { where: 'rack=r1', types: ['job.*'] });
  const job = await admin.jobs.create({ notice: '1s', onReclaim: 'shelve' });
  const lease = await admin.leases.create(oneHost(0, 1));
  await deliver(5);
  await admin.leases.delete(lease.id);
  await admin.jobs.finish(job.id);
  await deliver();
  expect(hook.types()).toEqual([
    'job.running',
    'job.reclaiming',
    'job.shelved',
    'job.running',
    'job.finished',
  ]);
});
