import { expect, test } from 'vitest';
import { createApp } from '../../../src/api/app.ts';
import { signInLink } from '../../../src/client/sign-in.ts';
import { openCli } from '../../cli/harness.ts';
import { ADMIN_TOKEN, APP_URL, at, openTestApp } from '../../support/app.ts';

const OWN_PAGE = { 'x-requested-with': 'leasehold' };

function browserOf({ app }: Pick<Awaited<ReturnType<typeof openTestApp>>, 'app'>) {
  const begin = (secret: string, headers: Record<string, string> = OWN_PAGE) =>
    app.request('/auth/session', {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, ...headers },
    });
  const cookieFor = async (secret: string) => (await begin(secret)).headers.get('set-cookie')!.split(';')[0]!;
  const meOf = async (cookie: string, through = app) =>
    (await (await through.request('/auth/session', { headers: { cookie } })).json()).me;
  const linkFor = async (token: string) =>
    (await signInLink({ url: APP_URL, token, fetch: app.request })).url.split('#')[1]!;
  return { begin, cookieFor, meOf, linkFor };
}

test('a session acts as the token that it came from, whose secret the cookie does not hold', async () => {
  const site = await openTestApp();
  const { begin, cookieFor, meOf } = browserOf(site);
  for (const who of [
    await site.person('ada', { vision: 'reader' }),
    await site.program('vision'),
    site.admin,
  ]) {
    const cookie = await cookieFor(who.token);
    expect(cookie).not.toContain(who.token);
    expect(await meOf(cookie)).toEqual(await who.me());
    await site.app.request('/auth/logout', { method: 'POST', headers: { cookie, ...OWN_PAGE } });
    expect(await meOf(cookie)).toBeNull();
    await who.me();
  }
  const overTls = await begin(ADMIN_TOKEN, { ...OWN_PAGE, origin: 'https://leasehold.test' });
  expect(overTls.headers.get('set-cookie')).toMatch(/; HttpOnly; Secure; SameSite=Lax$/);
});

test('no cache may keep what a cookie fetched', async () => {
  const site = await openTestApp();
  const cookie = await browserOf(site).cookieFor(ADMIN_TOKEN);
  for (const path of ['/api/v1/leases', '/api/v1/projects/nowhere']) {
    const reply = await site.app.request(path, { headers: { cookie } });
    expect(reply.headers.get('cache-control')).toBe('no-store');
  }
});

test('a session ends with its token: by expiry, by revocation, or by a new site token', async () => {
  const site = await openTestApp();
  const { cookieFor, meOf } = browserOf(site);
  const brief = await site.admin.tokens.create({ role: 'admin', expires: '1h' });
  const lasting = await site.admin.tokens.create({ role: 'admin' });
  const [ofBrief, ofLasting, ofSite] = [
    await cookieFor(brief.token!),
    await cookieFor(lasting.token!),
    await cookieFor(ADMIN_TOKEN),
  ];
  await site.advance(3600);
  await site.admin.tokens.delete(lasting.id);
  expect([await meOf(ofBrief), await meOf(ofLasting)]).toEqual([null, null]);
  const sessions = (await site.admin.tokens.list()).items.filter(({ name }) => name === 'browser session');
  expect(sessions.map(({ expires }) => expires).sort()).toEqual([at(1), at(7 * 24)]);

  const services = {
    ledger: site.ledger,
    logger: site.logger,
    webhookGuard: site.webhooks.guard,
    version: '1',
  };
  for (const adminToken of ['a-new-admin-secret', undefined])
    expect(await meOf(ofSite, createApp({ ...services, adminToken }))).toBeNull();
  expect(await meOf(ofSite)).toMatchObject({ admin: true });
  await site.advance(7 * 86_400);
  expect(await meOf(ofSite)).toBeNull();
});

test('a link works once, also in a race, for an hour, and is no token', async () => {
  const site = await openTestApp();
  const { begin, linkFor } = browserOf(site);
  const [link, late] = [await linkFor(ADMIN_TOKEN), await linkFor(ADMIN_TOKEN)];
  await expect(site.withToken(link).me()).rejects.toMatchObject({ status: 401 });
  await expect(linkFor(link)).rejects.toMatchObject({ status: 401 });
  const replies = await Promise.all([begin(link), begin(link)]);
  expect(replies.map(({ status }) => status).sort()).toEqual([204, 401]);
  await site.advance(3600);
  expect((await begin(late)).status).toBe(401);
});

test('neither another site nor a driver begins a session, and a new one ends the last', async () => {
  const site = await openTestApp();
  const { begin, cookieFor, meOf } = browserOf(site);
  const driver = await site.admin.tokens.create({ role: 'driver', driver: 'lab' });
  const refused = [
    await begin(ADMIN_TOKEN, {}),
    await begin(ADMIN_TOKEN, { ...OWN_PAGE, 'sec-fetch-site': 'same-site' }),
    await begin(driver.token!),
  ];
  for (const { status, headers } of refused) expect([status, headers.get('set-cookie')]).toEqual([403, null]);
  const cookie = await cookieFor(ADMIN_TOKEN);
  await begin(ADMIN_TOKEN, { ...OWN_PAGE, cookie });
  expect(await meOf(cookie)).toBeNull();
});

test('a cookie that does not work counts as a failed sign-in', async () => {
  const { app } = await openTestApp({ policy: { failedSignInsPerMinute: 1 } });
  const ask = async (cookie: string) => (await app.request('/auth/session', { headers: { cookie } })).status;
  const stale = 'leasehold-session=stale';
  expect([await ask(''), await ask(stale), await ask(stale), await ask('')]).toEqual([200, 200, 429, 200]);
});

test('"leasehold open" prints a link for whoever is logged in', async () => {
  const site = await openCli();
  const { cookieFor, meOf } = browserOf(site);
  const [url, secret] = (await site.run('open')).out.trim().split('#');
  expect(url).toBe(`${APP_URL}/`);
  expect(await meOf(await cookieFor(secret!))).toMatchObject({ admin: true });
});
