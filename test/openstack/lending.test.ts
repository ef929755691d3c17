import { beforeAll, beforeEach, expect, it } from 'vitest';
import { OpenStackBackend } from '../../src/drivers/openstack/backend.ts';
import { Hypervisors } from '../../src/drivers/openstack/hypervisors/kind.ts';
import { Cloud } from '../../src/drivers/openstack/rest/cloud.ts';
import { findCredentials } from '../../src/drivers/openstack/rest/credentials.ts';
import { oneHost, openTestApp } from '../support/app.ts';
import { openTestDriver } from '../support/driver.ts';
import { scratchFolder } from '../support/scratch.ts';
import { until } from './cloud/index.ts';
import {
  boot,
  bootWithClient,
  cloud,
  NO_HOST,
  nova,
  placement,
  SLICE,
  show,
  traces,
  usePool,
} from './pool.ts';

const pool = usePool();
const [alice, bob] = [cloud.login('alice'), cloud.login('bob')];

const jobNamed = (id: string) => pool.site.admin.jobs.get(id);
const jobIs = (id: string, status: string) =>
  expect.poll(async () => (await jobNamed(id)).status).toBe(status);
const serversOfBob = async () => (await bob.call('compute', 'GET', '/servers')).servers;

/** Submits a job of Bob's, and waits until the driver has confirmed it. */
async function submit(fields: object) {
  const { id } = await pool.site.admin.jobs.create({
    project: 'bob',
    resources: SLICE,
    notice: '5s',
    ...fields,
  });
  const grant = await until(
    async () => (await pool.grants()).find(({ job, state }) => job === id && state === 'present'),
    60,
  );
  return { id, host: grant.provider };
}

async function submitWithImage(fields = {}) {
  const job = await submit({ image: 'tiny', ...fields });
  const { id } = (await serversOfBob()).find(({ name }) => name === `job-${job.id}-0`);
  await expect.poll(async () => (await show(id)).status).toBe('ACTIVE');
  return { ...job, server: id };
}

const activeElsewhere = (id: string, host: string) =>
  until(async () => {
    const server = await show(id);
    return server.status === 'ACTIVE' && server.host !== host && server;
  }, 90);

beforeAll(async () => {
  // An application credential cannot change its project, which is the harder case for booting others' jobs.
  const name = `driver-${Date.now()}`;
  const [user] = (await cloud.admin.call('identity', 'GET', '/users?name=admin')).users;
  const path = `/users/${user.id}/application_credentials`;
  const created = await cloud.admin.call('identity', 'POST', path, { application_credential: { name } });
  const { id, secret } = created.application_credential;
  Object.assign(pool.site.driverEnv, {
    OS_AUTH_TYPE: 'v3applicationcredential',
    OS_APPLICATION_CREDENTIAL_ID: id,
    OS_APPLICATION_CREDENTIAL_SECRET: secret,
    OS_PASSWORD: undefined,
    LEASEHOLD_OPENSTACK_AMQP_URL: cloud.amqpUrl,
  });
  await pool.startDriver('--enforce');
  for (const host of cloud.hosts) await pool.site.admin.providers.update(host, { reclaimMargin: '5s' });
});

beforeEach(() => pool.explainFailure());

it('shelves a guest before its owner’s lease starts, and resumes it elsewhere with its port and volume', async () => {
  const job = await submitWithImage();
  expect(await show(job.server)).toMatchObject({ tenant_id: bob.projectId, host: job.host });
  const { volume } = await bob.call('volumev3', 'POST', '/volumes', { volume: { size: 1 } });
  await until(
    async () => (await bob.call('volumev3', 'GET', `/volumes/${volume.id}`)).volume.status === 'available',
  );
  await bob.openstack('server', 'add', 'volume', job.server, volume.id);
  await until(
    async () => (await bob.call('volumev3', 'GET', `/volumes/${volume.id}`)).volume.status === 'in-use',
  );
  const ports = async () =>
    (await bob.call('network', 'GET', `/v2.0/ports?device_id=${job.server}`)).ports.map(({ id }) => id);
  const [port] = await ports();

  await pool.site.admin.providers.update(job.host, { owner: 'alice' });
  const start = new Date(Date.now() + 20_000).toISOString().replace(/\.\d+/, '');
  const reservations = [{ count: 1, where: `name=${job.host}` }];
  const lease = await pool.site.admin.leases.create({
    project: 'alice',
    start,
    duration: '1h',
    reservations,
  });
  const warned = await until(async () => {
    const { server } = await bob.call('compute', 'GET', `/servers/${job.server}`);
    return server.metadata['leasehold:deadline'] && server;
  });
  expect(warned.tags).toEqual(['leasehold-reclaiming']);
  const deadline = Date.parse(warned.metadata['leasehold:deadline']);
  expect(deadline).toBe(Date.parse(start) - 5000);

  await pool.leaseIs(lease.id, 'active');
  const [{ uuid }] = (await placement(`/resource_providers?name=${job.host}`)).resource_providers;
  expect((await placement(`/resource_providers/${uuid}/allocations`)).allocations).toEqual({});
  const { instanceActions } = await nova('GET', `/servers/${job.server}/os-instance-actions`);
  const shelve = instanceActions.find(({ action }) => action === 'shelve');
  expect(Date.parse(`${shelve.start_time}Z`)).toBeGreaterThanOrEqual(deadline);

  const resumed = await activeElsewhere(job.server, job.host);
  expect((await jobNamed(job.id)).allocations).toMatchObject([{ provider: resumed.host }]);
  expect(resumed).toMatchObject({
    locked: false,
    'os-extended-volumes:volumes_attached': [{ id: volume.id }],
  });
  expect(await ports()).toEqual([port]);
  await expect.poll(async () => (await show(job.server)).tags).toEqual([]);
  expect(await boot(alice)).toMatchObject({ status: 'ACTIVE', host: job.host });
  expect(pool.driver.log()).toContain('Listening to the cloud’s notifications');
  await pool.site.admin.providers.update(job.host, { owner: null });
});

