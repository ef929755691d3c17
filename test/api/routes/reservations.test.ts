import { expect, test } from 'vitest';
import { at, openTestApp } from '../../support/app.ts';

const GIB = 2 ** 30;
const ADDRESSES = ['203.0.113.7', '203.0.113.8'];
const bag = (...reservations) => ({ start: at(1), end: at(2), reservations });
const providersOf = (lease) =>
  lease.reservations.flatMap(({ allocations }) => allocations.map(({ provider }) => provider));

/** Hosts a1 and a2 in rack a, b1 in rack b, and addresses that only rack b reaches. */
async function rackedSite() {
  const site = await openTestApp();
  const host = (name) => ({
    name,
    resources: { cpu: 4, memory: '8Gi', gpu: 4 },
    labels: { rack: name[0] },
    numa: [0, 2].map((cpu) => ({ cpus: [cpu, cpu + 1], memory: '4Gi' })),
  });
  const pool = { name: 'net', kind: 'pool', items: { ip: ADDRESSES }, attachedTo: 'rack=b' };
  await site.admin.providers.putMany([...['a1', 'a2', 'b1'].map(host), pool]);
  return site;
}

test('items give a provider its amounts, and PATCH merges them', async () => {
  const { admin } = await rackedSite();
  const patch = (name, body) => admin.providers.update(name, body);
  expect(await patch('net', { items: { seat: ['x'] }, downItems: { ip: [ADDRESSES[0]] } })).toMatchObject({
    resources: { ip: 2, seat: 1 },
    items: { ip: ADDRESSES, seat: ['x'] },
    downItems: { ip: [ADDRESSES[0]] },
    attachedTo: 'rack=b',
  });
  const mended = await patch('net', { downItems: { ip: null }, attachedTo: null });
  expect([mended.downItems, mended.attachedTo]).toEqual([{}, null]);
  expect((await patch('a1', { status: 'up' })).numa[1]).toEqual({ cpus: [2, 3], memory: 4 * GIB });
  expect((await patch('a1', { numa: null })).numa).toEqual([]);
});

test('null for a whole map empties it', async () => {
  const { admin } = await rackedSite();
  await admin.providers.update('a1', { downItems: { gpu: ['0'] } });
  const { downItems, labels } = await admin.providers.update('a1', { downItems: null, labels: null });
  const { items } = await admin.providers.update('net', { items: null });
  const { id } = await admin.leases.create({ ...bag({}), labels: { run: 1 } });
  const lease = await admin.leases.update(id, { labels: null });
  expect([downItems, labels, items, lease.labels]).toEqual([{}, {}, {}, {}]);
});

test.each(
  [
    [{ items: { ip: [7] } }, 'items.ip.0'],
    [{ items: { ip: 'x' } }, 'items.ip'],
    [{ items: { ip: Array(65_537).fill('x') } }, 'items.ip'],
    [{ resources: { gpu: 2 }, downItems: { gpu: ['2'] } }, 'downItems.gpu'],
    [{ numa: [{ cpus: [0], memory: 64 }] }, 'numa.0.memory'],
    [{ numa: Array(17).fill({ cpus: [], memory: 0 }) }, 'numa'],
    [{ kind: 'pool', attachedTo: 'rack in (' }, 'attachedTo'],
  ].map(([body, path]) => [path, body]),
)('a provider is refused for its %s', async (path, body) => {
  const { admin } = await openTestApp();
  expect((await admin.send('PUT', '/providers/p', body)).body.errors).toMatchObject([{ path }]);
});

test('each term of a reservation steers it, and comes back in the reply', async () => {
  const { admin } = await rackedSite();
  for (const [asked, providers] of [
    [{ count: 5, minCount: 2 }, ['a1', 'a2', 'b1']],
    [{ prefer: 'name=a2', pinned: true }, ['a2']],
    [{ avoid: 'rack=a' }, ['b1']],
    [{ count: 2, together: 'rack' }, ['a1', 'a2']],
    [{ count: 2, apart: 'rack', where: 'name!=a1' }, ['a2', 'b1']],
    [{ count: 2, together: 'host', prefer: 'name=b1', resources: { cpu: 1 } }, ['b1', 'b1']],
    [{ items: { ip: [ADDRESSES[1]] } }, ['net']],
  ]) {
    const lease = await admin.leases.create(bag(asked));
    expect(lease.reservations[0]).toMatchObject(asked);
    expect(providersOf(lease).sort()).toEqual(providers);
    await admin.leases.delete(lease.id);
  }
});

test('allocations name their items, cells, role and user', async () => {
  const { admin, person } = await rackedSite();
  await Promise.all(['u1', 'u2'].map((user) => person(user, { class: 'member' })));
  const allocationsFor = async (asked) => (await admin.leases.create(bag(asked))).reservations[0].allocations;
  expect(await allocationsFor({ resources: { gpu: 2 }, proportional: true, numa: true })).toEqual([
    {
      provider: expect.any(String),
      resources: { gpu: 2, cpu: 2, memory: 4 * GIB },
      items: { gpu: ['0', '1'] },
      numa: [{ cell: 0, cpus: [0, 1], memory: 4 * GIB }],
    },
  ]);
  const assigned = await allocationsFor({
    count: 2,
    resources: { cpu: 1 },
    standby: true,
    assignTo: ['u1', 'u2'],
  });
  expect(assigned.map(({ user, role }) => `${user} ${role ?? 'main'}`).sort()).toEqual([
    'u1 main',
    'u1 standby',
    'u2 main',
    'u2 standby',
  ]);
});

test('a job takes a proportional share, and names its items', async () => {
  const { admin } = await rackedSite();
  expect(await admin.jobs.create({ resources: { gpu: 1 }, proportional: true })).toMatchObject({
    proportional: true,
    allocations: [{ resources: { gpu: 1, cpu: 1, memory: 2 * GIB }, items: { gpu: [expect.any(String)] } }],
  });
});

test('hosts reach the pools of their lease, and a group spans leases', async () => {
  const { admin } = await rackedSite();
  const spread = { resources: { cpu: 1 }, apart: 'rack', group: 'db' };
  expect(providersOf(await admin.leases.create(bag(spread, { resources: { ip: 1 } })))).toEqual([
    'b1',
    'net',
  ]);
  expect(providersOf(await admin.leases.create(bag(spread)))[0]).toMatch(/^a/);
  await expect(admin.leases.create(bag(spread))).rejects.toMatchObject({ code: 'no-capacity' });
});

test('PATCH sets a term, and null removes it', async () => {
  const { admin } = await rackedSite();
  const lease = await admin.leases.create(bag({ count: 2, together: 'rack', pinned: false }));
  const patch = { id: lease.reservations[0].id, together: null, apart: 'rack' };
  const edited = await admin.leases.update(lease.id, { reservations: [patch] });
  expect(Object.keys(edited.reservations[0]).sort()).toEqual(['allocations', 'apart', 'count', 'id']);
  expect(providersOf(edited)).toContain('b1');
});
