// One Worker, from before its object exists. Each test goes on from where the last left off.
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Client } from '../../src/client/client.ts';
import { createClient } from '../../src/client/index.ts';
import { formatInstant } from '../../src/model/time/instants.ts';
import { openDatabase } from '../../src/runtime/node/database/open.ts';
import { openTestApp } from '../support/app.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN } from '../support/processes.ts';
import { startWorker, type Worker } from '../support/wrangler.ts';

const ROOM = 40;

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let database: Awaited<ReturnType<typeof openDatabase>>;
let worker: Worker;
let admin: Client;

const nowSeconds = () => Math.floor(Date.now() / 1000);

/** Another process on the same database, with no bound and no tick. */
function otherProcess(secondsBehind = 0) {
  const clock = {
    get now() {
      return nowSeconds() - secondsBehind;
    },
    advance() {},
  };
  return openTestApp({ database, clock, newId: () => crypto.randomUUID() });
}

function leaseIn(seconds: number) {
  const start = formatInstant(nowSeconds() + seconds);
  return { project: 'lab', start, duration: '1h', reservations: [{ resources: { cpu: 1 } }] };
}

/** Asks the table, since a request would wake the Worker. */
async function storedStatus({ id }: { id: string }) {
  const [lease] = await database.query<{ status: string }>('select status from leases where id = $1', [id]);
  return lease?.status;
}

beforeAll(async () => {
  postgres = await startPostgres();
  const url = await postgres.createDatabase();
  database = await openDatabase({ url, dataDir: '' });
  await database.migrate();
  worker = await startWorker({ DATABASE_URL: url, LEASEHOLD_MAX_LIVE_LEASES: `${ROOM}` });
  admin = createClient({ url: worker.url, token: ADMIN_TOKEN });
});

afterAll(async () => {
  await worker?.stop();
  await database?.close();
  await postgres?.stop();
});

test('the cron trigger alone starts a lease that is overdue', async () => {
  const other = await otherProcess(600);
  await other.admin.projects.put('lab');
  await other.hosts(1, { resources: { cpu: 1000 } });
  const lease = await other.admin.leases.create(leaseIn(-60));
  expect(await storedStatus(lease)).toBe('pending');
  expect((await worker.fireCron()).status).toBe(200);
  await expect.poll(() => storedStatus(lease)).toBe('active');
});

test('the alarm starts a lease with no request', async () => {
  const lease = await admin.leases.create(leaseIn(3));
  expect(lease.status).toBe('pending');
  await expect.poll(() => storedStatus(lease)).toBe('active');
});

test('the alarm finds a lease that another process booked', async () => {
  const lease = await (await otherProcess()).admin.leases.create(leaseIn(3));
  expect(lease.status).toBe('pending');
  await expect.poll(() => storedStatus(lease)).toBe('active');
});

test('a full site refuses a booking until a lease is released', async () => {
  const tries = await Promise.allSettled(
    Array.from({ length: ROOM }, () => admin.leases.create(leaseIn(3600))),
  );
  const booked = tries.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  await expect(admin.leases.create(leaseIn(3600))).rejects.toThrow(
    `room for ${ROOM} live leases (liveLeases)`,
  );
  await admin.leases.delete(booked[0]!.id);
  expect((await admin.leases.create(leaseIn(3600))).status).toBe('pending');
});

test('a database that another process overfilled is refused until it fits again', async () => {
  const other = (await otherProcess()).admin;
  const extra = await Promise.all(Array.from({ length: ROOM }, () => other.leases.create(leaseIn(3600))));
  await expect(admin.me()).rejects.toMatchObject({
    status: 503,
    detail: expect.stringContaining('liveLeases'),
  });
  await Promise.all(extra.map(({ id }) => other.leases.delete(id)));
  expect((await admin.bounds()).liveLeases).toBe(ROOM);
});
