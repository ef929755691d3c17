import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, vi } from 'vitest';
import { freePort } from './ports.ts';
import { ROOT, run } from './processes.ts';

const USERS = ['admin,admin,1,system:masters', 'scheduler,system:kube-scheduler,2', 'tenant,tenant,3'];

export const until = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 40_000, interval: 100 });

function programPath(name: string) {
  const path = join(process.env.KUBERNETES_BIN ?? '', name);
  if (process.env.KUBERNETES_BIN && existsSync(path)) return path;
  throw new Error(`Set KUBERNETES_BIN to a folder that has ${name}; .ci/run shows how to install it`);
}

/** A control plane on 127.0.0.1 with the shipped manifests applied. It has no kubelet, so tests play that part. */
export async function startKubernetes() {
  const folder = mkdtempSync(join(tmpdir(), 'leasehold-kubernetes-'));
  const file = (name: string) => join(folder, name);
  const [etcdUrl, peerUrl, port] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];
  const server = `https://127.0.0.1:${port}`;
  const stops: (() => Promise<unknown>)[] = [];

  function start(name: string, flags: Record<string, unknown>) {
    const log = openSync(file(`${name}.log`), 'a');
    const args = Object.entries(flags).map(([key, value]) => `--${key}=${value}`);
    const child = spawn(programPath(name), args, { stdio: ['ignore', log, log], env: {} });
    const exited = once(child, 'exit');
    const stop = () => (child.kill('SIGKILL') ? exited : Promise.resolve());
    stops.push(stop);
    return stop;
  }

  /** Tokens are the first words of USERS. */
  async function call(method: string, path: string, body?: unknown, token = 'admin') {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const json = JSON.stringify(body) ?? '';
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': type,
      'content-length': Buffer.byteLength(json),
    };
    const sent = request(server + path, { method, headers, ca: readFileSync(file('apiserver.crt')) }).end(
      json,
    );
    const [response] = await once(sent, 'response');
    const reply = await text(response);
    return { status: response.statusCode, body: reply.startsWith('{') ? JSON.parse(reply) : reply };
  }

  async function must(method: string, path: string, body?: unknown, token?: string) {
    const reply = await call(method, path, body, token);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
    return reply.body;
  }

  function kubeconfig(name: string, token: string) {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority': file('apiserver.crt') } }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    };
    writeFileSync(file(`${name}.kubeconfig`), JSON.stringify(config));
    return file(`${name}.kubeconfig`);
  }

  async function kubectl(...args: string[]) {
    const flags = ['--kubeconfig', kubeconfig('admin', 'admin'), '--cache-dir', file('cache')];
    const { code, out, err } = await run([programPath('kubectl'), ...flags, ...args]);
    expect(code, err).toBe(0);
    return out;
  }

  async function startApiServer() {
    const stop = start('kube-apiserver', {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': folder,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.0.0.0/24',
      'token-auth-file': file('tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-issuer': server,
      'service-account-key-file': file('account.key'),
      'service-account-signing-key-file': file('account.key'),
      'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
    });
    await until(() => must('GET', '/readyz'));
    return stop;
  }

  /** Stands in for the one call that the API server passes on to a kubelet: a pod's log, which ends at once. */
  async function serveLogs(logOf: (pod: string) => string[]) {
    const tls = { key: readFileSync(file('apiserver.key')), cert: readFileSync(file('apiserver.crt')) };
    const kubelet = createServer(tls, ({ url }, response) => {
      const lines = logOf(url!.split('/')[3]!);
      const isStamped = url!.includes('timestamps=true');
      response.end(lines.map((line) => (isStamped ? line : line.replace(/^\S+ /, ''))).join(''));
    }).listen(0, '127.0.0.1');
    await once(kubelet, 'listening');
    stops.push(async () => kubelet.close().closeAllConnections());
    return {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
    };
  }

  async function stop() {
    await Promise.all(stops.map((each) => each()));
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeFileSync(file('account.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
    writeFileSync(file('tokens.csv'), USERS.join('\n'));
    start('etcd', {
      'data-dir': file('etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    });
    const stopApiServer = await startApiServer();
    start('kube-scheduler', {
      kubeconfig: kubeconfig('scheduler', 'scheduler'),
      'secure-port': 0,
      'leader-elect': false,
    });
    await kubectl('apply', '--validate=false', '-f', `${ROOT}deploy/kubernetes`);
    const { status } = await must('POST', '/api/v1/namespaces/leasehold/serviceaccounts/driver/token', {
      spec: {},
    });
    const restartApiServer = () => stopApiServer().then(startApiServer);
    const driverConfig = kubeconfig('driver', status.token);
    return { folder, call, must, kubectl, kubeconfig, driverConfig, serveLogs, restartApiServer, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
