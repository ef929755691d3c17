import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import type { Terminal } from '../../../src/terminal/terminal.ts';
import { SITE_URL } from './provider.ts';
import { DAY, openBrowser, openSite } from './support.ts';

const FROM_PAGE = { 'x-requested-with': 'leasehold' };

async function signedIn() {
  const site = await openSite();
  const browser = openBrowser(site.app);
  const landing = await browser.signIn();
  const status = async (path: string, init?: RequestInit) => (await browser.request(path, init)).status;
  return { ...site, browser, landing, status };
}

test('signing in leaves a guarded cookie that the API takes for a week', async () => {
  const { browser, landing, status, clock } = await signedIn();
  expect(landing.headers.get('location')).toBe(`${SITE_URL}/`);
  expect(landing.headers.getSetCookie()[0]).toMatch(
    /^__Host-leasehold-session=lh_\w+; Max-Age=604800; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
  );
  const me = await (await browser.request('/api/v1/me')).json();
  expect(me).toMatchObject({ user: 'ada', projects: { vision: 'member' } });
  clock.advance(7 * DAY);
  expect(await status('/api/v1/me')).toBe(401);
});

test("a cookie changes things only from the site's own pages", async () => {
  const { status } = await signedIn();
  const post = (headers: Record<string, string>) =>
    status('/api/v1/tokens', {
      method: 'POST',
      body: '{}',
      headers: { 'content-type': 'application/json', ...headers },
    });
  expect(await post({})).toBe(403);
  expect(await post({ ...FROM_PAGE, 'sec-fetch-site': 'same-site' })).toBe(403);
  expect(await status('/auth/logout', { method: 'POST' })).toBe(403);
  expect(await post({ ...FROM_PAGE, 'sec-fetch-site': 'same-origin' })).toBe(201);
});

test('signing out revokes the session, even for a copy of its cookie', async () => {
  const { app, landing, status } = await signedIn();
  const cookie = landing.headers.getSetCookie()[0]!.split(';')[0]!;
  expect(await status('/auth/logout', { method: 'POST', headers: FROM_PAGE })).toBe(204);
  expect((await app.request('/api/v1/me', { headers: { cookie } })).status).toBe(401);
});

test('another process finishes a sign-in, in either of two tabs, and only once', async () => {
  const { app, anotherProcess } = await openSite();
  const { begin, consent, request } = openBrowser(app);
  const first = await begin('?returnTo=%2Fleases%3Fview%3Dweek');
  await begin();
  const callback = await consent(first);
  const landing = await request(callback, {}, await anotherProcess());
  expect(landing.headers.get('location')).toBe(`${SITE_URL}/leases?view=week`);
  expect((await request('/api/v1/me')).status).toBe(200);
  expect((await request(callback)).status).toBe(401);
});

test('a callback signs nobody in unless its browser, state, verifier and nonce all match', async () => {
  const { app, changeCount } = await openSite();
  const [ada, other] = [openBrowser(app), openBrowser(app)];
  const callback = new URL(await ada.consent(await ada.begin()));
  expect((await other.request(callback.href)).status).toBe(401);
  callback.searchParams.set('state', new URL(await other.begin()).searchParams.get('state')!);
  expect((await other.request(callback.href)).status).toBe(401);
  const otherNonce = (await ada.begin()).replace(/nonce=[^&]+/, 'nonce=other');
  expect((await ada.request(await ada.consent(otherNonce))).status).toBe(503);
  expect(await changeCount()).toBe(0);
});

test('the way back is the public URL and a path on it, whatever the request says', async () => {
  const { app } = await openSite();
  const begun = await app.request('http://evil.test/auth/login', { headers: { host: 'evil.test' } });
  expect(new URL(begun.headers.get('location')!).searchParams.get('redirect_uri')).toBe(
    `${SITE_URL}/auth/callback`,
  );
  for (const path of [
    'https://evil.test',
    '//evil.test',
    '/\\evil.test',
    '/\t/evil.test',
    '@evil.test',
    '/a\r\nb',
  ])
    expect((await app.request(`/auth/login?returnTo=${encodeURIComponent(path)}`)).status, path).toBe(400);
});

test('a disabled user gets no session', async () => {
  const { admin, browser, status } = await signedIn();
  await admin.users.update('ada', { disabled: true });
  expect(await status('/api/v1/me')).toBe(401);
  const refused = await browser.signIn();
  expect([refused.status, refused.headers.getSetCookie()]).toEqual([401, []]);
});

