import fc from 'fast-check';
import { IMPORT_BOUNDS } from '../../../src/importers/bounds.ts';
import { readInventory } from '../../../src/importers/inventory/read-inventory.ts';
import { Supply } from '../../../src/replay/traces/supply.ts';
import { readJobs, readLeases } from '../../../src/replay/traces/workload.ts';
import { digits, joined, listOf, numbered, numeral, oneOf, repeated } from '../inputs.ts';
import type { Target } from '../target.ts';
import { duration, instant } from './times.ts';
import { amount, hostList } from './values.ts';

const TRACE_OPTIONS = {
  timeZone: 'Europe/Paris',
  supply: new Supply([{ name: 'h', resources: { cpu: 1, gpu: 1, memory: 1 }, labels: { model: 'A100' } }]),
};

export const INVENTORY = {
  parse: (text: string) => readInventory(Buffer.from(text)),
  mostCharacters: IMPORT_BOUNDS.fileBytes,
};

type Columns = Record<string, fc.Arbitrary<string>>;

/** A few rows, each with the required columns and the same choice of the others. */
function rowsOf(required: Columns, optional: Columns) {
  return fc
    .subarray(Object.entries(optional), { maxLength: 2 })
    .chain((chosen) =>
      fc.array(fc.record({ ...required, ...Object.fromEntries(chosen) }), { minLength: 1, maxLength: 3 }),
    );
}

