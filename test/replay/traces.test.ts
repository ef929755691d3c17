import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Supply } from '../../src/replay/traces/supply.ts';
import { readJobs, readLeases } from '../../src/replay/traces/workload.ts';
import { lwf, swf } from './harness.ts';

const MARCH = Date.UTC(2017, 2, 1) / 1000;
const supply = new Supply([
  { name: 'a', resources: { cpu: 1, gpu: 1, memory: 1, fpga: 1 }, labels: { model: 'NVIDIA-A100-SXM4' } },
  { name: 'b', resources: { gpu: 1 }, labels: { model: 'A10' } },
]);
const jobsIn = (text) => readJobs(Buffer.from(text), { timeZone: 'UTC', supply }, 'hosts').items;
const leasesIn = (text, timeZone = 'UTC') => readLeases(Buffer.from(text), { timeZone, supply }).items;

test('SWF is read with its comments, tabs and Windows line ends', () => {
  const line = swf({ submit: 7, run: 30, hosts: 4, requested: 60, group: 2 });
  expect(jobsIn(`\ufeff; Version: 2\r\n\r\n  ${line.replaceAll(' ', '\t')}`)).toEqual([
    { submit: 7, runSeconds: 30, requestedSeconds: 60, demand: { count: 4 }, project: 'group-2' },
  ]);
});

test('SWF with no request falls back on the processors that were allocated', () => {
  expect(jobsIn('1 0 -1 30 8 -1 -1 -1 -1')).toMatchObject([{ requestedSeconds: null, demand: { count: 8 } }]);
});

test.each([
  ['the Open Science Grid’s', `CpusProvisioned,JobDuration,JobStartDate\n2,3599.6,${MARCH}`],
  ['plain, with milliseconds', `submit,runtime,cores\n${MARCH}000,3600,2`],
  ['plain', 'Submit time,Run time (s),Cores\n2017-03-01 00:00,1h,2'],
  ['semicolons and decimal commas', 'submit;runtime;cpus\n2017-03-01T01:00:00+01:00;3600,25;2'],
  ['Slurm’s', 'Submit|Elapsed|NCPUS|NNodes|Timelimit\n2017-03-01T00:00:00|01:00:00|2|1|UNLIMITED'],
  ['with a unit', 'submit,runtime (min),cores\n2017-03-01,60,2'],
  ['start and end', 'Jobs of March\n\nstart,end,cores\n2017/3/1 0:00,2017/3/1 1:00,2'],
])('jobs are read under these headers: %s', (_, text) => {
  expect(jobsIn(text)).toMatchObject([
    {
      submit: MARCH,
      runSeconds: 3600,
      requestedSeconds: null,
      demand: { count: 1, resources: { cpu: 2000 } },
    },
  ]);
});

test('a lease’s times without a zone are in the one that is given', () => {
  expect(leasesIn('start,duration,hosts\n2017-03-01 01:00,2h,3', 'Europe/Paris')).toMatchObject([
    { submit: MARCH, start: MARCH, end: MARCH + 7200, reservations: [{ count: 3 }], releasedAt: null },
  ]);
});

test.each([
  [jobsIn, `${swf({ run: 1 })}2 0 -1 soon 1 -1 -1 1 60`, 'line 2: field 4, the run time, is "soon"'],
  [
    jobsIn,
    'JobID|JobName|Start|End|NNodes|Comment\n1|a|b|0|1|1|',
    'row 2: a value holds a "|", and it is unclear which; save the output of "sacct -X -P',
  ],
  [jobsIn, 'JobID  Elapsed NNodes\n------ ------- ------\n1 00:00:01 1', 'fixed-width'],
  [jobsIn, '1 0 -1 30', 'line 1: field 8, the requested processors, is missing'],
  [jobsIn, lwf({ start: 0, duration: 5 }), 'line 1: field 9'],
  [jobsIn, 'submit,runtime,cores\n0,5,1\n0,5,many', 'row 3, column "cores": "many" is not a count'],
  [jobsIn, 'submit,cores\n0,1', 'no column gives how long a job ran; name one "runtime"'],
  [jobsIn, 'submit,runtime,cores\n0,"1,024",1', 'row 2, column "runtime": "1,024" can be read in two ways'],
  [leasesIn, lwf({ start: 5, duration: 0 }), 'line 1: field 3, the duration, is 0'],
  [leasesIn, swf({ run: 5 }), 'line 1: field 3'],
  [leasesIn, 'start,end,hosts\n01/02/2017,03/02/2017,1', 'give --date-order day-first'],
  [leasesIn, 'start,end,hosts\n2017-02-30,2017-03-05,1', 'row 2, column "start"'],
  [leasesIn, 'start,end,hosts\n2017-03-01,3600,1', 'row 2, column "end": the file mixes dates with seconds'],
  [leasesIn, 'start,end,hosts\n42702.06,42709.06,1', 'look like a spreadsheet’s day numbers'],
  [leasesIn, 'start,end,hosts,Hosts\n0,5,1,2', 'two columns are named "hosts"'],
])('a fault is named with its place: %#', (read, text, message) => {
  expect(() => read(text)).toThrow(message);
});

const traceIn = (text) => readJobs(Buffer.from(text), { timeZone: 'UTC', supply }, 'hosts');
const fixture = (name) => readFileSync(new URL(`../importers/fixtures/${name}`, import.meta.url));

