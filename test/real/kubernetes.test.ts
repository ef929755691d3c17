import { describe, expect, test } from 'vitest';
import { readInventory } from '../../src/importers/inventory/read-inventory.ts';
import { until } from '../support/kubernetes.ts';
import { run } from '../support/processes.ts';
import { podOf, podPath, tolerating } from './kubernetes-site.ts';
import { becomes, get, lease, logs, on, site, startJob, taintsOf } from './kubernetes-steps.ts';
import './kubernetes-hardware.ts';

describe.concurrent('on a running cluster', () => {
  test('nodes are providers, and go down when cordoned, not Ready or deleted', async () => {
    await site.addNode('n0');
    const resources = { cpu: 8, memory: 2 ** 35, gpu: 2 };
    await becomes('providers', 'n0', { status: 'up', resources, labels: { runs: 'image', pool: 'shared' } });
    for (const [path, patch, status] of [
      ['', { spec: { unschedulable: true } }, 'down'],
      ['', { spec: { unschedulable: false } }, 'up'],
      ['/status', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }, 'down'],
      ['/status', { status: { conditions: [{ type: 'Ready', status: 'True' }] } }, 'up'],
    ] as const) {
      await site.must('PATCH', `/api/v1/nodes/n0${path}`, patch);
      await becomes('providers', 'n0', { status });
    }
    const { entries } = readInventory(
      Buffer.from(await site.kubectl('get', 'nodes', 'n0', '-o', 'yaml', '--show-managed-fields')),
    );
    expect(entries).toMatchObject([{ name: 'n0', status: 'up' }]);
    await site.must('DELETE', '/api/v1/nodes/n0');
    await becomes('providers', 'n0', { status: 'down' });
  });

  test('a lease clears its node, admits only its holder, mends drift, and gives the node back', async () => {
    const theirs = { key: 'theirs', effect: 'PreferNoSchedule' };
    await site.addNode('n1', { taints: [theirs] });
    await site.runPod('blue', podOf('borrower', on('n1')));
    await site.runPod('kube-system', podOf('dns', on('n1')));
    const { id } = await lease('n1');
    expect((await site.noticeOf(podPath('blue', 'borrower'))).deletionGracePeriodSeconds).toBe(3);
    await site.must(
      'POST',
      podPath('blue'),
      podOf('outsider', { ...on('n1'), ...tolerating('blue') }),
      'tenant',
    );
    await until(async () =>
      expect((await get(podPath('blue', 'outsider'))).status.conditions[0].message).toMatch(
        /untolerated taint/,
      ),
    );
    expect((await site.admin.leases.get(id)).status).toBe('starting');
    await site.finishDeleting(podPath('blue', 'borrower'));
    await becomes('leases', id, { status: 'active' });

    const holder = podOf('holder', {
      nodeSelector: { 'leasehold/project': 'red', node: 'n1' },
      ...tolerating('red'),
    });
    expect((await site.runPod('red', holder)).spec.nodeName).toBe('n1');
    const grants = site.admin.grants('cluster');
    await until(async () =>
      expect((await grants.list({ provider: 'n1' })).items).toMatchObject([{ busy: true }]),
    );
    expect((await get(podPath('blue', 'outsider'))).spec.nodeName).toBeUndefined();
    await site.finishDeleting(podPath('blue', 'outsider'));

    await site.must('PATCH', '/api/v1/nodes/n1', { spec: { taints: [theirs] } });
    await until(async () => expect(await taintsOf('n1')).toEqual(['theirs', 'leasehold/project']));

    await site.admin.leases.delete(id);
    await site.noticeOf(podPath('red', 'holder'));
    expect([await taintsOf('n1'), (await site.admin.leases.get(id)).status]).toEqual([
      ['theirs', 'leasehold/clearing'],
      'ending',
    ]);
    await site.finishDeleting(podPath('red', 'holder'));
    await becomes('leases', id, { status: 'ended' });
    expect(await taintsOf('n1')).toEqual(['theirs']);
    expect((await get(podPath('kube-system', 'dns'))).metadata.deletionTimestamp).toBeUndefined();
  });

  test('a disruption budget delays a pod’s notice, but not past the start', async () => {
    await site.addNode('n2');
    await site.runPod('blue', podOf('guarded', on('n2'), { labels: { app: 'guarded' } }));
    await site.runPod('blue', podOf('plain', on('n2')));
    const budgets = '/apis/policy/v1/namespaces/blue/poddisruptionbudgets';
    const spec = { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } };
    await site.must('POST', budgets, { metadata: { name: 'keep' }, spec });
    const status = {
      observedGeneration: 1,
      disruptionsAllowed: 0,
      currentHealthy: 1,
      desiredHealthy: 1,
      expectedPods: 1,
    };
    await site.must('PATCH', `${budgets}/keep/status`, { status });
    const { id, start } = await lease('n2', {
      start: new Date(Date.now() + 13_000).toISOString().replace(/\.\d+/, ''),
    });
    const first = await site.noticeOf(podPath('blue', 'plain'));
    expect((await get(podPath('blue', 'guarded'))).metadata.deletionTimestamp).toBeUndefined();
    await logs(/Cannot evict pod blue\/guarded yet.*disruption budget/);
    const second = await site.noticeOf(podPath('blue', 'guarded'));
    for (const { name, deletionTimestamp } of [first, second]) {
      expect(Date.parse(deletionTimestamp)).toBeLessThanOrEqual(Date.parse(start));
      await site.finishDeleting(podPath('blue', name));
    }
    await becomes('leases', id, { status: 'active' });
  });

  test('two projects with slices share a node', async () => {
    await site.addNode('n3');
    for (const project of ['red', 'blue']) {
      const { id } = await lease('n3', { project }, { resources: { gpu: 1 } });
      await becomes('leases', id, { status: 'active' });
      const spec = {
        nodeSelector: { [`slice.leasehold/${project}`]: 'true' },
        tolerations: [{ key: 'leasehold/slices' }],
      };
      expect((await site.runPod(project, podOf('sliced', spec))).spec.nodeName).toBe('n3');
    }
  });

  test('a job runs as a pod, and its output and exit code reach the server', async () => {
    await site.addNode('n4');
    const work = {
      command: ['echo', '$(HOME)'],
      env: { A: 'b' },
      workdir: '/data',
      resources: { cpu: 0.5, memory: '1Gi', gpu: 1 },
    };
    const { id, pod, path, setState } = await startJob('n4', work);
    const limits = { cpu: '500m', memory: '1073741824', 'nvidia.com/gpu': '1' };
    expect(pod).toMatchObject({
      metadata: { namespace: 'blue' },
      spec: {
        nodeName: 'n4',
        containers: [{ command: ['echo', '$$(HOME)'], workingDir: '/data', resources: { limits } }],
      },
    });
    await setState('Failed', { terminated: { exitCode: 3, reason: 'Error' } });
    await becomes('jobs', id, { status: 'failed', exitCode: 3 });
    expect(
      (await site.admin.jobs.logs(id)).items.map(({ text }) => text),
      site.log.join(''),
    ).toEqual(['epoch 1: ✓\n']);
    await until(async () => expect((await site.call('GET', path)).status).toBe(404));
  });

  test('a borrowing job gets notice, leaves a checkpoint, and resumes from it', async () => {
    await site.addNode('n5');
    const job = await startJob('n5', { notice: '1m', onReclaim: 'shelve' });
    const { id } = await lease('n5');
    expect((await site.noticeOf(job.path)).deletionGracePeriodSeconds).toBeGreaterThan(45);
    await job.setState('Succeeded', {
      terminated: { exitCode: 0, reason: 'Completed', message: 'step-7\n' },
    });
    await site.finishDeleting(job.path);
    await becomes('jobs', job.id, { status: 'shelved', checkpoint: 'step-7' });
    await becomes('leases', id, { status: 'active' });
    await site.admin.leases.delete(id);
    await until(async () => {
      const { items } = await get(`/api/v1/pods?labelSelector=leasehold/job=${job.id}`);
      expect(items[0].spec.containers[0].env).toContainEqual({
        name: 'LEASEHOLD_CHECKPOINT',
        value: 'step-7',
      });
    });
  });

  test('a job’s secrets are in a Secret and not in its pod, and go with the pod', async () => {
    await site.addNode('n-secret');
    const job = await startJob('n-secret', { resources: { cpu: 1 }, secretEnv: { KEY: 'hunter2' } });
    const { name } = job.pod.metadata;
    expect(JSON.stringify(job.pod)).not.toContain('hunter2');
    expect(job.pod.spec.containers[0].envFrom).toEqual([{ secretRef: { name } }]);
    const secret = `/api/v1/namespaces/blue/secrets/${name}`;
    expect((await get(secret)).data).toEqual({ KEY: btoa('hunter2') });
    await job.setState('Succeeded', { terminated: { exitCode: 0, reason: 'Completed' } });
    await becomes('jobs', job.id, { status: 'finished' });
    await until(async () => expect((await site.call('GET', secret)).status).toBe(404));
  });

  test('a job fails with the cause if it has no image to pull, loses its pod, or has no namespace', async () => {
    await site.addNode('n6');
    const unpulled = await startJob('n6', { resources: { cpu: 1 } });
    await unpulled.setState('Pending', {
      waiting: { reason: 'ImagePullBackOff', message: 'app: not found' },
    });
    await becomes('jobs', unpulled.id, {
      status: 'failed',
      reason: expect.stringContaining('ImagePullBackOff'),
    });
    await site.noticeOf(unpulled.path);
    await site.finishDeleting(unpulled.path);
    const deleted = await startJob('n6', { resources: { cpu: 1 } });
    await site.finishDeleting(deleted.path);
    await becomes('jobs', deleted.id, { status: 'failed', reason: expect.stringContaining('was deleted') });
    await site.admin.projects.put('ml@lab');
    const homeless = await site.admin.jobs.create({ project: 'ml@lab', image: 'app', where: 'name=n6' });
    await becomes('jobs', homeless.id, {
      status: 'failed',
      reason: expect.stringContaining('leasehold/project=ml-lab-'),
    });
  });
});