it('lets a borrower boot into a job with no image, and gives the host back to its owner’s job', async () => {
  const job = await submit({ where: 'name in (fake1,fake2)' });
  const server = await bootWithClient(bob, '--flavor', job.id);
  expect(server).toMatchObject({ status: 'ACTIVE', host: job.host });
  expect(await boot(bob, job.id)).toMatchObject(NO_HOST);
  expect(await boot(bob)).toMatchObject(NO_HOST);

  await pool.site.admin.providers.update(job.host, { owner: 'alice' });
  const owners = await submit({ project: 'alice', resources: undefined, where: `name=${job.host}` });
  expect(await boot(alice, owners.id)).toMatchObject({
    status: 'ACTIVE',
    host: job.host,
    flavor: { vcpus: 10 },
  });
  await activeElsewhere(server.id, job.host);

  await pool.site.admin.jobs.delete(job.id);
  await expect.poll(() => show(server.id)).toMatchObject({ status: 'SHELVED_OFFLOADED', locked: false });
  await pool.site.admin.providers.update(job.host, { owner: null });
});

it('says beforehand that a server cannot be shelved, and deletes it only at the deadline', async () => {
  const job = await submitWithImage({ notice: '10s', where: 'name=fake1' });
  await nova('POST', `/servers/${job.server}/action`, { 'os-resetState': { state: 'error' } });
  const message = expect.stringContaining('so a reclaim would delete it');
  await expect
    .poll(async () => (await jobNamed(job.id)).warnings)
    .toMatchObject([{ kind: 'driver', message }]);

  const leasing = pool.lease('alice', 'fake1');
  await jobIs(job.id, 'reclaiming');
  const { deadline } = await jobNamed(job.id);
  await leasing;
  const [deleted] = (await nova('GET', `/servers/detail?all_tenants=1&deleted=true&uuid=${job.server}`))
    .servers;
  expect(Date.parse(deleted.updated)).toBeGreaterThanOrEqual(Date.parse(deadline!));
});

it('finishes a job whose server powers off, and leaves nothing of it', async () => {
  const job = await submitWithImage({ onReclaim: 'requeue', env: { OS_NETWORK: 'private' } });
  await bob.call('compute', 'POST', `/servers/${job.server}/action`, { 'os-stop': null });
  await jobIs(job.id, 'finished');
  expect(await serversOfBob()).toEqual([]);
  await expect
    .poll(traces)
    .toMatchObject({ aggregates: [{ name: 'freepool' }], flavors: ['small'], classes: [] });
});

it('fails a job whose image its project does not have', async () => {
  const { id } = await pool.site.admin.jobs.create({ project: 'bob', resources: SLICE, image: 'ubuntu' });
  await jobIs(id, 'failed');
  expect((await jobNamed(id)).reason).toContain('its project has no image named "ubuntu"');
});

it('counts a job inside a lease of slices as one of its copies', async () => {
  const lease = await pool.lease('bob', 'fake1', { count: 2, resources: SLICE });
  await submitWithImage({ lease: lease.id });
  expect((await boot(bob, lease.reservation)).status).toBe('ACTIVE');
  expect(await boot(bob, lease.reservation)).toMatchObject(NO_HOST);
});

it('shelves an ordinary server that a borrower boots on an idle lease’s host', async () => {
  const lease = await pool.lease('alice', 'fake1');
  await pool.site.admin.leases.update(lease.id, { lendIdle: true });
  const job = await submitWithImage({ where: 'name=fake1' });
  const stranger = await boot(bob);
  await expect.poll(async () => (await show(stranger.id)).status).toBe('SHELVED_OFFLOADED');
  expect((await show(job.server)).status).toBe('ACTIVE');

  expect((await boot(alice)).status).toBe('ACTIVE');
  await jobIs(job.id, 'shelved');
  await expect.poll(async () => (await show(job.server)).status).toBe('SHELVED_OFFLOADED');
});

it('keeps a borrower’s deadline while Leasehold is away, even after a restart, and ends no lease', async () => {
  await pool.site.stopDrivers();
  const site = await openTestApp();
  const context = {
    cloud: new Cloud(findCredentials(cloud.admin.env), fetch),
    pool: 'freepool',
    stateDir: scratchFolder(),
    warn() {},
  };
  const driver = await openTestDriver(
    site,
    new OpenStackBackend([new Hypervisors(context, {})], { isEnforcing: true, log() {} }),
  );
  const roundsUntil = (isDone: () => Promise<boolean>) => until(() => driver.round().then(isDone), 60);
  const allConfirmed = async () =>
    (await site.admin.grants('lab').list()).items.every(({ state }) => state === 'present');
  await driver.round();
  const [holder, borrower] = [await site.program(alice.projectId), await site.program(bob.projectId)];
  await holder.leases.create({ ...oneHost(0, 1), reservations: [{ where: 'name=fake1' }] });
  const job = await borrower.jobs.create({ resources: SLICE, duration: '10m' });
  await roundsUntil(allConfirmed);
  const [kept, borrowed] = [await boot(alice), await boot(bob, job.id)];

  driver.link.isCut = true;
  await driver.restart();
  site.clock.advance(2 * 3600);
  await roundsUntil(async () => (await show(borrowed.id)).status === 'SHELVED_OFFLOADED');
  expect(await show(kept.id)).toMatchObject({ status: 'ACTIVE', locked: false });
});
