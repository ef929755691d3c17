import { expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { expectAccessible, expectText } from '../harness.ts';
import { answer, openLab, press } from './lab.ts';

test('a lead books for someone, finds it by person, transfers it, and releases it later with a reason', async () => {
  const { person, visit, ada } = await openLab(2);
  const lea = await person('lea', { vision: 'lead' });
  const { id } = await ada.leases.create({ ...oneHost(0, 5), name: 'thesis' });
  const page = await visit(lea, `/leases/${id}`);
  const dialog = page.getByRole('dialog');
  await press(page, 'Transfer');
  await dialog.getByLabel('New holder').selectOption('bo');
  await dialog.getByLabel('Reason (optional)').fill('he takes over');
  await expectAccessible(page);
  await answer(page, 'Transfer');
  await expectText(page.getByRole('main'), /Holder\s*bo/);

  await press(page, 'Release');
  await dialog.getByLabel('When').selectOption('1h');
  await dialog.getByLabel('Reason (optional)').fill('cooling failed');
  await answer(page, 'Release later');
  await expect.poll(async () => (await lea.leases.get(id)).end).toBe(at(1));
  const { items } = await lea.events.list({ after: 0, type: ['lease.updated'] });
  expect(items.map(({ reason }) => reason)).toEqual(['he takes over', 'cooling failed']);

  await press(page, 'Book again');
  await dialog.getByLabel('Holder').selectOption('ada');
  await answer(page, 'Book');
  await expectText(page.getByRole('main'), /Holder\s*ada/);

  const list = await visit(lea, '/leases?whose=project');
  await list.getByLabel('Person').selectOption('bo');
  await expect.poll(() => list.getByRole('link', { name: 'thesis' }).count()).toBe(1);
  await expectText(list.getByRole('table'), 'bo in vision');
  await expectAccessible(list);
});

test("a holder cancels another's job in their lease", async () => {
  const { visit, ada, bo } = await openLab();
  const lease = await ada.leases.create(oneHost(0, 5));
  const { id } = await bo.jobs.create({ lease: lease.id });
  const page = await visit(ada, `/jobs/${id}`);
  await expectText(page.getByRole('main'), 'gives way');
  await press(page, 'Cancel job');
  await answer(page, 'Cancel job');
  await expect.poll(async () => (await bo.jobs.get(id)).status).toBe('cancelled');
});

test('an administrator gives the site a limit with dates', async () => {
  const { visit, admin } = await openLab();
  const page = await visit(admin, '/site/projects');
  const dialog = page.getByRole('dialog');
  await press(page, 'Add a site limit');
  await dialog.getByLabel('Longest lease').fill('2 days');
  await dialog.getByLabel('Only from').fill('2027-03-02T00:00');
  await answer(page, 'Save');
  await expectText(page.getByRole('main'), /only the part of a lease from .*2 days/);
  await expectAccessible(page);
  expect((await admin.siteLimits.get()).limits).toEqual([{ maxDuration: 'PT48H', from: at(24) }]);
});
