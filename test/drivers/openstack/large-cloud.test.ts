// recorded.json has the replies of OpenStack Zed about one fake compute, with a lease of slices and a server on it.
// This test repeats them for 1,000 hosts, each with a lease of its own.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { OpenStackBackend } from '../../../src/drivers/openstack/backend.ts';
import { Hypervisors } from '../../../src/drivers/openstack/hypervisors/kind.ts';
import { classFor } from '../../../src/drivers/openstack/nova/placement.ts';
import { Cloud } from '../../../src/drivers/openstack/rest/cloud.ts';
import { findCredentials } from '../../../src/drivers/openstack/rest/credentials.ts';
import { scratchFolder } from '../../support/scratch.ts';

const TEXT = readFileSync(new URL('recorded.json', import.meta.url), 'utf8');
const ONE = JSON.parse(TEXT);
const PAGE = 400;

const HOSTS = Array.from({ length: 1000 }, (_, index) => {
  const numbered = (id: string) => id.slice(0, -4) + String(index).padStart(4, '0');
  const ids = [ONE.provider.uuid, ONE.child.uuid, ONE.server.id, ONE.flavor.id, classFor(ONE.flavor.id)];
  const host = JSON.parse(
    ids.reduce((text, id) => text.replaceAll(id, numbered(id)), TEXT.replaceAll('fake1', `host${index}`)),
  );
  const own = classFor(host.flavor.id);
  host.childInventories.inventories = { [own]: host.childInventories.inventories[own] };
  return host;
});

function replay(calls: string[]): typeof fetch {
  const all = (part: string) => HOSTS.map((host) => host[part]);
  const endpoints = [{ interface: 'public', url: 'http://cloud.test' }];
  const catalog = ['compute', 'placement'].map((type) => ({ type, endpoints }));
  const replies = new Map<string, unknown>([
    ['/v3/auth/tokens', { token: { issued_at: '2027-01-01', expires_at: '2027-01-02', catalog } }],
    ['/os-services', { services: all('service') }],
    [
      '/os-aggregates',
      { aggregates: [{ ...ONE.pool, hosts: all('service').map(({ host }) => host) }, ...all('aggregate')] },
    ],
    ['/resource_providers', { resource_providers: [...all('provider'), ...all('child')] }],
    ['/flavors/detail', { flavors: all('flavor') }],
    ...HOSTS.flatMap((host): [string, unknown][] => [
      [`/resource_providers/${host.provider.uuid}/inventories`, host.inventories],
      [`/resource_providers/${host.provider.uuid}/traits`, host.traits],
      [`/resource_providers/${host.child.uuid}/inventories`, host.childInventories],
      [`/flavors/${host.flavor.id}/os-flavor-access`, host.access],
    ]),
  ]);
  const pageOf = (key: string, items: object[], { searchParams }: URL) => {
    const from = Number(searchParams.get('marker'));
    const links =
      from + PAGE < items.length ? [{ rel: 'next', href: `http://cloud.test/?marker=${from + PAGE}` }] : [];
    return { [key]: items.slice(from, from + PAGE), [`${key}_links`]: links };
  };
  return async (input, init) => {
    const url = new URL(String(input));
    calls.push(`${init?.method} ${url.pathname}`);
    const servers = url.searchParams.has('changes-since') ? [] : all('server');
    const reply =
      url.pathname === '/servers/detail'
        ? pageOf('servers', servers, url)
        : url.pathname === '/os-hypervisors/detail'
          ? pageOf('hypervisors', all('hypervisor'), url)
          : replies.get(url.pathname);
    return Response.json(reply ?? {}, { status: reply ? 200 : 500, headers: { 'x-subject-token': 'token' } });
  };
}

it('makes no call for each host in a pass over an unchanged cloud of 1,000 hypervisors', async () => {
  const calls: string[] = [];
  const env = { OS_AUTH_URL: 'http://cloud.test', OS_USERNAME: 'a', OS_PASSWORD: 'b', OS_PROJECT_NAME: 'c' };
  const cloud = new Cloud(findCredentials(env), replay(calls));
  const kind = new Hypervisors(
    { cloud, pool: 'freepool', stateDir: scratchFolder(), warn: expect.unreachable },
    {},
  );
  const backend = new OpenStackBackend([kind], { isEnforcing: true, log: () => {} });
  const providers = await backend.inventory();
  expect(providers.filter(({ status }) => status === 'up')).toHaveLength(1000);

  const grants = HOSTS.flatMap(({ provider, flavor, server }) =>
    [0, 1].map((copy) => ({
      id: `${flavor.id}/${copy}`,
      lease: flavor.id,
      reservation: flavor.id,
      provider: provider.name,
      keystoneProjects: [server.tenant_id],
      resources: { cpu: 2, memory: 2 ** 30, disk: 2 ** 31 },
      want: 'present',
      state: 'present',
    })),
  );
  async function pass(now: number) {
    const reports: object[] = [];
    const report = (_, found) => reports.push(found);
    await backend.enforce({
      grants,
      providers,
      now,
      isCurrent: true,
      isDryRun: false,
      act: expect.unreachable,
      report,
    });
    expect(reports).toEqual(grants.map(() => ({ state: 'present', busy: true })));
  }
  await pass(0);
  calls.length = 0;
  await pass(5);
  const access = expect.stringMatching(/^GET \/flavors\/.+\/os-flavor-access$/);
  const pool = ['GET /os-aggregates', 'GET /os-services', 'GET /resource_providers'];
  expect(calls.splice(0).sort()).toEqual([
    access,
    access,
    'GET /flavors/detail',
    ...pool,
    'GET /servers/detail',
  ]);
  await backend.inventory();
  expect(calls.sort()).toEqual(pool);
});
