import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

const host = (name: string, labels = {}, cpu = 8) => ({ name, labels, resources: { cpu } });

async function racks() {
  const app = await openTestApp();
  await app.admin.providers.putMany([
    host('n10', { rack: 'r2', vram: 80 }),
    host('n9', { rack: 'r2', vram: '80' }, 0.5),
    host('n1', { rack: 'r10', constructor: 'a "b"' }),
    host('n2', { name: 'hidden', cpu: 'hidden' }),
    { name: 'disks', kind: 'pool', labels: { rack: 'r2' }, resources: { storage: '1Ti' } },
  ]);
  return app;
}

test('labels and classes are counted over the matching providers', async () => {
  const { admin } = await racks();
  expect(await admin.labels({ where: 'rack=r2' })).toEqual({
    hosts: 2,
    pools: 1,
    labels: [
      { key: 'rack', hosts: 2, pools: 1, distinct: 1, values: [{ value: 'r2', hosts: 2, pools: 1 }] },
      { key: 'vram', hosts: 2, pools: 0, distinct: 1, values: [{ value: '80', hosts: 2, pools: 0 }] },
    ],
    classes: [
      { name: 'cpu', hosts: 2, pools: 0, total: 8.5, largest: 8 },
      { name: 'storage', hosts: 0, pools: 1, total: 2 ** 40, largest: 2 ** 40 },
    ],
  });
});

test('labels follow the inventory, and leave out those that no selector reads', async () => {
  const { admin } = await racks();
  const keys = async () => (await admin.labels()).labels.map(({ key }) => key);
  expect(await keys()).toEqual(['constructor', 'rack', 'vram']);
  await admin.providers.delete('n1');
  expect(await keys()).toEqual(['rack', 'vram']);
});

test('a label of very many values lists the commonest, and groups nothing', async () => {
  const { admin } = await openTestApp();
  const distinct = BOUNDS.calendarGroups + 1;
  const hosts = Array.from({ length: distinct }, (_, serial) => host(`n${serial}`, { serial }));
  await admin.providers.putMany([...hosts, host('twin', { serial: 999 })]);
  const [label] = (await admin.labels()).labels;
  expect([label!.distinct, label!.values.length]).toEqual([distinct, BOUNDS.listedValues]);
  expect(label!.values).toContainEqual({ value: '999', hosts: 2, pools: 0 });
  await expect(admin.calendar.groups({ groupBy: 'serial' })).rejects.toThrow('calendarGroups');
});

test('groups count the rows in their order, and a page starts at any offset', async () => {
  const { admin } = await racks();
  expect((await admin.calendar.groups({ groupBy: 'rack' })).groups).toEqual([
    { value: 'r2', providers: 3 },
    { value: 'r10', providers: 1 },
    { value: null, providers: 1 },
  ]);
  const names = async (query: object) =>
    (await collect(admin.calendar.providers.all({ limit: 2, ...query }))).map(({ name }) => name);
  expect(await names({})).toEqual(['disks', 'n1', 'n10', 'n2', 'n9']);
  expect(await names({ groupBy: 'rack' })).toEqual(['disks', 'n10', 'n9', 'n1', 'n2']);
  expect(await names({ groupBy: 'rack', order: 'natural', offset: 1 })).toEqual(['n10', 'disks', 'n1', 'n2']);
  expect(await names({ offset: 5 })).toEqual([]);
});

test('only your own blocks tell their status, and an owner is not named', async () => {
  const { admin, person } = await openTestApp();
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { vision: 'member' })];
  const cy = await person('cy', { speech: 'lead' });
  await admin.providers.put('h1', { resources: { cpu: 8 }, owner: 'vision', openWithin: '3h' });
  await ada.leases.create(oneHost(1, 2));
  const [own, mates, others] = await Promise.all(
    [ada, bo, cy].map(async ({ calendar }) => (await calendar.providers.list()).items[0]!),
  );
  expect(own!.blocks).toMatchObject([{ status: 'pending', degraded: false, changeable: true }]);
  expect(own).not.toHaveProperty('openUntil');
  expect(mates!.blocks).toMatchObject([{ status: 'pending', changeable: false }]);
  expect(others).toEqual({
    name: 'h1',
    kind: 'host',
    status: 'up',
    resources: { cpu: 8 },
    openUntil: at(3),
    blocks: [{ start: at(1), end: at(2), kind: 'lease', resources: { cpu: 8 } }],
  });
});

