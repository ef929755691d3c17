import postgres from 'postgres';
import { createClient } from '../../src/client/index.ts';
import { startPostgres } from '../../test/support/postgres.ts';
import { ADMIN_TOKEN, ROOT, startProcess, startServe } from '../../test/support/processes.ts';
import type { Defer } from './benchmark.ts';
import { postsPerSecond } from './load.ts';

export const HOST_RESOURCES = { cpu: 64, memory: '512Gi', gpu: 8 };
/** Records are weighed as by default, but the largest site fits whatever heap this machine gives Node. */
const ROOM = ['--max-live-leases', '9000000'];

/** `leasehold serve` on a database of its own, with equal hosts and a member's token. */
async function serveSite(defer: Defer, databaseUrl: string, hosts: number) {
  const sql = postgres(databaseUrl, { max: 1, onnotice: () => {} });
  defer(() => sql.end());
  let server = await startServe({ DATABASE_URL: databaseUrl }, ...ROOM);
  defer(() => server.stop());
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  await admin.providers.putMany(
    Array.from({ length: hosts }, (_, index) => ({ name: `host-${index}`, resources: HOST_RESOURCES })),
  );
  for (const project of ['bench', 'others']) await admin.projects.put(project);
  const { token } = await admin.tokens.create({ project: 'bench', role: 'member' });

  return {
    sql,
    hosts,
    server: () => server,
    client: () => createClient({ url: server.url, token }),
    /** Books each of these, and returns how many a second. */
    book: (bodies: readonly string[], clients = 64, isKeyed = false) =>
      postsPerSecond({ url: `${server.url}/api/v1/leases`, token: token!, clients, bodies, isKeyed }),
    /** Books these through the bulk route, and returns how many leases a second. */
    async bookInBulk(bodies: readonly string[], size: number) {
      const requests = Array.from(
        { length: bodies.length / size },
        (_, index) => `{"items":[${bodies.slice(index * size, (index + 1) * size)}]}`,
      );
      return (
        size *
        (await postsPerSecond({
          url: `${server.url}/api/v1/leases/bulk`,
          token: token!,
          clients: 8,
          bodies: requests,
        }))
      );
    },
    /** Fetches a reply to its last byte. */
    async get(path: string) {
      const reply = await fetch(`${server.url}/api/v1${path}`, {
        headers: { authorization: `Bearer ${token}` },
      });
      if (!reply.ok) throw new Error(await reply.text());
      return reply.text();
    },
    /** Returns the seconds from starting the new process until it listens. */
    async restart() {
      await server.stop();
      const startedMs = performance.now();
      server = await startServe({ DATABASE_URL: databaseUrl }, ...ROOM);
      return (performance.now() - startedMs) / 1000;
    },
  };
}

export type ServedSite = Awaited<ReturnType<typeof serveSite>>;

async function serveFloor(defer: Defer, databaseUrl: string) {
  const floor = await startProcess([process.execPath, '--import', 'tsx', `${ROOT}bench/support/floor.ts`], {
    env: { DATABASE_URL: databaseUrl },
  });
  defer(() => floor.stop());
  return (bodies: readonly string[], clients = 64) =>
    postsPerSecond({ url: floor.url, token: 'unread', clients, bodies });
}

/** One PostgreSQL server, with fsync on, for all that a benchmark compares. */
export async function openLab(defer: Defer) {
  const server = await startPostgres();
  defer(() => server.stop());
  return {
    site: async (hosts: number) => serveSite(defer, await server.createDatabase(), hosts),
    /** A function that posts to the one-INSERT route, and returns how many a second. */
    floor: async () => serveFloor(defer, await server.createDatabase()),
  };
}
