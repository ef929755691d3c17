import { describe, expect, it } from 'vitest';
import { at } from '../../support/app.ts';
import { instances, wholeHosts } from '../../support/blazar.ts';
import { host, lease, uuid } from './fake-site.ts';
import { addresses, healthySite, openImport } from './support.ts';

describe('leasehold import blazar, where not all can be copied as it is', () => {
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
});
