import { describe, expect, it } from 'vitest';
import { openCli } from '../cli/harness.ts';
import { ADMIN_TOKEN, APP_URL, at } from '../support/app.ts';
import { instances, openBlazar, wholeHosts } from '../support/blazar.ts';
import { BLAZAR_TOKEN, host, lease, PROJECT_ID, type Records, serveBlazar, uuid } from './blazar-site.ts';

const LOGIN = { LEASEHOLD_URL: APP_URL, LEASEHOLD_TOKEN: ADMIN_TOKEN };
const ADDRESS = {
  id: uuid(99),
  floating_network_id: 'public',
  floating_ip_address: '203.0.113.7',
  subnet_id: uuid(98),
};
const addresses = {
  resource_type: 'virtual:floatingip',
  network_id: 'public',
  amount: 1,
  required_floatingips: ['203.0.113.7'],
};

async function openImport(records: Records) {
  const cli = await openCli();
  const blazar = await serveBlazar(records);
  const run = (flags = '', env = {}, url = blazar.url) =>
    cli.run(`import blazar ${url} ${flags}`, {
      env: { ...LOGIN, OS_TOKEN: BLAZAR_TOKEN, ...env },
      fetch: (to, init) => (String(to).startsWith(APP_URL) ? cli.fetch(to, init) : fetch(to, init)),
    });
  const report = async (flags = '') => {
    const { code, out, err } = await run(`${flags} --json`);
    expect(err).toBe('');
    return { code, ...JSON.parse(out) };
  };
  const read = async (path: string) =>
    (await cli.app.request(`/reservation/v1${path}`, { headers: { 'x-auth-token': ADMIN_TOKEN } })).json();
  const seq = async () => (await cli.admin.providers.list()).seq;
  return { admin: cli.admin, program: cli.program, blazar, run, report, read, seq };
}

const healthySite = (): Records => ({
  hosts: [host(1), host(2, { rack: 'r2' }), host(3, { rack: 'r2', reservable: false })],
  floatingips: [ADDRESS],
  privateProperties: ['rack'],
  leases: [
    lease(1, [-48, 5], [2, 3], wholeHosts({ max: 4, resource_properties: '["==", "$rack", "r2"]' })),
    lease(2, [5, 9], [2, 2, 1], instances({ amount: 3 })),
    lease(3, [1, 2], [], addresses),
    lease(4, [-9, -5], [], wholeHosts(), { status: 'TERMINATED' }),
  ],
});

