import { expect, test } from 'vitest';
import type { Preview } from '../../../src/client/index.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

function effects({ leases, jobs }: Preview) {
  return [...leases, ...jobs].map(({ name, effect }) => `${name} ${effect}`).sort();
}

function on(host: string, name: string, from: number, to: number) {
  return { ...oneHost(from, to), name, reservations: [{ prefer: `name=${host}` }] };
}

test('taking a host down lists the leases that move to make room, and changes nothing', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(3);
  for (const request of [on('h1', 'long', 10, 14), on('h2', 'early', 10, 12), on('h3', 'late', 12, 14)])
    await admin.leases.create(request);
  const before = await admin.leases.list();
  const body = { status: 'down' } as const;
  const { providers, leases } = await admin.preview({ operation: 'updateProvider', name: 'h1', body });
  expect(await admin.leases.list()).toEqual(before);
  expect(providers).toEqual(['h1']);
  expect(leases.map(({ effect }) => effect)).toEqual(['moved', 'moved']);

  await admin.providers.update('h1', body);
  const hostOf = (lease: (typeof before.items)[number]) => lease.reservations[0]!.allocations[0]!.provider;
  const moves = (await admin.leases.list()).items
    .map((lease, index) => ({ id: lease.id, from: [hostOf(before.items[index]!)], to: [hostOf(lease)] }))
    .filter(({ from, to }) => from[0] !== to[0]);
  expect(leases).toEqual(expect.arrayContaining(moves.map((move) => expect.objectContaining(move))));
  expect(moves).toHaveLength(2);
});

test('maintenance lists a lease that moves in part once, and names a running job', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(3);
  await admin.leases.create({
    ...oneHost(10, 14),
    name: 'pair',
    reservations: [{ count: 2, prefer: 'name in (h1,h2)' }],
  });
  await admin.jobs.create({ name: 'sweep', where: 'name=h1' });
  const body = { where: 'name in (h1,h2)', start: at(5), end: at(12) };
  const planned = await admin.preview({ operation: 'createMaintenance', body });
  expect(effects(planned)).toEqual(['pair degraded', 'sweep shortened']);
  expect(planned).toMatchObject({ providers: ['h1', 'h2'], leases: [{ to: ['h3'] }] });
  expect((await admin.maintenance.list()).items).toEqual([]);
});

test('calling a window off restores a lease only if no other window closes its host', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  await admin.leases.create({ name: 'train', start: 'now', duration: '8h', reservations: [{}] });
  const window = { where: 'name=h1', start: at(2), end: at(4) };
  const [first, second] = [await admin.maintenance.create(window), await admin.maintenance.create(window)];
  expect((await admin.providers.impact('h1')).leases).toMatchObject([{ status: 'active', degraded: true }]);
  const callOff = { operation: 'deleteMaintenance', id: first.id! } as const;
  expect(effects(await admin.preview(callOff))).toEqual([]);
  await admin.maintenance.delete(second.id!);
  expect(effects(await admin.preview(callOff))).toEqual(['train restored']);
});

test('an import that shrinks a host, and a deletion, are previewed or refused as they would be', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  await admin.leases.create({ ...oneHost(1, 2), name: 'pinned', reservations: [{ where: 'name=h1' }] });
  await admin.jobs.create({ name: 'sweep', where: 'name=h2' });
  const items = [{ name: 'h1', resources: { cpu: 1 } }];
  expect(effects(await admin.preview({ operation: 'putProviders', body: { items } }))).toEqual([
    'pinned degraded',
  ]);
  expect(effects(await admin.preview({ operation: 'deleteProvider', name: 'h2' }))).toEqual([
    'sweep reclaimed',
  ]);
  await expect(admin.preview({ operation: 'deleteProvider', name: 'h1' })).rejects.toMatchObject({
    code: 'conflict',
  });
});

test.each([
  [{ disabled: true }, ['sweep ended', 'train released']],
  [{ projects: { vision: null } }, ['sweep orphaned', 'train orphaned']],
  [{ projects: { vision: 'reader' } }, ['sweep orphaned', 'train orphaned']],
  [{ projects: { vision: 'lead' } }, []],
] as const)('changing a person by %j affects %j', async (body, expected) => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(2);
  const ada = await person('ada', { vision: 'member' });
  await ada.leases.create({ ...oneHost(1, 2), name: 'train' });
  await ada.jobs.create({ name: 'sweep' });
  expect(effects(await admin.preview({ operation: 'updateUser', name: 'ada', body }))).toEqual(expected);
  expect((await ada.leases.list()).items).toMatchObject([{ status: 'pending' }]);
});

test('a preview lists every lease, though the change itself repairs them in slices', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(190);
  const taken: string[] = [];
  for (let count = 0; count < 100; count++)
    taken.push((await admin.leases.create(oneHost(10, 12))).reservations[0]!.allocations[0]!.provider);
  const body = { where: `name in (${taken.join(',')})`, start: at(5), end: at(14) };
  const { leases } = await admin.preview({ operation: 'createMaintenance', body });
  const idsOf = (effect: string) => leases.flatMap((each) => (each.effect === effect ? each.id : [])).sort();
  expect([idsOf('moved').length, idsOf('degraded').length]).toEqual([90, 10]);
  const { moved, degraded } = await admin.maintenance.create(body);
  expect([moved.sort(), degraded.sort()]).toEqual([idsOf('moved'), idsOf('degraded')]);
});