const on = (name: string, startHours: number, endHours: number) => ({
  ...oneHost(startHours, endHours),
  reservations: [{ where: `name=${name}` }],
});

test('the past shows each ended lease where it was, and names it only to its project', async () => {
  const { hosts, person, advance } = await openTestApp();
  await hosts(3);
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { speech: 'member' })];
  const reservations = [{ count: 2, where: 'name in (h1,h2)' }];
  const { id } = await ada.leases.create({ ...oneHost(0, 4), name: 'sweep', reservations });
  await ada.leases.delete((await ada.leases.create(on('h1', 5, 6))).id);
  await advance(3600);
  await ada.leases.replace(id, { provider: 'h2', to: 'h3' });
  await advance(8 * 3600);
  const blocks = async (who: typeof ada, past?: 'true') =>
    (await who.calendar.providers.list({ from: at(0), past })).items.map((row) => row.blocks);
  const own = { id, name: 'sweep', status: 'ended' };
  expect(await blocks(ada, 'true')).toMatchObject([
    [{ ...own, start: at(0), end: at(4) }],
    [{ ...own, start: at(0), end: at(1) }],
    [{ ...own, start: at(1), end: at(4) }],
  ]);
  expect((await blocks(bo, 'true'))[0]).toEqual([
    { start: at(0), end: at(4), kind: 'lease', resources: { cpu: 8, memory: 2 ** 35 } },
  ]);
  expect(await blocks(ada)).toEqual([[], [], []]);
});

test('rows and groups are found by a part of the name, or by being mine', async () => {
  const { hosts, person, advance } = await openTestApp();
  await hosts(12);
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { vision: 'member' })];
  await ada.leases.create(on('h2', 0, 1));
  await ada.leases.create(on('h11', 5, 6));
  await bo.leases.create(on('h3', 0, 6));
  await advance(2 * 3600);
  for (const [query, names] of [
    [{ search: 'H1' }, ['h1', 'h10', 'h11', 'h12']],
    [{ mineSince: 'now' }, ['h11']],
    [{ mineSince: at(0) }, ['h11', 'h2']],
    [{ mineSince: at(0), search: '2' }, ['h2']],
  ] as const) {
    expect((await ada.calendar.providers.list(query)).items.map(({ name }) => name)).toEqual(names);
    expect((await ada.calendar.groups(query)).groups).toEqual([{ value: null, providers: names.length }]);
  }
});

test('an assignee from another project knows their own host, and no other of the lease', async () => {
  const { hosts, person, advance } = await openTestApp();
  await hosts(2);
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { speech: 'member' })];
  const lease = await ada.leases.create({
    ...oneHost(0, 1),
    reservations: [{ count: 2, assignTo: ['ada', 'bo'] }],
  });
  const given = lease.reservations[0]!.allocations.find(({ user }) => user === 'bo')!.provider;
  for (const seconds of [0, 7200]) {
    await advance(seconds);
    const { items } = await bo.calendar.providers.list({ from: at(0), past: 'true' });
    expect(items.map(({ name, blocks }) => [name, blocks[0]!.id, blocks[0]!.assigned])).toEqual(
      ['h1', 'h2'].map((name) => (name === given ? [name, lease.id, true] : [name, undefined, undefined])),
    );
    expect((await bo.calendar.providers.list({ mineSince: at(0) })).items).toMatchObject([{ name: given }]);
  }
});

test('providers can be paged in natural order', async () => {
  const { admin } = await racks();
  const providers = await collect(admin.providers.all({ order: 'natural', limit: 2 }));
  expect(providers.map(({ name }) => name)).toEqual(['disks', 'n1', 'n2', 'n9', 'n10']);
});
