import { expect } from 'vitest';
import { collect } from '../../src/client/index.ts';
import { ADMIN_TOKEN, LEASEHOLD, run } from '../support/processes.ts';
import { attempt, type Journal } from './caller.ts';
import { instant, LEASES, roomyLease } from './load.ts';
import type { Server, Site } from './site.ts';

const UNAVAILABLE = { status: 503, retryAfter: '1' };

const get = (server: Server, path: string) => attempt(server, ADMIN_TOKEN, { method: 'GET', path });
export const tryBooking = (server: Server) => attempt(server, ADMIN_TOKEN, roomyLease(86_400, '1h'));

function onEach(servers: Server[], judge: (server: Server) => Promise<unknown>) {
  return Promise.all(servers.map(judge));
}

export function expectWritesRefused(servers: Server[]) {
  return onEach(servers, (server) => expect.poll(() => tryBooking(server)).toMatchObject(UNAVAILABLE));
}

export function expectReadsAnswered(servers: Server[]) {
  return onEach(servers, async (server) => expect((await get(server, `${LEASES}?limit=1`)).status).toBe(200));
}

/** Every server says that the database is away, and that it is alive itself. */
export function expectOutage({ servers }: Site) {
  return onEach(servers, async (server) => {
    await expect.poll(() => get(server, '/readyz')).toMatchObject(UNAVAILABLE);
    const replies = await Promise.all([get(server, LEASES), tryBooking(server), get(server, '/healthz')]);
    expect(replies).toMatchObject([UNAVAILABLE, UNAVAILABLE, { status: 200 }]);
  });
}

/** Every server is ready, shows the lease that fell due meanwhile as started, and takes a booking. */
export function expectHealed({ servers }: Site, dueLease: string) {
  return onEach(servers, async (server) => {
    await expect.poll(() => get(server, '/readyz')).toMatchObject({ status: 200 });
    await expect
      .poll(() => get(server, `${LEASES}/${dueLease}`))
      .toMatchObject({ body: { status: 'active' } });
    await expect.poll(() => tryBooking(server)).toMatchObject({ status: 201 });
  });
}

function expectNothingLost(journal: Journal, stored) {
  const byId = new Map(stored.map((holding) => [holding.id, holding]));
  const lost = [...journal.acknowledged].filter(([, told]) => {
    const kept = byId.get(told.id);
    if (!kept || kept.version < told.version) return true;
    if (told.status === 'cancelled' && kept.status !== 'cancelled') return true;
    return Object.keys(told.labels).some((label) => !(label in kept.labels));
  });
  expect
    .soft(
      lost.map(([path]) => path),
      'Acknowledged changes are missing',
    )
    .toEqual([]);
}

function expectKeysCountedOnce(journal: Journal, stored) {
  const counts = new Map();
  for (const { name } of stored) counts.set(name, (counts.get(name) ?? 0) + 1);
  const wrong = [...journal.made].filter(([key, allowed]) => !allowed.includes(counts.get(key) ?? 0));
  expect
    .soft(
      wrong.map(([key]) => `${key} made ${counts.get(key) ?? 0}`),
      'Keys did not count once',
    )
    .toEqual([]);
}

/** What servers answer from their own memory: the edited leases, and the calendar of the hosts that were fought over. */
async function expectAgreement({ servers }: Site, leases) {
  const live = leases.filter(({ status, labels }) => status === 'pending' && Object.keys(labels).length > 0);
  const range = { from: instant(Date.now() / 1000 + 3600), to: instant(Date.now() / 1000 + 5 * 86_400) };
  const memoryOf = async (client) => ({
    rows: await collect(client.calendar.providers.all({ ...range, where: 'use=scarce' })),
    leases: await Promise.all(live.map(({ id }) => client.leases.get(id))),
  });
  const memories = await Promise.all(servers.map((server) => memoryOf(server.admin())));
  for (const memory of memories)
    expect.soft(memory, 'Servers disagree').toEqual({ rows: memories[0]!.rows, leases: live });
}

/** The verdict on a run, once the load has finished. */
export async function judgeRun(site: Site, journal: Journal) {
  const admin = site.servers[0]!.admin();
  const isOverdue = ({ start }) => Date.parse(start) < Date.now();
  const overdue = async () =>
    (await collect(admin.leases.all({ status: 'pending,starting' }))).filter(isOverdue);
  await expect.poll(overdue, { message: 'Due leases did not start' }).toEqual([]);

  const leases = await collect(admin.leases.all({ limit: 1000 }));
  const stored = [...leases, ...(await collect(admin.jobs.all({ limit: 1000 })))];
  expect.soft(journal.wrongs, 'Callers got replies that no fault excuses').toEqual([]);
  expectNothingLost(journal, stored);
  expectKeysCountedOnce(journal, stored);
  await expectAgreement(site, leases);

  const env = { DATABASE_URL: site.pair.urlVia([site.pair.standby.port, site.pair.primary.port]) };
  const { code, out } = await run([...LEASEHOLD, 'check', '--json'], { env });
  expect
    .soft({ code, ...JSON.parse(out) }, 'The audit is not clean')
    .toMatchObject({ code: 0, findings: [] });
  // A run in which nobody contended or retried would prove little.
  expect(Math.min(...Object.values(journal.counts))).toBeGreaterThan(0);
}
