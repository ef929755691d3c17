import { expect, test } from 'vitest';
import { guardSpace } from '../../../../src/runtime/node/database/disk-space.ts';
import { oneHost, openTestApp } from '../../../support/app.ts';
import { emptyDatabase } from '../../../support/ledger.ts';

const MIB = 2 ** 20;

async function siteOnDisk() {
  const disk = { free: 1000 * MIB };
  const site = await openTestApp({ database: guardSpace(await emptyDatabase(), () => disk.free) });
  await site.hosts(1);
  return { ...site, disk, member: await site.program('lab') };
}

test('a nearly full disk refuses changes by name, answers reads, and goes on when there is room', async () => {
  const { app, disk, member, advance, reopen } = await siteOnDisk();
  const { id } = await member.leases.create(oneHost(1, 2));
  disk.free = 6 * MIB;
  const refusal = { status: 503, detail: expect.stringMatching(/disk .* 6 MiB free/) };
  expect((await member.send('POST', '/leases', oneHost(3, 4))).body).toMatchObject(refusal);
  expect(await (await app.request('/readyz')).json()).toMatchObject(refusal);
  await expect(advance(3600)).rejects.toThrow('nearly full');
  expect((await member.leases.list()).items).toMatchObject([{ id, status: 'pending' }]);
  await (await reopen()).close();

  disk.free = 100 * MIB;
  await advance(1);
  expect((await member.leases.get(id)).status).toBe('active');
  expect((await app.request('/readyz')).status).toBe(200);
});

test('a large change needs more room than a small one', async () => {
  const { disk, member } = await siteOnDisk();
  disk.free = 65 * MIB;
  const env = Object.fromEntries(Array.from({ length: 8 }, (_, index) => [`V${index}`, 'x'.repeat(60_000)]));
  const job = { resources: { cpu: 1 }, command: ['true'] };
  await expect(member.jobs.create({ ...job, env })).rejects.toThrow('nearly full');
  await member.jobs.create(job);
  expect((await member.jobs.list()).items).toHaveLength(1);
});
