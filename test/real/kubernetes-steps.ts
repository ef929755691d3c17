import { afterAll, beforeAll, expect } from 'vitest';
import { until } from '../support/kubernetes.ts';
import { podPath, startSite } from './kubernetes-site.ts';

/** One site serves the whole of the test file that imports this. Each test has nodes of its own. */
export let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site?.stop());

export const on = (node: string) => ({ nodeSelector: { node } });
export const get = (path: string) => site.must('GET', path);
export const taintsOf = async (node: string) =>
  ((await get(`/api/v1/nodes/${node}`)).spec.taints ?? []).map(({ key }) => key);
export const becomes = (kind: 'leases' | 'jobs' | 'providers', id: string, fields: object) =>
  until(async () => expect(await site.admin[kind].get(id), site.log.join('')).toMatchObject(fields));

export const logs = (pattern: RegExp) => until(() => expect(site.log.join('')).toMatch(pattern));
export const isStopping = async (path: string) => 'deletionTimestamp' in (await get(path)).metadata;

export function lease(node: string, fields = {}, reservation = {}) {
  const reservations = [{ where: `name=${node}`, ...reservation }];
  return site.admin.leases.create({ project: 'red', start: 'now', duration: '1h', reservations, ...fields });
}

export async function startJob(node: string, fields = {}) {
  const job = await site.admin.jobs.create({
    project: 'blue',
    image: 'app',
    where: `name=${node}`,
    ...fields,
  });
  const pod = await until(async () => {
    const { items } = await get(`/api/v1/pods?labelSelector=leasehold/job=${job.id}`);
    expect(items, site.log.join('')).toHaveLength(1);
    return items[0];
  });
  await becomes('jobs', job.id, { status: 'running' });
  const path = podPath(pod.metadata.namespace, pod.metadata.name);
  const setState = (phase, state) =>
    site.must('PATCH', `${path}/status`, { status: { phase, containerStatuses: [{ name: 'job', state }] } });
  return { id: job.id, pod, path, setState };
}

/** Waits until the driver has acted on every earlier change to nodes and pods, by running a job on a new node. */
export async function catchUp() {
  const node = `marker-${crypto.randomUUID()}`;
  await site.addNode(node);
  const { id, setState } = await startJob(node);
  await setState('Succeeded', { terminated: { exitCode: 0, reason: 'Completed' } });
  await becomes('jobs', id, { status: 'finished' });
}
