import { expect, onTestFinished, test } from 'vitest';
import { createApp } from '../../src/api/app.ts';
import { listen } from '../../src/runtime/node/listener.ts';
import { pageFile } from '../../src/runtime/node/server.ts';
import { signInSettingsIn } from '../../src/runtime/settings/sign-in.ts';
import { CLIENT, nowSeconds, openProvider } from '../api/sign-in/provider.ts';
import { ADMIN_TOKEN } from '../support/app.ts';
import { expectText, openSite, openTab } from './harness.ts';

async function anotherServer() {
  const listener = await listen('127.0.0.1', 0);
  onTestFinished(() => listener.close());
  return listener;
}

test('behind a path prefix, the identity provider signs in and leads back to the same view', async () => {
  const proxy = await anotherServer();
  const siteUrl = `${proxy.url}/calendar`;
  const provider = await openProvider({ siteUrl });
  const { ledger, logger, webhooks, clock, shutdown } = await openSite();
  clock.now = nowSeconds();
  const settings = signInSettingsIn({
    LEASEHOLD_PUBLIC_URL: siteUrl,
    LEASEHOLD_OIDC_ISSUER: provider.url,
    LEASEHOLD_OIDC_CLIENT_ID: CLIENT.id,
    LEASEHOLD_OIDC_CLIENT_SECRET: CLIENT.secret,
    LEASEHOLD_OIDC_GROUPS: 'cv=vision:member',
  });
  const services = { ledger, logger, pageFile, webhookGuard: webhooks.guard, shutdown: shutdown.signal };
  const app = createApp({ ...services, ...settings, version: '1.2.3' });
  proxy.answerWith((request) =>
    request.url.startsWith(siteUrl)
      ? app.fetch(new Request(request.url.replace('/calendar', ''), request))
      : new Response(null, { status: 404 }),
  );

  const page = await openTab([proxy.url, provider.url]);
  await page.goto(`${siteUrl}/#/find?count=4`);
  await page.getByRole('link', { name: 'Sign in with your organisation' }).click();
  await page.locator('[name=login]').fill('sub-ada');
  await page.locator('[name=password]').fill('any');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByRole('button', { name: 'Menu of ada' }).waitFor();
  await expectText(page.getByRole('banner'), 'Live');
  expect(page.url()).toBe(`${siteUrl}/#/find?count=4`);
});

test('a neighbouring origin, which gets the cookie sent, changes nothing with it and cannot frame the page', async () => {
  const neighbour = await anotherServer();
  neighbour.answerWith(
    () => new Response('<title>Next door</title>', { headers: { 'content-type': 'text/html' } }),
  );
  const site = await openSite();
  const page = await openTab([site.url, neighbour.url]);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'x-requested-with': 'leasehold' };
  await page.request.post(`${site.url}/auth/session`, { headers });
  await page.goto(neighbour.url);
  const { seq } = site.ledger.peek().state;
  const outcomes = await page.evaluate(
    async ({ url, headers }) => {
      const post = (path: string, init: RequestInit) =>
        fetch(url + path, { method: 'POST', credentials: 'include', ...init }).then(
          () => 'sent',
          () => 'stopped',
        );
      const body = new Blob(['{"role": "admin"}']);
      return [
        await post('/api/v1/tokens', { mode: 'no-cors', body }),
        await post('/auth/logout', { mode: 'no-cors' }),
        await post('/api/v1/tokens', { headers: { 'x-requested-with': 'leasehold' }, body }),
        await post('/auth/session', { headers }),
      ];
    },
    { url: site.url, headers },
  );
  expect(outcomes).toEqual(['sent', 'sent', 'stopped', 'stopped']);
  expect(site.ledger.peek().state.seq).toBe(seq);
  await page.setContent(`<iframe src="${site.url}/"></iframe>`);
  await expect.poll(() => page.faults.join()).toContain("frame-ancestors 'none'");
  page.faults.length = 0;
});

test('the page takes no markup from a string, no inline style, and nothing from another origin', async () => {
  const neighbour = await anotherServer();
  const site = await openSite();
  const page = await site.visit(site.admin);
  await expect(page.evaluate('document.body.innerHTML = "<b>text</b>"')).rejects.toThrow('TrustedHTML');
  await page.evaluate('document.body.setAttribute("style", "display: none")');
  expect(await page.getByRole('banner').isVisible()).toBe(true);
  await expect(page.evaluate((url) => fetch(url, { mode: 'no-cors' }), neighbour.url)).rejects.toThrow();
  await expect.poll(() => page.faults.join()).toMatch(/style-src 'self'.*connect-src 'self'/s);
  page.faults.length = 0;
});
