import { describe, expect, it } from 'vitest';
import { openCli } from '../../cli/harness.ts';
import { ADMIN_TOKEN, at } from '../../support/app.ts';
import { instances, openBlazar } from '../../support/blazar.ts';
import { lease, PROJECT_ID, uuid } from './fake-site.ts';
import { healthySite, LOGIN, openImport } from './support.ts';

describe('leasehold import blazar', () => {
  it("names projects by the server's own map", async () => {
    const projects = new Map([[PROJECT_ID, 'physics']]);
    const keystone = { url: 'http://keystone.test/v3', projects, adminProjectId: undefined };
    const { report } = await openImport(healthySite(), { keystone });
    expect((await report()).projects).toMatchObject({ added: ['physics'] });
  });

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