test.each([
  [fixture('sacct-steps.txt'), [[3600, 7200]], { 'a step of a job': 2 }],
  [
    fixture('sacct-words.txt'),
    [
      [3600, null],
      [1800, null],
    ],
    { 'never ran': 2 },
  ],
  [
    fixture('sacct-pipe-in-name.txt'),
    [
      [3600, null],
      [1800, null],
    ],
    {},
  ],
  [
    'JobID|JobName|Start|End|NNodes|\n7_1|"a|b|0|5|1|\n7_1.0|x|0|5|1|\n8|c"|0|6|1|',
    [
      [5, null],
      [6, null],
    ],
    { 'a step of a job': 1 },
  ],
  [
    'JobID,submit,runtime,cores\n7.0,0,5,1\n7.1,0,6,1',
    [
      [5, null],
      [6, null],
    ],
    {},
  ],
  ['submit,runtime,nodes,cores\n0,5,1,8\n0,5,,8\n0,5,NaN,8', [[5, null]], { 'no size': 2 }],
])('each job counts once, and the rest is counted as skipped: %#', (text, lengths, skipped) => {
  const trace = traceIn(text);
  expect(trace.items.map(({ runSeconds, requestedSeconds }) => [runSeconds, requestedSeconds])).toEqual(
    lengths,
  );
  expect(Object.fromEntries(trace.skipped)).toEqual(skipped);
});

test.each([
  ['3/1/2017 1:30 PM', '3/13/2017'],
  ['3/1/17 13:30', '3/13/17 12:00:00 AM'],
  ['01/03/2017 13:30', '13/03/2017'],
  ['01.03.2017 13:30:00', '2017.03.13'],
  ['1-Mar-17 13:30', '13 March 2017'],
  ['Wednesday, March 1, 2017 1:30 pm', 'Mar 13, 2017'],
  ['2017-03-01 14:30:00+01', '2017-03-13 UTC'],
])('a spreadsheet’s dates are read: %s', (start, end) => {
  expect(leasesIn(`start;end;hosts\n${start};${end};1`)).toMatchObject([
    { start: MARCH + 13.5 * 3600, end: MARCH + 12 * 86_400 },
  ]);
});

test('local times on each side of a clock change have their own offsets', () => {
  const [lease] = leasesIn('start,end,hosts\n2017-03-26 01:00,2017-03-26 04:00,1', 'Europe/Paris');
  expect([lease.start, lease.end]).toEqual([MARCH + 25 * 86_400, MARCH + 25 * 86_400 + 7200]);
});

const GIB = 2 ** 30;
const A100 = 'model=NVIDIA-A100-SXM4';

test.each([
  ['gpus', '4', { count: 1, resources: { gpu: 4000 }, proportional: true }],
  ['GPUs', '0.5', { count: 1, resources: { gpu: 500 }, proportional: true }],
  ['gpu', '2x A100', { count: 1, resources: { gpu: 2000 }, proportional: true, where: A100 }],
  ['gres|cores', 'gpu:a10:1|4', { count: 1, resources: { gpu: 1000, cpu: 4000 }, where: 'model=A10' }],
  ['gpus|model|cores', '1|H100|1', { count: 1, resources: { gpu: 1000, cpu: 1000 }, where: 'model=H100' }],
  ['gpus|model|cores', '0|H100|1', { count: 1, resources: { cpu: 1000 } }],
  ['nodes|gpus|memory', '2|0|8G', { count: 2 }],
  ['nodes|where', '2|rack in (r1,r2)', { count: 2, where: 'rack in (r1,r2)' }],
  ['cores|Memory (GB)', '2|16', { count: 1, resources: { cpu: 2000, memory: 16 * GIB } }],
  ['NNodes|NCPUS|ReqMem', '2|8|1Gc', { count: 2, resources: { cpu: 4000, memory: 4 * GIB } }],
  ['NNodes|NCPUS|ReqMem', '2|8|1Gn', { count: 2, resources: { cpu: 4000, memory: GIB } }],
  ['resources', 'fpga=2, cpu=1', { count: 1, resources: { cpu: 1000, fpga: 2000 } }],
  [
    'AllocTRES',
    'billing=16,cpu=16,gres/gpu:a100=8,gres/gpu=8,mem=62.50G,node=2',
    { count: 2, resources: { cpu: 8000, gpu: 4000, memory: 31.25 * GIB }, where: A100 },
  ],
])('a job’s demand is read from %s: %s', (headers, cells, demand) => {
  expect(jobsIn(`JobID|submit|runtime|${headers}\n1|0|60|${cells}`)[0].demand).toEqual(demand);
});

test('what cannot be replayed is left out with a warning', () => {
  const { items, reading } = traceIn('submit,runtime,cores,memory,resources\n0,60,2,8192,tpu=1');
  expect(items[0].demand).toEqual({ count: 1, resources: { cpu: 2000 } });
  expect(reading.warnings.map(({ message }) => message).join()).toMatch(
    /memory with no unit.*"tpu", which no/,
  );
});

test.each([
  ['gpus', 'lots', 'row 2, column "gpus": "lots" is not an amount'],
  ['memory', 'big', 'row 2, column "memory": "big" is not a size'],
  ['resources', 'gpu', 'row 2, column "resources": "gpu" is not a class with an amount'],
  ['where', 'model in', 'row 2, column "where": expected "("'],
])('a bad %s is named with its place', (header, cell, message) => {
  expect(() => jobsIn(`submit,runtime,cores,${header}\n0,60,1,${cell}`)).toThrow(message);
});
