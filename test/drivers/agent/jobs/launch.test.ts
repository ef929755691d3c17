import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gpuNamesOf } from '../../../../src/drivers/agent/confinement/limits.ts';
import { PlainCgroups, ranOutOfMemory } from '../../../../src/drivers/agent/jobs/cgroups.ts';
import { readCheckpoint } from '../../../../src/drivers/agent/jobs/checkpoint.ts';
import { chooseCpus } from '../../../../src/drivers/agent/jobs/cpu-choice.ts';
import { SEGMENT_BYTES } from '../../../../src/drivers/agent/jobs/keeper.ts';
import { readOutput } from '../../../../src/drivers/agent/jobs/log-shipper.ts';
import { scriptOf } from '../../../../src/drivers/agent/jobs/script.ts';
import { isAlive, readProcess } from '../../../../src/drivers/agent/processes.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const TWO_CELLS = {
  cpus: [0, 1, 2, 3, 4, 5],
  memoryBytes: 0,
  cells: [
    [0, 1, 2],
    [3, 4, 5],
  ].map((cpus) => ({ cpus, memory: 0 })),
};
const lease = (want, ...cpus) => ({ lease: 'L', want, numa: [{ cpus }] });
const job = (cpu, fields = {}) => ({ resources: { cpu }, ...fields });

test.each([
  ['a part of a core is a core', job(0.5), [], [], [0]],
  ['a job keeps off a running lease', job(2), [lease('present', 0, 1, 3)], [], [4, 5]],
  ['it shares with a job rather than with a lease', job(1), [lease('present', 0, 1, 2, 3, 4)], [5], [5]],
  ['it avoids a lease to come', job(1), [lease('upcoming', 0)], [], [1]],
  ['it stays in one cell if it can', job(3), [], [0], [3, 4, 5]],
  ['it spans cells rather than share', job(3), [], [0, 3], [1, 2, 4]],
  ['inside a lease it takes that lease’s pins', job(1, { inside: 'L' }), [lease('present', 4, 5)], [4], [5]],
  [
    'with no cores asked for it gets all that are not leased',
    job(0),
    [lease('present', 0, 1)],
    [2],
    [2, 3, 4, 5],
  ],
])('%s', (_, grant, grants, taken, cpus) => {
  expect(chooseCpus(grant as never, grants as never, taken, TWO_CELLS)).toEqual(cpus);
});

test('a job is told its GPUs in PCI order and its place in its gang, whatever it sets itself', () => {
  const grant = {
    command: ['env'],
    env: { CUDA_DEVICE_ORDER: 'FASTEST_FIRST', LEASEHOLD_RANK: '0' },
    copy: 1,
    copies: ['a', 'b'],
    whole: true,
  } as never;
  const cudaDevices = gpuNamesOf(grant, {
    items: { gpu: ['0', '1', '2'] },
    downItems: { gpu: ['1'] },
  } as never);
  const account = { login: 'ada', uid: 1, gid: 1, home: '/none', shell: '/bin/sh' };
  const input = scriptOf(grant, { account, cudaDevices, gpuUuids: ['GPU-a', 'GPU-c'], checkpointFile: '' });
  expect(execFileSync('/bin/sh', ['-s'], { input, env: {} }).toString().split('\n')).toEqual(
    expect.arrayContaining([
      'CUDA_VISIBLE_DEVICES=0,2',
      'LEASEHOLD_GPUS=GPU-a,GPU-c',
      'CUDA_DEVICE_ORDER=PCI_BUS_ID',
      'LEASEHOLD_RANK=1',
      'LEASEHOLD_COPIES=2',
      'LEASEHOLD_HOSTS=a,b',
    ]),
  );
});

