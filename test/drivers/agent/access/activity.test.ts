import { expect, test } from 'vitest';
import { parseWorkingGpus, QUIET_SECONDS } from '../../../../src/drivers/agent/access/activity.ts';
import { at } from '../../../support/app.ts';
import { openGatedHost } from './fake-host.ts';

async function isBusy({ admin }) {
  return (await admin.grants('lab').list()).items.find(({ lease }) => lease).busy;
}

test('each warning is given once, and again before an extended end', async () => {
  const { ada, host, book, after } = await openGatedHost();
  const id = await book(ada);
  for (const minutes of [44, 1, 1, 9, 4]) await after(minutes * 60);
  await ada.leases.update(id, { end: at(2) });
  for (const minutes of [1, 45]) await after(minutes * 60);
  expect(host.told.map((text) => text.match(/ends in (.*),/)![1])).toEqual([
    '15 minutes',
    '5 minutes',
    '1 minute',
    '15 minutes',
  ]);
});

test('a lease is busy while its holder has a process, and through a pause and a restart', async () => {
  const site = await openGatedHost();
  site.host.start('bo');
  await site.book(site.ada);
  expect(await isBusy(site)).toBe(false);
  site.host.start('ada');
  await site.after(1);
  site.host.running = [];
  await site.restart();
  await site.after(0);
  await site.after(QUIET_SECONDS - 1);
  expect(await isBusy(site)).toBe(true);
  await site.after(1);
  expect(await isBusy(site)).toBe(false);
});

test('only a lease’s own GPU makes it busy', async () => {
  const site = await openGatedHost();
  await site.book(site.ada, { reservations: [{ resources: { gpu: 1 } }] });
  site.host.gpus = ['1'];
  await site.after(1);
  expect(await isBusy(site)).toBe(false);
  site.host.gpus = ['0'];
  await site.after(1);
  expect(await isBusy(site)).toBe(true);
});

test('a borrower on its GPU does not make a lease busy', async () => {
  const site = await openGatedHost();
  await site.book(site.ada, { lendIdle: true });
  await (await site.program('other')).jobs.create({ resources: { gpu: 1 } });
  await site.after(1);
  site.host.gpus = (await site.admin.grants('lab').list()).items.find(({ job }) => job)!.items.gpu!.slice();
  await site.after(1);
  expect(await isBusy(site)).toBe(false);
});

test('a GPU works when nvidia-smi gives it a utilization above zero', () => {
  expect(parseWorkingGpus('GPU-a, 0\nGPU-b, 97\nGPU-c, [N/A]\nGPU-d, 100\n')).toEqual(['GPU-b', 'GPU-d']);
});