describe('leasehold import blazar', () => {
  it('copies hosts, addresses and unfinished leases, with their ids and their hosts', async () => {
    const { report, admin, read, blazar } = await openImport(healthySite());
    expect(await report(`--project ${PROJECT_ID}=physics`)).toMatchObject({
      code: 0,
      leftOut: [],
      leases: { finished: 1 },
    });
    expect((await read('/os-hosts/3')).host).toMatchObject({
      hypervisor_hostname: 'node-3',
      memory_mb: 32768,
      hypervisor_type: 'QEMU',
      rack: 'r2',
      reservable: false,
    });
    expect(await read('/os-hosts/properties')).toEqual({ resource_properties: [] });
    const on = (...ids: number[]) => ids.map((id) => ({ provider: `node-${id}` }));
    expect((await admin.leases.list()).items).toMatchObject([
      {
        id: uuid(1),
        project: 'physics',
        status: 'active',
        start: at(0),
        end: at(5),
        warnBefore: 'PT30M',
        reservations: [{ where: 'rack=r2', allocations: on(2, 3) }],
      },
      {
        id: uuid(2),
        status: 'pending',
        start: at(5),
        reservations: [{ resources: { cpu: 2 }, allocations: on(1, 2, 2) }],
      },
      { id: uuid(3), reservations: [{ allocations: [{ items: { ip: ['203.0.113.7'] } }] }] },
    ]);
    expect(new Set(blazar.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  });

  it('reports the same in a dry run, and changes nothing', async () => {
    const { report, seq } = await openImport(healthySite());
    const before = await seq();
    const dry = await report('--dry-run');
    expect(await seq()).toBe(before);
    expect(await report()).toEqual({ ...dry, dryRun: false });
  });

  it('changes nothing when run again, and reports what has changed in Blazar', async () => {
    const records = { ...healthySite(), privateProperties: [] };
    const { report, seq, admin } = await openImport(records);
    await report();
    await admin.leases.delete(uuid(3));
    const before = await seq();
    expect(await report()).toMatchObject({
      code: 0,
      hosts: { added: [] },
      leases: { added: [] },
      doubleBookings: [],
    });
    records.leases[1] = lease(2, [5, 12], [2, 2, 1], instances({ amount: 3 }));
    expect(await report()).toMatchObject({
      code: 6,
      leftOut: [{ message: expect.stringContaining(`the end ${at(12)}`) }],
    });
    expect(await seq()).toBe(before);
  });

  it('names both leases and the host of each double booking, and keeps the active or the older', async () => {
    const { report, run } = await openImport({
      hosts: [host(1), host(2), host(3)],
      leases: [
        lease(1, [2, 9], [1], wholeHosts()),
        lease(2, [-1, 4], [1], wholeHosts()),
        lease(3, [1, 3], [2], instances({ vcpus: 4 })),
        lease(4, [3, 6], [2], instances({ vcpus: 6 })),
        lease(5, [1, 6], [2], instances({ vcpus: 4 })),
      ],
    });
    const clash = (host: string, first: number, second: number, start: number, end: number) => ({
      host,
      first: { id: uuid(first) },
      second: { id: uuid(second) },
      start: at(start),
      end: at(end),
    });
    const doubleBookings = [clash('node-1', 2, 1, 2, 4), clash('node-2', 4, 5, 3, 6)];
    expect(await report()).toMatchObject({ code: 6, doubleBookings, leases: { added: [2, 3, 4].map(uuid) } });
    expect(await report()).toMatchObject({ code: 6, doubleBookings });
    expect((await run()).out).toMatch(/Double bookings:\n {2}node-1, .*: lease-2 \(.*\) and lease-1 /);
  });

  it('reports all that it leaves out or alters, and copies the rest', async () => {
    const { report } = await openImport({
      hosts: [host(1, { 'two words': 'x' }), host('a b'), host(uuid(7)), host(4, { vcpus: 'many' })],
      leases: [
        lease(1, [1, 2], [], { resource_type: 'network' }),
        lease(2, [1, 2], ['a b'], wholeHosts()),
        lease(3, [1, 2], [], wholeHosts()),
        lease(4, [1, 2], [1], wholeHosts(), { project_id: 'admin' }),
        lease(5, [1, 2], [1], wholeHosts(), { end_date: 'soon' }),
        lease(6, [1, 2], [], addresses),
        lease(
          7,
          [1, 2],
          [1],
          wholeHosts({ min: 2, max: 2, before_end: 'snapshot', resource_properties: '[">", "$rack", "a"]' }),
        ),
        lease(
          8,
          [1, 2],
          [uuid(7)],
          instances({ resource_type: 'flavor:instance', resource_properties: '{}' }),
        ),
      ],
    });
    const { code, leases, leftOut, notes } = await report();
    const saying = (...texts: string[]) => texts.map((text) => ({ message: expect.stringContaining(text) }));
    expect([code, leases.added]).toEqual([6, [7, 8].map(uuid)]);
    expect(leftOut).toMatchObject(
      saying(
        'not a date',
        'vcpus',
        'cannot be a label',
        'name will not do',
        'network',
        'host a b',
        'no host',
        '--project admin=NAME',
        'taken or too small',
      ),
    );
    expect(notes).toMatchObject(
      saying('no /floatingips', 'another id', 'snapshot', 'dropped', 'only 1 of its 2', 'flavor'),
    );
  });

  it('adopts a provider that is here, which keeps its own sizes', async () => {
    const { report, admin, read } = await openImport({
      hosts: [host(1, { rack: 'r1' })],
      leases: [],
      floatingips: [],
    });
    await admin.providers.put('node-1', { resources: { cpu: 6, memory: '32Gi', disk: '100Gi' } });
    expect((await report()).notes).toEqual([{ about: 'host node-1', message: 'It keeps its own vcpus' }]);
    expect((await read('/os-hosts/1')).host).toMatchObject({ vcpus: 6, rack: 'r1' });
  });

  it('says what is wrong with a token or an address, and changes nothing', async () => {
    const { run, program, blazar, admin } = await openImport(healthySite());
    const failure = (code: number, text: string) => ({ code, err: expect.stringContaining(text) });
    expect(await run('', { OS_TOKEN: '' })).toMatchObject(failure(2, 'Set OS_TOKEN'));
    expect(await run('', { OS_TOKEN: 'stale' })).toMatchObject(failure(3, 'get a new token'));
    expect(await run('', { LEASEHOLD_TOKEN: (await program('lab')).token })).toMatchObject(
      failure(3, 'administrator'),
    );
    expect(await run('', {}, `${blazar.url}/compute`)).toMatchObject(failure(4, 'catalog show'));
    expect(await run('--project physics')).toMatchObject(failure(2, '--project'));
    blazar.close();
    expect(await run()).toMatchObject(failure(7, 'Cannot reach'));
    expect((await admin.providers.list()).items).toEqual([]);
  });

  it("reads Leasehold's own Blazar API", async () => {
    const source = await openBlazar();
    await source.hosts(3);
    const { id } = await source.book(instances({ amount: 5 }));
    const held = (await source.call('GET', '/os-hosts/allocations')).body;
    const served = new Map<string, Response>();
    for (const path of [
      'leases',
      'os-hosts',
      'os-hosts/allocations',
      'os-hosts/properties?all=True',
      'floatingips',
    ])
      served.set(`/reservation/v1/${path}`, Response.json((await source.call('GET', `/${path}`)).body));
    await source.ledger.close();
    const cli = await openCli();
    await cli.text('import blazar http://source.test/reservation/v1 --project admin=admin', {
      env: { ...LOGIN, OS_TOKEN: ADMIN_TOKEN },
      fetch: async (url, init) =>
        served.get(String(url).replace('http://source.test', '')) ?? cli.fetch(url, init),
    });
    const counts = ({ allocations }: { allocations: { reservations: { lease_id: string }[] }[] }) =>
      allocations.map(({ reservations }) => reservations.filter(({ lease_id }) => lease_id === id).length);
    const copy = await cli.app.request('/reservation/v1/os-hosts/allocations', {
      headers: { 'x-auth-token': ADMIN_TOKEN },
    });
    expect(counts(await copy.json())).toEqual(counts(held));
    expect((await cli.admin.leases.get(id)).reservations[0]!.allocations).toHaveLength(5);
  });
});
