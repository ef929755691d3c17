// Tests of GPUs, add-ons and faltering nodes. kubernetes.test.ts imports them, so that both share one cluster.
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { until } from '../support/kubernetes.ts';
import { epoch, podOf, podPath, tolerating } from './kubernetes-site.ts';
import {
  becomes,
  catchUp,
  get,
  isStopping,
  lease,
  logs,
  on,
  site,
  startJob,
  taintsOf,
} from './kubernetes-steps.ts';

describe.concurrent('with GPUs', () => {
  const asking = (limits) => [{ name: 'main', image: 'app', resources: { limits } }];
  const MIG = 'nvidia.com/mig-1g.10gb';

  test('a DaemonSet that the taints would keep off is named, and the tolerations that are advised let it on', async () => {
    await site.addNode('g1');
    const ownerReferences = [
      { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'plugin', uid: '1', controller: true },
    ];
    const start = (name, tolerations) =>
      site.must(
        'POST',
        podPath('kube-system'),
        podOf(name, { ...on('g1'), tolerations }, { ownerReferences }),
      );
    await start('plugin-old', [{ key: 'nvidia.com/gpu', operator: 'Exists' }]);
    await logs(/DaemonSet kube-system\/plugin cannot replace its pod/);
    const advised = load(`[${/these tolerations: (.*)/.exec(site.log.join(''))[1]}]`);
    expect(advised).toHaveLength(3);
    await becomes('leases', (await lease('g1')).id, { status: 'active' });
    await start('plugin-new', advised);
    await until(async () =>
      expect((await get(podPath('kube-system', 'plugin-new'))).spec.nodeName).toBe('g1'),
    );
  });

  test('a slice counts init containers, a whole pod’s requests, MIG devices and what others have leased', async () => {
    await site.addNode('g2', {}, { devices: { [MIG]: '7' } });
    for (const [project, resources] of [
      ['red', { gpu: 1, cpu: 2 }],
      ['blue', { [MIG]: 7, memory: '24Gi' }],
    ])
      await becomes('leases', (await lease('g2', { project }, { resources })).id, { status: 'active' });
    const sliced = {
      nodeSelector: { 'slice.leasehold/red': 'true', node: 'g2' },
      tolerations: [{ key: 'leasehold/slices' }],
    };
    for (const [name, spec] of Object.entries({
      init: { initContainers: [{ ...asking({ 'nvidia.com/gpu': '2' })[0], name: 'init' }] },
      whole: { resources: { requests: { cpu: '6' } } },
      mig: { containers: asking({ [MIG]: '7' }) },
      memory: { containers: asking({ memory: '9Gi' }) },
    })) {
      await site.runPod('red', podOf(name, { ...sliced, ...spec }));
      await site.noticeOf(podPath('red', name));
      await site.finishDeleting(podPath('red', name));
    }
    const containers = asking({ 'nvidia.com/gpu': '1', cpu: '2', memory: '8Gi' });
    await site.runPod('red', podOf('fitting', { ...sliced, containers }));
    await until(async () =>
      expect((await site.admin.grants('cluster').list({ provider: 'g2' })).items[0]).toMatchObject({
        busy: true,
      }),
    );
    expect(await isStopping(podPath('red', 'fitting'))).toBe(false);
  });

  test('a job with no GPU sees none, and no job may name GPUs itself', async () => {
    await site.addNode('g3');
    const hidden = { name: 'NVIDIA_VISIBLE_DEVICES', value: 'void' };
    const [{ pod: without }, { pod: withOne }] = [
      await startJob('g3', { resources: { cpu: 1 } }),
      await startJob('g3', { resources: { gpu: 1 } }),
    ];
    expect(without.spec.containers[0].env).toContainEqual(hidden);
    expect(withOne.spec.containers[0].env).not.toContainEqual(hidden);
    expect([without.spec.runtimeClassName, withOne.spec.runtimeClassName]).toEqual([undefined, 'nvidia']);
    const work = { project: 'blue', image: 'app', resources: { cpu: 1 }, env: { [hidden.name]: 'all' } };
    const { id } = await site.admin.jobs.create({ ...work, where: 'name=g3' });
    await becomes('jobs', id, { status: 'failed', reason: expect.stringContaining('remove it from env') });
  });

  test('time-sliced replicas are not GPUs, and are booked under their own name', async () => {
    await site.addNode(
      'g4',
      {},
      { devices: { 'nvidia.com/gpu': '8' }, labels: { 'nvidia.com/gpu.replicas': '8' } },
    );
    expect((await site.admin.providers.get('g4')).resources).toEqual({
      cpu: 8,
      memory: 2 ** 35,
      'nvidia.com/gpu.shared': 8,
    });
    const { pod } = await startJob('g4', { resources: { 'nvidia.com/gpu.shared': 1 } });
    expect(pod.spec.containers[0].resources.limits).toEqual({ 'nvidia.com/gpu': '1' });
  });

  test('GPUs that no device plugin offers are named', async () => {
    await site.addNode(
      'g5',
      {},
      { devices: { 'nvidia.com/gpu': '0' }, labels: { 'nvidia.com/gpu.present': 'true' } },
    );
    await logs(/g5 has GPUs that no device plugin offers.*Dynamic Resource Allocation/);
  });
});

