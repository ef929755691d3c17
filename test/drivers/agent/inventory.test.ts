import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { describeHost, readTopology } from '../../../src/drivers/agent/inventory.ts';
import { openTestApp } from '../../support/app.ts';
import { scratchFolder } from '../../support/scratch.ts';

const GI = 2 ** 30;

function machine(files: Record<string, string>) {
  const root = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const cell = (number, cpus, gibibytes) => ({
  [`sys/devices/system/node/node${number}/cpulist`]: `${cpus}\n`,
  [`sys/devices/system/node/node${number}/meminfo`]: `Node ${number} MemTotal:  ${gibibytes * 2 ** 20} kB\n`,
});

test('cores and cells are those that are online and within the affinity', async () => {
  const root = machine({
    'proc/self/status': 'Name:\tnode\nCpus_allowed_list:\t1-2,4-63\nMems_allowed_list:\t0\n',
    'proc/meminfo': `MemTotal:  ${16 * 2 ** 20 + 12} kB\n`,
    'sys/devices/system/cpu/online': '0-5\n',
    ...cell(10, '4-5', 8),
    ...cell(2, '0-3', 4),
    ...cell(3, '', 4),
  });
  expect(await readTopology(root)).toEqual({
    cpus: [1, 2, 4, 5],
    memoryBytes: 16 * GI,
    cells: [
      { cpus: [1, 2], memory: 4 * GI, nodes: [2] },
      { cpus: [4, 5], memory: 8 * GI, nodes: [10] },
    ],
    nodes: [2, 3, 10],
  });
});

test('cells never hold more memory than a container is shown', async () => {
  const root = machine({
    'proc/self/status': 'Cpus_allowed_list:\t0\n',
    'proc/meminfo': `MemTotal:  ${2 ** 20} kB\n`,
    ...cell(0, '0-3', 64),
  });
  expect((await readTopology(root)).cells).toEqual([{ cpus: [0], memory: GI, nodes: [0] }]);
});

test('a host with a node for each of 32 caches registers, with neighbours in one cell', async () => {
  const nodes = Array.from({ length: 32 }, (_, node) => cell(node, `${node},${node + 32}`, 2));
  const topology = await readTopology(
    machine({
      'proc/self/status': 'Cpus_allowed_list:\t0-63\n',
      'proc/meminfo': `MemTotal:  ${64 * 2 ** 20} kB\n`,
      ...Object.assign({}, ...nodes),
    }),
  );
  const { items } = await (await openTestApp()).admin.providers.putMany([
    describeHost('h', {}, topology, []),
  ]);
  expect(items[0]!.numa).toHaveLength(16);
  expect(topology.cells[1]).toEqual({ cpus: [2, 3, 34, 35], memory: 4 * GI, nodes: [2, 3] });
});
