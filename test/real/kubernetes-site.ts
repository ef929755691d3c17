import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startKubernetes, until } from '../support/kubernetes.ts';
import { ADMIN_TOKEN, LEASEHOLD, startServe } from '../support/processes.ts';

export const podPath = (namespace: string, name = '') =>
  `/api/v1/namespaces/${namespace}/pods/${name}`.replace(/\/$/, '');
export const podOf = (name: string, spec = {}, metadata = {}) => ({
  metadata: { name, ...metadata },
  spec: { containers: [{ name: 'main', image: 'app' }], ...spec },
});
export const epoch = (n: number) => `2026-01-01T00:00:0${n}.000000000Z epoch ${n}: ✓\n`;
export const tolerating = (value: string) => ({ tolerations: [{ key: 'leasehold/project', value }] });

/** A server, a cluster with the projects `red` and `blue`, and the driver between them under its shipped rights. */
export async function startSite() {
  const cluster = await startKubernetes();
  const { must } = cluster;
  const server = await startServe({ LEASEHOLD_DATA_DIR: join(cluster.folder, 'data') });
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  const { token } = await admin.tokens.create({ role: 'driver', driver: 'cluster' });
  const env = { LEASEHOLD_URL: server.url, LEASEHOLD_TOKEN: token, HOME: cluster.folder };
  const command = [
    ...LEASEHOLD,
    'driver',
    'kubernetes',
    '--node-selector',
    'pool=shared',
    '--grace',
    '3s',
    '--gpu-runtime-class',
    'nvidia',
  ];

  for (const name of ['red', 'blue']) {
    await admin.projects.put(name);
    await must('POST', '/api/v1/namespaces', { metadata: { name, labels: { 'leasehold/project': name } } });
  }
  await must('POST', '/apis/node.k8s.io/v1/runtimeclasses', {
    metadata: { name: 'nvidia' },
    handler: 'nvidia',
  });
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  const rules = [{ apiGroups: [''], resources: ['pods', 'pods/binding', 'bindings'], verbs: ['*'] }];
  await must('POST', `${rbac}/clusterroles`, { metadata: { name: 'tenant' }, rules });
  await must('POST', `${rbac}/clusterrolebindings`, {
    metadata: { name: 'tenant' },
    roleRef: { kind: 'ClusterRole', name: 'tenant' },
    subjects: [{ kind: 'User', name: 'tenant' }],
  });

  function startDriver() {
    const args = [...command.slice(1), '--kubeconfig', cluster.driverConfig];
    const child = spawn(command[0]!, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
    const exited = once(child, 'exit');
    child.stdout.on('data', (text) => log.push(String(text)));
    return (signal: NodeJS.Signals) => {
      child.kill(signal);
      return exited;
    };
  }
  const log: string[] = [];
  const driver = { stop: startDriver(), start: () => Object.assign(driver, { stop: startDriver() }) };
  const podLogs = new Map<string, string[]>();
  const kubelet = await cluster.serveLogs((pod) => podLogs.get(pod) ?? [epoch(1)]);

  async function addNode(name: string, spec = {}, { devices = {}, labels = {}, annotations = {} } = {}) {
    const allocatable = { cpu: '8', memory: '32Gi', 'nvidia.com/gpu': '2', pods: '110', ...devices };
    await must('POST', '/api/v1/nodes', {
      metadata: { name, labels: { pool: 'shared', node: name, ...labels }, annotations },
      spec,
      status: {
        allocatable,
        capacity: allocatable,
        conditions: [{ type: 'Ready', status: 'True' }],
        ...kubelet,
      },
    });
    await until(() => admin.providers.get(name));
  }

  /** Has a tenant's pod scheduled, and says that it runs. */
  async function runPod(namespace: string, pod: ReturnType<typeof podOf>) {
    const path = podPath(namespace, pod.metadata.name);
    await must('POST', podPath(namespace), pod, 'tenant');
    await until(async () => expect((await must('GET', path)).spec.nodeName).toBeDefined());
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    return must('PATCH', `${path}/status`, { status });
  }

  /** Waits until a pod is told to stop, and gives its metadata. */
  const noticeOf = (path: string) =>
    until(async () => {
      const { metadata } = await must('GET', path);
      expect(metadata.deletionTimestamp).toBeDefined();
      return metadata;
    });

  async function stop() {
    await Promise.all([driver.stop('SIGKILL'), server.stop('SIGKILL')]);
    await cluster.stop();
  }

  const finishDeleting = (path: string) => must('DELETE', path, { gracePeriodSeconds: 0 });
  return {
    ...cluster,
    server,
    admin,
    env,
    command,
    driver,
    log,
    podLogs,
    addNode,
    runPod,
    noticeOf,
    finishDeleting,
    stop,
  };
}
