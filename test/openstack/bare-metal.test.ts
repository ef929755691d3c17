import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { runDriver } from '../../src/drivers/loop/run.ts';
import { OpenStackBackend } from '../../src/drivers/openstack/backend.ts';
import { BareMetal } from '../../src/drivers/openstack/bare-metal/kind.ts';
import { Cloud } from '../../src/drivers/openstack/rest/cloud.ts';
import { findCredentials } from '../../src/drivers/openstack/rest/credentials.ts';
import { scratchFolder } from '../support/scratch.ts';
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

/**
 * Runs a driver that polls Ironic only as often as `allowOnePoll` is called, and that no timer wakes. A driver polls
 * every second, so this bounds its delay without timing a busy machine.
 */
function startRationedDriver() {
  let allowed = 1;
  class Rationed extends BareMetal {
    override async inventory() {
      await until(async () => allowed > 0);
      allowed--;
      return super.inventory();
    }
  }
  const stateDir = scratchFolder();
  const context = {
    cloud: new Cloud(findCredentials(admin.env), fetch),
    pool: 'freepool',
    stateDir,
    warn() {},
  };
  const settings = {
    client: createClient({ url: site.url, token: site.driverEnv.LEASEHOLD_TOKEN }),
    backend: new OpenStackBackend([new Rationed(context)], { isEnforcing: false, log() {} }),
    stateFile: join(stateDir, 'grants.json'),
    isDryRun: false,
    log() {},
    now: () => Date.now() / 1000,
  };
  const stop = new AbortController();
  const running = runDriver(settings, 3600, stop.signal);
  onTestFinished(() => {
    allowed = Infinity;
    stop.abort();
    return running;
  });
  return { allowOnePoll: () => allowed++ };
}

beforeAll(async () => {
  await cloud.reset();
  await admin.call('compute', 'POST', '/os-aggregates', { aggregate: { name: 'freepool' } });
  [site, node] = await Promise.all([startSite(cloud), poolNode(cloud, 'metal1')]);
});

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.log(driver?.log());
});

afterAll(() => site?.stop());

it('can book a node one poll after it becomes available, and not one poll after maintenance', async () => {
  const { allowOnePoll } = startRationedDriver();
  await expect
    .poll(provider)
    .toMatchObject({ status: 'down', labels: { node_name: 'metal1', resource_class: 'gold' } });
  await admin.openstack('baremetal', 'node', 'provide', 'metal1');
  await expect.poll(inIronic).toMatchObject({ provision_state: 'available' });
  allowOnePoll();
  await expect.poll(provider).toMatchObject({ status: 'up' });
  expect(await alice.openstack('reservation', 'host', 'list', '-f', 'json')).toMatchObject([
    { hypervisor_hostname: node, vcpus: 64 },
  ]);
  await admin.openstack('baremetal', 'node', 'maintenance', 'set', 'metal1');
  allowOnePoll();
  await expect.poll(provider).toMatchObject({ status: 'down' });
  expect((await bookNode(alice)).err).toContain('Not enough hosts');
  await admin.call('baremetal', 'DELETE', `/v1/nodes/${node}/maintenance`);
  allowOnePoll();
  await expect.poll(provider).toMatchObject({ status: 'up' });
});

it('lets only the holder deploy a node, repairs drift, and at the end keeps the server’s disks', async () => {
  driver = site.startDriver('--enforce');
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
  const { server } = (await boot(alice, flavor)).body;
  await expect.poll(() => serversOf(alice)).toMatchObject([{ status: 'ACTIVE' }]);
  expect(await inIronic()).toMatchObject({ provision_state: 'active' });
  expect(await provider()).toMatchObject({ status: 'up' });

  await driver.stop('SIGKILL');
  await site.admin.leases.delete(id);
  driver = site.startDriver('--enforce');
  await expect.poll(lease).toMatchObject({ status: 'ended' });
  expect(await serversOf(alice)).toMatchObject([{ status: 'SHUTOFF' }]);
  expect(await inIronic()).toMatchObject({ lessee: null, instance_uuid: server.id });
  await expect.poll(provider).toMatchObject({ status: 'down' });
  await alice.call('compute', 'DELETE', `/servers/${server.id}`);
  await expect.poll(provider).toMatchObject({ status: 'up' });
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
