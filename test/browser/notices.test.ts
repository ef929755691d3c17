import { expect, test } from 'vitest';
import { at } from '../support/app.ts';
import { expectAccessible, expectText, openSite, PHONE } from './harness.ts';

test('a notice is counted in the menu until it is seen, keeps a reason as text, and leads to its lease', async () => {
  const site = await openSite();
  await site.hosts(1);
  const ada = await site.person('ada', { vision: 'member' });
  const { id } = await ada.leases.create({ name: 'train', start: at(24), end: at(30), reservations: [{}] });
  await site.admin.leases.update(id, { end: at(28), reason: '<b>cooling</b> failed' });
  await site.admin.leases.delete(id);
  const page = await site.visit(ada, '/leases?tz=Asia/Tokyo', PHONE);
  await page.getByRole('button', { name: 'Menu of ada, 2 new' }).click();
  await page.getByRole('link', { name: 'Notices' }).click();
  const list = page.getByRole('list', { name: 'Notices' });
  await expectText(list, 'Reason: <b>cooling</b> failed');
  await expectText(list, '09:00 UTC+09:00');
  await page.getByRole('button', { name: 'Menu of ada', exact: true }).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Mail settings' }).click();
  await page.getByLabel('Time zone of mail').selectOption('Europe/Paris');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save' }).click();
  await expect.poll(async () => (await ada.users.get('ada')).timeZone).toBe('Europe/Paris');
  await page.getByRole('link', { name: 'Lease "train" was cancelled by an administrator' }).click();
  await page.waitForURL(new RegExp(`#/leases/${id}`));
});