describe('the admission policy refuses a tenant', () => {
  const owner = { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'x', uid: '1', controller: true };
  const refusal = async (method, path, body) => (await site.call(method, path, body, 'tenant')).body.message;

  test.for([
    ['a nodeName', { nodeName: 'n1' }, {}],
    ['another project’s toleration', tolerating('red'), {}],
    [
      'a toleration of every project',
      { tolerations: [{ key: 'leasehold/project', operator: 'Exists' }] },
      {},
    ],
    ['a blanket toleration', { tolerations: [{ operator: 'Exists' }] }, {}],
    ['a node that is being cleared', { tolerations: [{ key: 'leasehold/clearing' }] }, {}],
    [
      'another project’s slices',
      { tolerations: [{ key: 'leasehold/slices' }], nodeSelector: { 'slice.leasehold/red': 'true' } },
      {},
    ],
    ['the label of a job', {}, { labels: { 'leasehold/grant': 'x' } }],
    ['a DaemonSet as owner', {}, { ownerReferences: [owner] }],
  ] as const)('%s', async ([, spec, metadata]) => {
    expect(await refusal('POST', podPath('blue'), podOf('refused', spec, metadata))).toMatch(
      /leasehold-pods.*denied request: (?!expression)/,
    );
  });

  test('a toleration or a binding that is added later, but no other edit', async () => {
    const { spec } = await site.must('POST', podPath('blue'), podOf('waiting', on('nowhere')), 'tenant');
    const path = podPath('blue', 'waiting');
    const tolerations = [...spec.tolerations, ...tolerating('red').tolerations];
    expect(await refusal('PATCH', path, { spec: { tolerations } })).toMatch(/may tolerate/);
    const binding = { metadata: { name: 'waiting' }, target: { name: 'n1' } };
    for (const at of [`${path}/binding`, '/api/v1/namespaces/blue/bindings'])
      expect(await refusal('POST', at, binding)).toMatch(/only the scheduler/);
    await site.must('PATCH', path, { metadata: { labels: { a: 'b' } } }, 'tenant');
  });
});

