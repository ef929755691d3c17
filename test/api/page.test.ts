import { expect, test } from 'vitest';
import { openTestApp } from '../support/app.ts';

const FILES = new Map([
  ['index.html', 'the page'],
  ['assets/app-A1.js', 'plain'],
  ['assets/app-A1.js.gz', 'packed'],
]);

const pageFile = async (name: string) => (FILES.has(name) ? Buffer.from(FILES.get(name)!) : undefined);

test.each(['/', '/invite'])('%s is the page, which may load and run only its own files', async (path) => {
  const { app } = await openTestApp({ pageFile });
  const response = await app.request(path);
  expect(await response.text()).toBe('the page');
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': expect.stringMatching(
      /^default-src 'none'; (?!.*unsafe).*frame-ancestors 'none'/,
    ),
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cache-control': 'no-cache',
  });
});

test.each([
  ['gzip, br', 'packed', 'gzip'],
  ['br, gzip;q=0.5', 'packed', 'gzip'],
  ['gzip;q=0, br', 'plain', null],
  ['identity', 'plain', null],
])('an asset is kept for good, and for "%s" comes %s', async (accepted, text, encoding) => {
  const { app } = await openTestApp({ pageFile });
  const response = await app.request('/assets/app-A1.js', { headers: { 'accept-encoding': accepted } });
  expect([await response.text(), response.headers.get('content-encoding')]).toEqual([text, encoding]);
  expect(response.headers.get('cache-control')).toContain('immutable');
});

test('no name outside the assets reaches the runtime', async () => {
  const { app } = await openTestApp({ pageFile: async () => Buffer.from('anything') });
  for (const name of ['..%2F..%2Fmain.js', '..%5Cmain.js', 'app.js%00.css', 'app.constructor'])
    expect((await app.request(`/assets/${name}`)).status).toBe(404);
});
