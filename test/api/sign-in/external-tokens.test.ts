import { UnsecuredJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AUDIENCE, CLIENT, nowSeconds, signingKey } from './provider.ts';
import { DAY, openSite } from './support.ts';

test("the provider's access token makes a user once, and later requests write and fetch nothing", async () => {
  const { provider, bearing, admin, changeCount } = await openSite();
  const ada = bearing(await provider.accessToken());
  const me = { actor: 'ada', user: 'ada', admin: false, projects: { vision: 'member' } };
  expect(await Promise.all([ada.me(), ada.me()])).toEqual([me, me]);
  expect((await admin.users.list()).items).toMatchObject([
    {
      name: 'ada',
      email: 'ada@example.org',
      login: null,
      identity: { issuer: provider.url, subject: 'sub-ada' },
    },
  ]);
  const before = [await changeCount(), provider.traffic.paths.length];
  await ada.me();
  await bearing(await provider.forged({ iat: nowSeconds() + 5 })).me();
  expect([await changeCount(), provider.traffic.paths.length]).toEqual(before);
});

test('a token that is wrong in any one way is refused, and makes no user', async () => {
  const { provider, bearing, changeCount } = await openSite();
  const { forged, url } = provider;
  const now = nowSeconds();
  const tokens = {
    'another issuer': await forged({ iss: 'https://other.test' }),
    'another audience': await forged({ aud: 'other' }),
    expired: await forged({ exp: now - 60 }),
    'no expiry': await forged({ exp: undefined }),
    'not yet valid': await forged({ nbf: now + 300 }),
    'issued in the future': await forged({ iat: now + 300 }),
    'no time of issue': await forged({ iat: undefined }),
    'no subject': await forged({ sub: '' }),
    'a subject with NUL': await forged({ sub: 'a\0' }),
    'a sign-out notice': await forged({ events: {} }),
    "a stranger's key": await forged({}, await signingKey('first')),
    'an unknown key': await forged({}, await signingKey('other')),
    'a shared secret': await forged({}, new TextEncoder().encode(CLIENT.secret)),
    unsigned: new UnsecuredJWT({ iss: url, aud: AUDIENCE, sub: 'a', iat: now, exp: now + 60 }).encode(),
    'no JWT': 'a.b.c',
  };
  for (const [fault, token] of Object.entries(tokens))
    await expect(bearing(token).me(), fault).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await changeCount()).toBe(0);
});

test('a provider that is away is a 503 for its own tokens alone, until it is back', async () => {
  const { provider, bearing, program, logger } = await openSite();
  const ada = bearing(await provider.accessToken());
  provider.traffic.isAway = true;
  await expect(ada.me()).rejects.toMatchObject({ code: 'unavailable' });
  expect(logger.entries).toContainEqual(
    expect.objectContaining({ fields: expect.objectContaining({ issuer: provider.url }) }),
  );
  expect(await bearing((await program('physics')).token).me()).toMatchObject({
    projects: { physics: 'member' },
  });
  provider.traffic.isAway = false;
  expect(await ada.me()).toMatchObject({ user: 'ada' });
});

test('keys outlast a short absence, and a new one is fetched when a token names it', async () => {
  const { provider, bearing } = await openSite();
  const old = bearing(await provider.accessToken());
  await old.me();
  await provider.rotateKey();
  const fresh = bearing(await provider.accessToken());
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10_000 });
  onTestFinished(() => void vi.useRealTimers());
  provider.traffic.isAway = true;
  expect(await old.me()).toMatchObject({ user: 'ada' });
  await expect(fresh.me()).rejects.toMatchObject({ code: 'unavailable' });
  provider.traffic.isAway = false;
  expect(await fresh.me()).toMatchObject({ user: 'ada' });
  await expect(old.me()).rejects.toMatchObject({ code: 'unauthenticated' });
});

