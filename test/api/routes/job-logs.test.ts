import { expect, test } from 'vitest';
import { prune } from '../../../src/ledger/tables/pruning.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { oneHost, openTestApp } from '../../support/app.ts';

async function running(count = 1) {
  const site = await openTestApp();
  const lab = site.withToken((await site.admin.tokens.create({ role: 'driver', driver: 'lab' })).token!);
  await lab.providers.put('m1', { resources: { cpu: 8 } });
  const alice = await site.person('alice', { red: 'member' });
  const job = await alice.jobs.create({ count, resources: { cpu: 1 }, command: 'train' });
  const grants = lab.grants('lab');
  const ids = (await grants.list()).items.map(({ id }) => id);
  const append = (offset, text, copy = 0) => grants.appendLog(ids[copy]!, { offset, text });
  const whole = async () => (await alice.jobs.logs(job.id)).items.map(({ text }) => text).join('');
  return { ...site, lab, alice, job, grants, ids, append, whole };
}

test('output that is sent again, whole or in part, is kept once', async () => {
  const { append, whole } = await running();
  await Promise.all([append(0, 'é1\n'), append(0, 'é1\n')]);
  expect(await append(0, 'é')).toEqual({ offset: 4 });
  expect(await append(2, '1\n\ufeff2\n')).toEqual({ offset: 9 });
  expect(await whole()).toBe('é1\n\ufeff2\n');
});

test('pages name each copy, and resume where they stopped', async () => {
  const { append, alice, job } = await running(2);
  await append(0, 'a');
  await append(0, 'b', 1);
  const first = await alice.jobs.logs(job.id, { limit: 1 });
  const second = await alice.jobs.logs(job.id, { cursor: first.next! });
  expect(first.items).toMatchObject([{ provider: 'm1', copy: 0, run: 1, text: 'a' }]);
  expect(second).toMatchObject({ items: [{ copy: 1, text: 'b' }], next: null, droppedBytes: 0 });
  const idle = await alice.jobs.logs(job.id, { cursor: second.resume });
  await append(1, 'c');
  expect((await alice.jobs.logs(job.id, { cursor: idle.resume })).items).toMatchObject([{ text: 'c' }]);
});

test('past its bound a log keeps the newest, and says how much it dropped', async () => {
  const { append, alice, job } = await running();
  const piece = 'x'.repeat(BOUNDS.logPieceBytes);
  for (let offset = 0; offset <= BOUNDS.logBytes; offset += piece.length) await append(offset, piece);
  const page = await alice.jobs.logs(job.id);
  expect([page.droppedBytes, page.items.length, page.next]).toEqual([piece.length, 1, page.resume]);
  await expect(append(0, `${piece}x`)).rejects.toThrow(/logPieceBytes/);
});

test('output is taken just after the end, and pruned only once it is old and its job is over', async () => {
  const { append, grants, ids, whole, database, clock } = await running();
  await append(0, 'a');
  await prune(database, clock.now + BOUNDS.logAgeSeconds + 1);
  await grants.report(ids[0]!, { state: 'absent', exitCode: 0 });
  await append(1, 'b');
  await prune(database, clock.now + BOUNDS.logAgeSeconds);
  expect(await whole()).toBe('ab');
  await prune(database, clock.now + BOUNDS.logAgeSeconds + 1);
  expect(await whole()).toBe('');
});

test("only a job's driver writes its log, and only its project reads it", async () => {
  const { alice, lab, job, ids, grants, person } = await running();
  await alice.leases.create(oneHost(1, 2));
  const ofLease = (await grants.list()).items.find(({ lease }) => lease)!;
  const bob = await person('bob', { blue: 'member' });
  const output = { offset: 0, text: 'a' };
  const replies = [
    await alice.send('POST', `/drivers/lab/grants/${ids[0]}/logs`, output),
    await lab.send('POST', `/drivers/lab/grants/${ofLease.id}/logs`, output),
    await lab.send('POST', `/drivers/lab/grants/${ids[0]}/logs`, { offset: 0, text: '\0' }),
    await bob.send('GET', `/jobs/${job.id}/logs`),
  ];
  expect(replies.map(({ status }) => status)).toEqual([403, 409, 400, 404]);
});

test('a tail begins at the piece that its first byte is in', async () => {
  const { append, alice, job } = await running();
  const tail = async (tail) => (await alice.jobs.logs(job.id, { tail })).items.map(({ text }) => text);
  expect(await tail(1)).toEqual([]);
  for (const [index, text] of ['aa', 'bb', 'cc'].entries()) await append(2 * index, text);
  expect([await tail(2), await tail(3), await tail(99)]).toEqual([['cc'], ['bb', 'cc'], ['aa', 'bb', 'cc']]);
});
