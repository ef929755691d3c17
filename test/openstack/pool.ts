// What the tests of hypervisors share: a site whose pool has the cloud's three computes, and ways to use it.
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFailed } from 'vitest';
import { type CloudUser, until, useCloud } from './cloud/index.ts';
import { type CloudSite, startSite } from './cloud/site.ts';

export const cloud = useCloud();
export const nova = (method: string, path: string, body?: object) =>
  cloud.admin.call('compute', method, path, body);
export const placement = (path: string) => cloud.admin.call('placement', 'GET', path);
export const NOVA_CONF = ['--nova-conf', join(cloud.folder, 'nova.conf')];
export const SLICE = { cpu: 2, memory: '1Gi', disk: '2Gi' };

export const aggregateNamed = async (name: string) =>
  (await nova('GET', '/os-aggregates')).aggregates.find((each) => each.name === name);

export async function show(id: string) {
  const { server } = await nova('GET', `/servers/${id}`);
  return { ...server, host: server['OS-EXT-SRV-ATTR:host'], task: server['OS-EXT-STS:task_state'] };
}

export const settled = (id: string) =>
  until(async () => {
    const server = await show(id);
    return server.status !== 'BUILD' && server.task === null && server;
  });

/** Boots a server, and returns it once it is active or has failed. */
export async function boot(user: CloudUser, flavorRef = cloud.flavor, more = {}) {
  const server = { name: 'guest', flavorRef, imageRef: cloud.image, networks: 'none', ...more };
  return settled((await user.call('compute', 'POST', '/servers', { server })).server.id);
}

/** Does the same with the stock client. */
export async function bootWithClient(user: CloudUser, ...flags: string[]) {
  const words = [
    'server',
    'create',
    '--image',
    'tiny',
    '--network',
    'private',
    ...flags,
    '-f',
    'json',
    'guest',
  ];
  return settled((await user.openstack(...words)).id);
}

export const NO_HOST = { status: 'ERROR', fault: { message: expect.stringContaining('No valid host') } };

/** Returns all that a driver can have left in Nova and Placement. */
export async function traces() {
  const { resource_providers } = await placement('/resource_providers');
  const ratioOf = async ({ uuid }) =>
    (await placement(`/resource_providers/${uuid}/inventories/MEMORY_MB`)).allocation_ratio;
  return {
    aggregates: (await nova('GET', '/os-aggregates')).aggregates.map(({ name, metadata }) => ({
      name,
      metadata,
    })),
    flavors: (await nova('GET', '/flavors?is_public=None')).flavors.map(({ name }) => name),
    classes: (await placement('/resource_classes')).resource_classes
      .map(({ name }) => name)
      .filter((name) => name.startsWith('CUSTOM_LEASEHOLD')),
    children: resource_providers.filter((each) => each.parent_provider_uuid).length,
    ratios: await Promise.all(
      resource_providers.filter(({ name }) => cloud.hosts.includes(name)).map(ratioOf),
    ),
  };
}

/** Sets up the pool and a site for a file's tests. After each test, its leases, jobs and servers are removed. */
export function usePool() {
  const pool = {
    site: undefined as unknown as CloudSite,
    driver: undefined as unknown as ReturnType<CloudSite['startDriver']>,
    /** Starts the driver in place of any that runs, and waits until the hosts are providers. */
    async startDriver(...flags: string[]) {
      await pool.site.stopDrivers();
      pool.driver = pool.site.startDriver(...NOVA_CONF, '--resync', '2s', ...flags);
      await until(
        async () =>
          (await pool.site.admin.providers.list({ status: 'up', where: 'openstack=hypervisor' })).items
            .length === cloud.hosts.length,
      );
    },
    grants: async () => (await pool.site.admin.grants('openstack').list()).items,
    /** Makes a test that fails print the driver's log. */
    explainFailure: () => onTestFailed(() => console.log(pool.driver?.log())),
    leaseIs: (id: string, status: string) =>
      expect.poll(async () => (await pool.site.admin.leases.get(id)).status).toBe(status),
    /** Books a host or slices of it from now on, and waits until the lease is active. */
    async lease(project: string, host: string, reservation = {}) {
      const reservations = [{ count: 1, where: `name=${host}`, ...reservation }];
      const lease = await pool.site.admin.leases.create({
        project,
        start: 'now',
        duration: '1h',
        reservations,
      });
      await pool.leaseIs(lease.id, 'active');
      return { id: lease.id, reservation: lease.reservations[0]!.id };
    },
    async end({ id }: { id: string }) {
      await pool.site.admin.leases.delete(id);
      await pool.leaseIs(id, 'ended');
    },
  };
  beforeAll(async () => {
    await cloud.reset();
    const { aggregate } = await nova('POST', '/os-aggregates', { aggregate: { name: 'freepool' } });
    for (const host of cloud.hosts)
      await nova('POST', `/os-aggregates/${aggregate.id}/action`, { add_host: { host } });
    pool.site = await startSite(cloud);
  });
  afterEach(async () => {
    const { admin } = pool.site;
    for (const { id } of (await admin.jobs.list({})).items) await admin.jobs.delete(id).catch(() => {});
    const all = async () => (await nova('GET', '/servers?all_tenants=1')).servers;
    for (const { id } of await all()) await cloud.admin.request('compute', 'DELETE', `/servers/${id}`);
    await until(async () => (await all()).length === 0);
    for (const { id } of (await admin.leases.list({})).items) await admin.leases.delete(id).catch(() => {});
    await until(async () => (await pool.grants()).length === 0, 60);
  });
  afterAll(() => pool.site?.stop());
  return pool;
}
