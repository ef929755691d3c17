import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

async function withDrivers() {
  const site = await openTestApp();
  const login = async (driver) =>
    site.withToken((await site.admin.tokens.create({ role: 'driver', driver })).token!);
  const [lab, other] = [await login('lab'), await login('other')];
  await lab.providers.put('m1', { resources: { cpu: 8, gpu: 2 } });
  await other.providers.put('x1', { resources: { cpu: 1 } });
  const alice = await site.person('alice', { red: 'member' });
  await site.admin.users.update('alice', { login: 'al' });
  return { ...site, lab, other, alice };
}

test('a grant has what it takes to run a job, and its report reaches the holder', async () => {
  const { lab, alice } = await withDrivers();
  const work = { command: ['python', 'train.py'], image: 'python:3', env: { SEED: '1' }, workdir: '/srv' };
  const job = await alice.jobs.create({ resources: { gpu: 1 }, ...work });
  const [grant] = (await lab.grants('lab').list()).items;
  expect(grant).toMatchObject({
    job: job.id,
    want: 'present',
    user: 'alice',
    login: 'al',
    items: { gpu: ['0'] },
    onReclaim: 'shelve',
    ...work,
  });
  await lab.grants('lab').report(grant!.id, { state: 'absent', exitCode: 2 });
  expect(await alice.jobs.get(job.id)).toMatchObject({ status: 'failed', exitCode: 2 });
});

test('grants are paged, and can be listed for one provider', async () => {
  const { lab, alice } = await withDrivers();
  await lab.providers.put('m2', { resources: { cpu: 8 } });
  await alice.jobs.create({ count: 5, resources: { cpu: 2 } });
  const grants = await collect(lab.grants('lab').all({ limit: 2 }));
  expect(new Set(grants.map(({ id }) => id)).size).toBe(5);
  expect(await collect(lab.grants('lab').all({ limit: 2, provider: 'm2' }))).toEqual(
    grants.filter(({ provider }) => provider === 'm2'),
  );
});

test("a driver's token reaches only its own grants and providers", async () => {
  const { lab, other, alice } = await withDrivers();
  await alice.jobs.create({ resources: { gpu: 1 } });
  const [{ id }] = (await lab.grants('lab').list()).items;
  const present = { state: 'present' };
  const replies = [
    await other.send('GET', '/drivers/lab/grants'),
    await other.send('PUT', `/drivers/lab/grants/${id}`, present),
    await alice.send('PUT', `/drivers/lab/grants/${id}`, present),
    await other.send('PUT', '/providers/m1', {}),
    await other.send('GET', '/leases'),
    await other.send('POST', '/tokens', {}),
    await other.send('PUT', `/drivers/other/grants/${id}`, present),
    await other.send('GET', '/providers/m1'),
  ];
  expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403, 403, 404, 404]);
  expect((await other.providers.list()).items.map(({ name }) => name)).toEqual(['x1']);
});

test('the events of grants go to their driver, and not to projects', async () => {
  const { lab, other, alice } = await withDrivers();
  await alice.jobs.create({ resources: { gpu: 1 } });
  const nouns = async (client) => [
    ...new Set((await client.events.list()).items.map(({ type }) => type.split('.')[0])),
  ];
  expect([await nouns(lab), await nouns(other), await nouns(alice)]).toEqual([
    ['provider', 'grant'],
    ['provider'],
    ['provider', 'job'],
  ]);
});

test('the list of drivers counts providers and troubled grants, and tells when each last called', async () => {
  const { admin, lab, alice, advance } = await withDrivers();
  await admin.tokens.create({ role: 'driver', driver: 'new' });
  const health = async () => (await admin.drivers.list()).items[0];
  expect((await admin.drivers.list()).items.map(({ name, lastHeardAt }) => [name, lastHeardAt])).toEqual([
    ['lab', at(0)],
    ['new', null],
    ['other', at(0)],
  ]);
  await alice.leases.create({ ...oneHost(0, 9), reservations: [{ count: 2, resources: { gpu: 1 } }] });
  expect(await health()).toMatchObject({ providers: { up: 1 }, grants: { waiting: 2 } });
  await advance(36);
  const [grant] = (await lab.grants('lab').list()).items;
  await lab.grants('lab').report(grant!.id, { state: 'failed' });
  await advance(600);
  expect(await health()).toEqual({
    name: 'lab',
    tokens: 1,
    providers: { up: 0, draining: 0, down: 0, unreachable: 1, quarantined: 0 },
    grants: { listed: 2, waiting: 0, overdue: 1, failed: 1 },
    lastHeardAt: at(0.01),
  });
});