describe.concurrent('with autoscalers, Pod Security and an unreliable registry', () => {
  test('a booked node is kept from autoscalers, and an administrator’s own annotation stays', async () => {
    const annotations = { 'karpenter.sh/do-not-disrupt': 'true' };
    await site.addNode('c1', {}, { annotations });
    const annotated = () => until(async () => (await get('/api/v1/nodes/c1')).metadata.annotations);
    const { id } = await lease('c1', {
      start: new Date(Date.now() + 86_400_000).toISOString().replace(/\.\d+/, ''),
    });
    await until(async () =>
      expect(await annotated()).toMatchObject({
        'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'true',
      }),
    );
    await site.admin.leases.delete(id);
    await until(async () => expect(await annotated()).toEqual(annotations));
  });

  test('a job starts in a restricted namespace', async () => {
    await Promise.all([site.addNode('c2'), site.admin.projects.put('strict')]);
    const labels = { 'leasehold/project': 'strict', 'pod-security.kubernetes.io/enforce': 'restricted' };
    await site.must('POST', '/api/v1/namespaces', { metadata: { name: 'strict', labels } });
    const { pod } = await startJob('c2', { project: 'strict' });
    expect(pod.spec.containers[0].securityContext).toMatchObject({ runAsNonRoot: true });
  });

  test('a job outlasts a failed pull, and its output a broken stream and a rotation', async () => {
    await site.addNode('c3');
    const { id, pod, setState } = await startJob('c3');
    const output = async () => (await site.admin.jobs.logs(id)).items.map(({ text }) => text).join('');
    await setState('Pending', {
      waiting: { reason: 'ImagePullBackOff', message: '503 Service Unavailable' },
    });
    await catchUp();
    await setState('Running', { waiting: null, running: {} });
    await until(async () => expect(await output()).toBe('epoch 1: ✓\n'));
    site.podLogs.set(pod.metadata.name, [epoch(1), epoch(2)]);
    await until(async () => expect(await output()).toBe('epoch 1: ✓\nepoch 2: ✓\n'));
    site.podLogs.set(pod.metadata.name, [epoch(3)]);
    await setState('Succeeded', { terminated: { exitCode: 0, reason: 'Completed' } });
    await becomes('jobs', id, { status: 'finished' });
    expect(await output()).toMatch(/^epoch 1: ✓\nepoch 2: ✓\n\n.*rotated.*\nepoch 3: ✓\n$/);
  });
});

describe.concurrent('when a node falters', () => {
  const setStatus = (node, status) => site.must('PATCH', `/api/v1/nodes/${node}/status`, { status });
  const setReady = (node, status) => setStatus(node, { conditions: [{ type: 'Ready', status }] });
  const inGrace = { grace: expect.anything() };

  test('a lease and its pod outlast NotReady and a new registration, and move only after the grace', async () => {
    const labels = { pair: 'f' };
    await site.addNode('f1', {}, { labels });
    const { id } = await lease('f1', {}, { where: 'pair=f' });
    await becomes('leases', id, { status: 'active' });
    await site.addNode('f2', {}, { labels });
    await site.runPod('red', podOf('patient', { ...on('f1'), ...tolerating('red') }));
    for (const [fail, recover] of [
      [
        () => site.must('DELETE', '/api/v1/nodes/f1'),
        () => site.addNode('f1', { unschedulable: true }, { labels }),
      ],
      [() => setReady('f1', 'Unknown'), () => setReady('f1', 'True')],
    ]) {
      await fail();
      await becomes('providers', 'f1', { status: 'down', ...inGrace });
      await catchUp();
      await recover();
      await becomes('providers', 'f1', { status: 'up', grace: null });
    }
    expect([await isStopping(podPath('red', 'patient')), await taintsOf('f2')]).toEqual([false, []]);
    await site.admin.providers.update('f1', { downGrace: '1s' });
    await setReady('f1', 'Unknown');
    await site.noticeOf(podPath('red', 'patient'));
    await until(async () => expect(await taintsOf('f2')).toEqual(['leasehold/project']));
  });

  test('a job outlasts a restart of the device plugin', async () => {
    await site.addNode('f3');
    const { id, path } = await startJob('f3', { resources: { gpu: 1 } });
    await setStatus('f3', { allocatable: { 'nvidia.com/gpu': '0' } });
    await becomes('providers', 'f3', inGrace);
    await catchUp();
    await setStatus('f3', { allocatable: { 'nvidia.com/gpu': '2' } });
    await becomes('providers', 'f3', { resources: { gpu: 2 }, grace: null });
    expect([await isStopping(path), (await site.admin.jobs.get(id)).status]).toEqual([false, 'running']);
  });

  test('a node that turns every pod away is quarantined', async () => {
    await site.addNode('f6');
    for (let n = 0; n < 3; n++) {
      const { id, path } = await startJob('f6', { resources: { cpu: 1 } });
      await catchUp();
      await site.must('PATCH', `${path}/status`, { status: { phase: 'Failed', reason: 'OutOfcpu' } });
      await becomes('jobs', id, { status: 'queued' });
    }
    await becomes('providers', 'f6', { status: 'quarantined' });
  });

  test('a job that its node turns away runs on another', async () => {
    await Promise.all(['f4', 'f5'].map((name) => site.addNode(name)));
    const { id, pod, path } = await startJob('f4', { where: 'name in (f4,f5)' });
    await site.must('PATCH', `${path}/status`, { status: { phase: 'Failed', reason: 'OutOfcpu' } });
    await until(async () => {
      const { items } = await get(`/api/v1/pods?labelSelector=leasehold/job=${id}`);
      expect(items.map(({ spec }) => spec.nodeName)).toContain(pod.spec.nodeName === 'f4' ? 'f5' : 'f4');
    });
  });
});
