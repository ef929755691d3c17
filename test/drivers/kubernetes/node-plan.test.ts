import { expect, test } from 'vitest';
import type { Grant } from '../../../src/client/index.ts';
import { describeMarks } from '../../../src/drivers/kubernetes/marks.ts';
import { AT_ONCE, planNode, removalOf } from '../../../src/drivers/kubernetes/node-plan.ts';
import { Namespaces } from '../../../src/drivers/kubernetes/pods.ts';
import { labelValueOf } from '../../../src/model/values/kubernetes-names.ts';

const NOW = 1_000_000;
const at = (seconds) => new Date((NOW + seconds) * 1000);
const namespaces = new Namespaces([
  { metadata: { name: 'red', labels: { 'leasehold/project': 'red' } } },
  { metadata: { name: 'blue', labels: { 'leasehold/project': 'blue' } } },
  { metadata: { name: 'monitoring', labels: { 'leasehold/exempt': 'true' } } },
]);
const grant = (project, want, fields = {}) =>
  ({
    project,
    want,
    whole: true,
    state: null,
    start: at(100).toISOString(),
    end: at(9000).toISOString(),
    ...fields,
  }) as Grant;
const slice = (project, resources) => grant(project, 'present', { whole: false, resources });
const pod = (namespace, metadata = {}, requests = {}) => ({
  metadata: { namespace, name: namespace, ...metadata },
  spec: { containers: [{ name: 'main', resources: { requests } }] },
});

function decide(grants, pods: object[] = [pod('red'), pod('blue'), pod('default')], labels = {}) {
  const { departures, marks } = planNode(
    { node: { metadata: { labels } }, grants, pods, namespaces },
    NOW,
    300,
  );
  return [departures.map((each) => each.pod.metadata?.name), describeMarks(marks)];
}

const CLEARING = 'taint leasehold/clearing:NoSchedule';
const RED = 'label leasehold/project=red, taint leasehold/project=red:NoSchedule';

test.for([
  [
    'a lease beyond the lead time changes nothing',
    [grant('red', 'upcoming', { start: at(301).toISOString() })],
    [],
    '',
  ],
  [
    'a coming lease closes the node to all, and spares its own pods',
    [grant('red', 'upcoming')],
    ['blue', 'default'],
    CLEARING,
  ],
  [
    'the holder stays for the next lease',
    [grant('red', 'present'), grant('blue', 'upcoming')],
    ['blue', 'default'],
    RED,
  ],
  ['a lease that was cancelled before its start evicts nobody', [grant('red', 'absent')], [], ''],
  [
    'a cancelled lease leaves the project’s present one alone',
    [grant('red', 'present'), grant('red', 'absent')],
    ['blue', 'default'],
    RED,
  ],
  [
    'a lease that has ended takes only its own pods',
    [grant('red', 'absent', { state: 'present' })],
    ['red'],
    `label leasehold/project=red, ${CLEARING}`,
  ],
] as const)('%s', ([, grants, leaving, marks]) => {
  expect(decide(grants)).toEqual([leaving, marks]);
});

test('the node’s label shows that a lease had begun, though no report got through', () => {
  expect(decide([grant('red', 'absent')], undefined, { 'leasehold/project': 'red' })[0]).toEqual(['red']);
});

test('DaemonSets’, mirror, exempt and finished pods are spared', () => {
  const pods = [
    pod('blue', { ownerReferences: [{ kind: 'DaemonSet', name: 'plugin', controller: true }] }),
    pod('blue', { annotations: { 'kubernetes.io/config.mirror': 'x' } }),
    pod('monitoring'),
    pod('kube-system'),
    { ...pod('blue'), status: { phase: 'Succeeded' } },
  ];
  expect(decide([grant('red', 'present')], pods)).toEqual([[], RED]);
});

test('the newest pods beyond a slice leave', () => {
  const pods = [
    pod('red', { name: 'new', creationTimestamp: at(-1) }, { cpu: '1500m' }),
    pod('red', { name: 'old', creationTimestamp: at(-9) }, { cpu: '1', memory: '1Gi' }),
    pod('red', { name: 'greedy' }, { 'nvidia.com/gpu': '1' }),
    pod('blue', {}, { 'nvidia.com/gpu': '1' }),
  ];
  expect(decide([slice('red', { cpu: 2 }), slice('blue', { gpu: 1 })], pods)).toEqual([
    ['new', 'greedy'],
    'label slice.leasehold/blue=true, label slice.leasehold/red=true, taint leasehold/slices:NoSchedule',
  ]);
});

const deleted = (ago, grace) => ({ deletionTimestamp: at(grace - ago), deletionGracePeriodSeconds: grace });

test.for([
  [
    'a pod with time to spare is evicted with the grace it asks for',
    60,
    {},
    NOW + 300,
    { verb: 'evict', seconds: 60 },
  ],
  ['a long grace period is cut to fit', 3600, {}, NOW + 300, { verb: 'evict', seconds: 295 }],
  ['near the start, a budget no longer counts', 60, {}, NOW + 25, { verb: 'delete', seconds: 20 }],
  ['an overdue pod still gets notice', 60, {}, AT_ONCE, { verb: 'delete', seconds: 30 }],
  ['no pod is deleted by force', 0, {}, AT_ONCE, { verb: 'delete', seconds: 1 }],
  ['a pod that is stopping in time is left to it', 60, deleted(10, 30), AT_ONCE, undefined],
  [
    'a slow deletion is shortened, counting from when it began',
    60,
    deleted(10, 3600),
    NOW + 105,
    { verb: 'delete', seconds: 110 },
  ],
] as const)('%s', ([, terminationGracePeriodSeconds, metadata, due, removal]) => {
  const leaving = { metadata, spec: { containers: [], terminationGracePeriodSeconds } };
  expect(removalOf({ pod: leaving, due, reason: '' }, NOW, 30)).toEqual(removal);
});

test('every project has a label value of its own', () => {
  const values = ['ml.Team_1', 'a@b', 'a+b', '研究', '_x', 'x'.repeat(253), 'x'.repeat(252)].map(
    labelValueOf,
  );
  expect([values[0], new Set(values).size]).toEqual(['ml.Team_1', 7]);
  for (const value of values) expect(value).toMatch(/^[a-z0-9]([\w.-]{0,61}[a-z0-9])?$/i);
});
