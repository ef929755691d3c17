import { describe, expect, it } from 'vitest';
import { date, instances, leaseOf, openBlazar, wholeHosts } from '../../support/blazar.ts';

describe('Blazar hosts', () => {
  it('makes or adopts providers, under ids that never change', async () => {
    const { admin, hosts, call } = await openBlazar();
    await hosts(2);
    await admin.providers.put('store', { kind: 'pool', resources: { storage: '1Ti' } });
    const made = await call('POST', '/os-hosts', {
      name: 'a',
      vcpus: '4',
      memory_mb: 2048,
      local_gb: 10,
      rack: 7,
    });
    expect(made).toMatchObject({
      status: 201,
      body: {
        host: {
          hypervisor_hostname: 'a',
          vcpus: 4,
          memory_mb: 2048,
          local_gb: 10,
          rack: '7',
          reservable: true,
        },
      },
    });
    expect((await admin.providers.get('a')).resources).toEqual({
      cpu: 4,
      memory: 2 ** 31,
      disk: 10 * 2 ** 30,
    });

    const ids = async () => (await call('GET', '/os-hosts')).body.hosts.map(({ id }) => id);
    const [a, h1, h2] = await ids();
    expect(await ids()).toEqual(Array(3).fill(expect.stringMatching(/^\d+$/)));
    expect((await call('POST', '/os-hosts', '{"name": "h1", "__proto__": "x"}')).body.host).toMatchObject(
      JSON.parse(`{"id": "${h1}", "vcpus": 8, "__proto__": "x"}`),
    );
    expect((await call('POST', '/os-hosts', { name: 'old', id: '17' })).body.host.id).toBe('17');
    expect((await call('POST', '/os-hosts', { name: 'older', id: 17 })).status).toBe(409);
    expect((await call('POST', '/os-hosts', { name: 'store' })).status).toBe(409);
    expect((await call('DELETE', `/os-hosts/${a}`)).status).toBe(204);
    expect((await call('GET', `/os-hosts/${a}`)).status).toBe(404);
    await hosts(2, { labels: { rack: 'r9' } });
    await admin.providers.put('old', {});
    expect(await ids()).toEqual([h1, h2, '17']);
  });

  it('lists allocations, and guards a host and a property that are in use', async () => {
    const { call, book, advance } = await openBlazar();
    const { id } = (await call('POST', '/os-hosts', { name: 'a', vcpus: 8, memory_mb: 8192, rack: 'r1' }))
      .body.host;
    const lease = await book(instances({ amount: 2, resource_properties: '["==", "$rack", "r1"]' }));
    const { start_date, end_date } = lease;
    const entry = { id: lease.reservations[0].id, lease_id: lease.id, start_date, end_date };
    expect((await call('GET', `/os-hosts/allocations.json?lease_id=${lease.id}`)).body).toEqual({
      allocations: [{ resource_id: id, reservations: [entry, entry] }],
    });
    expect(
      (await call('GET', `/os-hosts/${id}/allocation?reservation_id=x`)).body.allocation.reservations,
    ).toEqual([]);

    const update = async (body) => (await call('PUT', `/os-hosts/${id}`, body)).status;
    expect((await call('DELETE', `/os-hosts/${id}`)).status).toBe(409);
    expect([await update({ rack: 'r2' }), await update({ rack: 'r1', row: 'b' })]).toEqual([409, 200]);
    expect([await update({}), await update({ cpu: 'Xeon' }), await update({ id: '3' })]).toEqual([
      400, 400, 400,
    ]);
    await advance(5 * 3600);
    expect(await update({ rack: null })).toBe(200);
    expect((await call('GET', `/os-hosts/${id}.json`)).body.host).not.toHaveProperty('rack');
    expect((await call('GET', `/os-hosts/${id}/allocation`)).body.allocation.reservations).toEqual([]);
  });

  it('hides a private property from the listing, and still filters by it', async () => {
    const { hosts, call, book } = await openBlazar();
    await hosts(2, { labels: { rack: 'r1', vram: 80, availability_zone: 'nova' } });
    const list = async (query = '') =>
      (await call('GET', `/os-hosts/properties${query}`)).body.resource_properties;
    expect(
      (await call('PATCH', '/os-hosts/properties/vram', { private: true })).body.resource_property,
    ).toMatchObject({
      property_name: 'vram',
      private: true,
      created_at: '2027-03-01T00:00:00.000000',
    });
    expect(await list('?all=False')).toEqual([{ property: 'rack' }]);
    expect(await list('?all=True&detail=True')).toContainEqual({
      property: 'vram',
      private: true,
      values: ['80'],
    });
    expect((await book(wholeHosts({ resource_properties: '[">", "$vram", "9"]' }))).status).toBe('PENDING');
    expect((await call('PATCH', '/os-hosts/properties/none', { private: true })).status).toBe(404);
  });
});

