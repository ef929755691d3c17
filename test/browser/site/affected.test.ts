import { expect, test } from 'vitest';
import { at, oneHost } from '../../support/app.ts';
import { expectAccessible, expectText } from '../harness.ts';
import { answer, openLab, press } from '../holdings/lab.ts';

test('a person loses a role or is disabled only after their leases are listed, and a taken name is warned of', async () => {
  const { admin, ada, visit } = await openLab();
  await ada.leases.create({ ...oneHost(1, 2), name: 'train' });
  const page = await visit(admin, '/site/people');
  const dialog = page.getByRole('dialog');
  await press(page, 'Edit ada');
  await answer(page, 'Remove vision');
  await answer(page, 'Save');
  await expectText(dialog, /holder can no longer make changes.*train/s);
  await answer(page, 'Cancel');

  await page.route('**/api/v1/preview', (route) => route.abort(), { times: 1 });
  await press(page, 'Disable ada');
  await expectText(dialog, 'The server did not answer');
  expect(await dialog.getByRole('button', { name: 'Disable' }).isDisabled()).toBe(true);
  await answer(page, 'Check again');
  await expectText(dialog.getByRole('row', { name: 'train' }), 'Released');
  await expectAccessible(page);
  await answer(page, 'Cancel');
  expect(await admin.users.get('ada')).toMatchObject({ disabled: false, projects: { vision: 'member' } });

  await press(page, 'Invite someone');
  await dialog.getByLabel('User name').fill('bo');
  await dialog.getByLabel('Administrator').check();
  await answer(page, 'Make the link');
  await expectText(dialog, 'The name bo is taken');
  expect((await admin.invites.list()).items).toEqual([]);
});

test('a lease under maintenance shows as degraded, and calling off one of two windows says that the host stays closed', async () => {
  const { admin, ada, visit } = await openLab();
  await ada.leases.create({ ...oneHost(0, 8), name: 'train' });
  for (const hour of [2, 3])
    await admin.maintenance.create({ where: 'name=h1', start: at(hour), end: at(5) });
  const page = await visit(admin, '/site/inventory/h1');
  await expectText(page.getByRole('row', { name: 'train' }), 'Degraded');
  await page.getByRole('link', { name: 'Maintenance', exact: true }).click();
  await page.getByRole('button', { name: 'Call off' }).first().click();
  await answer(page, 'Call off');
  await page.getByText('The window is removed. Another window still closes h1').waitFor();
});
