import { expect, test } from 'vitest';
import { at, oneHost, openTestApp } from '../support/app.ts';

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
