import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confinementFiles } from '../../../src/drivers/agent/confinement/host-files.ts';
import { accountLimits, LeaseCpus } from '../../../src/drivers/agent/confinement/limits.ts';
import { readDefaults } from '../../../src/drivers/agent/confinement/systemd.ts';
import { scratchFolder } from '../../support/scratch.ts';

const GI = 2 ** 30;
const ALL = [0, 1, 2, 3];
/** Node 1 has memory and no CPUs. */
const topology = {
  cpus: ALL,
  memoryBytes: 16 * GI,
  cells: [
    { cpus: [0, 1], memory: 8 * GI, nodes: [0] },
    { cpus: [2, 3], memory: 8 * GI, nodes: [2] },
  ],
  nodes: [0, 1, 2],
};
const hardware = {
  topology,
  gpus: [2, 3, 0, null].map((minor, index) => ({
    name: `${index}`,
    minor,
    state: minor === null ? 'lost' : 'working',
  })),
  provider: { items: { gpu: ['0', '1', '2'] }, downItems: { gpu: ['1'] } },
} as never;

const lease = (id, resources, fields = {}) =>
  ({ id, lease: id, want: 'present', whole: false, resources, items: {}, numa: [], ...fields }) as never;
const shell = (id, resources, fields = {}) =>
  lease(id, resources, { lease: undefined, shell: true, ...fields });
const pinned = (cell, cpus, memory = 0) => ({ numa: [{ cell, cpus, memory }] });
const gpus = (...gpu) => ({ items: { gpu } });

test.each([
  [
    'a pinned lease gets its GPU’s minor, its CPUs and its cell',
    [lease('a', { cpu: 1, memory: GI }, { ...gpus('2'), ...pinned(1, [3], GI) })],
    [],
    { minors: [0], cpus: [3], cpuPercent: null, nodes: [1, 2], memoryBytes: GI },
  ],
  [
    'two leases get their sum, and a fraction of a CPU is a quota',
    [
      lease('a', { cpu: 0.5, memory: GI }, { ...gpus('0'), ...pinned(0, [0]) }),
      lease('b', { cpu: 1, memory: 2 * GI }, { ...gpus('1', '3'), ...pinned(1, [2], 2 * GI) }),
    ],
    [],
    { minors: [2, 3], cpus: [0, 2], cpuPercent: 150, nodes: [0, 1, 2], memoryBytes: 3 * GI },
  ],
  [
    'a whole host is everything but a GPU that is down',
    [lease('a', { cpu: 4, memory: 16 * GI }, { whole: true })],
    [],
    { minors: [0, 2], cpus: ALL, cpuPercent: null, memoryBytes: null },
  ],
  [
    'a lease of only a GPU shares what no running lease asked for',
    [lease('a', { gpu: 1 }, gpus('0'))],
    [
      lease('b', { memory: 6 * GI }, pinned(0, [1])),
      lease('c', { memory: GI }, { ...pinned(0, [0]), want: 'upcoming' }),
    ],
    { cpus: [0, 2, 3], cpuPercent: null, memoryBytes: 10 * GI },
  ],
  [
    'it still has a little when others have leased everything',
    [lease('a', { gpu: 1 }, gpus('0'))],
    [lease('b', { memory: 16 * GI }, pinned(0, ALL))],
    { cpus: ALL, cpuPercent: 100, memoryBytes: 2 * GI },
  ],
  [
    'a shell inside the account’s own lease adds nothing',
    [
      lease('a', { cpu: 2, memory: GI }, pinned(0, [0, 1])),
      shell('s', { cpu: 1, memory: GI }, { inside: 'a' }),
    ],
    [],
    { cpus: [0, 1], memoryBytes: GI },
  ],
  [
    'a shell inside someone else’s lease shares its CPUs',
    [shell('s', { gpu: 1 }, { inside: 'b', ...gpus('0') })],
    [lease('b', { cpu: 2, memory: GI }, { ...gpus('0', '1'), ...pinned(1, [2, 3]) })],
    { minors: [2], cpus: [2, 3], memoryBytes: null },
  ],
])('%s', (_, own, others, limits) => {
  expect(accountLimits(own, [...own, ...others], hardware)).toMatchObject(limits);
});

test('leases without pins get CPUs apart, and move only when pins or a resize make them', () => {
  const chooser = new LeaseCpus();
  const cpus = (...grants) =>
    chooser.pin(grants, topology).map(({ numa }) => numa.flatMap((pin) => pin.cpus));
  const [one, two] = [lease('one', { cpu: 0.5 }), lease('two', { cpu: 2 })];
  expect(cpus(one, two)).toEqual([[0], [2, 3]]);
  expect(cpus(two)).toEqual([[2, 3]]);
  expect(cpus(two, lease('pinned', { cpu: 1 }, pinned(1, [3])))).toEqual([[0, 1], [3]]);
  expect(cpus(lease('two', { cpu: 3 }), one)).toEqual([[0, 1, 2], [3]]);
  const shells = [shell('inside', { cpu: 1 }, { inside: 'two' }), shell('beside', { cpu: 1 })];
  expect(cpus(...shells, lease('two', { cpu: 3 }))).toEqual([[0], [3], [0, 1, 2]]);
});

test('a site’s own drop-in adds devices, and changes the limits of an account with no lease', async () => {
  const folder = scratchFolder();
  const shipped = confinementFiles([]).find(({ path }) => path.includes('user-.slice'))!;
  writeFileSync(join(folder, '10-leasehold.conf'), shipped.text);
  const before = await readDefaults(folder);
  expect(before).toEqual(await readDefaults(scratchFolder()));
  writeFileSync(
    join(folder, '20-site.conf'),
    '[Slice]\r\n# DeviceAllow=/dev/sda rw\r\n DeviceAllow = /dev/gdrdrv rw\r\nMemoryMax=8G\r\n',
  );
  expect(await readDefaults(folder)).toEqual({
    devices: [...before.devices, '/dev/gdrdrv rw'],
    cpuQuota: '100%',
    memoryMax: '8G',
  });
});
