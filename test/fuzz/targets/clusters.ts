import fc from 'fast-check';
import { digits, joined, listOf, numbered, numeral, oneOf, repeated } from '../inputs.ts';
import type { Target } from '../target.ts';
import { INVENTORY } from './tables.ts';
import { amount, hostList } from './values.ts';

const setting = fc.oneof(
  joined(oneOf('CPUs=', 'CPUTot=', 'RealMemory=', 'Sockets=', 'CoresPerSocket=', 'Boards='), numeral),
  joined(
    'Gres=',
    listOf(
      joined(oneOf('gpu', 'gpu:a100', 'disk', 'constructor'), ':', numeral, oneOf('', 'P', '(S:0-1)')),
      ',',
      2,
    ),
  ),
  oneOf('Features=ib,é,__proto__', 'Feature=-', 'State=DRAIN', 'State=idle*', 'Reason="a b"', '\\\n'),
);
const members = fc.oneof(hostList, oneOf('ALL', 'set', ''));
const statement = fc.oneof(
  {
    weight: 3,
    arbitrary: joined(
      'NodeName=',
      fc.oneof(joined('n', digits(0, 99)), hostList, oneOf('DEFAULT')),
      ' ',
      listOf(setting, ' '),
    ),
  },
  joined(oneOf('PartitionName=p Nodes=', 'NodeSet=set Feature=ib Nodes=', 'DownNodes='), members),
);

const node = fc.record({
  apiVersion: fc.constant('v1'),
  kind: fc.constant('Node'),
  metadata: fc.record({
    name: fc.oneof(joined('n', digits(0, 99)), hostList),
    labels: fc.dictionary(
      oneOf('nvidia.com/gpu.memory', 'kubernetes.io/arch', 'a/b', '__proto__', ''),
      numeral,
    ),
  }),
  status: fc.record({
    allocatable: fc.dictionary(oneOf('cpu', 'memory', 'nvidia.com/gpu', 'rdma/hca'), amount),
  }),
});

const LIST = 'apiVersion: v1\nkind: List\n';
const NODES = 'NodeName=n[1-20000]';
/** The most that one line holds. */
const line = (size: number) => Math.min(size, 65_000);
const lines = (count: number, text: string) =>
  Array.from({ length: count }, (_, index) => `${text.replace('#', `${index}`)}\n`).join('');

export const CLUSTERS: Target[] = [
  {
    ...INVENTORY,
    name: 'Slurm inventories',
    samples: [
      'GresTypes=gpu\nNodeName=DEFAULT CPUs=8\nNodeName=n[1-2] RealMemory=1024 \\\n Gres=gpu:a100:2 Features=ib # x\nNodeSet=s Feature=ib\nPartitionName=p Nodes=s\n',
      'NodeName=n1 Arch=x86_64\n   CPUAlloc=0 CPUTot=8\n   Gres=gpu:8(S:0-1)\n   State=IDLE Partitions=a,b Reason="x"\n',
    ],
    words: ['=', '= ', ' a=1', '\\\n', 'a\\\n', '#', ':', 'a,', 'x\n', 'NodeName=a\n', 'Include a\n'],
    grammar: listOf(statement, '\n'),
    extremes: {
      'many settings of many nodes': (size) =>
        `${NODES} ${numbered((index) => `k${index}=1`, line(size), ' ')}`,
      'many features of many nodes': (size) =>
        `${NODES} Features=${numbered((index) => `f${index}`, line(size), ',')}`,
      'one feature many times': (size) =>
        `${NODES} Features=${repeated('f,', line(size))}\nNodeSet=s Feature=g\n${lines(200, 'PartitionName=p# Nodes=s')}`,
      'short features in a set': () =>
        `${NODES} Features=${repeated('f,', 800)}\nNodeSet=s Feature=f\nPartitionName=p Nodes=s`,
      'the most features of many nodes': () =>
        `${NODES} Features=${numbered((index) => `f${index}`, 500, ',')}`,
      'sinfo’s ranges in many partitions': (size) =>
        `NODELIST PARTITION CPUS MEMORY\n${lines(Math.min(size >> 5, 90_000), 'n[1-20000] p# 1 1')}`,
      'defaults that grow': (size) =>
        numbered((index) => `NodeName=DEFAULT k${index}=1\n`, Math.min(size, 480_000)),
      'long defaults of many lines': (size) =>
        `NodeName=DEFAULT Gres=${repeated('gpu:1,', line(size))}\n${lines(Math.min(size >> 4, 19_000), 'NodeName=n#')}`,
      'every set in every partition': (size) => {
        const count = Math.min(size >> 6, 250);
        return `${NODES}\n${lines(count, 'NodeSet=s# Nodes=n[1-20000]')}${lines(count, 'PartitionName=p# Nodes=s[0-249]')}`;
      },
      'long names of partitions': (size) =>
        `${NODES}\n${lines(Math.min(size >> 10, 250), `PartitionName=${'p'.repeat(1000)}# Nodes=ALL`)}`,
      'many kinds of Gres': (size) =>
        `${NODES} Gres=fpga\nGresTypes=${numbered((index) => `g${index}`, line(size), ',')}`,
      'separators of lines within a line': (size) => `NodeName=n\n${repeated('\u2028', size / 3)}x`,
      'long lines': (size) => `NodeName=n\n${numbered(() => `${'a '.repeat(32_000)}\n`, size - 65_000)}`,
    },
  },
  {
    ...INVENTORY,
    name: 'Kubernetes inventories',
    samples: [
      `${LIST}items:\n- metadata:\n    name: n1\n    labels: {a/b: c, nvidia.com/gpu.memory: "40960"}\n  status:\n    allocatable: {cpu: 7910m, memory: 64Gi}\n`,
      '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}, "status": {"capacity": {"cpu": "8"}}}',
    ],
    words: ['- ', ': ', '? ', '&a ', '*a', '!!', '---\n', '{a: ', ']', '.inf', '|\n', '%', 'kind: ', '{},'],
    grammar: fc.oneof(
      node.map((each) => JSON.stringify(each)),
      fc.array(node, { maxLength: 3 }).map((items) => `${LIST}items: ${JSON.stringify(items)}`),
    ),
    extremes: {
      nested: (size) => `${LIST}items: ${'['.repeat(size >> 2)}${']'.repeat(size >> 2)}`,
      'aliases of a large node': (size) =>
        `${LIST}x: &a {metadata: {name: n, labels: {${numbered((index) => `k${index}: 1`, size >> 1, ', ')}}}, status: {capacity: {}}}\nitems: [${repeated('*a,', Math.min(size >> 2, 290_000))}]`,
      'aliases of aliases': () =>
        `${LIST}a0: &a0 [x]\n${numbered((index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`, 1500)}? *a50\n: 1\nitems: *a50`,
      'aliases of lists': (size) =>
        `${LIST}---\n- &a {items: [${repeated('1,', size >> 2)}]}\n${repeated('- *a\n', size >> 2)}`,
      'plain nodes': (size) =>
        `${LIST}items:\n${numbered((index) => `- metadata: {name: n${index}}\n  status: {capacity: {cpu: 8}}\n  images: [${'a, '.repeat(270)}]\n`, size - 1000)}`,
    },
  },
];
