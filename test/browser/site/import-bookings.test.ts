import { expect, test } from 'vitest';
import { expectAccessible, expectText, openSite } from '../harness.ts';

test('a lead settles a sheet’s doubts, sees its clash, and books the rest', async () => {
  const { admin, hosts, person, visit } = await openSite();
  await hosts(2);
  const ada = await person('ada', { vision: 'lead' });
  await person('bo', { vision: 'member' });
  const page = await visit(ada, '/site/bookings');
  const sheet =
    'Who,Server,From,To,Note\nBob,H1,03/04/2027,05/04/2027,<b>thesis</b>\nAda,h1,04/04/2027,06/04/2027,';
  await page.getByLabel('Or paste the list').fill(sheet);
  await page.getByRole('button', { name: 'Preview' }).click();
  await page.getByRole('button', { name: 'Days come first' }).first().click();
  await page.getByLabel('Who is “Bob”?').selectOption('bo');
  await expectText(
    page.getByRole('main'),
    /1 to book, 1 with no room.*“Bob” is bo.*no room beside row 2 \(bo\)/s,
  );
  await expectAccessible(page);
  expect((await admin.leases.list()).items).toEqual([]);

  await page.getByRole('button', { name: 'Book 1 lease' }).click();
  await expectText(page.locator('body'), 'Booked 1 lease');
  expect((await admin.leases.list()).items).toMatchObject([{ user: 'bo', name: '<b>thesis</b>' }]);
});