/** Runs `leasehold login`. During its second wait, the person does `act` with the address that it showed. */
async function login(
  site: Awaited<ReturnType<typeof openSite>>,
  act: (url: string) => Promise<unknown>,
  input = '',
) {
  const fetch: Terminal['fetch'] = async (url, init) => site.app.request(url, init);
  let [shown, waits] = ['', 0];
  const { code, out } = await site.run(`login ${SITE_URL}`, {
    env: {},
    interactive: true,
    input,
    fetch,
    err: (text) => {
      shown += `${text}\n`;
    },
    sleep: async () => {
      if (++waits === 2) await act(/http\S+/.exec(shown)![0]);
    },
  });
  return { code, out, shown, whoami: () => site.run('whoami', { env: {}, fetch }) };
}

test('a confirmed code leaves a login that lasts a week, with or without the provider', async () => {
  const site = await openSite();
  const { out, shown, whoami } = await login(site, openBrowser(site.app).consent);
  expect(shown).toMatch(/confirm the code [A-Z]{4}-[A-Z]{4}[\s\S]+lasts until/);
  expect(out).toContain('as ada (member of vision)');
  site.provider.traffic.isAway = true;
  site.clock.advance(6 * DAY);
  expect(await whoami()).toMatchObject({ code: 0 });
  site.clock.advance(DAY);
  expect(await whoami()).toMatchObject({ code: 3, err: expect.stringContaining('leasehold login') });
});

function google({ body }) {
  if (!body?.verification_uri) return;
  body.verification_url = body.verification_uri_complete;
  delete body.verification_uri;
  delete body.verification_uri_complete;
}

function keycloakWithPkce() {
  let challenge;
  return (context) => {
    const sent = context.oidc?.body;
    const refuse = (error) => Object.assign(context, { status: 400, body: { error } });
    if (context.path === '/device/auth') {
      challenge = sent.code_challenge;
      if (sent.code_challenge_method !== 'S256') refuse('invalid_request');
    } else if (context.path === '/token') {
      const proof = createHash('sha256').update(`${sent.code_verifier}`).digest('base64url');
      if (proof !== challenge) refuse('invalid_grant');
    }
  };
}

function entra({ body }) {
  if (body?.error === 'access_denied') body.error = 'authorization_declined';
}

test.each([
  ['Google', google],
  ['Keycloak, which requires PKCE', keycloakWithPkce()],
])('a code signs in at a provider that answers like %s', async (_, quirk) => {
  const site = await openSite({ quirk });
  expect((await login(site, openBrowser(site.app).consent)).out).toContain('as ada (member of vision)');
});

test('an unverified address is not stored, and the log says so', async () => {
  const site = await openSite();
  site.provider.accounts['sub-ada']!.email_verified = false;
  await openBrowser(site.app).signIn();
  expect((await site.admin.users.get('ada')).email).toBeNull();
  expect(JSON.stringify(site.logger.entries)).toContain('unverified');
});

test.each([{ _claim_names: { groups: 'src1' } }, { hasgroups: true }])(
  'a token whose groups were left out for %o is refused, and takes no role away',
  async (marks) => {
    const { provider, bearing, browser, logger } = await signedIn();
    const token = await provider.forged({ groups: undefined, ...marks });
    await expect(bearing(token).me()).rejects.toThrow(/in too many/);
    expect(await (await browser.request('/api/v1/me')).json()).toMatchObject({
      projects: { vision: 'member' },
    });
    expect(JSON.stringify(logger.entries)).toContain('groups out');
  },
);

test.each([
  ['the standard', undefined],
  ['Entra', entra],
])('a code that is declined as in %s saves nothing', async (_, quirk) => {
  const site = await openSite({ quirk });
  const { code, shown, whoami } = await login(site, (url) =>
    openBrowser(site.app).consent(url, { abort: 'yes' }),
  );
  expect([code, shown]).toEqual([3, expect.stringContaining('declined')]);
  expect(await whoami()).toMatchObject({ err: expect.stringContaining('not logged in') });
});

test('where the provider has no device flow, a token is asked for', async () => {
  const site = await openSite({ hasDeviceFlow: false });
  const { out } = await login(site, async () => {}, (await site.program('physics')).token);
  expect(out).toContain('member of physics');
});

test('while the provider is away, login says how to use a token', async () => {
  const site = await openSite();
  site.provider.traffic.isAway = true;
  const { code, shown } = await login(site, async () => {});
  expect([code, shown]).toEqual([7, expect.stringContaining('< token.txt')]);
});