test.each([
  ['is not there', null, /^leasehold: the Python environment .* is not on this host;[^\n]*\n$/],
  ['links to a missing Python', '/no/python3', /^leasehold: .*bin.python links to a Python that[^\n]*\n$/],
  ['is whole', '/bin/sh', /^$/],
])('a job’s output says what it must of a Python environment that %s', (_, interpreter, output) => {
  const folder = join(scratchFolder(), 'my venv');
  if (interpreter) {
    mkdirSync(join(folder, 'bin'), { recursive: true });
    symlinkSync(interpreter, join(folder, 'bin/python'));
  }
  const grant = { command: ['true'], env: { VIRTUAL_ENV: folder }, copy: 0, provider: 'a' } as never;
  const account = { login: 'ada', uid: 1, gid: 1, home: '/none', shell: '/bin/sh' };
  const input = scriptOf(grant, { account, cudaDevices: [], gpuUuids: [], checkpointFile: '' });
  expect(execFileSync('/bin/sh', ['-s'], { input, env: {} }).toString()).toMatch(output);
});

test('in a folder laid out as cgroup v2, a job gets a group with its limit', async () => {
  const root = scratchFolder();
  writeFileSync(join(root, 'cgroup.controllers'), 'cpuset cpu io memory pids\n');
  const { cgroup, prefix } = await new PlainCgroups(() => {}, root).make('g1', 2 ** 30);
  const group = cgroup!;
  const pid = execFileSync(prefix[0]!, [...prefix.slice(1), 'sh', '-c', 'echo $$']).toString();
  const files = [
    '../../cgroup.subtree_control',
    '../cgroup.subtree_control',
    'memory.max',
    'memory.swap.max',
    'cgroup.procs',
  ];
  expect(files.map((file) => readFileSync(join(group, file), 'utf8'))).toEqual([
    '+memory',
    '+memory',
    '1073741824',
    '0',
    pid,
  ]);
  expect(await ranOutOfMemory(group)).toBe(false);
  writeFileSync(join(group, 'memory.events'), 'low 0\nhigh 0\nmax 9\noom 1\noom_kill 1\n');
  expect(await ranOutOfMemory(group)).toBe(true);
});

test('with no memory controller it makes nothing, and says so once', async () => {
  const [root, lines] = [scratchFolder(), [] as string[]];
  const cgroups = new PlainCgroups((_, line) => lines.push(line), root);
  for (const grant of ['g1', 'g2'])
    expect(await cgroups.make(grant, 1)).toEqual({ cgroup: null, prefix: [] });
  expect(lines).toEqual([expect.stringContaining('no memory limit')]);
  expect(existsSync(join(root, 'leasehold'))).toBe(false);
});

test('a later process with the same pid is another process', () => {
  const self = readProcess(process.pid)!;
  expect([self, { ...self, startTicks: self.startTicks - 1 }].map(isAlive)).toEqual([true, false]);
});

test('a checkpoint is short text in a plain file', async () => {
  const file = join(scratchFolder(), 'checkpoint');
  const read = (text) => {
    writeFileSync(file, text);
    return readCheckpoint(file);
  };
  for (const text of ['', '\n', 'a\0b', 'x'.repeat(4097)]) expect(await read(text)).toBeUndefined();
  expect(await read('/data/step 7\r\n')).toBe('/data/step 7');
  symlinkSync(file, `${file}.link`);
  expect(await readCheckpoint(`${file}.link`)).toBeUndefined();
});

test('output is read across segments and past dropped ones, with every byte in its place', async () => {
  const folder = scratchFolder();
  const bytes = Buffer.concat([Buffer.from('€a\0'), Buffer.from([0xff, 0xed, 0xa0, 0x80, 0xe2, 0x82])]);
  writeFileSync(
    join(folder, 'log.2'),
    Buffer.concat([Buffer.alloc(SEGMENT_BYTES - 1, 'x'), bytes.subarray(0, 1)]),
  );
  writeFileSync(join(folder, 'log.3'), bytes.subarray(1));
  expect((await readOutput(folder, 0, false)).offset).toBe(2 * SEGMENT_BYTES);
  expect((await readOutput(folder, 3 * SEGMENT_BYTES - 2, false)).text).toBe('x€a?????');
  expect((await readOutput(folder, 3 * SEGMENT_BYTES - 2, true)).text).toBe('x€a???????');
});
