import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { until, useCloud } from './cloud/index.ts';
import { poolNode } from './cloud/pools.ts';
import { type CloudSite, startSite } from './cloud/site.ts';

const cloud = useCloud();
const { admin } = cloud;
const [alice, bob] = [cloud.login('alice'), cloud.login('bob')];
let site: CloudSite;
let driver: ReturnType<CloudSite['startDriver']>;
let node: string;

const provider = () => site.admin.providers.get(node);
const inIronic = () => admin.call('baremetal', 'GET', `/v1/nodes/${node}`);
const serversOf = async (user: typeof alice) =>
  (await user.call('compute', 'GET', '/servers/detail')).servers;
const flavorIds = async () =>
  (await admin.call('compute', 'GET', '/flavors?is_public=None')).flavors.map(({ id }) => id);
const children = async () =>
  (await admin.call('placement', 'GET', `/resource_providers?in_tree=${node}`)).resource_providers.slice(1);
const boot = (user: typeof alice, flavorRef: string) =>
  user.request('compute', 'POST', '/servers', {
    server: { name: 'metal', flavorRef, imageRef: cloud.image, networks: 'none' },
  });
const bookNode = (user: typeof alice) =>
  user.tryOpenstack(
    'reservation',
    'lease',
    'create',
    '--reservation',
    'resource_type=physical:host,min=1,max=1,resource_properties=["==","$resource_class","gold"]',
    '-f',
    'json',
    'metal',
  );

/** Returns the most seconds that can have passed between a change in Ironic and the provider's new status. */
async function lagOf(isChanged: (node) => boolean, status: string, ...command: string[]) {
  let unchangedAt = 0;
  const running = admin.openstack('baremetal', 'node', ...command);
  const look = async () => {
    const askedAt = performance.now();
    if (isChanged(await inIronic())) return true;
    unchangedAt = askedAt;
    return false;
  };
  await expect.poll(look, { interval: 100 }).toBe(true);
  await expect.poll(provider, { interval: 50 }).toMatchObject({ status });
  const seconds = (performance.now() - unchangedAt) / 1000;
  await running;
  return seconds;
}

beforeAll(async () => {
  await cloud.reset();
  await admin.call('compute', 'POST', '/os-aggregates', { aggregate: { name: 'freepool' } });
  site = await startSite(cloud);
  driver = site.startDriver('--enforce');
  node = await poolNode(cloud, 'metal1');
});

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.log(driver.log());
});

afterAll(() => site?.stop());

it('can book a node within two seconds of its becoming available, and not in maintenance', async () => {
  await expect
    .poll(provider)
    .toMatchObject({ status: 'down', labels: { node_name: 'metal1', resource_class: 'gold' } });
  const toUp = await lagOf((node) => node.provision_state === 'available', 'up', 'provide', 'metal1');
  expect(await alice.openstack('reservation', 'host', 'list', '-f', 'json')).toMatchObject([
    { hypervisor_hostname: node, vcpus: 64 },
  ]);
  const toDown = await lagOf((node) => node.maintenance, 'down', 'maintenance', 'set', 'metal1');
  expect((await bookNode(alice)).err).toContain('Not enough hosts');
  await admin.call('baremetal', 'DELETE', `/v1/nodes/${node}/maintenance`);
  await expect.poll(provider).toMatchObject({ status: 'up' });
  console.log(`Bookable after ${toUp.toFixed(2)} s, and no longer after ${toDown.toFixed(2)} s`);
  expect(Math.max(toUp, toDown)).toBeLessThan(2);
});

it('lets only the holder deploy a node, repairs drift, and takes the node back', async () => {
  const { out } = await bookNode(alice);
  const { id } = JSON.parse(out.slice(out.indexOf('{')));
  const lease = () => site.admin.leases.get(id);
  await expect.poll(lease).toMatchObject({ status: 'active' });
  const flavor = (await lease()).reservations[0]!.id;
  expect([(await inIronic()).lessee, (await boot(bob, flavor)).status]).toEqual([alice.projectId, 400]);

  await admin.call('compute', 'DELETE', `/flavors/${flavor}`);
  const offers = `/resource_providers/${(await children())[0].uuid}/inventories`;
  await admin.call('placement', 'DELETE', offers);
  await until(async () => Object.keys((await admin.call('placement', 'GET', offers)).inventories).length);
  await until(() => alice.call('compute', 'GET', `/flavors/${flavor}`));
  await alice.openstack(
    ...['--os-compute-api-version', '2.92', 'server', 'create', '--wait'],
    ...['--flavor', flavor, '--image', 'tiny', '--nic', 'none', 'metal'],
  );
  expect(await inIronic()).toMatchObject({ provision_state: 'active' });
  expect(await provider()).toMatchObject({ status: 'up' });

  await driver.stop('SIGKILL');
  await alice.openstack('reservation', 'lease', 'delete', id);
  driver = site.startDriver('--enforce');
  await expect.poll(lease).toMatchObject({ status: 'ended' });
  expect(await serversOf(alice)).toEqual([]);
  expect(await inIronic()).toMatchObject({ lessee: null, instance_uuid: null });
  await expect.poll(flavorIds).toEqual([cloud.flavor]);
});

it("says beforehand that a borrower's server would be deleted, and deletes it at the deadline", async () => {
  const { id } = await site.admin.jobs.create({
    project: 'bob',
    resources: { node: 1 },
    image: 'tiny',
    env: { OS_NETWORK: 'none' },
    notice: '10s',
  });
  await expect.poll(() => serversOf(bob)).toMatchObject([{ status: 'ACTIVE' }]);
  await expect.poll(async () => JSON.stringify(await site.admin.jobs.get(id))).toContain('cannot be shelved');
  const lease = await site.admin.leases.create({
    project: 'alice',
    start: 'now',
    duration: '1h',
    reservations: [{}],
  });
  await expect
    .poll(() => serversOf(bob))
    .toMatchObject([{ metadata: { 'leasehold:deadline': expect.any(String) } }]);
  await expect.poll(() => site.admin.leases.get(lease.id)).toMatchObject({ status: 'active' });
  expect([await serversOf(bob), (await inIronic()).lessee]).toEqual([[], alice.projectId]);
  await site.admin.jobs.delete(id);
});

it('is undone by one command', async () => {
  await driver.stop();
  expect(await site.runDriver('--undo')).toMatchObject({ code: 0 });
  expect([await children(), await flavorIds(), (await inIronic()).lessee]).toEqual([
    [],
    [cloud.flavor],
    null,
  ]);
});

it('names a flavor that gets past the leases, and leaves its server alone', async () => {
  const flavor = { id: 'gold', name: 'gold', vcpus: 1, ram: 1024, disk: 10 };
  const extra_specs = Object.fromEntries(
    Object.entries({ CUSTOM_GOLD: '1', VCPU: '0', MEMORY_MB: '0', DISK_GB: '0' }).map(([name, amount]) => [
      `resources:${name}`,
      amount,
    ]),
  );
  await admin.call('compute', 'POST', '/flavors', { flavor });
  await admin.call('compute', 'POST', '/flavors/gold/os-extra_specs', { extra_specs });
  await boot(bob, 'gold');
  await expect.poll(() => serversOf(bob)).toMatchObject([{ status: 'ACTIVE' }]);
  driver = site.startDriver('--enforce');
  await expect.poll(provider).toMatchObject({ status: 'down' });
  expect((await site.runDriver('--check')).out).toMatch(
    /The flavor gold can deploy.*metal1 cannot be leased/s,
  );
  expect(await serversOf(bob)).toMatchObject([{ status: 'ACTIVE' }]);
});
