import { expect, test } from 'vitest';
import { oneHost } from '../../support/app.ts';
import { publicKey } from '../../support/ssh-keys.ts';
import { expectAccessible, expectText, PHONE } from '../harness.ts';
import { answer, openLab, press } from './lab.ts';

test('a feed is made, copied, subscribed to and revoked', async () => {
  const { ada, visit } = await openLab();
  await ada.leases.create({ ...oneHost(1, 2), name: 'pretrain' });
  const page = await visit(ada, '/account', { permissions: ['clipboard-read', 'clipboard-write'] });
  await press(page, 'New feed');
  await page.getByLabel('Name', { exact: true }).fill('phone');
  await answer(page, 'Make feed');
  await answer(page, 'Copy the address');
  const url = await page.evaluate<string>('navigator.clipboard.readText()');
  expect(await (await fetch(url)).text()).toContain('SUMMARY:pretrain');
  const link = page.getByRole('link', { name: 'Open in my calendar app' });
  expect(await link.getAttribute('href')).toBe(url.replace('http:', 'webcal:'));
  await expectAccessible(page);

  await answer(page, 'Done');
  await press(page, 'Revoke phone');
  await answer(page, 'Revoke');
  await expect.poll(async () => (await fetch(url)).status).toBe(404);
});

test('a person manages their keys and tokens, and a private key is never sent', async () => {
  const { ada, withToken, visit } = await openLab();
  const page = await visit(ada, '/account', PHONE);
  const keys = async () => (await ada.users.get('ada')).sshKeys;
  await press(page, 'Add a key');
  await page.getByLabel('Public key').fill('-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA');
  await answer(page, 'Add key');
  await expectText(page.locator('.field-error'), 'That is a private key, and it was not sent');
  await page.getByLabel('Public key').fill(`# mine\r\n${publicKey('a')} ada@laptop \n\n${publicKey('b')}\n`);
  await answer(page, 'Add key');
  await press(page, 'Remove ada@laptop');
  await answer(page, 'Remove');
  await expect.poll(keys).toEqual([publicKey('b')]);

  await press(page, 'New token');
  await page.getByLabel('Name', { exact: true }).fill('laptop');
  await answer(page, 'Make token');
  const laptop = withToken(await page.getByRole('dialog').locator('code').first().innerText());
  expect((await laptop.me()).user).toBe('ada');
  // The second half of a double click on "Make token" lands on "Done", and must not take the secret away.
  await page.getByRole('button', { name: 'Done' }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.getByRole('dialog').getByText(laptop.token, { exact: true }).waitFor();
  await answer(page, 'Done');
  await expectText(page.getByRole('main'), /Browser session\s+In use here/);
  await expectAccessible(page);
  await press(page, 'Revoke laptop');
  await answer(page, 'Revoke');
  await expect.poll(async () => (await laptop.send('GET', '/me')).status).toBe(401);
});
