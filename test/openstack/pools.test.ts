import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { until, useCloud } from './cloud/index.ts';
import { poolAddresses, poolVolumeType } from './cloud/pools.ts';
import { type CloudSite, startSite } from './cloud/site.ts';

const GIB = 2 ** 30;
const cloud = useCloud();
const { admin } = cloud;
const [alice, bob] = [cloud.login('alice'), cloud.login('bob')];
let site: CloudSite;
let driver: ReturnType<CloudSite['startDriver']>;

const provider = (name: string) => site.admin.providers.get(name);
const statusOf = async ({ id }: { id: string }) => (await site.admin.leases.get(id)).status;

async function hold(project: string, resources: Record<string, string | number>) {
  const lease = await site.admin.leases.create({
    project,
    start: 'now',
    duration: '1h',
    reservations: [{ resources }],
  });
  await expect.poll(() => statusOf(lease)).toBe('active');
  return lease;
}

async function end(lease: { id: string }) {
  await site.admin.leases.delete(lease.id);
  await expect.poll(() => statusOf(lease)).toBe('ended');
}

beforeAll(async () => {
  await cloud.reset();
  await admin.call('compute', 'POST', '/os-aggregates', { aggregate: { name: 'freepool' } });
  site = await startSite(cloud);
  driver = site.startDriver('--enforce');
});

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.log(driver.log());
});

afterAll(() => site?.stop());

const addressesOf = async (user: typeof alice) =>
  (await user.call('network', 'GET', '/v2.0/floatingips')).floatingips;

describe('floating IPs', () => {
  it('are those of a tagged range that nothing else has', async () => {
    const floatingip = { floating_network_id: cloud.externalNetwork, floating_ip_address: '203.0.113.10' };
    await admin.call('network', 'POST', '/v2.0/floatingips', { floatingip });
    await poolAddresses(cloud, '203.0.113.10-203.0.113.12');
    await expect
      .poll(() => provider(cloud.externalNetwork))
      .toMatchObject({ items: { ip: ['203.0.113.11', '203.0.113.12'] }, labels: { network: 'public' } });
    expect((await site.runDriver('--check')).out).toContain('203.0.113.10 cannot be leased');
  });

  it('belong to their holder for the lease, whatever the holder does to them', async () => {
    const lease = await hold('alice', { ip: 1 });
    const tag = `reservation:${lease.reservations[0]!.id}`;
    const [given] = await alice.openstack('floating', 'ip', 'list', '--tags', tag, '-f', 'json');
    expect(given['Floating IP Address']).toBe('203.0.113.11');
    expect(await addressesOf(bob)).toEqual([]);

    await alice.call('network', 'DELETE', `/v2.0/floatingips/${given.ID}`);
    const [again] = await until(async () => (await addressesOf(alice)).length > 0 && addressesOf(alice));
    expect(again.floating_ip_address).toBe('203.0.113.11');
    await alice.call('network', 'PUT', `/v2.0/floatingips/${again.id}`, {
      floatingip: { description: 'mine' },
    });
    await end(lease);
    expect(await addressesOf(alice)).toEqual([]);
    expect(await addressesOf(admin)).toMatchObject([{ floating_ip_address: '203.0.113.10' }]);
  });

  it("tell a holder who is at Neutron's quota, and come once it is raised", async () => {
    const allow = (floatingip: number) =>
      admin.call('network', 'PUT', `/v2.0/quotas/${bob.projectId}`, { quota: { floatingip } });
    await allow(0);
    const { id } = await site.admin.leases.create({
      project: 'bob',
      start: 'now',
      duration: '1h',
      reservations: [{ resources: { ip: 1 } }],
    });
    await expect
      .poll(async () => JSON.stringify(await site.admin.leases.get(id)))
      .toContain("Neutron's quota");
    await allow(50);
    await expect.poll(() => site.admin.leases.get(id)).toMatchObject({ status: 'active', degraded: false });
    expect(await addressesOf(bob)).toHaveLength(1);
    await end({ id });
  });
});

describe('volumes', () => {
  const create = (user: typeof alice, size: number) =>
    user.request('volumev3', 'POST', '/volumes', { volume: { size, volume_type: 'leased' } });
  const quotaOf = async ({ projectId }: typeof alice) =>
    (await admin.call('volumev3', 'GET', `/os-quota-sets/${projectId}`)).quota_set.gigabytes_leased;
  const bookable = async () => (await provider('volumes:leased')).resources.storage! / GIB;

  it('can be made only by a holder, within its leases, and outlast them', async () => {
    await poolVolumeType(cloud, 'leased');
    await expect.poll(bookable).toBe(100);
    expect((await create(alice, 1)).status).toBe(404);
    const [first, second] = [
      await hold('alice', { storage: '10Gi' }),
      await hold('alice', { storage: '5Gi' }),
    ];
    expect((await create(alice, 12)).status).toBe(202);
    expect([(await create(alice, 4)).status, (await create(bob, 1)).status]).toEqual([413, 404]);

    await end(first);
    expect([await quotaOf(alice), (await create(alice, 1)).status]).toEqual([12, 413]);
    await expect.poll(bookable).toBe(93);
    await end(second);
    expect((await create(alice, 1)).status).toBe(404);
    await expect.poll(bookable).toBe(88);
    expect((await alice.call('volumev3', 'GET', '/volumes/detail')).volumes).toMatchObject([
      { status: 'available' },
    ]);
  });

  it('have their quota and access put right after a change by hand', async () => {
    await hold('bob', { storage: '3Gi' });
    const [{ id }] = (await bob.call('volumev3', 'GET', '/types?is_public=None')).volume_types.filter(
      ({ name }) => name === 'leased',
    );
    await admin.call('volumev3', 'PUT', `/os-quota-sets/${bob.projectId}`, {
      quota_set: { gigabytes_leased: 50 },
    });
    await admin.call('volumev3', 'POST', `/types/${id}/action`, {
      addProjectAccess: { project: cloud.projects.carol },
    });
    await expect.poll(() => quotaOf(bob)).toBe(3);
    await expect
      .poll(() => admin.call('volumev3', 'GET', `/types/${id}/os-volume-type-access`))
      .toMatchObject({ volume_type_access: [{ project_id: bob.projectId }] });
  });

  it('are not leased while their type is public, or beyond --volume-limit', async () => {
    await poolVolumeType(cloud, 'open type', true);
    await expect.poll(() => provider('volumes:open_type')).toMatchObject({ status: 'down' });
    expect((await site.runDriver('--check')).out).toMatch(/open type is public.*both lease all/s);
    await driver.stop('SIGKILL');
    driver = site.startDriver('--enforce', '--volume-limit', 'leased=50Gi');
    await expect.poll(bookable).toBe(38);
  });

  it('are kept by --undo, which takes back addresses, quotas and access', async () => {
    await hold('bob', { ip: 1 });
    await driver.stop();
    expect(await site.runDriver('--undo')).toMatchObject({ code: 0 });
    expect([await quotaOf(alice), await quotaOf(bob), (await create(bob, 1)).status]).toEqual([-1, -1, 404]);
    expect(await addressesOf(admin)).toMatchObject([{ floating_ip_address: '203.0.113.10' }]);
    expect((await alice.call('volumev3', 'GET', '/volumes')).volumes).toHaveLength(1);
  });
});
