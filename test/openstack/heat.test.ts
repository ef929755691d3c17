import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFailed } from 'vitest';
import { formatStamp } from '../../src/blazar/translation/dates-and-ids.ts';
import { ROOT } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';
import { useCloud } from './cloud/index.ts';
import { poolAddresses, poolVolumeType } from './cloud/pools.ts';
import { type CloudSite, startSite } from './cloud/site.ts';

const cloud = useCloud();
const { admin } = cloud;
const alice = cloud.login('alice');
let site: CloudSite;

const inMinutes = (minutes: number) => formatStamp(Math.floor(Date.now() / 1000) + 60 * minutes).slice(0, 16);

/** Everything in the cloud that a lease or a stack could leave behind. */
async function contents(volumeType: string) {
  const list = async (...[service, path, key]: [Parameters<typeof admin.call>[0], string, string]) =>
    (await admin.call(service, 'GET', path))[key];
  const names = (items: { name: string }[]) => items.map(({ name }) => name).sort();
  return {
    servers: await list('compute', '/servers?all_tenants=1', 'servers'),
    aggregates: names(await list('compute', '/os-aggregates', 'aggregates')),
    flavors: names(await list('compute', '/flavors?is_public=None', 'flavors')),
    providers: names(await list('placement', '/resource_providers', 'resource_providers')),
    openHosts: names(
      await list('placement', '/resource_providers?resources=MEMORY_MB:1', 'resource_providers'),
    ),
    images: names(await list('image', '/v2/images', 'images')),
    ports: await list('network', '/v2.0/ports', 'ports'),
    addresses: await list('network', '/v2.0/floatingips', 'floatingips'),
    volumes: await list('volumev3', '/volumes?all_tenants=1', 'volumes'),
    access: await list('volumev3', `/types/${volumeType}/os-volume-type-access`, 'volume_type_access'),
    quota: await list('volumev3', `/os-quota-sets/${alice.projectId}`, 'quota_set'),
  };
}

beforeAll(async () => {
  await cloud.reset();
  site = await startSite(cloud);
});

afterAll(() => site?.stop());

it("holds a host, an address and a volume for a member's stack, and leaves nothing behind", async () => {
  const { aggregate } = await admin.call('compute', 'POST', '/os-aggregates', {
    aggregate: { name: 'freepool' },
  });
  await admin.call('compute', 'POST', `/os-aggregates/${aggregate.id}/action`, {
    add_host: { host: 'fake2' },
  });
  await poolAddresses(cloud, '203.0.113.10-203.0.113.19');
  const volumeType = await poolVolumeType(cloud, 'leased');
  const driver = site.startDriver('--enforce');
  onTestFailed(() => console.log(driver.log()));
  await expect.poll(async () => (await site.admin.providers.list()).items).toHaveLength(3);
  await expect.poll(() => contents(volumeType)).toMatchObject({ openHosts: ['fake1', 'fake3'] });
  const before = await contents(volumeType);

  // The template is the manual's own.
  const template = join(scratchFolder(), 'stack.yaml');
  writeFileSync(
    template,
    /```yaml\n(heat_template_version.*?)```/s.exec(readFileSync(`${ROOT}docs/openstack.md`, 'utf8'))![1]!,
  );
  const parameters = [`start=${inMinutes(0)}`, `end=${inMinutes(60)}`].flatMap((each) => [
    '--parameter',
    each,
  ]);
  await alice.openstack(
    'stack',
    'create',
    '--wait',
    '--poll',
    '1',
    '--template',
    template,
    ...parameters,
    'lab',
  );
  const [lease] = (await site.admin.leases.list({ name: 'lab' })).items;
  expect(lease).toMatchObject({
    project: 'alice',
    status: 'active',
    reservations: ['fake2', cloud.externalNetwork, 'volumes:leased'].map((provider) => ({
      allocations: [{ provider }],
    })),
  });
  expect((await admin.call('compute', 'GET', '/servers/detail?all_tenants=1')).servers).toMatchObject([
    { status: 'ACTIVE', tenant_id: alice.projectId, 'OS-EXT-SRV-ATTR:host': 'fake2' },
  ]);
  expect(await alice.openstack('floating', 'ip', 'list', '-f', 'json')).toMatchObject([
    { 'Floating IP Address': '203.0.113.10' },
  ]);
  expect((await alice.call('volumev3', 'GET', '/volumes/detail')).volumes).toMatchObject([
    { size: 20, volume_type: 'leased', status: 'in-use' },
  ]);

  await alice.openstack('stack', 'delete', '--wait', '--yes', 'lab');
  await expect.poll(() => site.admin.leases.get(lease!.id)).toMatchObject({ status: 'ended' });
  await expect.poll(() => contents(volumeType)).toEqual(before);
});
