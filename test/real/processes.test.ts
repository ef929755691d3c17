import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../../src/client/client.ts';
import { collect, createClient, type Lease } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, type ServerProcess, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';

const WRITERS = 16;
let postgres: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const DATABASES = [
  ['PostgreSQL', async () => ({ DATABASE_URL: await postgres.createDatabase() })],
  ['the embedded database', async () => ({ LEASEHOLD_DATA_DIR: scratchFolder() })],
] as const;

const clientOf = ({ url }: ServerProcess) => createClient({ url, token: ADMIN_TOKEN });
const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString();

/** Books from many writers, calls `interrupt` once `count` are acknowledged, and goes on until the server is gone. */
async function bookUntilGone(client: Client, count: number, interrupt: () => void): Promise<Lease[]> {
  await client.providers.put('host', { resources: { cpu: 1_000_000 } });
  const acknowledged: Lease[] = [];
  const request = { start: inDays(1), duration: '1h', reservations: [{ resources: { cpu: 1 } }] };
  const write = async () => {
    for (;;) if (acknowledged.push(await client.leases.create(request)) === count) interrupt();
  };
  await Promise.allSettled(Array.from({ length: WRITERS }, write));
  expect(acknowledged.length).toBeGreaterThanOrEqual(count);
  return acknowledged;
}

async function storedLeases(env) {
  const server = await forThisTest(startServe(env));
  const leases = await collect(clientOf(server).leases.all());
  await server.stop();
  return new Map(leases.map((lease) => [lease.id, lease]));
}

async function expectCleanCheck(env) {
  const { code, out } = await run([...LEASEHOLD, 'check', '--json'], { env });
  expect({ code, ...JSON.parse(out) }).toMatchObject({ code: 0, ok: true, findings: [] });
}

describe('two processes on one PostgreSQL', () => {
  it('give the last host to exactly one of those who race for it', async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const clients = (await Promise.all([0, 1].map(() => forThisTest(startServe(env))))).map(clientOf);
    await clients[0]!.providers.put('last', { resources: { cpu: 8 } });
    for (let round = 1; round <= 25; round++) {
      const request = { start: inDays(round), duration: '1h', reservations: [{ count: 1 }] };
      const outcomes = await Promise.all(
        Array.from({ length: 20 }, (_, racer) =>
          clients[(round + racer) % 2]!.leases.create(request).then(
            () => 'booked',
            (error) => error.code,
          ),
        ),
      );
      expect(outcomes.sort()).toEqual(['booked', ...Array(19).fill('no-capacity')]);
    }
    await expectCleanCheck(env);
  });
});

describe('a server on the embedded database', () => {
  it('loses nothing acknowledged when it is killed under load', async () => {
    const env = { LEASEHOLD_DATA_DIR: scratchFolder() };
    const acknowledged: Lease[] = [];
    for (const count of [150, 37]) {
      const server = await forThisTest(startServe(env));
      acknowledged.push(...(await bookUntilGone(clientOf(server), count, () => server.stop('SIGKILL'))));
      await server.stop('SIGKILL');
    }
    const stored = await storedLeases(env);
    expect(acknowledged.map(({ id }) => stored.get(id))).toEqual(acknowledged);
    await expectCleanCheck(env);
  });
});

describe.each(DATABASES)('a server on %s', (_, newDatabase) => {
  it('on SIGTERM answers all that it stores, ends its streams and exits with 0', async () => {
    const env = await newDatabase();
    const server = await forThisTest(startServe(env));
    const stream = await fetch(`${server.url}/api/v1/events`, {
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, accept: 'text/event-stream' },
    });
    const streamed = stream.text();
    let stopped;
    const acknowledged = await bookUntilGone(clientOf(server), 100, () => {
      stopped = server.stop('SIGTERM');
    });
    expect(await stopped).toBe(0);
    expect(await streamed).toContain('lease.created');
    expect([...(await storedLeases(env)).keys()].sort()).toEqual(acknowledged.map(({ id }) => id).sort());
  });
});
