import { expect, test } from 'vitest';
import { planImport } from '../../src/importers/plan.ts';
import { GIB, mapped, providersIn, read, refusalOf } from './support.ts';

const CONF = `# The cluster
ClusterName=lab
GresTypes=gpu,fpga
Include /etc/slurm/more.conf
NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2
nodename=default RealMemory = 2048
NodeName=gpu[01-02] Gres=gpu:a100:2,gpu:v100:1,mps:200,fpga \\
    Features="ib,NVLink" # CPUs=1
NODENAME=cpu1 cpus=12 STATE=drain Reason="a new disk"
NodeName=cpu2
NodeSet=fast Feature=ib
PartitionName=DEFAULT Nodes=ALL
PartitionName=all
PartitionName=gpu Nodes=fast
DownNodes=cpu2 Reason=power
`;

const shown = (name, more = '') =>
  `NodeName=${name} Arch=x86_64 CoresPerSocket=4\n CPUAlloc=0 CPUTot=8\n     RealMemory=1024 Sockets=1\n${more}\n`;

test('slurm.conf gives nodes with their defaults, Gres, features, partitions and state', () => {
  const gpu = {
    status: 'up',
    resources: { cpu: 32, memory: 2 * GIB, gpu: 3, fpga: 1 },
    labels: {
      gpu_model: 'a100+v100',
      'feature.ib': true,
      'feature.nvlink': true,
      'partition.all': true,
      'partition.gpu': true,
    },
  };
  const labels = { 'partition.all': true };
  expect(
    providersIn(CONF).map(({ name, status, resources, labels }) => ({ name, status, resources, labels })),
  ).toEqual([
    { name: 'gpu01', ...gpu },
    { name: 'gpu02', ...gpu },
    { name: 'cpu1', status: 'draining', resources: { cpu: 12, memory: 2 * GIB }, labels },
    { name: 'cpu2', status: 'down', resources: { cpu: 32, memory: 2 * GIB }, labels },
  ]);
  expect(read(CONF).report).toMatchObject({
    format: 'slurm.conf',
    skipped: [{ place: 'line 4', reason: 'an Include is not followed' }],
  });
});

test('its columns can be ignored like any others', () => {
  expect(providersIn(CONF, mapped('State=ignore')).map(({ status }) => status)).toEqual(Array(4).fill('up'));
});

test.each([
  ['on several lines', (text) => text],
  ['on one line', (text) => text.replace(/\n(?!NodeName)/g, ' ')],
])('scontrol’s listing reads %s', (_, shape) => {
  const more =
    'Gres=gpu:a40:4(S:0,1)\nAvailableFeatures=(null)\nState=MIXED\nPartitions=a,b\nReason=was State=DOWN';
  const file = shape(`$ scontrol show nodes\n${shown('n1', more)}${shown('n2', 'State=DOWN*')}`);
  expect(providersIn(file)).toMatchObject([
    {
      name: 'n1',
      status: 'up',
      resources: { cpu: 8, memory: GIB, gpu: 4 },
      labels: { arch: 'x86_64', gpu_model: 'a40', 'partition.a': true, 'partition.b': true },
    },
    { name: 'n2', status: 'down' },
  ]);
});

test.each([
  ['IDLE+CLOUD+POWERED_DOWN', 'up'],
  ['IDLE~', 'up'],
  ['ALLOCATED+CLOUD+NOT_RESPONDING+POWERING_UP', 'up'],
  ['IDLE+RESERVED', 'up'],
  ['IDLE+DRAIN', 'draining'],
  ['MIXED+DRAIN', 'draining'],
  ['IDLE+NOT_RESPONDING', 'down'],
  ['IDLE*', 'down'],
  ['DOWN+CLOUD+POWERED_DOWN', 'down'],
  ['FUTURE', 'down'],
])('a node that is %s is %s', (state, status) => {
  expect(providersIn(shown('n1', `State=${state}`))).toMatchObject([{ status }]);
});

test.each([
  ['gpu', { gpu: 1 }],
  ['gpu:2080:4', { gpu: 4 }],
  ['gpu:1g.5gb:7', { gpu: 7 }],
  ['nic:2K,bandwidth:lustre:no_consume:4G', { nic: 2048 }],
  ['disk:2G', { disk: 2 * GIB }],
])('Gres=%s counts as %j', (gres, resources) => {
  expect(providersIn(`NodeName=n1 Gres=${gres}`)[0].resources).toEqual({ cpu: 1, ...resources });
});

test.each(['nonsense', 'gpu:a100:many', 'gpu:-1', 'gpu:1.5', 'cpu:4'])(
  'Gres=%s is reported, and the stored GPUs stay',
  (gres) => {
    const { entries, report } = read(shown('n1', `Gres=${gres}`) + shown('n2', 'Gres=gpu:1'));
    const stored = providersIn(shown('n1', 'Gres=gpu:a40:4'));
    expect(report.skipped).toMatchObject([{ place: 'line 1', text: gres }]);
    expect(planImport(entries, stored).plan.unchanged).toEqual(['n1']);
  },
);

test.each([
  ['NodeName=n[1-9] RealMemory=64G', /^line 1: RealMemory is "64G"; write a whole number, with no unit$/],
  ['NodeName=n1 Gres=gpu:2, fpga:1', /line 1: "fpga:1" is not a setting/],
  ['NodeName=n1 Features="a', /is not a setting/],
  ['NodeName=n1\nNodeName=n[1-2]', /line 2.*already in line 1/],
  ['NodeName=n[1-99999999]', /the most is 20000/],
  ['ClusterName=a\ninclude nodes.conf', /line 2: .*an Include is not followed; import the file/],
])('%j is refused', (file, message) => {
  expect(refusalOf(file).message).toMatch(message);
});
