// Each file in fixtures/ is a small likeness of a real one that was misread or refused.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { totalsOf } from '../../src/importers/entry.ts';
import { planImport } from '../../src/importers/plan.ts';
import { describeProblem } from '../../src/importers/problems.ts';
import { GIB, mapped, providersIn, read, refusalOf } from './support.ts';

const file = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const warningsOf = (text, options?) => read(text, options).report.warnings.map(describeProblem).join('\n');
const suggestionsOf = (text) => refusalOf(text).problems.flatMap(({ suggestion }) => suggestion?.value ?? []);
const MARKS = mapped('#=gpu', 'Mem=label');

test.each([
  ['slurm.conf', 'gpu01 gpu02', { cpu: 128, memory: 1000 * GIB, gpu: 8 }],
  ['hypervisor-list.txt', 'compute-a compute-b', { cpu: 128, memory: 512 * GIB }],
  ['gpu-capacity.csv', 'n1 n2', { cpu: 256, gpu: 9 }],
  ['gpu-times.md', 'ash elm', { cpu: 24, memory: 96e9, gpu: 4 }],
  ['sinfo.txt', 'n1 n2', { cpu: 64, memory: 375 * GIB, gpu: 4 }],
  ['scontrol.json', 'n1', { cpu: 64, memory: 250 * GIB, gpu: 4 }],
  ['markdown-marks.md', 'g-01 g-02', { cpu: 128, memory: 2048e9, gpu: 8 }, MARKS],
  ['markdown-page.md', 'g1 g2', { cpu: 128, memory: 1024e9 }],
])('%s gives %s', (name, names, resources, options?) => {
  const { entries, report } = read(file(name), options);
  expect(entries.map((entry) => entry.name).join(' ')).toBe(names);
  expect(totalsOf(entries).resources).toEqual(resources);
  if (name !== 'hypervisor-list.txt') expect(report.warnings).toEqual([]);
});

test('models, statuses and skipped text come along', () => {
  expect(providersIn(file('gpu-times.md')).map(({ labels }) => labels)).toEqual([
    { model: 'Titan X 12GB' },
    {},
  ]);
  expect(providersIn(file('sinfo.txt')).map(({ status }) => status)).toEqual(['up', 'down']);
  expect(providersIn(file('scontrol.json'))).toMatchObject([{ status: 'draining' }]);
  expect(read(file('markdown-marks.md'), MARKS).report.skipped).toEqual([
    { place: 'row 3', reason: 'heading', text: 'GPU nodes' },
  ]);
  expect(read(file('markdown-page.md')).report.skipped).toEqual([
    { place: 'row 1', reason: 'outside the table', text: '# Our nodes' },
    { place: 'row 8', reason: 'outside the table', text: '## Asking for one' },
  ]);
  expect(warningsOf(file('k8s-no-conditions.yaml'))).toMatch(
    /class of its own.*\n.*"n1" is down, because .* no Ready condition/,
  );
});

test('Markdown’s links and code marks are dropped, and rows keep their numbers', () => {
  const page = `${'Prose.\n'.repeat(60)}\nHost | CPUs\n--- | ---\n[n1](n1.md) | \`8\`<sup>1</sup>\n`;
  expect(providersIn(page)).toMatchObject([{ name: 'n1', resources: { cpu: 8 } }]);
  expect(refusalOf(`${page}n2 | x`).message).toMatch(/^row 65, column "CPUs"/);
  expect(refusalOf(`${page}\n|Host|GPUs|\n|-|-|\n|g1|2|`).message).toMatch(/another table starts in row 66/);
});

test('sinfo’s rows for one node join, and its short states are understood', () => {
  const listing =
    'NODELIST NODES PARTITION STATE CPUS MEMORY WEIGHT\nn[1-2] 2 main* drng 8 1024 1\nn2 1 long drng 8 1024 1';
  expect(providersIn(listing)).toMatchObject([
    { name: 'n1', status: 'draining', labels: { 'partition.main': true, weight: '1' } },
    { name: 'n2', resources: { memory: GIB }, labels: { 'partition.main': true, 'partition.long': true } },
  ]);
  expect(warningsOf(listing)).toContain('no GRES column');
});

test.each([
  [file('gres.conf'), /gres\.conf.*import slurm\.conf/],
  ['AutoDetect=nvml\nName=gpu File=/dev/nvidia0', /gres\.conf/],
  [file('ansible.ini'), /Ansible inventory.*name,cpu,memory,gpu/],
  ['all:\n  hosts:\n    c1:\n', /Ansible inventory/],
  [file('kubectl-wide.txt'), /kubectl get nodes -o json/],
  ['NAME CPU(cores) CPU% MEMORY(bytes) MEMORY%\nn1 250m 3% 900Mi 5%', /kubectl top/],
  [
    'PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nmain* up infinite 2 idle n[1-2]',
    /sinfo.*scontrol show nodes/,
  ],
  ['NODELIST CPUS MEMORY GRES\nn[1-2] 32+ 192000+ (null)', /sinfo.*scontrol show nodes/],
  [file('sacct-steps.txt'), /leasehold replay/],
  ['n1\n     state = free\n     np = 8\n', /pbsnodes/],
  ['hosts:\n  - name: n1\n    cpu: 8\n', /YAML/],
])('another format is named, with the way forward: %#', (text, message) => {
  expect(refusalOf(text).problems).toEqual([{ message: expect.stringMatching(message) }]);
});

