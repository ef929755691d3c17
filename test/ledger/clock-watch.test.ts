import { expect, test } from 'vitest';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import { rewindTime } from '../../src/ledger/tables/rewind.ts';
import { oneHost, openTestApp } from '../support/app.ts';
import { START, testClock } from '../support/ledger.ts';
import { DAY, HOUR } from './requests.ts';

/** A site with a running lease. `clock` alone makes a step, and `pass` moves both clocks. */
async function watchedSite() {
  const steady = testClock(0);
  const site = await openTestApp({ steadyClock: () => steady.now });
  await site.hosts(2);
  const member = await site.program('lab');
  const { id } = await member.leases.create(oneHost(0, 8));
  const pass = (seconds: number) => {
    steady.advance(seconds);
    return site.advance(seconds);
  };
  const readiness = async () => {
    const body = await (await site.app.request('/readyz')).json();
    return body.detail ?? body.status;
  };
  return { ...site, member, id, pass, readiness, status: async () => (await member.leases.get(id)).status };
}

test.each([
  [DAY, 'stepped 1d ahead'],
  [-HOUR, 'stepped 1h back'],
])('a step of %i s changes nothing, is reported, and can be put right', async (seconds, words) => {
  const { clock, ledger, logger, member, app, pass, readiness, status } = await watchedSite();
  await pass(2 * HOUR);
  clock.advance(seconds);
  await ledger.tick();
  expect(await readiness()).toContain(words);
  await expect(member.leases.create(oneHost(30, 31))).rejects.toThrow(words);
  expect([await status(), await ledger.read(({ now }) => now)]).toEqual(['active', START + 2 * HOUR]);
  expect(logger.entries.filter(({ message }) => message.includes(words))).toHaveLength(1);
  const metrics = await app.request('/metrics', { headers: { authorization: `Bearer ${member.token}` } });
  expect(await metrics.text()).toContain('\nleasehold_writable 0\n');

  clock.advance(-seconds);
  expect([await readiness(), await status()]).toEqual(['ready', 'active']);
  await pass(6 * HOUR);
  expect(await status()).toBe('ended');
});

test('a long sleep and small corrections are no steps', async () => {
  const { advance, pass, readiness, status } = await watchedSite();
  for (const seconds of [50, 50, -50]) await advance(seconds);
  await pass(30 * DAY);
  expect([await readiness(), await status()]).toEqual(['ready', 'ended']);
});

test('a step is accepted once it has lasted for as long as it was large', async () => {
  const { advance, pass, readiness } = await watchedSite();
  await advance(600);
  await pass(599);
  expect(await readiness()).toContain('stepped 10m ahead');
  await pass(1);
  expect(await readiness()).toBe('ready');
});

test('a restart accepts the new time, and other servers follow', async () => {
  const { advance, reopen, readiness, status } = await watchedSite();
  await advance(DAY);
  await (await reopen()).tick();
  expect([await readiness(), await status()]).toEqual(['ready', 'ended']);
});

test('a site that has acted on a wrong time says so, and can be rewound', async () => {
  const { clock, database, member, id, reopen, pass, readiness } = await watchedSite();
  const early = await member.leases.create(oneHost(20, 30));
  await pass(HOUR);
  clock.advance(DAY);
  await (await reopen()).tick();
  clock.advance(-DAY);
  expect(await readiness()).toMatch(/last change is 1d ahead .* "leasehold rewind"/);

  const rewind = () => rewindTime(database, () => clock.now);
  await expect(rewind()).rejects.toThrow(`lease ${early.id}; release them`);
  await member.leases.delete(early.id);
  expect(await rewind()).toEqual({ seconds: DAY, endedLeases: [id, early.id].sort() });
  expect(await readiness()).toBe('ready');
  const next = await member.leases.create(oneHost(2, 3));
  await pass(HOUR);
  expect((await member.leases.get(next.id)).status).toBe('active');
  expect(await auditTables(database)).toEqual([]);
  expect((await rewind()).seconds).toBe(0);
});