test('a dry run changes nothing, and a restarted driver catches up without starting a job twice', async () => {
  await Promise.all([site.addNode('n7'), site.addNode('n8')]);
  const job = await startJob('n8');
  expect(await site.driver.stop('SIGTERM')).toEqual([0, null]);
  const { id } = await lease('n7');
  await job.setState('Succeeded', { terminated: { exitCode: 0, reason: 'Completed' } });
  const dry = await run([...site.command, '--kubeconfig', site.driverConfig, '--dry-run'], { env: site.env });
  expect(dry).toMatchObject({
    code: 0,
    out: expect.stringContaining('would give n7 label leasehold/project=red'),
  });
  expect(await taintsOf('n7')).toEqual([]);
  site.driver.start();
  await becomes('leases', id, { status: 'active' });
  await becomes('jobs', job.id, { status: 'finished', exitCode: 0 });
});

test('its watches outlast the API server', async () => {
  await site.restartApiServer();
  await site.addNode('n9');
  await becomes('providers', 'n7', { status: 'up' });
});

test('a token with no rights is refused at the start', async () => {
  const flags = ['--kubeconfig', site.kubeconfig('tenant', 'tenant')];
  const refused = await run([...site.command, ...flags], { env: site.env });
  expect(refused).toMatchObject({ code: 7, err: expect.stringMatching(/Cannot watch.*is forbidden/) });
});

test('restarted while the server is away, it still mends drift', async () => {
  await Promise.all([site.server.stop('SIGKILL'), site.driver.stop('SIGKILL')]);
  await site.must('PATCH', '/api/v1/nodes/n7', { spec: { taints: null } });
  site.driver.start();
  await until(async () => expect(await taintsOf('n7')).toEqual(['leasehold/project']));
});
