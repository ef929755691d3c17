import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { describeHost, GpuFinder, readTopology } from '../../../src/drivers/agent/inventory.ts';
import { openTestApp } from '../../support/app.ts';
import { openTestDriver } from '../../support/driver.ts';
import { scratchFolder } from '../../support/scratch.ts';

const GI = 2 ** 30;
const SMALL = { cpus: [0, 1], memoryBytes: GI, cells: [] };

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

/** A program that prints what nvidia-smi's manual says it would. */
function nvidiaSmi() {
  const program = join(scratchFolder(), 'nvidia-smi');
  const lines: string[] = [];
  const prints = (text, code = 0) =>
    writeFileSync(program, `#!/bin/sh\necho '${text}'\nexit ${code}\n`, { mode: 0o755 });
  return { program, lines, prints, finder: new GpuFinder((_, line) => lines.push(line), program) };
}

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
      { cpus: [1, 2], memory: 4 * GI },
      { cpus: [4, 5], memory: 8 * GI },
    ],
  });
});

test('cells never hold more memory than a container is shown', async () => {
  const root = machine({
    'proc/self/status': 'Cpus_allowed_list:\t0\n',
    'proc/meminfo': `MemTotal:  ${2 ** 20} kB\n`,
    ...cell(0, '0-3', 64),
  });
  expect((await readTopology(root)).cells).toEqual([{ cpus: [0], memory: GI }]);
});

test.each([
  [
    'equal GPUs give their model',
    '0, NVIDIA A100-SXM4-80GB, 81920\n1, NVIDIA A100-SXM4-80GB, 81920',
    { model: 'A100-SXM4-80GB', vram: 80 },
  ],
  [
    'mixed GPUs give only the least vram',
    '0, NVIDIA GeForce RTX 4090, 24564\n1, Tesla T4, 15360',
    { vram: 15 },
  ],
  ['a GPU with no memory of its own gives no vram', '0, NVIDIA GB10, [N/A]', { model: 'GB10' }],
])('%s', async (_, output, labels) => {
  const { finder, prints } = nvidiaSmi();
  prints(output);
  expect(describeHost('h', { rack: 'r1' }, SMALL, await finder.find()).labels).toEqual({
    runs: 'command',
    needsLogin: true,
    rack: 'r1',
    ...labels,
  });
});

test('a host without nvidia-smi has no GPUs, and says so once', async () => {
  const { finder, lines } = nvidiaSmi();
  expect([await finder.find(0), await finder.find(1e6)]).toEqual([[], []]);
  expect(lines).toEqual([expect.stringContaining('no nvidia-smi')]);
});

test.each([
  [
    'fails',
    ({ prints }) => prints('Failed to initialize NVML: Driver/library version mismatch', 18),
    'version mismatch',
  ],
  ['prints something else', ({ prints }) => prints('No devices were found'), 'No devices'],
  ['is removed', ({ program }) => rmSync(program), 'not on the PATH'],
])('the calendar keeps the GPUs when nvidia-smi %s', async (_, spoil, complaint) => {
  const [site, smi] = [await openTestApp(), nvidiaSmi()];
  const driver = await openTestDriver(site, {
    inventory: async () => [
      describeHost('h', {}, await readTopology(), await smi.finder.find(site.clock.now * 1000)),
    ],
    enforce: async () => {},
  });
  smi.prints('0, Tesla T4, 15360\n1, Tesla T4, 15360');
  await driver.round();
  spoil(smi);
  await site.advance(60);
  await driver.round();
  expect(await site.admin.providers.get('h')).toMatchObject({ status: 'up', items: { gpu: ['0', '1'] } });
  expect(driver.lines.at(-1)).toContain(complaint);
});
