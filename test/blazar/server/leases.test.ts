import { describe, expect, it } from 'vitest';
import { parseFlavors } from '../../../src/blazar/translation/flavors.ts';
import { at, oneHost } from '../../support/app.ts';
import { date, instances, leaseOf, openBlazar, wholeHosts } from '../../support/blazar.ts';

const statuses = (lease) => [
  lease.status,
  lease.reservations[0].status,
  ...lease.events.map(({ status }) => status),
];

describe('Blazar leases', () => {
  it('books as many hosts as fit, and takes the lease through its events', async () => {
    const { hosts, admin, call, show, advance } = await openBlazar();
    await hosts(2);
    const reservation = wholeHosts({ max: 3, hypervisor_properties: '[">=", "$vcpus", "8"]' });
    const { status, body } = await call(
      'POST',
      '/leases',
      leaseOf(reservation, { before_end_date: date(3) }),
    );
    const { id } = body.lease;

    expect(status).toBe(201);
    expect(body.lease).toMatchObject({
      project_id: 'admin',
      start_date: '2027-03-01T01:00:00.000000',
      created_at: '2027-03-01 00:00:00',
      updated_at: null,
      reservations: [{ ...reservation, lease_id: id, before_end: 'default' }],
      events: [{}, { event_type: 'before_end_lease', time: '2027-03-01T03:00:00.000000' }, {}],
    });
    expect(await show(id)).toEqual(body.lease);
    const native = await admin.leases.get(id);
    expect(native).toMatchObject({
      warnBefore: 'PT2H',
      reservations: [{ where: 'cpu>=8', allocations: [{}, {}] }],
    });
    expect(native.labels).toEqual({});
    await advance(3600);
    expect(statuses(await show(id))).toEqual(['ACTIVE', 'active', 'DONE', 'UNDONE', 'UNDONE']);
    await advance(2 * 3600);
    expect(statuses(await show(id))).toEqual(['ACTIVE', 'active', 'DONE', 'DONE', 'UNDONE']);
    await advance(2 * 3600);
    expect(statuses(await show(id))).toEqual(['TERMINATED', 'deleted', 'DONE', 'DONE', 'DONE']);
    expect((await show(id)).reservations[0]).toMatchObject(reservation);
  });

  it('drops a deleted lease, finished or not, and keeps it in the native API', async () => {
    const { hosts, admin, call, book, advance } = await openBlazar();
    await hosts(2);
    const leases = [await book(), await book(wholeHosts(), { start_date: 'now', end_date: date(2) })];
    expect(leases[1].status).toBe('PENDING');
    expect((await call('POST', '/leases', leaseOf())).body).toEqual({
      error_code: 409,
      error_message: 'Not enough hosts available',
      error_name: 409,
    });
    await advance(3 * 3600);
    for (const { id } of leases) {
      expect((await call('DELETE', `/leases/${id}`)).status).toBe(204);
      expect((await call('GET', `/leases/${id}`)).status).toBe(404);
      expect((await call('DELETE', `/leases/${id}`)).status).toBe(404);
    }
    expect((await call('GET', '/leases')).body).toEqual({ leases: [] });
    expect((await admin.send('GET', '/leases')).body.items).toMatchObject([
      { status: 'ended', end: at(3) },
      { status: 'ended', end: at(2) },
    ]);
  });

  it('books instances by size and affinity, and by flavor', async () => {
    const flavors = parseFlavors('{"small": {"id": "2", "resources": {"cpu": 1, "memory": "2Gi"}}}');
    const { hosts, admin, call, book } = await openBlazar({ flavors });
    await hosts(2);
    const hostCount = async ({ id }) =>
      new Set((await admin.leases.get(id)).reservations[0]!.allocations.map(({ provider }) => provider)).size;
    expect(await hostCount(await book(instances({ amount: 2, affinity: 'True' })))).toBe(1);
    expect(await hostCount(await book(instances({ amount: 2, affinity: false })))).toBe(2);

    const flavored = { resource_type: 'flavor:instance', flavor_id: 2, amount: 1, affinity: 'None' };
    const { id, reservations } = await book(flavored);
    expect(reservations).toMatchObject([
      { resource_type: 'flavor:instance', vcpus: 1, memory_mb: 2048, flavor_id: reservations[0].id },
    ]);
    expect(JSON.parse(reservations[0].resource_properties)).toMatchObject({ name: 'small', ram: 2048 });
    expect((await call('PUT', `/leases/${id}`, { end_date: date(6) })).status).toBe(409);
    expect((await call('PUT', `/leases/${id}`, { name: 'other' })).status).toBe(200);
    expect((await call('POST', '/leases', leaseOf({ ...flavored, affinity: true }))).status).toBe(409);
    expect(
      (await call('POST', '/leases', leaseOf({ ...flavored, flavor_id: 'big' }))).body.error_message,
    ).toBe('reservations.0.flavor_id: there is no flavor "big"; use one of small');
  });

  it('shows native leases, holds and leases with no end, and follows native edits', async () => {
    const { hosts, admin, call, book, show } = await openBlazar();
    await hosts(3, { labels: { rack: 'r1' } });
    const held = await admin.leases.create({ ...oneHost(1, 2), holdFor: '2m' });
    const reservations = [{ resources: { cpu: 0.5, memory: '1Gi' }, where: 'rack=r1,memory>=1Gi,!broken' }];
    await admin.leases.create({ start: 'now', end: null, renewWithin: '1h', reservations });
    const resource_properties = '["and",["==","$rack","r1"],[">=","$memory_mb","1024"]]';
    expect((await call('GET', '/leases')).body.leases).toMatchObject([
      { name: held.id, status: 'PENDING', reservations: [wholeHosts()] },
      {
        end_date: '9999-12-31T23:59:00.000000',
        reservations: [{ vcpus: 1, memory_mb: 1024, resource_properties }],
      },
    ]);

    const lease = await book(wholeHosts({ hypervisor_properties: '[">=", "$vcpus", "1"]' }));
    await admin.leases.update(lease.id, {
      reservations: [{ id: lease.reservations[0].id, where: 'rack=r1' }],
    });
    expect((await show(lease.id)).reservations).toMatchObject([
      wholeHosts({ resource_properties: '["==","$rack","r1"]' }),
    ]);
  });

  it('holds callers to their roles, projects and limits', async () => {
    const { hosts, admin, as, program } = await openBlazar();
    await hosts(2);
    const [member, reader, stranger] = [
      as((await program('lab')).token),
      as((await program('lab', 'reader')).token),
      as((await program('other')).token),
    ];
    const driver = as((await admin.tokens.create({ role: 'driver', driver: 'd' })).token!);
    const path = `/leases/${(await member('POST', '/leases', leaseOf())).body.lease.id}`;
    const tries = async (call) => [
      (await call('GET', path)).status,
      (await call('PUT', path, { name: 'mine' })).status,
      (await call('DELETE', path)).status,
      (await call('GET', '/os-hosts/allocations')).status,
    ];
    expect(await tries(reader)).toEqual([200, 403, 403, 200]);
    expect(await tries(stranger)).toEqual([404, 404, 404, 200]);
    expect(await tries(driver)).toEqual([403, 403, 403, 403]);
    expect((await stranger('GET', '/leases')).body.leases).toEqual([]);
    expect((await reader('POST', '/leases', leaseOf())).status).toBe(403);
    expect((await stranger('POST', '/leases', leaseOf(wholeHosts(), { project_id: 'lab' }))).status).toBe(
      403,
    );

    await admin.send('PUT', '/projects/lab', { limits: [{ maxDuration: '4h' }] });
    const tooLong = { error_code: 403, error_message: expect.stringContaining('4h') };
    expect(
      (await member('POST', '/leases', leaseOf(wholeHosts(), { end_date: date(9) }))).body,
    ).toMatchObject(tooLong);
    expect((await member('PUT', path, { end_date: date(9) })).body).toMatchObject(tooLong);
  });
});
