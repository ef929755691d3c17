import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

const HOUR = 3600;

async function openSite() {
  const site = await openTestApp();
  await site.hosts(3);
  /** Leased, lent and idle in each bucket. */
  async function splits(className, from, to, step = '1h') {
    const { buckets } = await site.admin.capacity({ class: className, from: at(from), to: at(to), step });
    return buckets.map(({ leased, lent, idle }) => [leased, lent, idle]);
  }
  return { ...site, splits };
}

test('buckets hold the mean of what was leased, lent and idle, and then what is booked', async () => {
  const { admin, advance, splits } = await openSite();
  await admin.leases.create(oneHost(0, 1.5));
  await admin.leases.create(oneHost(3, 9));
  await admin.leases.create({ ...oneHost(3, 4), holdFor: '4h' });
  const job = await admin.jobs.create({ resources: { cpu: 2 } });
  await advance(HOUR / 2);
  await admin.jobs.finish(job.id);
  await admin.jobs.create({ resources: { cpu: 4 } });
  await advance(1.5 * HOUR);
  expect(await splits('cpu', -1, 4)).toEqual([
    [0, 0, 0],
    [8, 3, 13],
    [4, 4, 16],
    [0, 0, 24],
    [8, 0, 16],
  ]);
  expect(await splits('hosts', 1, 2)).toEqual([[0.5, 1, 1.5]]);
  expect(await splits('memory', 4, 5)).toEqual([[2 ** 35, 0, 2 ** 36]]);
});

test('what a lease lends counts once, as leased, in the present as in the past', async () => {
  const { admin, advance, program, splits } = await openSite();
  await admin.leases.create({ ...oneHost(0, 9), lendIdle: true });
  const guest = await (await program('blue')).jobs.create({ count: 3, resources: { cpu: 6 } });
  expect(guest.status).toBe('running');
  await advance(HOUR);
  const { present } = await admin.capacity();
  expect(present).toMatchObject({
    hosts: { leased: 1, lent: 2, idle: 0 },
    cpu: { leased: 8, lent: 12, idle: 4 },
  });
  expect(await splits('cpu', 0, 1)).toEqual([[8, 12, 4]]);
  expect(await splits('hosts', 0, 1)).toEqual([[1, 2, 0]]);
});

test('a provider counts from when it was added until it is down, and a pool is no host', async () => {
  const { admin, advance, splits } = await openSite();
  await advance(HOUR);
  await admin.providers.put('disks', { kind: 'pool', resources: { constructor: 5 } });
  await admin.leases.create({ ...oneHost(1, 9), reservations: [{ resources: { constructor: 2 } }] });
  await admin.providers.update('h1', { status: 'down' });
  expect((await admin.capacity()).present.hosts).toEqual({ leased: 0, lent: 0, idle: 2, maintenance: 0 });
  expect(await splits('hosts', 0, 2, '2h')).toEqual([
    [0, 0, 3],
    [0, 0, 2],
  ]);
  expect(await splits('constructor', 0, 2)).toEqual([
    [0, 0, 0],
    [2, 0, 3],
  ]);
});

test('the past stays when a host or a pool is deleted', async () => {
  const { admin, advance, splits } = await openSite();
  await admin.providers.put('cores', { kind: 'pool', resources: { cpu: 4 } });
  await admin.leases.create({ ...oneHost(0, 1), reservations: [{ where: 'name=h1' }] });
  await advance(2 * HOUR);
  const usage = await admin.usage();
  for (const name of ['h1', 'cores']) await admin.providers.delete(name);
  expect(await splits('cpu', 0, 3)).toEqual([
    [8, 0, 20],
    [0, 0, 28],
    [0, 0, 16],
  ]);
  expect(await splits('hosts', 0, 3)).toEqual([
    [1, 0, 2],
    [0, 0, 3],
    [0, 0, 2],
  ]);
  expect(await admin.usage()).toEqual(usage);
});

test('maintenance is counted once, whether it is over, called off, under way or planned', async () => {
  const { admin, advance } = await openSite();
  const close = (name, from, to) =>
    admin.maintenance.create({ where: `name=${name}`, start: at(from), end: at(to) });
  await close('h1', 0, 1);
  const calledOff = await close('h1', 0, 9);
  await close('h2', 1, 3);
  await close('h3', 4, 5);
  await advance(2 * HOUR);
  await admin.maintenance.delete(calledOff.id!);
  const { present, buckets } = await admin.capacity({ from: at(0), to: at(5), step: '1h' });
  expect(present.hosts).toMatchObject({ idle: 3, maintenance: 1 });
  expect(buckets.map(({ maintenance }) => maintenance)).toEqual([1, 2, 1, 0, 1]);
});

test.each([
  ['step=1s', 'calendarSlots'],
  [`from=${at(1)}`, 'after from'],
])('?%s is refused', async (query, cause) => {
  const { admin } = await openTestApp();
  expect((await admin.send('GET', `/usage/capacity?${query}`)).body.detail).toContain(cause);
});
