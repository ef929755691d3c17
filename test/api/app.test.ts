import { expect, test } from 'vitest';
import { ROUTE_GROUPS } from '../../src/api/routes/index.ts';
import { ADMIN_TOKEN, openTestApp } from '../support/app.ts';

test('a server that is shutting down is alive but not ready', async () => {
  const { app, shutdown } = await openTestApp();
  const statuses = async () => [
    (await app.request('/healthz')).status,
    (await app.request('/readyz')).status,
  ];
  expect(await statuses()).toEqual([200, 200]);
  shutdown.abort();
  expect(await statuses()).toEqual([200, 503]);
});

test('without its ledger the server answers 503 with Retry-After', async () => {
  const { admin, ledger } = await openTestApp();
  await ledger.close();
  const { status, headers, body } = await admin.send('PUT', '/projects/a', {});
  expect([status, body.code, headers.get('retry-after')]).toEqual([503, 'unavailable', '1']);
});

test('an unknown route or method is a problem that says what exists', async () => {
  const { app, admin } = await openTestApp();
  const outside = await app.request('/leases');
  expect([outside.status, outside.headers.get('content-type')]).toEqual([404, 'application/problem+json']);
  expect((await admin.send('GET', '/lease')).body.detail).toContain('/docs');
  const { headers, body } = await admin.send('PUT', '/leases/x', {});
  expect([body.code, headers.get('allow')]).toEqual(['not-found', 'GET, PATCH, DELETE']);
});

test('a request is logged under the id in its reply, without its token', async () => {
  const { admin, logger } = await openTestApp();
  const { headers } = await admin.send('GET', '/leases/x');
  expect(logger.entries.at(-1)!.fields).toMatchObject({
    requestId: headers.get('x-request-id'),
    path: '/api/v1/leases/x',
    status: 404,
    code: 'not-found',
    actor: 'token:admin',
  });
  expect(JSON.stringify(logger.entries)).not.toContain(ADMIN_TOKEN);
});

test.each(['/leases/a%0Ab', '/a%0Ab', '/a%1B[2J'])('the path %s is logged as it was sent', async (path) => {
  const { admin, logger } = await openTestApp();
  const { headers } = await admin.send('GET', path);
  expect(logger.entries.at(-1)!.fields).toMatchObject({
    requestId: headers.get('x-request-id'),
    path: `/api/v1${path}`,
  });
});

test('a bug is logged in full, and the caller gets only the request id', async () => {
  const { app, logger } = await openTestApp();
  app.get('/bug', () => {
    throw new Error('private detail');
  });
  const body = await (await app.request('/bug', { headers: { 'x-request-id': 'trace-1' } })).json();
  expect(body).toMatchObject({ status: 500, code: 'internal', detail: expect.stringContaining('trace-1') });
  expect(body.detail).not.toContain('private detail');
  expect(logger.entries.find(({ level }) => level === 'error')!.fields!.error).toContain('private detail');
});

test('the OpenAPI document describes requests as they are sent, and its references resolve', async () => {
  const { app } = await openTestApp();
  const text = await (await app.request('/openapi.json')).text();
  const { paths, components, info } = JSON.parse(text);
  const { schema } = paths['/api/v1/leases'].post.requestBody.content['application/json'];
  expect(info.version).toBe('1.2.3');
  expect(schema).toMatchObject({
    required: ['start', 'reservations'],
    additionalProperties: false,
    properties: {
      duration: { type: 'string' },
      labels: { type: 'object' },
      reservations: {
        type: 'array',
        maxItems: 100,
        items: { properties: { resources: { type: 'object' } } },
      },
    },
  });
  const referred = [...text.matchAll(/"\$ref":"#\/components\/schemas\/(\w+)"/g)].map((match) => match[1]);
  expect(new Set(referred)).toEqual(new Set(Object.keys(components.schemas)));
});

test('the reference shows every route with a valid example, and fetches nothing', async () => {
  const { app } = await openTestApp();
  const page = await (await app.request('/docs')).text();
  expect(page).not.toMatch(/https?:(?!\/\/example\.org\/hooks)|<script|\[object|undefined/);
  for (const { id, body, example } of ROUTE_GROUPS.flatMap(({ routes }) => routes)) {
    expect(page.split(`id="${id}"`)).toHaveLength(2);
    expect(body?.safeParse(example).error).toBeUndefined();
  }
});
