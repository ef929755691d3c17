import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cudaDevices, GpuFinder } from '../../../src/drivers/agent/gpus.ts';
import { describeHost } from '../../../src/drivers/agent/inventory.ts';
import { openTestApp } from '../../support/app.ts';
import { openTestDriver } from '../../support/driver.ts';
import { scratchFolder } from '../../support/scratch.ts';

const SMALL = { cpus: [0, 1], memoryBytes: 2 ** 30, cells: [], nodes: [0] };
const MINORS = { a: 2, b: 0, c: 1 };
const LOST_B = 'Unable to determine the device handle for GPU 0000:0B:00.0: Unknown Error';

/** The row of the card in slot `a`, `b` or `c`. */
const row = (index, slot, { uuid = slot, mig = 'Disabled', card = '15360, Tesla T4' } = {}) =>
  `${index}, GPU-${uuid}, 00000000:0${slot.toUpperCase()}:00.0, ${mig}, ${card}`;
const THREE = [row(0, 'a'), row(1, 'b'), row(2, 'c')];

/** A host with NVIDIA's files in /proc, and a program that prints what nvidia-smi would. */
function gpuHost({ hasDriver = true } = {}) {
  const folder = scratchFolder();
  const [program, driver] = [join(folder, 'nvidia-smi'), join(folder, 'driver')];
  for (const [slot, minor] of hasDriver ? Object.entries(MINORS) : []) {
    const card = join(driver, `gpus/0000:0${slot}:00.0`);
    mkdirSync(card, { recursive: true });
    writeFileSync(join(card, 'information'), `GPU UUID: \t GPU-????????\nDevice Minor: \t ${minor}\n`);
  }
  const lines: string[] = [];
  const restart = () =>
    new GpuFinder({ stateDir: folder, isDryRun: false, log: (_, line) => lines.push(line) }, program, driver);
  /** `alone` has the rows that it prints when it is asked for one card. */
  const prints = (rows: string[], code = 0, alone: string[] = []) =>
    writeFileSync(
      program,
      `#!/bin/sh\n[ -z "$3" ] || { echo '${alone.join('\n')}' | grep -i "\${3#--id=}"; exit; }\necho '${rows.join('\n')}'\nexit ${code}\n`,
      { mode: 0o755 },
    );
  return { folder, program, lines, prints, restart, finder: restart() };
}

async function registered(host: ReturnType<typeof gpuHost>) {
  const site = await openTestApp();
  const driver = await openTestDriver(site, {
    inventory: async () => [describeHost('h', {}, SMALL, await host.finder.find(site.clock.now * 1000))],
    enforce: async () => {},
  });
  host.prints(THREE);
  await driver.round();
  const aMinuteLater = async () => {
    await site.advance(60);
    await driver.round();
    return site.admin.providers.get('h');
  };
  return { driver, aMinuteLater };
}

test('a card has its index as its name, and the minor that the kernel gives its PCI address', async () => {
  const { finder, prints } = gpuHost();
  prints(THREE);
  expect((await finder.find()).map(({ name, uuid, minor }) => [name, uuid, minor])).toEqual([
    ['0', 'GPU-a', 2],
    ['1', 'GPU-b', 0],
    ['2', 'GPU-c', 1],
  ]);
});

test.each([
  ['equal GPUs give their model', ['81920, NVIDIA A100-SXM4-80GB'], { model: 'A100-SXM4-80GB', vram: 80 }],
  [
    'mixed GPUs give only the least vram',
    ['24564, NVIDIA GeForce RTX 4090', '15360, Tesla T4'],
    { vram: 15 },
  ],
  ['a GPU with no memory of its own gives no vram', ['[N/A], NVIDIA GB10'], { model: 'GB10' }],
])('%s', async (_, cards, labels) => {
  const { finder, prints } = gpuHost();
  prints(cards.map((card, index) => row(index, 'ab'[index], { card, mig: '[N/A]' })));
  expect(describeHost('h', { rack: 'r1' }, SMALL, await finder.find()).labels).toEqual({
    runs: 'command',
    needsLogin: true,
    rack: 'r1',
    ...labels,
  });
});

