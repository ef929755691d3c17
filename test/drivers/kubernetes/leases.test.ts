import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { expect, onTestFinished, test } from 'vitest';
import type { Grant } from '../../../src/client/index.ts';
import { Cluster } from '../../../src/drivers/kubernetes/cluster.ts';
import { enforceLeases } from '../../../src/drivers/kubernetes/leases.ts';
import { annotationsFor } from '../../../src/drivers/kubernetes/marks.ts';
import { Namespaces } from '../../../src/drivers/kubernetes/pods.ts';
import type { Pass } from '../../../src/drivers/loop/backend.ts';

/** An API server that gives these answers in turn. */
async function clusterAnswering(statuses: number[]) {
  const api = createServer((_, response) =>
    response.writeHead(statuses.shift()!, { 'content-type': 'application/json' }).end('{}'),
  ).listen(0, '127.0.0.1');
  await once(api, 'listening');
  onTestFinished(() => api.close().closeAllConnections());
  const server = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'test', server, skipTLSVerify: true }, { name: 'test' });
  return new Cluster(config, undefined);
}

test('an eviction is tried until its budget allows it, and a refusal is a warning', async () => {
  const cluster = await clusterAnswering([429, 429, 201]);
  const warnings: string[] = [];
  const done: string[] = [];
  const act = async (description, change) => {
    await change();
    done.push(description);
  };
  const pass = { now: 0, isDryRun: false, act, report: () => {} } as unknown as Pass;
  const scene = {
    node: {
      metadata: { annotations: annotationsFor({}, true) },
      spec: { taints: [{ key: 'leasehold/clearing', effect: 'NoSchedule' }] },
    },
    grants: [{ project: 'red', want: 'upcoming', start: '1970-01-01T00:03:00Z' } as Grant],
    pods: [{ metadata: { namespace: 'blue', name: 'web' }, spec: { nodeName: 'n', containers: [] } }],
    namespaces: new Namespaces([]),
  };
  const enforce = () =>
    enforceLeases(cluster, pass, scene, {
      leadSeconds: 300,
      graceSeconds: 30,
      warn: (message) => warnings.push(message),
    });
  await enforce();
  await enforce();
  expect([done, warnings[0]]).toEqual([[], expect.stringContaining('Cannot evict pod blue/web yet')]);
  await enforce();
  expect(done).toEqual(['evict pod blue/web from n, with 30s to stop: a lease is about to start']);
});
