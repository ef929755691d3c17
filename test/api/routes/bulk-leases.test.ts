import { expect, test } from 'vitest';
import { oneHost, openTestApp } from '../../support/app.ts';

async function openSite() {
  const site = await openTestApp();
  await site.hosts(2);
  const ada = await site.person('ada', { vision: 'member' });
  return { ...site, ada, booked: async () => (await ada.leases.list()).items };
}

const THREE_AT_ONCE = [oneHost(1, 2), oneHost(1, 2), oneHost(1, 2), oneHost(3, 4)];

test('all are booked or none, and a refusal names the first that does not fit', async () => {
  const { ada, booked } = await openSite();
  const { status, body } = await ada.send('POST', '/leases/bulk', { items: THREE_AT_ONCE });
  expect([status, body.code, body.item]).toEqual([409, 'no-capacity', 2]);
  expect(await booked()).toEqual([]);
});

test('with skipConflicts each that fits is booked, once for a key', async () => {
  const { ada, booked } = await openSite();
  const send = () =>
    ada.leases.createMany({ items: THREE_AT_ONCE, skipConflicts: true }, { idempotencyKey: 'k' });
  const { items } = await send();
  expect(items.map(({ lease, problem }) => lease?.user ?? problem?.code)).toEqual([
    'ada',
    'ada',
    'no-capacity',
    'ada',
  ]);
  expect(await send()).toEqual({ items });
  expect(await booked()).toEqual(items.flatMap(({ lease }) => lease ?? []));
});

test('each item counts against the limits of the next', async () => {
  const { admin, ada } = await openSite();
  await admin.projects.put('vision', { limits: [{ concurrent: { hosts: 1 } }] });
  const { items } = await ada.leases.createMany({
    items: [oneHost(1, 2), oneHost(1, 2)],
    skipConflicts: true,
  });
  expect(items.map(({ problem }) => problem?.code)).toEqual([undefined, 'limit-exceeded']);
});

test('the reply shows a lease where a later item has moved it', async () => {
  const { ada, booked } = await openSite();
  const on = (field) => ({ ...oneHost(1, 2), reservations: [{ [field]: 'name=h1' }] });
  const { items } = await ada.leases.createMany({ items: [on('prefer'), on('where')] });
  expect(items[0]!.lease!.reservations[0]!.allocations[0]!.provider).toBe('h2');
  expect(await booked()).toEqual(items.map(({ lease }) => lease));
});

test.each([
  ['items.1.start', [oneHost(1, 2), { start: 'earliest', duration: '1h', reservations: [{}] }]],
  ['items.1.end', [oneHost(1, 2), oneHost(2, 1)]],
  ['items', Array.from({ length: 251 }, () => oneHost(1, 2))],
  ['items', [1, 2].map(() => ({ ...oneHost(1, 2), reservations: [{ count: 6000 }] }))],
])('a mistake at %s books nothing, even with skipConflicts', async (path, items) => {
  const { ada, booked } = await openSite();
  const { status, body } = await ada.send('POST', '/leases/bulk', { items, skipConflicts: true });
  expect([status, body.errors[0].path]).toEqual([400, path]);
  expect(await booked()).toEqual([]);
});

test('on a large site, all that fit are booked though they need more work than the lock allows', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1500, { resources: { cpu: 64, gpu: 8 } });
  await admin.leases.create({ ...oneHost(1, 6), reservations: [{ count: 1250 }] });
  const items = Array.from({ length: 250 }, (_, n) => ({
    ...oneHost(2, 3 + (n % 7)),
    reservations: [{ count: 2, resources: { cpu: 1 + (n % 9), gpu: 1 } }],
  }));
  const booked = await admin.leases.createMany({ items, skipConflicts: true });
  expect(booked.items.filter(({ lease }) => lease).length).toBe(250);
});
