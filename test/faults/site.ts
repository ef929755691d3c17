import { createClient } from '../../src/client/index.ts';
import { ADMIN_TOKEN, startServe } from '../support/processes.ts';
import { forThisTest } from '../support/scratch.ts';
import { cuttingProxy } from './cutting-proxy.ts';
import { type Pair, startPair } from './pair.ts';

/** A server that names both of PostgreSQL's hosts, each perhaps through a proxy. */
async function startServer(pair: Pair, isProxied: boolean) {
  const ports = [pair.primary.port, pair.standby.port];
  const proxies = isProxied ? await Promise.all(ports.map(cuttingProxy)) : [];
  const DATABASE_URL = pair.urlVia(isProxied ? proxies.map(({ port }) => port) : ports.toReversed());
  const launch = () => forThisTest(startServe({ DATABASE_URL }, '--log-level', 'info'));
  const server = {
    process: await launch(),
    isProxied,
    proxy: () => proxies[ports.indexOf(pair.primary.port)]!,
    admin: () => createClient({ url: server.process.url, token: ADMIN_TOKEN }),
    async restart() {
      server.process = await launch();
    },
  };
  return server;
}

/** Three servers on one database. A few hosts are fought over, one is lent, and one has room for every short lease. */
export async function startSite() {
  const pair = await startPair();
  const servers = await Promise.all([true, true, false].map((isProxied) => startServer(pair, isProxied)));
  const admin = servers[0]!.admin();
  await admin.providers.putMany([
    ...['a', 'b', 'c', 'd'].map((name) => ({ name, resources: { cpu: 8 }, labels: { use: 'scarce' } })),
    { name: 'lent', resources: { cpu: 16 }, labels: { use: 'lent' } },
    { name: 'roomy', resources: { cpu: 1_000_000 }, labels: { use: 'roomy' } },
  ]);
  const tokens: string[] = [];
  for (const project of ['red', 'blue']) {
    await admin.projects.put(project);
    tokens.push((await admin.tokens.create({ project, role: 'member' })).token!);
  }
  return { pair, servers, tokens };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
export type Server = Site['servers'][number];