test('an Idempotency-Key holds across a token refresh', async () => {
  const { provider, bearing, hosts } = await openSite();
  await hosts(2);
  const book = async () =>
    bearing(await provider.accessToken()).leases.create(
      { start: 'now', duration: '1h', reservations: [{}] },
      { idempotencyKey: 'k' },
    );
  expect((await book()).id).toBe((await book()).id);
});

const UNAUTHENTICATED = { code: 'unauthenticated' };

async function openPeople() {
  const site = await openSite();
  const as = async (claims: object = {}) => site.bearing(await site.provider.forged(claims));
  return { ...site, as };
}

test("a name or an address never leads to someone else's user", async () => {
  const { as, admin } = await openPeople();
  await admin.users.put('ada', { admin: true, email: 'ada@example.org' });
  const wishes = ['ada', 'ADA', 'token:admin', '__proto__', '..', ' Zoë Ng'];
  const names = [];
  for (const wish of wishes) {
    const me = await (await as({ sub: `sub ${wish}`, preferred_username: wish })).me();
    expect(me.admin).toBe(false);
    names.push(me.user);
  }
  expect(names).toEqual(['ada-2', 'ADA-3', 'token-admin', '__proto__', 'user', 'Zoë-Ng']);
  expect(await (await as({ sub: 'sub ada', preferred_username: 'renamed' })).me()).toMatchObject({
    user: 'ada-2',
  });
});

test('roles follow groups, beside those granted by hand, and an older token undoes nothing', async () => {
  const { as, admin, bearing } = await openPeople();
  const older = await as({ groups: ['cv-leads', 'cv', 'ops', 'constructor'], iat: nowSeconds() - 60 });
  expect(await older.me()).toMatchObject({ admin: true, projects: { vision: 'lead' } });
  const own = bearing((await older.tokens.create({})).token!);
  await admin.projects.put('physics');
  await admin.users.put('ada', { projects: { physics: 'lead' } });
  const roles = { actor: 'ada', user: 'ada', admin: false, projects: { physics: 'lead', speech: 'reader' } };
  expect(await (await as({ groups: 'asr' })).me()).toEqual(roles);
  await older.me();
  expect(await own.me()).toEqual(roles);
});

test("a person's own token rests a week after the provider last spoke for them", async () => {
  const { as, bearing, clock } = await openPeople();
  const own = bearing((await (await as({ iat: nowSeconds() - 7 * DAY + 60 })).tokens.create({})).token!);
  expect(await own.me()).toMatchObject({ user: 'ada' });
  clock.advance(120);
  await expect(own.me()).rejects.toMatchObject(UNAUTHENTICATED);
  await (await as()).me();
  expect(await own.me()).toMatchObject({ user: 'ada' });
});

test('a disabled user stays out, whatever their groups become', async () => {
  const { as, admin, changeCount } = await openPeople();
  await (await as()).me();
  await admin.users.update('ada', { disabled: true });
  const before = await changeCount();
  await expect((await as({ groups: ['ops'] })).me()).rejects.toMatchObject(UNAUTHENTICATED);
  expect(await changeCount()).toBe(before);
});

test('an administrator binds an existing user to one identity, and unbinds them', async () => {
  const { as, text, run, provider } = await openPeople();
  const identity = `${provider.url}#sub-ada`;
  await text('users add lovelace');
  await text('users add other');
  await text(`users edit lovelace --identity ${identity}`);
  expect(await (await as()).me()).toMatchObject({ user: 'lovelace' });
  expect(await text('users show lovelace')).toMatch(
    /Identity +http.*#sub-ada\nFrom groups +member of vision/,
  );
  expect(await run(`users edit other --identity ${identity}`)).toMatchObject({ code: 6 });
  expect(await run('users edit other --identity sub-ada')).toMatchObject({ code: 2 });
  await text('users edit lovelace --identity ""');
  expect(await (await as()).me()).toMatchObject({ user: 'ada' });
});

test('a member by group is one of the people whose limits can be read', async () => {
  const { as, admin } = await openPeople();
  await (await as()).me();
  expect(await admin.send('GET', '/projects/vision/limits?user=ada')).toMatchObject({ status: 200 });
});
