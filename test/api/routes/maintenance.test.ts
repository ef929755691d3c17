import { expect, test } from 'vitest';
import { at, openTestApp } from '../../support/app.ts';

const WINDOW = { where: 'name=h1', start: at(2), end: at(3) };
const onFirstHost = (start, end, terms = {}) => ({
  start: at(start),
  end: at(end),
  reservations: [{ resources: { cpu: 4 }, prefer: 'name=h1', ...terms }],
});
const allocationsOf = (lease) => lease.reservations[0].allocations;

async function siteWithLeases() {
  const site = await openTestApp();
  await site.hosts(2);
  const active = await site.admin.leases.create(onFirstHost(0, 4));
  const pending = await site.admin.leases.create(onFirstHost(1, 4, { pinned: true }));
  return { ...site, active, pending };
}

test('a dry run tells what maintenance would do, and does none of it', async () => {
  const { admin, active, pending } = await siteWithLeases();
  const { seq } = await admin.leases.list();
  expect(await admin.send('POST', '/maintenance', { ...WINDOW, dryRun: true })).toMatchObject({
    status: 200,
    body: { id: null, moved: [pending.id], degraded: [active.id] },
  });
  expect(await admin.maintenance.list()).toEqual({ items: [], next: null, seq });
});

test('maintenance moves what has not started, and degrades the rest until it is called off', async () => {
  const { admin, active, pending } = await siteWithLeases();
  const { status, body } = await admin.send('POST', '/maintenance', WINDOW);
  expect([status, body.moved, body.degraded]).toEqual([201, [pending.id], [active.id]]);
  expect(allocationsOf(await admin.leases.get(pending.id))).toMatchObject([{ provider: 'h2' }]);
  expect(allocationsOf(await admin.leases.get(active.id))).toMatchObject([{ provider: 'h1', broken: true }]);
  await admin.maintenance.delete(body.id);
  expect((await admin.leases.get(active.id)).degraded).toBe(false);
  await expect(admin.maintenance.get(body.id)).rejects.toMatchObject({ status: 404 });
});

test('members read windows, earliest first, and cannot change them', async () => {
  const { admin, program } = await siteWithLeases();
  const lead = await program('vision', 'lead');
  const { id } = await admin.maintenance.create({ ...WINDOW, name: 'firmware' });
  await admin.maintenance.create({ where: 'name=h2', start: 'now', duration: '30m' });
  const window = { ...WINDOW, id, name: 'firmware', providers: ['h1'], version: 1 };
  expect(await lead.maintenance.get(id)).toEqual(window);
  expect((await lead.maintenance.list()).items).toMatchObject([{ end: at(0.5) }, window]);
  await expect(lead.maintenance.create({ ...WINDOW, dryRun: true })).rejects.toMatchObject({ status: 403 });
  await expect(lead.maintenance.delete(id)).rejects.toMatchObject({ status: 403 });
});

test('replace swaps a host for another, or changes nothing', async () => {
  const { admin, program, active } = await siteWithLeases();
  await expect(admin.leases.replace(active.id, { provider: 'h1', where: 'gpu' })).rejects.toMatchObject({
    problem: { code: 'no-capacity', earliestStart: null, reservations: [{ possible: 0 }] },
  });
  await expect(admin.leases.replace(active.id, { provider: 'h2' })).rejects.toMatchObject({ status: 400 });
  const stranger = await program('vision');
  await expect(stranger.leases.replace(active.id, { provider: 'h1' })).rejects.toMatchObject({ status: 404 });
  expect(await admin.leases.get(active.id)).toEqual(active);
  expect(allocationsOf(await admin.leases.replace(active.id, { provider: 'h1' }))).toMatchObject([
    { provider: 'h2' },
  ]);
});

test('a standby takes over from a host that goes down', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const lease = await admin.leases.create(onFirstHost(0, 4, { standby: true }));
  await admin.providers.update('h1', { status: 'down' });
  expect(allocationsOf(await admin.leases.get(lease.id))).toEqual([
    { provider: 'h2', resources: { cpu: 4 } },
  ]);
});

test('a lease that loses a GPU takes another, or is degraded until one returns', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1, { resources: { gpu: 2 } });
  const { id } = await admin.leases.create(onFirstHost(0, 4, { resources: { gpu: 1 } }));
  const after = async (gpu) => {
    await admin.providers.update('h1', { downItems: { gpu } });
    const lease = await admin.leases.get(id);
    return [lease.degraded, allocationsOf(lease)[0].items.gpu];
  };
  expect(await after(['0'])).toEqual([false, ['1']]);
  expect(await after(['0', '1'])).toEqual([true, ['1']]);
  expect(await after(['1'])).toEqual([false, ['0']]);
});
