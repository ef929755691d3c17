import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { until } from './cloud/index.ts';
import {
  aggregateNamed,
  boot,
  bootWithClient,
  cloud,
  NO_HOST,
  NOVA_CONF,
  nova,
  placement,
  SLICE,
  settled,
  show,
  traces,
  usePool,
} from './pool.ts';

const pool = usePool();
const [alice, bob] = [cloud.login('alice'), cloud.login('bob')];
const UNTOUCHED = {
  aggregates: [{ name: 'freepool', metadata: {} }],
  flavors: ['small'],
  classes: [],
  children: 0,
  ratios: [1, 1, 1],
};
const IDLE = {
  aggregates: [{ name: 'freepool', metadata: { filter_tenant_id: 'nobody' } }],
  flavors: ['small'],
  classes: [],
  children: 3,
  ratios: [0, 0, 0],
};

const statusOf = async (name: string) => (await pool.site.admin.providers.get(name)).status;
const imagesOf = async (user: typeof alice, server: string) =>
  (await user.call('image', 'GET', `/v2/images?instance_uuid=${server}`)).images;

beforeEach(() => pool.explainFailure());

/** Books through Blazar's own command, and returns the lease once it is active. */
async function bookWithClient(...flags: string[]) {
  const end = new Date(Date.now() + 3_600_000).toISOString().slice(0, 16).replace('T', ' ');
  const { id } = await alice.openstack(
    'reservation',
    'lease',
    'create',
    ...flags,
    '--start-date',
    'now',
    '--end-date',
    end,
    '-f',
    'json',
    `lease-${Date.now()}`,
  );
  await pool.leaseIs(id, 'active');
  const { lease } = await alice.call('reservation', 'GET', `/leases/${id}`);
  return { id, reservation: lease.reservations[0].id };
}

describe('at its start', () => {
  it('checks the settings, and names those that let someone past', async () => {
    expect(await pool.site.runDriver('--check', ...NOVA_CONF)).toMatchObject({ code: 0 });
    const { aggregate } = await nova('POST', '/os-aggregates', { aggregate: { name: 'friends' } });
    const act = (action: object) => nova('POST', `/os-aggregates/${aggregate.id}/action`, action);
    await act({ set_metadata: { metadata: { filter_tenant_id: bob.projectId } } });
    await act({ add_host: { host: 'fake2' } });
    const { code, out } = await pool.site.runDriver('--check', ...NOVA_CONF);
    await act({ remove_host: { host: 'fake2' } });
    await nova('DELETE', `/os-aggregates/${aggregate.id}`);
    expect(out).toContain(`The aggregate friends lets ${bob.projectId} onto fake2`);
    expect(code).toBe(1);
  });

  it('offers the hosts and confirms leases, but changes nothing', async () => {
    await pool.startDriver();
    expect(await pool.site.admin.providers.get('fake1')).toMatchObject({
      resources: { cpu: 10, memory: 8 * 2 ** 30, disk: 1028 * 2 ** 30 },
      labels: { openstack: 'hypervisor', zone: 'nova', hypervisor_type: 'fake', runs: 'image' },
    });
    const lease = await pool.lease('alice', 'fake1', { resources: SLICE });
    expect(pool.driver.log()).toContain(
      `With --enforce, it would create the flavor reservation:${lease.reservation}`,
    );
    expect(await traces()).toEqual(UNTOUCHED);
  });

  it('leaves a server that was there before, until a lease needs its host', async () => {
    const earlier = await boot(bob);
    await pool.startDriver('--enforce');
    await expect.poll(pool.driver.log).toContain(`${earlier.id}), which no lease or job covers`);
    expect(await boot(bob)).toMatchObject(NO_HOST);
    expect((await show(earlier.id)).status).toBe('ACTIVE');
    await pool.lease('alice', earlier.host);
    expect(await show(earlier.id)).toMatchObject({ status: 'SHELVED_OFFLOADED', locked: false });
  });
});

