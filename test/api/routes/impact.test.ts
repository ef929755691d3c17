import { expect, test } from 'vitest';
import { oneHost, openTestApp } from '../../support/app.ts';

test("a provider's impact names its holders and what its failure would do, and changes nothing", async () => {
  const { admin, hosts, person } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { red: 'member' });
  const pinned = await ada.leases.create({
    ...oneHost(0, 2),
    reservations: [{ where: 'name=h1', resources: { cpu: 4 } }],
  });
  const free = await ada.leases.create({ ...oneHost(5, 6), name: 'later' });
  const guest = await admin.jobs.create({ resources: { cpu: 1 } });
  const insider = await ada.jobs.create({ lease: pinned.id, resources: { cpu: 1 } });
  await hosts(2);
  const before = await admin.providers.list();
  expect(await admin.providers.impact('h1')).toMatchObject({
    leases: [
      { id: pinned.id, status: 'active', ifDown: 'degraded' },
      { id: free.id, name: 'later', project: 'red', user: 'ada', ifDown: 'moved' },
    ],
    jobs: [{ id: guest.id }, { id: insider.id }],
  });
  expect(await admin.providers.list()).toEqual(before);
  expect(await admin.providers.impact('h2')).toEqual({ leases: [], jobs: [] });
  await expect(admin.providers.impact('h3')).rejects.toThrow('There is no provider "h3"');

  await admin.providers.update('h1', { status: 'down' });
  expect((await ada.leases.list()).items.map(({ degraded }) => degraded)).toEqual([true, false]);
});
