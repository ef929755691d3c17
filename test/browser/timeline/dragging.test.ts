import { expect, test } from 'vitest';
import { at } from '../../support/app.ts';
import { expectAccessible, expectText } from '../harness.ts';
import { leaseOn, openLab, TOMORROW } from './board.ts';

test('a drag across rows books those hosts, after a forecast, and the lease is then moved and extended; Escape books nothing', async () => {
  const { ada, open } = await openLab();
  const { page, row, drag, plan, dialog } = await open();
  await drag(['h1', 26], ['h1', 30]);
  await expectText(plan, 'Fits.');
  await page.keyboard.press('Escape');
  await page.mouse.up();
  await plan.waitFor({ state: 'detached' });
  expect(await dialog.count()).toBe(0);

  await drag(['h3', 36.05], ['h2', 29.95]);
  await expectText(plan, /Book h2 and h3 Tue 2 Mar, 06:00 – 12:00 \(6 hours\)\s+Fits\./);
  await page.mouse.up();
  await dialog.getByLabel('Name').fill('pretrain');
  await expectText(dialog, 'Fits.');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await row('h3')
    .getByRole('button', { name: /^pretrain, yours/ })
    .waitFor();
  const { items } = await ada.leases.list();
  expect(items).toMatchObject([{ name: 'pretrain', start: at(30), end: at(36) }]);
  expect(items[0]!.reservations[0]!.allocations.map(({ provider }) => provider).sort()).toEqual(['h2', 'h3']);

  await plan.waitFor({ state: 'detached' });
  await drag(['h2', 32], ['h2', 34]);
  await expectText(plan, /Move pretrain.*08:00 – 14:00.*Fits\./s);
  expect(await page.locator('.timeline-outline').count()).toBe(2);
  await page.mouse.up();
  await plan.waitFor({ state: 'detached' });
  expect(await ada.leases.get(items[0]!.id)).toMatchObject({ start: at(32), end: at(38) });

  await drag(['h3', 37.9], ['h3', 41.9]);
  await expectText(plan, /Extend pretrain.*Fits\./s);
  await page.mouse.up();
  await plan.waitFor({ state: 'detached' });
  expect(await ada.leases.get(items[0]!.id)).toMatchObject({ start: at(32), end: at(42) });
});

test('a booking that takes any host like its own goes round a clash, and heals onto no other kind', async () => {
  const { admin, ada, speech, open } = await openLab();
  await admin.providers.putMany(
    ['h1', 'h3', 'h4'].map((name) => ({
      name,
      resources: { cpu: 8, memory: '32Gi' },
      labels: { model: 'A' },
    })),
  );
  await speech.leases.create(leaseOn(['h1'], 30, 36));
  const { page, drag, plan, dialog } = await open(`${TOMORROW}&group=-`);
  await drag(['h1', 28], ['h1', 32]);
  await page.mouse.up();
  await expectText(dialog, 'h1 is already booked');
  await dialog.getByLabel('Another host like it will do').check();
  await expectText(dialog, 'Fits, on h3 instead.');
  await dialog.getByRole('button', { name: 'Book', exact: true }).click();
  await plan.waitFor({ state: 'detached' });
  await admin.providers.update('h3', { status: 'down' });
  expect((await ada.leases.list()).items).toMatchObject([
    { degraded: false, reservations: [{ allocations: [{ provider: 'h4' }] }] },
  ]);
});

test('a started lease is told why it cannot be extended, gets the latest end, and is cut short only on a yes', async () => {
  const { ada, speech, open } = await openLab();
  const { id } = await ada.leases.create(leaseOn(['h1'], 0, 30, 'sweep'));
  await speech.leases.create(leaseOn(['h1'], 34, 40));
  const { page, drag, plan, dialog } = await open();
  await drag(['h1', 29.9], ['h1', 37]);
  await expectText(plan, 'Does not fit. h1 is already booked on Tue 2 Mar, 10:00.');
  await page.mouse.up();
  await expectText(dialog, 'already booked');
  await expectAccessible(page);
  expect((await ada.leases.get(id)).end).toBe(at(30));
  await dialog.getByRole('button', { name: 'End Tue 2 Mar, 10:00 instead' }).click();
  await plan.waitFor({ state: 'detached' });
  expect((await ada.leases.get(id)).end).toBe(at(34));

  await drag(['h1', 33.9], ['h1', 26.9]);
  await page.mouse.up();
  await expectText(dialog, 'End sweep earlier?');
  expect((await ada.leases.get(id)).end).toBe(at(34));
  await dialog.getByRole('button', { name: 'End earlier' }).click();
  await expect.poll(async () => (await ada.leases.get(id)).end).toBe(at(27));
});