describe('when it enforces', () => {
  beforeAll(() => pool.startDriver('--enforce'));

  it('lets only the holder onto a leased host, and at the end saves and shelves its servers', async () => {
    const where = 'hypervisor_properties=["==","$hypervisor_hostname","fake2"]';
    const lease = await bookWithClient(
      '--reservation',
      `resource_type=physical:host,min=1,max=1,resource_properties=,before_end=snapshot,${where}`,
    );
    const flags = ['--flavor', 'small', '--hint', `reservation=${lease.reservation}`];
    const server = await bootWithClient(alice, ...flags);
    expect(server).toMatchObject({ status: 'ACTIVE', host: 'fake2' });
    expect(await bootWithClient(bob, ...flags)).toMatchObject(NO_HOST);

    await pool.end(lease);
    expect(await show(server.id)).toMatchObject({ status: 'SHELVED_OFFLOADED', locked: false });
    const images = await imagesOf(alice, server.id);
    expect(images.map(({ name, owner }) => [name, owner]).sort()).toEqual([
      ['guest-at-lease-end', alice.projectId],
      ['guest-shelved', alice.projectId],
    ]);
    expect(await boot(alice)).toMatchObject(NO_HOST);
    expect(await traces()).toEqual(IDLE);

    await pool.lease('alice', 'fake3');
    await alice.call('compute', 'POST', `/servers/${server.id}/action`, { unshelve: null });
    expect(await settled(server.id)).toMatchObject({ status: 'ACTIVE', host: 'fake3' });
  });

  it('gives a lease of slices its copies and no more', async () => {
    const lease = await bookWithClient(
      '--reservation',
      'resource_type=virtual:instance,vcpus=2,memory_mb=1024,disk_gb=2,amount=2,affinity=True',
    );
    const first = await bootWithClient(alice, '--flavor', lease.reservation);
    expect(first).toMatchObject({ status: 'ACTIVE', flavor: { vcpus: 2, ram: 1024, disk: 2 } });
    const second = await boot(alice, lease.reservation);
    expect(second).toMatchObject({ status: 'ACTIVE', host: first.host });
    expect(await bootWithClient(alice, '--flavor', lease.reservation)).toMatchObject(NO_HOST);
    expect(await boot(alice)).toMatchObject(NO_HOST);
    await expect(boot(bob, lease.reservation)).rejects.toThrow('could not be found');

    await pool.site.admin.leases.update(lease.id, { reservations: [{ id: lease.reservation, count: 1 }] });
    await expect.poll(async () => (await show(second.id)).status).toBe('SHELVED_OFFLOADED');
    expect((await show(first.id)).status).toBe('ACTIVE');
    await pool.end(lease);
    expect((await show(first.id)).status).toBe('SHELVED_OFFLOADED');
    expect(await traces()).toEqual(IDLE);
  });

  it('withholds a host whose server cannot be shelved, until its owner deletes it', async () => {
    const lease = await pool.lease('alice', 'fake1');
    const server = await boot(alice);
    await nova('POST', `/servers/${server.id}/action`, { 'os-resetState': { state: 'error' } });
    await pool.site.admin.leases.delete(lease.id);
    const message = expect.stringContaining('cannot be shelved: its status is ERROR');
    await expect.poll(() => pool.grants()).toMatchObject([{ state: 'failed', message }]);
    await alice.call('compute', 'DELETE', `/servers/${server.id}`);
    await pool.leaseIs(lease.id, 'ended');
  });

  it('confirms a resize that still holds a host whose lease has ended', async () => {
    const first = await pool.lease('alice', 'fake1');
    const server = await boot(alice);
    await pool.lease('alice', 'fake2');
    await nova('POST', `/servers/${server.id}/action`, { migrate: null });
    await expect.poll(() => show(server.id)).toMatchObject({ status: 'VERIFY_RESIZE', host: 'fake2' });
    await pool.end(first);
    expect(await settled(server.id)).toMatchObject({ status: 'ACTIVE', host: 'fake2', locked: false });
  });

  it('puts back an aggregate, a flavor and a ratio that were changed by hand', async () => {
    const { reservation } = await pool.lease('alice', 'fake1', { resources: SLICE });
    const before = await traces();
    await pool.site.stopDrivers();
    await cloud.admin.openstack('flavor', 'delete', reservation);
    const { id } = await aggregateNamed(reservation);
    await nova('POST', `/os-aggregates/${id}/action`, { remove_host: { host: 'fake1' } });
    await cloud.admin.openstack('aggregate', 'delete', reservation);
    await pool.startDriver('--enforce');
    await expect.poll(traces).toEqual(before);

    await nova('DELETE', `/flavors/${reservation}`);
    const [{ uuid }] = (await placement('/resource_providers?name=fake1')).resource_providers;
    const path = `/resource_providers/${uuid}/inventories/MEMORY_MB`;
    await cloud.admin.call('placement', 'PUT', path, { ...(await placement(path)), allocation_ratio: 1 });
    await expect.poll(traces).toEqual(before);
    await until(() => alice.call('compute', 'GET', `/flavors/${reservation}`));
    expect((await aggregateNamed(reservation)).hosts).toEqual(['fake1']);
    expect(await boot(alice, reservation)).toMatchObject({ status: 'ACTIVE', host: 'fake1' });
  });

  it('carries on after it is killed in the middle of a teardown, and after Nova restarts', async () => {
    const lease = await pool.lease('alice', 'fake1');
    const server = await boot(alice);
    await pool.site.admin.leases.delete(lease.id);
    await until(async () => pool.driver.log().includes(`lock the server "guest" (${server.id})`));
    await pool.driver.stop('SIGKILL');
    await settled(server.id);
    await cloud.restart('nova-api');
    await pool.startDriver('--enforce');
    await pool.leaseIs(lease.id, 'ended');
    expect(await show(server.id)).toMatchObject({ status: 'SHELVED_OFFLOADED', locked: false });
    expect(await statusOf('fake1')).toBe('up');
  });

  it('follows a host that is disabled, and lets go of one that leaves the pool', async () => {
    const [{ id }] = (await nova('GET', '/os-services?host=fake3')).services;
    await nova('PUT', `/os-services/${id}`, { status: 'disabled' });
    await expect.poll(() => statusOf('fake3')).toBe('down');
    await nova('PUT', `/os-services/${id}`, { status: 'enabled' });
    await expect.poll(() => statusOf('fake3')).toBe('up');

    const path = `/os-aggregates/${(await aggregateNamed('freepool')).id}/action`;
    await nova('POST', path, { remove_host: { host: 'fake3' } });
    await expect.poll(() => statusOf('fake3')).toBe('down');
    await expect.poll(pool.driver.log).toContain('let go of fake3');
    const outside = await boot(bob);
    expect(outside).toMatchObject({ status: 'ACTIVE', host: 'fake3' });
    await bob.call('compute', 'DELETE', `/servers/${outside.id}`);
    await nova('POST', path, { add_host: { host: 'fake3' } });
    await expect.poll(() => statusOf('fake3')).toBe('up');
    await expect.poll(traces).toEqual(IDLE);
  });

  it('lays out aggregates for Blazar’s filter, and deletes servers at the end, if the site asks for that', async () => {
    await pool.startDriver('--enforce', '--at-end', 'delete', '--blazar-filter');
    const lease = await pool.lease('alice', 'fake1');
    const server = await boot(alice);
    expect(await aggregateNamed(lease.reservation)).toMatchObject({
      availability_zone: `blazar_${lease.reservation}`,
      metadata: { 'blazar:owner': alice.projectId },
    });
    expect((await pool.site.admin.providers.get('fake1')).labels.zone).toBe('nova');
    await pool.end(lease);
    await expect(show(server.id)).rejects.toThrow('404');
  });

  it('undoes all that it has set up, and stops no server', async () => {
    const whole = await pool.lease('alice', 'fake1');
    const slices = await pool.lease('bob', 'fake2', { resources: SLICE });
    const [kept, blocking] = [await boot(alice), await boot(bob, slices.reservation)];
    await pool.site.stopDrivers();
    const first = await pool.site.runDriver('--undo');
    expect(first.out).toContain(
      `fake2 keeps its child provider and a flavor, because the server "guest" (${blocking.id})`,
    );
    expect(first.code).toBe(1);

    await bob.call('compute', 'DELETE', `/servers/${blocking.id}`);
    await until(
      async () => Object.keys((await placement(`/allocations/${blocking.id}`)).allocations).length === 0,
    );
    expect(await pool.site.runDriver('--undo')).toMatchObject({ code: 0 });
    expect(await traces()).toEqual(UNTOUCHED);
    expect((await show(kept.id)).status).toBe('ACTIVE');
    await pool.startDriver();
    await pool.end(whole);
  });
});
