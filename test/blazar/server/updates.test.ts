import { describe, expect, it } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { date, instances, openBlazar, wholeHosts } from '../../support/blazar.ts';

async function open() {
  const site = await openBlazar();
  await site.hosts(1, { labels: { rack: 'r1' } });
  await site.admin.providers.put('other', { resources: { cpu: 8, memory: '32Gi' }, labels: { rack: 'r2' } });
  const update = async ({ id }, body) => (await site.call('PUT', `/leases/${id}`, body)).status;
  const change = (lease, fields) =>
    update(lease, { reservations: [{ id: lease.reservations[0].id, ...fields }] });
  return { ...site, update, change };
}

describe('updating a Blazar lease', () => {
  it('moves a pending lease, its warning and its hosts', async () => {
    const { admin, call, book, show, change, advance } = await open();
    const lease = await book(wholeHosts({ resource_properties: '["=", "$rack", "r1"]' }), {
      before_end_date: date(3),
    });
    await advance(7);
    const { body } = await call('PUT', `/leases/${lease.id}`, { start_date: date(2), end_date: date(8) });
    expect(body.lease).toMatchObject({ status: 'UPDATING', updated_at: '2027-03-01 00:00:07' });
    expect(body.lease.events.map(({ time }) => time.slice(11, 13))).toEqual(['02', '06', '08']);

    const resource_properties = '["!=", "$rack", "r1"]';
    expect(await change(lease, { resource_properties })).toBe(200);
    expect(await change(lease, { max: 2 })).toBe(200);
    expect(await show(lease.id)).toMatchObject({
      status: 'PENDING',
      reservations: [{ min: 1, max: 2, resource_properties }],
    });
    expect((await admin.leases.get(lease.id)).reservations[0]!.allocations).toMatchObject([
      { provider: 'other' },
    ]);
  });

  it('leaves an active lease as it was when it refuses, ends it now, and then only renames it', async () => {
    const { book, show, update, change, advance } = await open();
    const lease = await book(wholeHosts({ max: 2 }));
    await book(wholeHosts(), { start_date: date(5), end_date: date(6) });
    await advance(3700);
    const before = await show(lease.id);
    expect(await update(lease, { name: 'new', end_date: date(6) })).toBe(409);
    expect(await update(lease, { start_date: date(2) })).toBe(400);
    expect(await update(lease, { before_end_date: date(5) })).toBe(403);
    expect(await change(lease, { max: 1 })).toBe(409);
    expect(await change(lease, { resource_properties: '["==", "$rack", "r1"]' })).toBe(409);
    expect(await change(lease, { resource_type: 'virtual:instance' })).toBe(400);
    expect(await change(lease, { id: 'unknown' })).toBe(400);
    expect(await change(lease, { min: '1' })).toBe(400);
    expect(await update(lease, {})).toBe(200);
    expect(await show(lease.id)).toEqual(before);

    expect(await update(lease, { end_date: 'now' })).toBe(200);
    expect(await update(lease, { end_date: date(3) })).toBe(400);
    expect(await update(lease, { name: 'done' })).toBe(200);
    expect(await show(lease.id)).toMatchObject({
      name: 'done',
      status: 'TERMINATED',
      end_date: '2027-03-01T01:01:40.000000',
    });
  });

  it('resizes pending instances, and only adds to active ones', async () => {
    const { book, show, change, advance } = await open();
    const lease = await book(instances({ affinity: true }));
    expect(await change(lease, { vcpus: 3, amount: 2, affinity: 'None' })).toBe(200);
    await advance(3600);
    expect(await change(lease, { vcpus: 1 })).toBe(409);
    expect(await change(lease, { amount: 1 })).toBe(409);
    expect(await change(lease, { ...(await show(lease.id)).reservations[0], amount: 4 })).toBe(200);
    expect((await show(lease.id)).reservations).toMatchObject([
      { vcpus: 3, memory_mb: 2048, amount: 4, affinity: null },
    ]);
  });

  it('keeps what Blazar cannot say of a native reservation', async () => {
    const { admin, change } = await open();
    const kept = { resources: { cpu: 0.5 }, where: 'rack in (r1,r2),status!=old', apart: 'rack' };
    const lease = await admin.leases.create({ ...oneHost(1, 2), reservations: [kept] });
    expect(await change(lease, { amount: 2 })).toBe(200);
    expect((await admin.leases.get(lease.id)).reservations).toMatchObject([{ ...kept, count: 2 }]);
  });
});
