import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { signInLink } from '../../src/client/sign-in.ts';
import { ADMIN_TOKEN } from '../support/app.ts';
import { expectAccessible, expectText, openSite, openTab, PHONE } from './harness.ts';

const signedInAs = (page: Page, name: string) =>
  page.getByRole('button', { name: `Menu of ${name}` }).waitFor();

async function paste(page: Page, token: string) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

test('a token signs in to the view that was asked for, and again after the session ends', async () => {
  const site = await openSite();
  const ada = await site.person('ada', { vision: 'member' });
  const page = await openTab([site.url]);
  const address = `${site.url}/#/find?count=4&tz=Asia/Tokyo`;
  await page.goto(address);
  await paste(page, 'lh_mistyped');
  await expectText(page.getByRole('alert'), 'This token is unknown or was revoked. Check that you copied');
  await expectAccessible(page);
  await paste(page, ` ${ada.token} `);
  await signedInAs(page, 'ada');
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Lax' }]);
  expect(
    await page.evaluate('document.cookie + JSON.stringify([localStorage, sessionStorage])'),
  ).not.toContain('lh_');

  await site.advance(7 * 86_400);
  await site.hosts(1);
  await expectText(page.getByRole('alert'), 'Your session has ended');
  await paste(page, ADMIN_TOKEN);
  await page.getByRole('button', { name: 'Menu of admin' }).click();
  expect(page.url()).toBe(address);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Token').waitFor();
  expect(await page.context().cookies()).toEqual([]);
});

test('a link signs in once, leaves the history, and asks before it changes who is signed in', async () => {
  const site = await openSite();
  const { url } = site;
  const link = await signInLink({ url, token: (await site.person('ada', { vision: 'lead' })).token });
  const page = await openTab([url]);
  await page.goto(link.url);
  await signedInAs(page, 'ada');
  const { entries } = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory');
  expect(entries.map((entry) => entry.url).join()).not.toContain('lhl_');

  await page.goto(link.url);
  await expectText(page.getByRole('alert'), 'This link was used');
  await page.getByRole('button', { name: 'Go on as ada' }).click();

  await page.goto(
    (await signInLink({ url, token: (await site.person('bo', { speech: 'member' })).token })).url,
  );
  await expectText(page.getByRole('main'), 'signs you in as bo, who is a member of speech');
  await page.getByRole('button', { name: 'Sign in as bo' }).click();
  await signedInAs(page, 'bo');
});

test('an invite shows what it offers, signs its person in, and gives them a token to keep', async () => {
  const site = await openSite();
  const ada = await site.person('ada', { vision: 'lead' });
  const { secret } = await ada.invites.create({ user: 'bo', projects: { vision: 'member' } });
  const page = await openTab([site.url], { ...PHONE, colorScheme: 'dark' });
  await page.goto(`${site.url}/invite`);
  await expectText(page.getByRole('alert'), 'This link is not whole');
  await page.goto(`${site.url}/invite#${secret}`);
  await expectText(page.getByRole('main'), /ada invites you to join \S+ as bo, a member of vision/);
  expect(page.url()).toBe(`${site.url}/`);
  await page.getByRole('button', { name: 'Accept and sign in' }).click();
  const token = await page.getByText(/^lh_/).innerText();
  await expectAccessible(page);
  expect(await site.withToken(token).me()).toMatchObject({ user: 'bo', projects: { vision: 'member' } });
  await page.getByRole('button', { name: 'I have kept it' }).click();
  await signedInAs(page, 'bo');
});

test('an invite whose reply is lost still signs in, and shows its token again until it is kept', async () => {
  const site = await openSite();
  const { secret } = await site.admin.invites.create({ user: 'bo' });
  const page = await openTab([site.url]);
  await page.route('**/invite/accept', async (route) => {
    await route.fetch();
    await route.fulfill({ status: 502 });
  });
  await page.goto(`${site.url}/invite#${secret}`);
  await page.getByRole('button', { name: 'Accept and sign in' }).click();
  const token = await page.getByText(/^lh_/).innerText();
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toMatch(/lhi?_/);
  await page.goto(`${site.url}/invite#${secret}`);
  expect(await page.getByText(/^lh_/).innerText()).toBe(token);
  await page.getByRole('button', { name: 'I have kept it' }).click();
  await page.getByRole('button', { name: 'Menu of bo' }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expectText(page.getByRole('dialog'), 'You will need a token to sign in again');
  await page.getByRole('dialog').getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Token').waitFor();
  await page.goto(`${site.url}/invite#${secret}`);
  await expectText(page.getByRole('alert'), 'This link was used');
});

test('someone who lost their token gets back in by mail, or through their lead', async () => {
  const texts: string[] = [];
  const site = await openSite({
    publicUrl: 'http://lab.test',
    sendMail: async ({ text }) => void texts.push(text),
  });
  const ada = await site.person('ada', { vision: 'lead' });
  await site.admin.users.put('bo', { projects: { vision: 'member' }, email: 'bo@example.org' });
  const page = await openTab([site.url], PHONE);
  await page.goto(site.url);
  await page.getByLabel('Or get a link by email').fill('bo@example.org');
  await page.getByRole('button', { name: 'Mail me a link' }).click();
  await expectText(page.getByRole('alert'), 'If an account has that address');
  await expectAccessible(page);
  await expect.poll(() => texts).toHaveLength(1);
  await page.goto(/http:\S+/.exec(texts[0]!)![0].replace('http://lab.test', site.url));
  await expectText(page.getByRole('main'), /You are invited to sign in to \S+ as bo/);

  const account = await site.visit(ada, '/account');
  await account.getByLabel('Their user name').fill('bo');
  await account.getByRole('button', { name: 'Make a sign-in link' }).click();
  await page.goto(await account.getByText(/invite#lhi_/).innerText());
  await expectText(page.getByRole('main'), /ada invites you to sign in to \S+ as bo/);
});
