import { expect, test } from 'vitest';
import { clientAddress, TokenBuckets } from '../../../src/api/http/rate-limits.ts';
import { rangeOf } from '../../../src/delivery/webhooks/addresses.ts';
import { ADMIN_TOKEN, openTestApp } from '../../support/app.ts';
import { openBlazar } from '../../support/blazar.ts';

test('a person has one allowance over all their tokens, which comes back as Retry-After says', async () => {
  const { admin, person, withToken, clock } = await openTestApp({ policy: { requestsPerMinute: 6 } });
  const ada = await person('ada', {});
  const laptop = withToken((await ada.tokens.create({})).token!);
  for (let sent = 1; sent < 6; sent++) await laptop.me();
  const { status, headers, body } = await ada.send('GET', '/me');
  expect([status, body.code, headers.get('retry-after')]).toEqual([429, 'rate-limited', '10']);
  expect(await admin.bounds()).toMatchObject({ requestsPerMinute: 6, failedSignInsPerMinute: 600 });
  clock.advance(9);
  expect((await ada.send('GET', '/me')).headers.get('retry-after')).toBe('1');
  clock.advance(1);
  expect([(await ada.send('GET', '/me')).status, (await ada.send('GET', '/me')).status]).toEqual([200, 429]);
});

test('bad tokens and invites count against their address, and never against a good token', async () => {
  const { app, clock } = await openTestApp({ policy: { failedSignInsPerMinute: 2 } });
  async function status(path: string, token?: string, peer = '203.0.113.7') {
    const headers = { 'x-forwarded-for': '198.51.100.1', ...(token && { authorization: `Bearer ${token}` }) };
    return (await app.request(`/api/v1${path}`, { headers }, { peer })).status;
  }
  expect([await status('/me'), await status('/me', 'a'), await status('/invite', 'b')]).toEqual([
    401, 401, 401,
  ]);
  expect([await status('/me', 'c'), await status('/invite', 'd')]).toEqual([429, 429]);
  expect([await status('/me', ADMIN_TOKEN), await status('/me', 'e', '203.0.113.8')]).toEqual([200, 401]);
  clock.advance(30);
  expect([await status('/me', 'f'), await status('/me', 'g')]).toEqual([401, 429]);
});

test('the Blazar API shares both limits, and refuses in its own shape', async () => {
  const { admin, call, as } = await openBlazar({
    policy: { requestsPerMinute: 1, failedSignInsPerMinute: 1 },
  });
  await admin.me();
  expect((await as('wrong')('GET', '/leases')).status).toBe(401);
  for (const { body, headers } of [await call('GET', '/leases'), await as('wrong')('GET', '/leases')])
    expect([body.error_code, headers.get('retry-after')]).toEqual([429, '60']);
});

test('a limit that is off is not published', async () => {
  const { admin } = await openTestApp({ policy: { requestsPerMinute: null, failedSignInsPerMinute: null } });
  expect(Object.keys(await admin.bounds()).filter((name) => name.endsWith('PerMinute'))).toEqual([]);
});

test.each([
  ['a stranger cannot claim another address', '203.0.113.7', '198.51.100.1', '203.0.113.7'],
  ['a trusted proxy names its client', '::ffff:10.0.0.1', '198.51.100.1', '198.51.100.1'],
  [
    'what the client wrote itself is ignored',
    '10.0.0.1',
    '192.0.2.9, 198.51.100.1:4711, 10.0.0.2',
    '198.51.100.1',
  ],
  ['a hop that is no address counts as the proxy', '10.0.0.1', '192.0.2.9, unknown', '10.0.0.1'],
  ['an IPv6 network is one client', '10.0.0.1', '[2001:db8:0:1::7]:4711', '2001:db8:0:1::/64'],
  ['an IPv6 zone is no obstacle', 'fe80::1%eth0', undefined, 'fe80::/64'],
])('%s', (_, peer, forwardedFor, client) => {
  expect(clientAddress(peer, forwardedFor, [rangeOf('10.0.0.0/8')!])).toBe(client);
});

test('a flood of keys pushes out the quiet ones, and not one that keeps trying', () => {
  const buckets = new TokenBuckets(1);
  for (const key of ['quiet', 'busy']) buckets.take(key, 0);
  for (let index = 0; index < 100_000; index++) {
    buckets.take(`key ${index}`, 0);
    if (index % 10_000 === 0) buckets.take('busy', 0);
  }
  expect([buckets.take('quiet', 0), buckets.take('busy', 0)]).toEqual([0, 60]);
});