describe('GPUs with their model', () => {
  const gpusIn = (cell) => providersIn(`name\tGPUs\nn1\t${cell}`)[0];
  test.each([
    ['8 × H100', 8, 'H100'],
    ['2x 2080 Ti', 2, '2080 Ti'],
    ['A100 x4', 4, 'A100'],
    ['4 Tesla V100', 4, 'Tesla V100'],
    ['A40 (2)', 2, 'A40'],
    ['gpu:a100:4', 4, 'a100'],
    ['2x A100 + 1x T4', 3, 'A100+T4'],
  ])('%s', (cell, gpu, model) => {
    expect(gpusIn(cell)).toMatchObject({ resources: { gpu }, labels: { model } });
  });

  test.each(['Titan X 12', '8 GB', '2x A100 1x T4', '4x A100 or H100', '2 x 4', 'A100 (80)'])(
    '%s is unclear',
    (cell) => {
      expect(() => gpusIn(cell)).toThrow('is not an amount of gpu');
    },
  );

  test('a column of models gives the label model, unless another does', () => {
    expect(providersIn('name,gpus,GPU type\nn1,2,T4')[0].labels).toEqual({ model: 'T4', gpu_type: 'T4' });
    expect(providersIn('name,model,GPU type\nn1,R740,T4')[0].labels).toEqual({
      model: 'R740',
      gpu_type: 'T4',
    });
  });
});

test.each([
  ['name,ram\nn1,64\nn2,512', ['ram=memory:GiB', 'ram=memory:GiB']],
  ['name,ram\nn1,2048\nn2,192000', ['ram=memory:MiB', 'ram=memory:MiB']],
  ['name,ram\nn1,263842732', ['ram=memory:KiB']],
  ['name,ram\nn1,4096', []],
  ['name,disk\nn1,2', []],
  ['name,cpus,cores\nn1,2,32', []],
  ['name,cpus,cores\nn1,32,32', ['cores=ignore']],
  ['name,cpu\nn1,8\nn2,many', []],
  ['name,cpu\nn1,Xeon', ['cpu=label']],
  ['name,gpu\nn1,A100', []],
  ['name,state\nn1,down\nn2,odd', []],
])('a hint is given only where it is safe: %j', (text, suggestions) => {
  expect(suggestionsOf(text)).toEqual(suggestions);
});

test.each([
  ['name,Kerne\nn1,64', /"Kerne": "64" looks like an amount/],
  ['name,cpu,Accelerators\nn1,8,4x A100', /"4x A100" looks like an amount/],
  ['name,ram (GiB)\nn1,192000', /"n1" has 187.5Ti memory/],
  ['name,cpu\nn1,32000', /"n1" has 32000 cpu/],
  ['name,cpu,model\nn1,8,A100', /"n1" has a GPU model, but .* no GPUs/],
  ['id,box,cpu\n1,a,8\n2,b,8', /look like row numbers/],
  ['name,memory_mb\nn1,262144', /multiple of 1,024/],
  ['name,cpu\nnode01-node04,8', /read as one host; if it is a range, write node\[01-04\]/],
  ['name,cpu\nn01-08,8', /write n\[01-08\]/],
  ['name,cpu\nLogin,\nn1,8', /"Login" has no resources/],
  ['NodeName=n[1-2] Gres=gpu:4', /no CPUs for "n1" and 1 more/],
])('what is unlikely is questioned: %j', (text, warning) => {
  expect(warningsOf(text)).toMatch(warning);
});

test('what is usual, or was mapped by hand, is not questioned', () => {
  expect(
    warningsOf('name,cpu,rack,model,vram\nr1-02,8,1,R740,80\nr1-03,8,1,R740,80', mapped('vram=label')),
  ).toBe('');
});

test.each(['n01 to n04', 'n01–04', 'n{01..04}', 'n[01:04]'])('the range %s is shown in brackets', (name) => {
  expect(refusalOf(`name,cpu\n${name},8`).message).toContain('write a range as n[01-04]');
});

test('a name in another case stands for the stored provider', () => {
  const { plan, items } = planImport(read('name,cpu\nGPU01,16').entries, providersIn('name,cpu\ngpu01,8'));
  expect(plan).toMatchObject({ created: [], unlisted: [], respelled: [{ name: 'GPU01', stored: 'gpu01' }] });
  expect(items).toMatchObject([{ name: 'gpu01', resources: { cpu: 16 } }]);
});

test('the nodes of one line share their fields, and too many features are refused before they multiply', () => {
  const conf = (features) =>
    `NodeName=n[1-20000] CPUs=8 Features=${features}\nNodeSet=s Feature=a\nPartitionName=p Nodes=s`;
  const { entries } = read(conf(Array(400).fill('a')));
  expect([entries.length, new Set(entries.map(({ labels }) => labels)).size]).toEqual([20_000, 1]);
  const letters = Array.from({ length: 400 }, (_, index) => String.fromCodePoint(0x4e00 + index));
  expect(refusalOf(conf(letters)).message).toBe('line 1: a line has at most 256 features; remove some');
});
