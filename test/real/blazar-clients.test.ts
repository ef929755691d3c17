import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { KEYSTONE_PASSWORD, startKeystone } from '../support/keystone.ts';
import { ADMIN_TOKEN, type ServerProcess, startServe } from '../support/processes.ts';
import { commandsOf, openShells } from './blazar-shells.ts';
import { pythonTour, tour } from './blazar-tour.ts';

const TIMEOUT_MILLISECONDS = 240_000;
const folder = mkdtempSync(join(tmpdir(), 'leasehold-test-'));
let keystone: Awaited<ReturnType<typeof startKeystone>>;
let server: ServerProcess;
let endpoint: string;

beforeAll(async () => {
  keystone = await startKeystone();
  server = await startServe({
    LEASEHOLD_DATA_DIR: folder,
    LEASEHOLD_BLAZAR_FLAVORS: '{"m1.small": {"resources": {"cpu": 1}}}',
    LEASEHOLD_KEYSTONE_URL: keystone.url,
    LEASEHOLD_KEYSTONE_ADMIN_PROJECT_ID: keystone.admin.projectId,
  });
  endpoint = `${server.url}/reservation/v1`;
  await keystone.publish(endpoint);
}, TIMEOUT_MILLISECONDS);

afterAll(async () => {
  await Promise.all([server?.stop(), keystone?.stop()]);
  rmSync(folder, { recursive: true, force: true });
});

const logins = [
  {
    token: 'leasehold',
    env: () => ({ OS_AUTH_TYPE: 'admin_token', OS_ENDPOINT: endpoint, OS_TOKEN: ADMIN_TOKEN }),
    connect: () => `blazar_url='${endpoint}', auth_token='${ADMIN_TOKEN}'`,
  },
  {
    token: 'keystone',
    env: () => ({
      OS_AUTH_TYPE: 'password',
      OS_AUTH_URL: keystone.url,
      OS_USERNAME: 'admin',
      OS_PASSWORD: KEYSTONE_PASSWORD,
      OS_PROJECT_NAME: 'admin',
      OS_USER_DOMAIN_ID: 'default',
      OS_PROJECT_DOMAIN_ID: 'default',
    }),
    connect: () =>
      `service_type='reservation', session=session.Session(identity.V3Token('${keystone.url}', '${keystone.admin.token}', project_id='${keystone.admin.projectId}'))`,
  },
];

describe.each(logins)('with a $token token', { timeout: TIMEOUT_MILLISECONDS }, ({ token, env, connect }) => {
  it('blazar and openstack run every command that they have', async () => {
    const tours = (['blazar', 'openstack'] as const).map(async (program, index) => {
      const commands = await commandsOf(openShells(env()), program);
      expect(commands.untried.size).toBeGreaterThanOrEqual(17);
      await tour(commands, `${program}-${token}`, `203.0.113.${index + 1}`);
      expect([...commands.untried]).toEqual([]);
    });
    await Promise.all(tours);
  });

  it('the Python client books, resizes and deletes a lease', async () => {
    const [lease, flavored] = JSON.parse(
      await openShells({}).text('python', pythonTour(`python-${token}`, connect())),
    );
    expect(lease).toMatchObject({ status: 'ACTIVE', reservations: [{ vcpus: 2, amount: 3 }] });
    expect(flavored.reservations).toMatchObject([{ resource_type: 'flavor:instance', vcpus: 1 }]);
  });
});

it(
  "gives Keystone's users their project and role, and nothing that shares only a name",
  async () => {
    const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
    await admin.projects.put('physics');
    await admin.users.put('ada', { admin: true });
    await admin.providers.put('node', { resources: { cpu: 8 } });
    const physics = await keystone.addProject('physics');
    const ada = await keystone.addUser('ada', physics, 'admin');
    const reader = await keystone.addUser('rex', physics, 'reader');
    const revoked = await keystone.addUser('eve', physics, 'member');
    await keystone.revoke(revoked);
    const status = async (token: string, path: string, body?: object) => {
      const headers = { 'x-auth-token': token, 'content-type': 'application/json' };
      return (
        await fetch(endpoint + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) })
      ).status;
    };
    const lease = {
      name: 'mine',
      start_date: 'now',
      end_date: `${new Date().getUTCFullYear() + 2}-01-01 00:00`,
      reservations: [
        {
          resource_type: 'physical:host',
          min: 1,
          max: 1,
          hypervisor_properties: '',
          resource_properties: '',
        },
      ],
    };

    expect(await status(reader, '/leases')).toBe(200);
    expect(await status(reader, '/leases', lease)).toBe(403);
    expect(await status(ada, '/leases', lease)).toBe(201);
    expect(await status(ada, '/os-hosts', { name: 'node' })).toBe(403);
    expect(await status(revoked, '/leases')).toBe(401);
    const limited = await keystone.limit(ada, [
      { service: 'reservation', method: 'GET', path: '/v1/os-hosts' },
    ]);
    expect([await status(limited, '/os-hosts'), await status(limited, '/leases')]).toEqual([200, 403]);
    expect((await admin.leases.list({ name: 'mine' })).items).toMatchObject([
      { project: physics.id, user: 'ada-2' },
    ]);
  },
  TIMEOUT_MILLISECONDS,
);