test('a host without nvidia-smi has no GPUs, and says so once', async () => {
  const { finder, lines } = gpuHost({ hasDriver: false });
  expect([await finder.find(0), await finder.find(1e6)]).toEqual([[], []]);
  expect(lines).toEqual([expect.stringContaining('no nvidia-smi')]);
});

test.each([
  ['gives up at it', [LOST_B], 255, [row(0, 'a'), row(2, 'c')]],
  ['complains of it among the others', [row(0, 'a'), LOST_B, row(2, 'c')], 0, []],
  ['has no values for it', [row(0, 'a'), row(1, 'b', { mig: '[GPU is lost]' }), row(2, 'c')], 0, []],
  ['leaves it out and renumbers the next', [row(0, 'a'), row(1, 'c')], 0, []],
])('a lost card is down until it is back, when nvidia-smi %s', async (_, rows, code, alone) => {
  const host = gpuHost();
  const { aMinuteLater } = await registered(host);
  host.prints(rows, code, alone);
  expect(await aMinuteLater()).toMatchObject({ items: { gpu: ['0', '2'] }, labels: { gpusDown: '1' } });
  expect(host.lines).toEqual([expect.stringContaining('GPU 1 (GPU-b) does not answer')]);
  host.prints(THREE);
  const mended = await aMinuteLater();
  expect([mended.items.gpu, mended.labels.gpusDown]).toEqual([['0', '1', '2'], undefined]);
});

test('names outlast the agent, and a new card takes the name of the one that it replaces', async () => {
  const { finder, prints, restart } = gpuHost();
  const names = async () =>
    (await restart().find()).map(({ name, uuid, state }) => `${name} ${uuid} ${state}`);
  prints([row(0, 'b'), row(1, 'c')]);
  await finder.find();
  prints([row(0, 'a'), row(1, 'c')]);
  expect(await names()).toEqual(['0 GPU-b lost', '1 GPU-c working', '2 GPU-a working']);
  prints([row(0, 'a'), row(1, 'b', { uuid: 'new' }), row(2, 'c')]);
  expect(await names()).toEqual(['0 GPU-new working', '1 GPU-c working', '2 GPU-a working']);
});

test('a card in MIG mode is not offered, and jobs on the others get UUIDs', async () => {
  const { finder, prints, lines } = gpuHost();
  prints([row(0, 'a', { mig: 'Enabled' }), row(1, 'b')]);
  const gpus = await finder.find();
  expect(describeHost('h', {}, SMALL, gpus)).toMatchObject({
    items: { gpu: ['1'] },
    labels: { gpusInMig: '0' },
  });
  expect(lines).toEqual([expect.stringContaining('MIG mode')]);
  expect(cudaDevices(gpus.slice(1), gpus, false)).toEqual(['GPU-b']);
});

test('CUDA is given the host’s indexes, or under confinement counts from 0', async () => {
  const { finder, prints } = gpuHost();
  prints(THREE);
  const gpus = await finder.find();
  expect(cudaDevices(gpus.slice(1), gpus, false)).toEqual(['1', '2']);
  expect(cudaDevices(gpus.slice(1), gpus, true)).toEqual(['0', '1']);
});

const MISMATCH = ['Failed to initialize NVML: Driver/library version mismatch'];

test.each([
  ['fails', ({ prints }) => prints(MISMATCH, 18), 'version mismatch'],
  ['prints something else', ({ prints }) => prints(['No devices were found']), 'No devices'],
  ['is removed', ({ program }) => rmSync(program), 'not on the PATH'],
])('the calendar keeps the GPUs when nvidia-smi %s', async (_, spoil, complaint) => {
  const host = gpuHost();
  const { driver, aMinuteLater } = await registered(host);
  spoil(host);
  expect(await aMinuteLater()).toMatchObject({ status: 'up', items: { gpu: ['0', '1', '2'] } });
  expect(driver.lines.at(-1)).toContain(complaint);
});

test('while nvidia-smi fails, a new agent trusts the minors of this boot, and of no other', async () => {
  const { folder, finder, prints, restart } = gpuHost();
  prints(THREE);
  const gpus = await finder.find();
  prints(MISMATCH, 18);
  expect(await restart().known()).toEqual(gpus);
  const file = join(folder, 'gpus.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), boot: 'an earlier one' }));
  expect(await restart().known()).toEqual([]);
});
