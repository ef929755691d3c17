import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../../support/app.ts';

test('the latest end is bound by the next lease or by a limit, and can be had', async () => {
  const { admin, hosts, program } = await openTestApp();
  await hosts(1);
  const [vision, speech] = [await program('vision'), await program('speech')];
  const { id } = await vision.leases.create(oneHost(0, 1));
  const latestEnd = async () => (await vision.leases.latestEnd(id)).latestEnd;
  expect(await latestEnd()).toBeNull();
  await speech.leases.create(oneHost(9, 10));
  expect(await latestEnd()).toBe(at(9));
  await admin.projects.put('vision', { limits: [{ maxDuration: '4h' }] });
  expect(await latestEnd()).toBe(at(4));
  await vision.leases.update(id, { end: at(4) });
  expect(await latestEnd()).toBe(at(4));
});

test('a started lease on a draining host can have no later end, and a pending one can move for it', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(2);
  const onFirst = { reservations: [{ prefer: 'name=h1' }] };
  const started = await admin.leases.create({ ...oneHost(0, 1), ...onFirst });
  const pending = await admin.leases.create({ ...oneHost(5, 6), ...onFirst });
  await admin.leases.create({ ...oneHost(9, 10), reservations: [{ where: 'name=h2' }] });
  await admin.providers.update('h1', { status: 'draining' });
  expect(await admin.leases.latestEnd(started.id)).toEqual({ latestEnd: at(1) });
  expect(await admin.leases.latestEnd(pending.id)).toEqual({ latestEnd: at(9) });
  const refusal = await admin.send('PATCH', `/leases/${started.id}`, { end: at(3) });
  expect(refusal.body).toMatchObject({ code: 'no-capacity', latestEnd: at(1) });
});
