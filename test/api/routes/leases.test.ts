import { expect, test } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { leaseSchema } from '../../../src/model/wire/leases.ts';
import { at, oneHost, openTestApp, refusalOf } from '../../support/app.ts';

test('a booking answers 201 with its placement, in UTC and plain numbers', async () => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(1);
  await admin.providers.put('disks', { kind: 'pool', resources: { storage: '10Ti' } });
  const ada = await person('ada', { vision: 'member' });
  const { status, headers, body } = await ada.send('POST', '/leases', {
    name: 'pretrain',
    start: '2027-03-02T09:00:00+01:00',
    duration: '1h30m',
    reservations: [{ count: 2, resources: { cpu: '500m', gpu: 0 } }, { resources: { storage: '1 GB' } }],
  });
  expect([status, headers.get('etag')]).toEqual([201, '"1"']);
  expect(leaseSchema.parse(body)).toEqual(body);
  const half = { provider: 'h1', resources: { cpu: 0.5 } };
  expect(body).toMatchObject({
    project: 'vision',
    user: 'ada',
    status: 'pending',
    start: '2027-03-02T08:00:00Z',
    end: '2027-03-02T09:30:00Z',
    readyAt: '2027-03-02T08:00:00Z',
    warnBefore: 'PT1H',
    reservations: [
      { allocations: [half, half] },
      { allocations: [{ provider: 'disks', resources: { storage: 1e9 } }] },
    ],
  });
  expect(await ada.leases.get(body.id)).toEqual(body);
});

test('a local time is read in the zone of the request', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const window = { start: '2027-03-28T01:00', end: '2027-03-28 04:00:00', timeZone: 'Europe/Paris' };
  const lease = await admin.leases.create({ ...window, reservations: [{}] });
  expect([lease.start, lease.end]).toEqual(['2027-03-28T00:00:00Z', '2027-03-28T02:00:00Z']);
});

test('a start a little past means now, and the duration counts from what was asked', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const lease = await admin.leases.create({ start: at(-0.05), duration: '63m', reservations: [{}] });
  expect(lease).toMatchObject({ status: 'active', project: 'admin', start: at(0), end: at(1) });
});

test('a patch merges labels, resizes, and leaves the rest', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const { id, reservations } = await admin.leases.create({
    ...oneHost(1, 2),
    name: 'a',
    labels: { x: 1, y: 2 },
  });
  const patch = { labels: { x: null, z: true }, reservations: [{ id: reservations[0]!.id, count: 2 }] };
  const lease = await admin.leases.update(id, patch);
  expect([lease.name, lease.end, lease.labels]).toEqual(['a', at(2), { y: 2, z: true }]);
  expect(lease.reservations[0]!.allocations).toHaveLength(2);
  expect(await admin.leases.update(id, { name: null, duration: '2h' })).toMatchObject({
    name: null,
    end: at(3),
  });
});

test('a confirm or a delete may be repeated, and the record stays', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  const { id, status } = await admin.leases.create({ ...oneHost(1, 2), holdFor: '2m' });
  const confirmed = await admin.leases.confirm(id);
  expect([status, confirmed.status]).toEqual(['held', 'pending']);
  expect(await admin.leases.confirm(id)).toEqual(confirmed);
  const cancelled = await admin.leases.delete(id);
  expect(cancelled.status).toBe('cancelled');
  expect([await admin.leases.delete(id), await admin.leases.get(id)]).toEqual([cancelled, cancelled]);
  await expect(admin.leases.update(id, { name: 'x' })).rejects.toMatchObject({
    status: 409,
    code: 'conflict',
  });
});

test('an open-ended lease lasts while it is renewed', async () => {
  const { admin, hosts, advance } = await openTestApp();
  await hosts(1);
  const { id } = await admin.leases.create({
    start: 'now',
    end: null,
    renewWithin: '1h',
    reservations: [{}],
  });
  await advance(1800);
  expect(await admin.leases.renew(id)).toMatchObject({ end: null, renewBy: at(1.5), renewWithin: 'PT1H' });
  await advance(3600);
  expect((await admin.leases.get(id)).status).toBe('ended');
});

test('lists are filtered, and hold finished leases too', async () => {
  const { admin, hosts, program } = await openTestApp();
  await hosts(1);
  const vision = await program('vision');
  const first = await vision.leases.create({ ...oneHost(1, 2), name: 'first', labels: { size: '12' } });
  await vision.leases.create({ ...oneHost(2, 3), name: 'second', labels: { size: 3 } });
  await admin.leases.create({ ...oneHost(3, 4), name: 'third' });
  await vision.leases.delete(first.id);
  const names = async (query, client = admin) =>
    (await collect(client.leases.all(query))).map(({ name }) => name);
  expect(await names({ limit: 1 })).toEqual(['first', 'second', 'third']);
  expect(await names({ status: ['cancelled', 'held'] })).toEqual(['first']);
  expect(await names({ from: at(2), to: at(3) })).toEqual(['second']);
  expect(await names({ where: 'size>5' })).toEqual(['first']);
  expect(await names({ name: 'third' })).toEqual(['third']);
  expect(await names({ idPrefix: first.id.slice(0, 8) })).toEqual(['first']);
  expect(await names({ idPrefix: '%' })).toEqual([]);
  expect(await names({ project: 'vision' })).toEqual(['first', 'second']);
  expect(await names({}, vision)).toEqual(['first', 'second']);
  expect(await names({ project: 'admin' }, vision)).toEqual([]);
  expect((await admin.send('GET', '/leases?status=&from=&to=&where=')).body.items).toHaveLength(3);
  expect((await admin.send('GET', '/leases?status=pending&status=cancelled')).body.items).toHaveLength(3);
});

test("a list can be one person's, and be paged from the newest", async () => {
  const { hosts, person } = await openTestApp();
  await hosts(4);
  const [ada, bo] = [await person('ada', { vision: 'member' }), await person('bo', { vision: 'member' })];
  for (const [index, maker] of [ada, bo, ada, ada].entries())
    await maker.leases.create({ ...oneHost(1, 2), name: `n${index}` });
  const found = await collect(bo.leases.all({ user: 'ada', order: 'newest', limit: 2 }));
  expect(found.map(({ name }) => name)).toEqual(['n3', 'n2', 'n0']);
});

test('a replacement with a target goes there and back, and keeps the other requirements', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(4, { labels: { model: 'A' } });
  await admin.providers.update('h4', { labels: { model: 'B' } });
  await admin.leases.create({ ...oneHost(1, 2), reservations: [{ where: 'name=h3' }] });
  const { id } = await admin.leases.create({
    ...oneHost(1, 2),
    reservations: [{ where: 'model=A,name=h1' }],
  });
  const move = (provider: string, to: string) => admin.leases.replace(id, { provider, to });
  expect((await move('h1', 'h2')).reservations).toMatchObject([
    { where: 'model=A,name=h2', allocations: [{ provider: 'h2' }] },
  ]);
  expect(await refusalOf(move('h2', 'h3'))).toMatchObject({
    code: 'no-capacity',
    reservations: [{ rejectedBy: { busy: 1 } }],
  });
  expect(await refusalOf(move('h2', 'h4'))).toMatchObject({ errors: [{ path: 'to' }] });
  expect(await refusalOf(move('h2', 'h2'))).toMatchObject({ errors: [{ path: 'to' }] });
  expect(await refusalOf(move('h2', 'h9'))).toMatchObject({ code: 'not-found' });
  expect(await move('h2', 'h1')).toMatchObject({
    start: at(1),
    reservations: [{ where: 'model=A,name=h1', allocations: [{ provider: 'h1' }] }],
  });
});