function delimited(rows: ReturnType<typeof rowsOf>) {
  return fc
    .tuple(rows, oneOf(',', ';', '\t', '|', ' '), oneOf('', '', '# Title\n', '\ufeff'))
    .map(([records, separator, top]) => {
      const cell = (text: string) => (/[,; "]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      const lines = [Object.keys(records[0]!), ...records.map(Object.values)];
      return top + lines.map((cells) => cells.map(cell).join(separator)).join('\r\n');
    });
}

const providers = rowsOf(
  { name: fc.oneof(joined('n', digits(0, 999)), joined('n', hostList)) },
  {
    cpu: amount,
    'Memory (GiB)': amount,
    'resources.__proto__': numeral,
    'labels.vram': numeral,
    status: oneOf('up', 'drain', 'asleep', ''),
    cleaningTime: duration,
    'items.gpu': oneOf('a,b', '[0, 1e999]', '[[]]', '-'),
    numa: joined('[{"cpus": [', numeral, '], "memory": "', amount, '"}]'),
    attachedTo: oneOf('rack=r1', 'a in ('),
  },
);

/** Cells that look like JSON are written as JSON, at whatever size. */
function asJson(record: Record<string, string>) {
  const literal = (text: string) =>
    /^(?:\[.*\]|[1-9]\d*(?:e\d+)?)$/.test(text) ? text : JSON.stringify(text);
  return `{${Object.entries(record).map(([key, text]) => `"${key}": ${literal(text)}`)}}`;
}

const time = fc.oneof(numeral, instant, digits(0, 9999));
const length = fc.oneof(numeral, duration, oneOf('1-12:00:00', 'UNLIMITED'));
const fields = listOf(
  fc
    .array(fc.oneof(digits(-1, 99), digits(1, 9), numeral), { minLength: 5, maxLength: 18 })
    .map((each) => each.join(' ')),
  '\n',
  2,
);
const TABLE_WORDS = [';', '""', '",', '\r', '#', '|', '[1', ']', '_', '1,', 'x\n', '"\n'];
const wide = (row: string) => (size: number) =>
  numbered((index) => `${row.replace('#', `${index}`)}\n`, size);

export const TABLES: Target[] = [
  {
    ...INVENTORY,
    name: 'CSV and TSV inventories',
    samples: [
      'name,cpu,Memory (GiB),rack,items.gpu,cleaningTime\n"gpu[01-02]",8,"1,024",r1,"a,b",5m\nn1,0.5,64,,,\n',
      'sep=;\nHost;Cores;RAM\n;cores;GB\nn1;2,5;16\nTotal;2,5;16\n',
      '# Lab\nhostname\tgpus\tstatus\nn1\t8\tup\n',
    ],
    words: [...TABLE_WORDS, '[1-9]', '\x1b[', 'name,'],
    grammar: delimited(providers),
    extremes: {
      'plain rows': (size) => `name,cpu,note\n${wide(`n#,8,${'x'.repeat(830)}`)(size)}`,
      'the most cells': (size) =>
        `name,${numbered((index) => `c${index}`, 500, ',')}\n${wide(`n#${',1234567'.repeat(110)}`)(size)}`,
      'short rows under a wide header': (size) =>
        `name,cpu${','.repeat(254)}\n${wide('n#,1')(Math.min(size, 800_000))}`,
      'lines of separators': (size) => `name,cpu\n${wide(','.repeat(65_000))(size)}`,
      'as many separators as may be read': (size) =>
        `name,cpu\n${wide(','.repeat(65_000))(Math.min(size, 5_000_000))}`,
      'many Markdown tables': (size) => wide(`|name|cpu|\n|-|-|\n|n#|${'['.repeat(800)}|\n`)(size),
      'a Markdown table of separators': (size) => `|name|cpu|\n|-|-|\n${wide('|'.repeat(65_000))(size)}`,
      'lines of open ranges': (size) =>
        `name,cpu\n${wide(`${'x'.repeat(30_000)}${repeated(`[1${',1'.repeat(499)}`, 35_000)}`)(size)}`,
      'long lists of names': (size) => `name\tcpu\n${wide(`${','.repeat(9990)}[\t1`)(size)}`,
      'quotes that never close': (size) => `name,cpu\n"${wide(`${repeated('a,', 4000)}""`)(size)}`,
      'many items': (size) => `name\titems.gpu\n${wide(`n#\t${repeated('a,', 65_000)}a`)(size)}`,
    },
  },
  {
    ...INVENTORY,
    name: 'JSON inventories',
    samples: [
      '[{"name": "n[1-2]", "resources": {"cpu": 8, "memory": "64Gi"}, "labels": {"vram": 40}, "items": {"gpu": ["a"]}}]',
      '{"hosts": {"n1": {"cpu": 8, "numa": [{"cpus": [0, 1], "memory": "1Gi"}]}}}',
      '{"name": "n1", "cpu": 1.5}\n{"name": "n2", "cpu": 2}\n',
    ],
    words: [']', '}', ':', '{},', '{}\n', '{"a":', '"a",', '1,', '\\"', 'null', '//'],
    grammar: fc.oneof(
      providers.map((records) => `[${records.map(asJson)}]`),
      providers.map((records) => records.map(asJson).join('\n')),
      fc.json({ maxDepth: 3 }),
    ),
    extremes: {
      nested: (size) => '['.repeat(size >> 1) + ']'.repeat(size >> 1),
      'nested in a cell': (size) =>
        `[{"name": "n", "numa": "${'['.repeat(size >> 2)}${']'.repeat(size >> 2)}"}]`,
      'many keys': (size) => `[{${numbered((index) => `"k${index}":1`, size - 20, ',')}}]`,
      'many keys under a long one': (size) =>
        `[{"${'k'.repeat(size >> 1)}": {${numbered((index) => `"${index}":1`, size >> 2, ',')}}}]`,
      'many records by name': (size) => `{${numbered((index) => `"n${index}":{"a":1}`, size - 30, ',')}}`,
      'many bad items': (size) => `[{"name": "n", "items": {"gpu": [${repeated('{},', size - 50)}{}]}}]`,
    },
  },
  {
    name: 'traces of jobs',
    parse: (text) => readJobs(Buffer.from(text), TRACE_OPTIONS, 'cores'),
    samples: [
      '; SWF\n1 0 5 3600 4 -1 -1 4 7200 -1 1 1 2\n',
      'Submit Time,Elapsed (s),nodes,cores,account\n2027-03-01 09:00:00,1-12:00:00,2,16,a\n',
      'JobID|Start|End|gpus|ReqMem|where|AllocTRES\n1|0|5|2x A100|4Gn|rack=r1|cpu=8,gres/gpu:a100=2,mem=4G\n',
    ],
    words: [...TABLE_WORDS, '1 ', ':', ' UTC'],
    grammar: fc.oneof(
      fields,
      delimited(
        rowsOf(
          { submit: time, runtime: length, nodes: numeral },
          { cores: numeral, walltime: length, end: time },
        ),
      ),
    ),
    mostCharacters: IMPORT_BOUNDS.fileBytes,
    extremes: {
      'plain lines': wide('# 0 5 3600 4 -1 -1 4 7200 -1 1 1 2 -1 -1 -1 -1 -1'),
      'bad lines': wide('1 1'),
      'nothing but line ends': (size) => `1 0 5 3600 4 -1 -1 4 7200${'\n'.repeat(size - 30)}`,
      'pipes in sacct’s names': (size) =>
        `JobID|JobName|Start|End|NNodes\n${wide(`#${'|'.repeat(60_000)}0|1|1`)(size)}`,
      'a long header': (size) => `submit,runtime,nodes,${'_'.repeat(Math.min(size, 65_000))}\n1,1,1,1\n`,
    },
  },
  {
    name: 'traces of leases',
    parse: (text) => readLeases(Buffer.from(text), TRACE_OPTIONS),
    samples: [
      '# LWF\n0 60 3600 1800 2\n',
      'created;start;end;hosts\n2027-03-01;2027/3/2 9:00+0100;2027-03-03T09:00Z;2\n',
    ],
    words: [...TABLE_WORDS, '1 ', ':', ' UTC'],
    grammar: fc.oneof(
      fields,
      delimited(rowsOf({ start: time, duration: length, hosts: numeral }, { end: time, deleted: time })),
    ),
    mostCharacters: IMPORT_BOUNDS.fileBytes,
    extremes: {
      'local times': (size) =>
        `start,duration,hosts\n${wide('2027-03-01 09:00,#,1')(Math.min(size, 2_400_000))}`,
    },
  },
];
