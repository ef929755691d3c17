import { expect, test } from 'vitest';
import { numbered } from './inputs.ts';
import { faultOf } from './target.ts';
import { TARGETS } from './targets/index.ts';

const LONG = 'x'.repeat(4000);
const NODE = 'apiVersion: v1\nkind: Node\nmetadata: {name: n, labels: {nvidia.com/gpu.memory: "1e999"}}\n';
const TOO_LARGE = /written out, the file is over 16 MiB/;

const parserOf = (name: string) => TARGETS.find((target) => target.name.startsWith(name))!;
const extreme = (name: string, title: string, characters: number) =>
  parserOf(name).extremes![title]!(characters);

// Inputs that once gave a stray error, an endless message, an infinite value, or no answer for minutes.
test.each([
  ['selectors', 'a long bound', `a>${LONG}`, /not "x+…"$/],
  ['amounts of cpu', 'a padded negative', `-1${' '.repeat(4000)}`, /is negative/],
  ['durations', 'a long word', LONG, /^"x+…" is not a duration/],
  ['time zones', 'a long word', LONG, /^"x+…" is not a time zone/],
  ['instants', 'a time before the year 0', '0000-01-01T02:00+15:00', /outside the years/],
  ['instants', 'a time after 9999', '9999-12-31T23:00-05:00', /outside the years/],
  ['typed times', 'a day that begins before the year 0', '0000-01-01', /outside the years/],
  [
    'recurrence',
    'an endless list',
    `FREQ=DAILY;COUNT=1;BYHOUR=${'1,'.repeat(3000)}1`,
    /at most 4096 characters/,
  ],
  ['Kubernetes quantities', 'a huge exponent', '91e999', /too large/],
  ['Kubernetes quantities', 'a long run of digits', `${'0'.repeat(1e6)}!`, /not a Kubernetes quantity/],
  ['host ranges', 'more names than a number holds', '[1-9]'.repeat(400), /makes far too many names/],
  ['host ranges', 'many long names', `n[1-20000]${'[1]'.repeat(3000)}`, /a name of over 253 characters/],
  ['NUMA cells', 'huge ranges', `${'0-99999,'.repeat(16_000)}0:1Gi`, /at most 4096 CPUs/],
  ['--reserve', 'a long quoted gap', `a="${' '.repeat(100_000)}"`, /at most 16384 characters/],
  ['CSV', 'a line of quotes', `${'"'.repeat(7001)}a\nname,cpu\n"\n`, /does not look like CSV/],
  [
    'CSV',
    'an overflow in a cell',
    'name\tnuma\nn\t[{"cpus": [1e999]}]',
    /0\.cpus\.0: the number is too large/,
  ],
  [
    'JSON',
    'too many keys, before it reads any',
    `{"a": {${numbered((index) => `"${index}":1e999`, 1.5e6, ',')}}}`,
    /at most 100000 rows/,
  ],
  ['JSON', 'an overflow', '[{"name": "n", "vram": 1e999}]', /a number is too large/],
  [
    'JSON',
    'many keys under a long one',
    extreme('JSON', 'many keys under a long one', 100_000),
    /very long key/,
  ],
  [
    'JSON',
    'a sparse table',
    `[{${numbered((index) => `"${index}":1`, 1800, ',')}}${',{}'.repeat(30_000)}]`,
    /at most 5120000 cells/,
  ],
  [
    'traces of jobs',
    'nothing but bad lines',
    '1 1\n'.repeat(20_000),
    /line 10000: there are too many problems/,
  ],
  [
    'Slurm',
    'many settings of many nodes',
    extreme('Slurm', 'many settings of many nodes', 60_000),
    TOO_LARGE,
  ],
  [
    'Slurm',
    'long defaults of many lines',
    extreme('Slurm', 'long defaults of many lines', 60_000),
    TOO_LARGE,
  ],
  ['Slurm', 'long names of partitions', extreme('Slurm', 'long names of partitions', 60_000), TOO_LARGE],
  ['Kubernetes inventories', 'a node with no status', NODE, /status: it is missing/],
  ['Kubernetes inventories', 'an alias of itself', `${NODE}x: &a [*a, ${LONG}]`, TOO_LARGE],
  ['Kubernetes inventories', 'a long unknown alias', `${NODE}x: *${LONG}`, /unidentified alias/],
])('the parser of %s refuses %s', (name, _, text, message) => {
  const { parse } = parserOf(name);
  const fault = faultOf(() => {
    expect(() => parse(text)).toThrow(message);
    return parse(text);
  }, text);
  expect(fault).toBeUndefined();
});

test.each([
  [
    'traces of jobs',
    'a long header',
    extreme('traces of jobs', 'a long header', 65_000),
    { items: [{ submit: 1 }] },
  ],
  [
    'Slurm',
    'many U+2028 in a line',
    `NodeName=n\n${'\u2028'.repeat(300_000)}x`,
    { entries: [{ name: 'n' }] },
  ],
  [
    'Kubernetes inventories',
    'a GPU of endless memory',
    `${NODE}status: {capacity: {cpu: 1}}`,
    { entries: [expect.objectContaining({ labels: {} })] },
  ],
])('the parser of %s reads %s', (name, _, text, value) => {
  expect(parserOf(name).parse(text)).toMatchObject(value);
});
