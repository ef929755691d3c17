import { describe, expect, test } from 'vitest';
import { GIB, mapped, providersIn, refusalOf } from './support.ts';

describe('a header and a cell make an amount', () => {
  test.each([
    ['CPUs', '8', { cpu: 8 }],
    ['# of Cores', '8 cores', { cpu: 8 }],
    ['cpu_milli', '32,000', { cpu: 32 }],
    ['vCPU count', '500m', { cpu: 0.5 }],
    ['memory_mib', '262144', { memory: 256 * GIB }],
    ['memory_mib', '262.144', { memory: 256 * GIB }],
    ['RAM_GB', '512', { memory: 512e9 }],
    ['Total memory [GiB]', '1 TiB', { memory: 1024 * GIB }],
    ['memory', '512 GB', { memory: 512e9 }],
    ['mem', '1,5 To', { memory: 1.5e12 }],
    ['memory', String(64 * GIB), { memory: 64 * GIB }],
    ['Disk in TB', "1'200.5", { disk: 1200.5e12 }],
    ['storage_bytes', '2E+12', { storage: 2e12 }],
    ['GPUs', 'n/a', {}],
    ['num_gpus', '0', {}],
    ['resources.fpga', '2', { fpga: 2 }],
  ])('%s: %s', (header, cell, resources) => {
    expect(providersIn(`name;${header}\nn1;${cell}`)[0].resources).toEqual(resources);
  });
});

describe('other columns are labels', () => {
  test.each([
    [
      'under keys that a selector can name',
      'node,GPU Model,VRAM (GB)\nn1,A100,080',
      { gpu_model: 'A100', model: 'A100', vram_gb: '080' },
    ],
    ['when sn stands beside a host name', 'sn,hostname\nX17,n1', { sn: 'X17' }],
    [
      'when CPU holds a model beside the cores',
      'host,CPU,Cores\nn1,Xeon 6130,32',
      { cpu_model: 'Xeon 6130' },
    ],
    ['with decimal commas as points', 'host;GHz\nn1;2,4', { ghz: '2.4' }],
    [
      'whatever their names',
      'name,__proto__,constructor\nn1,a,b',
      JSON.parse('{"__proto__":"a","constructor":"b"}'),
    ],
    [
      'with their JSON types',
      '[{"name":"n1","labels":{"Vram":80,"ib":true},"tags":["a","b"]}]',
      { Vram: 80, ib: true, tags: 'a,b' },
    ],
  ])('%s', (_, file, labels) => {
    expect(providersIn(file)[0].labels).toEqual(labels);
  });
});

test('kind, status and the gaps have columns', () => {
  const file = 'Name,Kind,State,Cleaning time (min),reclaimMargin\nceph,POOL,Drained,90,30 sec';
  expect(providersIn(file)).toMatchObject([
    { kind: 'pool', status: 'draining', cleaningTime: 'PT1H30M', reclaimMargin: 'PT30S' },
  ]);
});

test('a range makes a provider of each name, even when its commas have no quotes', () => {
  expect(providersIn('name,gpu\ng[1-2,7],4').map(({ name, resources }) => [name, resources.gpu])).toEqual([
    ['g1', 4],
    ['g2', 4],
    ['g7', 4],
  ]);
});

test('columns mapped by hand come before guesses', () => {
  const options = mapped(
    'box=name',
    'RAM=memory:GiB',
    'threads=cpu',
    'Where=label:rack',
    '6=ignore',
    'cards=fpga',
  );
  const [provider] = providersIn('Box,RAM,Threads,Cores,Where,Notes,Cards\nn1,64,16,8,r1,old,2', options);
  expect(provider.resources).toEqual({ memory: 64 * GIB, cpu: 16, fpga: 2 });
  expect(provider.labels).toEqual({ cores: '8', rack: 'r1' });
});

test.each([
  ['.', 1024e9],
  [',', 1.024e9],
])('the decimal mark "%s" settles 1,024', (decimalMark, memory) => {
  expect(providersIn('name;ram_gb\nn1;1,024', { decimalMark })[0].resources).toEqual({ memory });
});

describe('a problem names its row and column', () => {
  test.each([
    ['memory with no unit', 'Title\n\nname,Memory\nn1,64', /^row 4, column "Memory": 64 has no unit/],
    ['memory that may be in KiB', 'name,mem\nn1,263842732', /has no unit/],
    ['a repeated name', 'name\nn[1-3]\nN2', /^row 3, column "name": "N2" is already in row 2/],
    ['a missing name', 'name,cpu\nn1,8\n,8', /^row 3, column "name": the name is missing/],
    [
      'a name that the API refuses',
      'name,cpu\nrack one,8',
      /^row 2, column "name": "rack one" cannot be a name/,
    ],
    ['two columns for one class', 'name,cpus,cores\nn1,2,32', /^row 1, column "cores": both this and "cpus"/],
    ['two columns for the name', 'host,node\na,b', /^row 1, column "node": both this and "host"/],
    ['values under no header', 'name,,cpu\nn1,x,8', /^row 1, column "2": it has values but no name/],
    ['a number with two readings', 'name;ram_gb\nn1;1,024', /"1,024" is 1024 with a decimal point and 1.024/],
    ['a negative amount', 'name,cpu\nn1,-8', /^row 2, column "cpu": -8 is negative/],
    ['words for an amount', 'name,gpu\nn1,some A100', /"some A100" is not an amount of gpu/],
    ['a list for an amount', '[{"name":"n1","gpus":[0,1]}]', /^item 1, column "gpus": "\[0,1\]" is not/],
    ['an unknown status', 'name,state\nn1,Texas', /"Texas" is none of up, draining, down/],
    ['a time with no unit', 'name,cleaning\nn1,5', /5 has no unit/],
    [
      'a row below a cell of two lines',
      'name,note,cpu\nn1,"a\nb",1\nn2,,x',
      /^row 3 \(line 4\), column "cpu"/,
    ],
    ['a huge range', 'name\nn[1-999999999]', /^row 2, column "name": .* makes 999999999 names/],
    ['ranges that add up', 'name\na[1-15000]\nb[1-15000]', /^row 3: one import has at most 20000/],
  ])('%s', (_, file, message) => {
    expect(refusalOf(file).message).toMatch(message);
  });
});

test.each([
  ['nope=name', /no such column.*"name", "ram"/],
  ['ram=memory:furlongs', /"furlongs" is not a unit/],
  ['ram=hosts', /cannot read it as "hosts"/],
])('the mapping %s is refused', (pair, message) => {
  expect(refusalOf('name,ram\nn1,64', mapped(pair)).message).toMatch(message);
});

test('one bad column does not hide the problems of another', () => {
  const rows = Array.from({ length: 100 }, (_, index) => `n${index},64,8`);
  const { problems, count } = refusalOf(['name,ram,cpu', ...rows, 'last,1Gi,many'].join('\n'));
  expect(count).toBe(101);
  expect(problems[0].suggestion).toEqual({ option: 'map', value: 'ram=memory:GiB' });
  expect(problems.at(-1)).toMatchObject({ place: 'row 102', column: 'cpu' });
});