describe('a member', () => {
  it("reads hosts and allocations, but not private properties or another project's ids", async () => {
    const { call, as, program } = await openBlazar();
    const [own, other] = [as((await program('lab')).token), as((await program('rival')).token)];
    const { id } = (await call('POST', '/os-hosts', { name: 'a', vcpus: 8, rack: 'r1', ipmi: '192.0.2.9' }))
      .body.host;
    await call('PATCH', '/os-hosts/properties/ipmi', { private: true });
    const { lease } = (await own('POST', '/leases', leaseOf())).body;
    const times = { start_date: lease.start_date, end_date: lease.end_date };
    const entry = { id: lease.reservations[0].id, lease_id: lease.id, ...times };

    const { hosts } = (await other('GET', '/os-hosts')).body;
    expect(hosts).toMatchObject([{ id, hypervisor_hostname: 'a', reservable: true, rack: 'r1' }]);
    expect(hosts[0]).not.toHaveProperty('ipmi');
    expect((await other('GET', `/os-hosts/${id}`)).body.host).toEqual(hosts[0]);
    expect((await call('GET', `/os-hosts/${id}`)).body.host.ipmi).toBe('192.0.2.9');
    expect((await other('GET', '/os-hosts/properties?all=true&detail=true')).body).toEqual({
      resource_properties: [{ property: 'rack', private: false, values: ['r1'] }],
    });

    expect((await own('GET', `/os-hosts/${id}/allocation`)).body.allocation.reservations).toEqual([entry]);
    const { allocations } = (await other('GET', '/os-hosts/allocations')).body;
    expect(allocations).toEqual([
      { resource_id: id, reservations: [{ id: expect.any(String), lease_id: expect.any(String), ...times }] },
    ]);
    expect(JSON.stringify(allocations)).not.toMatch(new RegExp(`${entry.id}|${lease.id}`));
    expect((await other('GET', `/os-hosts/allocations?lease_id=${lease.id}`)).body.allocations).toEqual([
      { resource_id: id, reservations: [] },
    ]);
  });
});

describe('instances with no size', () => {
  const taking = (...terms: string[][]) =>
    instances({
      vcpus: 0,
      memory_mb: 0,
      affinity: false,
      resource_properties: JSON.stringify(['and', ...terms]),
    });

  it('take the amounts that their expression names, and follow a change of it', async () => {
    const { admin, call, book } = await openBlazar();
    await admin.providers.put('ssd', {
      kind: 'pool',
      resources: { storage: '1Ti' },
      labels: { type: 'ssd' },
    });
    await admin.providers.put('net', { kind: 'pool', items: { ip: ['203.0.113.1', '203.0.113.2'] } });
    const storage = (size: string) => taking(['>=', '$storage', size], ['==', '$type', 'ssd']);
    const lease = await book(undefined, { reservations: [storage('20Gi'), taking(['>=', '$ip', '2'])] });
    const booked = async () =>
      (await admin.leases.get(lease.id)).reservations.map(({ resources }) => resources);
    expect(await booked()).toEqual([{ storage: 20 * 2 ** 30 }, { ip: 2 }]);
    expect(lease.reservations[1]).toMatchObject({ resource_type: 'virtual:floatingip', amount: 2 });

    const reservations = [{ id: lease.reservations[0].id, ...storage('30Gi') }];
    expect((await call('PUT', `/leases/${lease.id}`, { reservations })).status).toBe(200);
    expect(await booked()).toEqual([{ storage: 30 * 2 ** 30 }, { ip: 2 }]);
    for (const wrong of [storage('20'), storage('lots'), storage('0'), taking(['==', '$type', 'ssd'])])
      expect((await call('POST', '/leases', leaseOf(wrong))).status).toBe(400);
  });
});

describe('Blazar floating IPs', () => {
  it('are items of a pool, which leases book by number or by address', async () => {
    const { admin, call, book, advance } = await openBlazar();
    const add = (last) =>
      call('POST', '/floatingips', {
        floating_network_id: 'public',
        floating_ip_address: `203.0.113.${last}`,
      });
    const [first, second] = [(await add(1)).body.floatingip, (await add(2)).body.floatingip];
    expect([(await add(1)).status, (await add(256)).status]).toEqual([409, 400]);
    expect((await admin.providers.get('public')).items).toEqual({ ip: ['203.0.113.1', '203.0.113.2'] });

    const asked = {
      resource_type: 'virtual:floatingip',
      network_id: 'public',
      amount: 1,
      required_floatingips: ['203.0.113.2'],
    };
    const lease = await book(asked);
    expect(lease.reservations).toMatchObject([asked]);
    expect((await call('POST', '/leases', leaseOf(asked, { end_date: date(2) }))).body).toMatchObject({
      error_code: 409,
      error_message: 'Not enough floating IPs available',
    });
    expect((await call('DELETE', `/floatingips/${second.id}`)).status).toBe(409);
    expect((await call('DELETE', `/floatingips/${first.id}`)).status).toBe(204);
    expect((await call('GET', '/floatingips')).body.floatingips).toEqual([
      { ...second, created_at: '2027-03-01 00:00:00' },
    ]);

    await add(3);
    await advance(3600);
    const change = async (fields) =>
      (
        await call('PUT', `/leases/${lease.id}`, {
          reservations: [{ id: lease.reservations[0].id, ...fields }],
        })
      ).status;
    expect(await change({ network_id: 'other' })).toBe(400);
    expect(await change({ required_floatingips: ['203.0.113.3'] })).toBe(400);
    expect(await change({ amount: 2, required_floatingips: [] })).toBe(200);
    expect(await change({ amount: 1 })).toBe(400);

    await call('DELETE', `/leases/${lease.id}`);
    for (const { id } of (await call('GET', '/floatingips')).body.floatingips)
      await call('DELETE', `/floatingips/${id}`);
    expect((await admin.providers.get('public')).resources).toEqual({});
    expect((await add(1)).body.floatingip.id).toBe(first.id);
  });
});