test('a booking that does not fit is offered other times, and one beside a slice takes what is left', async () => {
  const { ada, speech, open } = await openLab();
  await speech.leases.create(leaseOn(['h1'], 30, 36));
  await speech.leases.create({
    start: at(26),
    end: at(46),
    reservations: [{ where: 'name=h4', resources: { cpu: 2, memory: '8Gi' } }],
  });
  const { page, drag, plan, dialog, pointAt } = await open();
  await drag(['h1', 28], ['h1', 32]);
  await page.mouse.up();
  await expectText(dialog, 'End Tue 2 Mar, 06:00 instead');
  await dialog.getByRole('button', { name: 'Start Tue 2 Mar, 12:00 instead' }).click();
  await plan.waitFor({ state: 'detached' });

  const beside = await pointAt('h4', 30);
  await page.mouse.click(beside.x + 5, beside.y + 10);
  await expectText(plan, /Book 6 CPUs, 24 GiB memory of h4.*Fits\./s);
  await plan.getByRole('button', { name: 'Book…' }).click();
  await dialog.getByLabel('CPUs').fill('4');
  await dialog.getByRole('button', { name: 'Book', exact: true }).click();
  await plan.waitFor({ state: 'detached' });
  expect((await ada.leases.list()).items).toMatchObject([
    { start: at(36), end: at(40) },
    { start: at(30), end: at(31), reservations: [{ resources: { cpu: 4, memory: 24 * 2 ** 30 } }] },
  ]);
});

test('a lease that is dragged to another row changes only its host, can be undone, and is told why not', async () => {
  const { ada, speech, open } = await openLab();
  const { id } = await ada.leases.create(leaseOn(['h1'], 30, 36, 'sweep'));
  await speech.leases.create(leaseOn(['h4'], 35, 40));
  const placed = async () => {
    const { start, reservations } = await ada.leases.get(id);
    return [start, reservations[0]!.allocations[0]!.provider];
  };
  const { page, row, drag, plan, dialog, press } = await open();
  await row('h1').getByRole('button').waitFor();
  await drag(['h1', 32], ['h3', 34]);
  await expectText(plan, /Move sweep from h1 to h3.*06:00 – 12:00/);
  await page.mouse.up();
  await expect.poll(placed).toEqual([at(30), 'h3']);
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(placed).toEqual([at(30), 'h1']);

  await row('h1').getByRole('button').click();
  await press('m', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'Enter');
  await expectText(dialog, 'h4 is already booked on Tue 2 Mar, 11:00.');
  expect(await placed()).toEqual([at(30), 'h1']);
});

test('a part of a GPU host comes with its share of CPUs and memory', async () => {
  const { admin, ada, open } = await openLab();
  await admin.providers.update('h1', { resources: { gpu: 8 } });
  const { page, drag, plan, dialog } = await open();
  await drag(['h1', 28], ['h1', 32]);
  await page.mouse.up();
  await dialog.getByLabel('Part of it').check();
  await dialog.getByLabel('GPUs').fill('4');
  await dialog.getByRole('button', { name: 'Book', exact: true }).click();
  await plan.waitFor({ state: 'detached' });
  expect((await ada.leases.list()).items).toMatchObject([
    { reservations: [{ allocations: [{ resources: { gpu: 4, cpu: 4, memory: 16 * 2 ** 30 } }] }] },
  ]);
});

test('a started lease that is dragged to another row says why it stays', async () => {
  const { ada, open } = await openLab();
  const lease = await ada.leases.create(leaseOn(['h1'], 0, 30, 'sweep'));
  const { page, drag } = await open();
  await drag(['h1', 27], ['h2', 27]);
  await page.mouse.up();
  await page.getByText('sweep has started, so it stays on its host').waitFor();
  expect((await ada.leases.get(lease.id)).version).toBe(lease.version);
});
