import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readQuantity } from '../../src/importers/kubernetes-node.ts';
import { GIB, read, refusalOf } from './support.ts';

const node = (name, { labels = {}, spec = {}, allocatable = {}, ready = 'True' } = {}) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels },
  spec,
  status: {
    capacity: { cpu: '8' },
    allocatable: { cpu: '7910m', memory: '31Gi', pods: '110', 'hugepages-2Mi': '0', ...allocatable },
    conditions: [{ type: 'Ready', status: ready }],
  },
});
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });

const NODES = [
  node('gpu1', {
    allocatable: { 'nvidia.com/gpu': '4', 'rdma/hca': '1k' },
    labels: {
      'nvidia.com/gpu.product': 'Tesla-T4',
      'nvidia.com/gpu.memory': '15360',
      'topology.kubernetes.io/zone': 'b',
      'node-role.kubernetes.io/worker': '',
      'feature.node.kubernetes.io/cpu-cpuid.AVX': 'true',
      'leasehold/project': 'red',
      rack: '007',
    },
  }),
  node('cordoned', { spec: { unschedulable: true } }),
  node('lost', { ready: 'Unknown' }),
];

test('a node gives its allocatable resources, its useful labels and its status', () => {
  const [gpu, ...others] = read(JSON.stringify(list(...NODES))).entries;
  expect([gpu!.status, gpu!.resources, gpu!.labels]).toEqual([
    'up',
    { cpu: 7910, memory: 31 * GIB, gpu: 4000, 'rdma/hca': 1_000_000 },
    { model: 'Tesla-T4', vram: 15, zone: 'b', 'node-role.kubernetes.io/worker': true, rack: '007' },
  ]);
  expect(others.map(({ status }) => status)).toEqual(['down', 'down']);
});

test.for([
  ['YAML', dump(list(...NODES))],
  ['YAML documents', NODES.map((each) => `---\n${dump(each)}`).join('')],
  ['an array of nodes', JSON.stringify(NODES)],
  [
    'the API’s NodeList',
    JSON.stringify({ ...list(...NODES.map(({ kind, ...rest }) => rest)), kind: 'NodeList' }),
  ],
  ['what PowerShell saves', Buffer.from(`\ufeff${dump(list(...NODES)).replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['JSON under a comment', `# the lab\n${JSON.stringify(list(...NODES), null, 2)}`],
  ['YAML from a web page', dump(list(...NODES)).replaceAll(' ', '\u00a0')],
  ['YAML from a chat', `\`\`\`yaml\n${dump(list(...NODES))}\`\`\`\n`],
] as const)('%s reads like the JSON list', ([, file]) => {
  expect(read(file).entries).toEqual(read(JSON.stringify(list(...NODES))).entries);
});

test.for([
  ['no nodes', dump(list()), /has no nodes/],
  ['pods', dump(list({ kind: 'Pod', metadata: { name: 'p' } })), /node 1: kind: only Nodes/],
  [
    'a bad amount',
    dump(list(node('a'), node('b', { allocatable: { cpu: 'many' } }))),
    /node 2: "many" is not/,
  ],
  ['a repeated node', dump(list(node('a'), node('a'))), /already in node 1/],
  ['broken YAML', 'apiVersion: v1\nkind: List\nitems:\n- a: 1\n b: 2\n', /line 5: this is not valid YAML/],
] as const)('a list with %s is refused', ([, file, message]) => {
  expect(refusalOf(file).message).toMatch(message);
});

test('quantities are read as Kubernetes writes them', () => {
  const texts = ['100m', '2k', '129e6', '1.5Gi', '1E', '1Ei', '3500000000000m'];
  expect(texts.map(readQuantity)).toEqual([0.1, 2000, 129e6, 1.5 * GIB, 1e18, 2 ** 60, 3.5e9]);
});
