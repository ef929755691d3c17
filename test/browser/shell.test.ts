import { expect, test } from 'vitest';
import { expectAccessible, expectText, openSite, PHONE } from './harness.ts';

test('the time zone is shown, can be changed, and stays in the address; Back closes its dialog', async () => {
  const site = await openSite();
  const page = await site.visit(await site.person('ada', { vision: 'member' }), '/nowhere');
  await expectText(page.getByRole('main'), 'This address leads nowhere');
  await page.getByRole('button', { name: 'Time zone: UTC' }).click();
  await page.getByLabel('Show and enter times in').selectOption('Asia/Tokyo');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Use this zone' }).click();
  await page.getByRole('button', { name: 'Time zone: Tokyo' }).waitFor();
  expect(page.url()).toBe(`${site.url}/#/nowhere?tz=Asia/Tokyo`);
  await page.goto(`${site.url}/#/elsewhere`);
  await page.waitForURL(`${site.url}/#/elsewhere?tz=Asia/Tokyo`);
  await page.getByRole('button', { name: 'Time zone: Tokyo' }).click();
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('on a phone the theme follows the system until one is chosen, which is remembered', async () => {
  const site = await openSite();
  const ada = await site.person('ada', { vision: 'member', speech: 'lead' });
  const page = await site.visit(ada, '/nowhere', { ...PHONE, colorScheme: 'dark' });
  const theme = () => page.locator('html').getAttribute('data-theme');
  expect(await theme()).toBe('dark');
  await page.getByRole('button', { name: 'Menu of ada' }).click();
  await expectAccessible(page);
  await page.getByRole('radio', { name: 'Light' }).check();
  await page.reload();
  expect(await theme()).toBe('light');
});

test('a view that failed while the server was away loads by itself once it is back', async () => {
  const site = await openSite();
  const page = await site.visit(await site.person('ada', { vision: 'member' }));
  await expectText(page.getByRole('main'), 'There are no hosts yet');
  await page.route('**/api/v1/**', (route) => route.abort());
  await page.evaluate('document.dispatchEvent(new Event("visibilitychange")); location.hash = "/account"');
  await expectText(page.getByRole('banner'), 'Reconnecting');
  await expectText(page.getByRole('alert'), 'The server did not answer');
  await page.unrouteAll();
  await page.getByRole('region', { name: 'Profile' }).waitFor();
});
