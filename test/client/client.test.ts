import { once } from 'node:events';
import { createServer } from 'node:http';
import { serve } from '@hono/node-server';
import { expect, onTestFinished, test } from 'vitest';
import { createClient, LeaseholdError, UnreachableError } from '../../src/client/index.ts';
import { BOUNDS } from '../../src/model/bounds.ts';
import { ADMIN_TOKEN, APP_URL, oneHost, openTestApp } from '../support/app.ts';

async function addressOf(server) {
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

async function served() {
  const site = await openTestApp();
  const server = serve({
    fetch: site.app.fetch,
    hostname: '127.0.0.1',
    port: 0,
    overrideGlobalObjects: false,
  });
  return { ...site, server, client: createClient({ url: await addressOf(server), token: ADMIN_TOKEN }) };
}

test('a refusal is a LeaseholdError with the whole problem', async () => {
  const { admin } = await openTestApp();
  const error = await admin.leases.create({ ...oneHost(1, 2), holdFor: 'soon' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(LeaseholdError);
  expect(error).toMatchObject({
    status: 400,
    code: 'invalid-request',
    problem: { errors: [{ path: 'holdFor' }] },
  });
  expect(error.message).toBe(error.detail);
});

test.each(['', '/', '/api/v1', '/api/v1/'])('an address may end in "%s"', async (ending) => {
  const { app } = await openTestApp();
  const client = createClient({ url: APP_URL + ending, token: `${ADMIN_TOKEN}\n`, fetch: app.request });
  expect((await client.me()).admin).toBe(true);
});

test('a name cannot reach another route', async () => {
  const { admin, hosts } = await openTestApp();
  await hosts(1);
  await expect(admin.leases.delete('../providers/h1')).rejects.toMatchObject({ code: 'not-found' });
  expect((await admin.providers.get('h1')).name).toBe('h1');
});

test('a bad address or token is refused at once, without quoting the token', () => {
  expect(() => createClient({ url: 'leasehold.test:8080', token: 'a' })).toThrow('http://');
  expect(() => createClient({ url: APP_URL, token: 'top\nsecret' })).toThrow(/^(?!.*secret).*copy it again/s);
});

test('a server that is away, or is something else, is unreachable', async () => {
  const proxy = createServer((_, response) => response.writeHead(502).end('<h1>Bad gateway</h1>'));
  const url = await addressOf(proxy.listen(0, '127.0.0.1'));
  const client = createClient({ url, token: 'a' });
  await expect(client.me()).rejects.toThrow(
    `Cannot reach Leasehold at ${url} (something else answered, with HTTP 502)`,
  );
  proxy.close();
  proxy.closeAllConnections();
  await expect(client.me()).rejects.toBeInstanceOf(UnreachableError);
  await expect(client.events.follow().next()).rejects.toThrow('ECONNREFUSED');
});

test('a body past the bound gets its 413 over a real connection', async () => {
  const { client } = await served();
  await expect(client.jobs.create({ name: 'n'.repeat(BOUNDS.bodyBytes) })).rejects.toMatchObject({
    status: 413,
  });
  expect((await client.me()).admin).toBe(true);
});

test('following survives a dropped connection with no event lost or repeated', async () => {
  const { client, admin, server } = await served();
  const stop = new AbortController();
  let reconnects = 0;
  const events = client.events.follow({ after: 0 }, { signal: stop.signal, onReconnect: () => reconnects++ });
  const nextName = async () => (await events.next()).value!.data.name;
  await admin.providers.put('a');
  expect(await nextName()).toBe('a');
  server.closeAllConnections();
  await admin.providers.putMany([{ name: 'b' }, { name: 'c' }]);
  expect([await nextName(), await nextName(), reconnects]).toEqual(['b', 'c', 1]);
  const waiting = events.next();
  stop.abort();
  expect((await waiting).done).toBe(true);
});

test('following stops with an error once the token is revoked', async () => {
  const { admin, hosts, withToken } = await openTestApp();
  await hosts(1);
  const { id, token } = await admin.tokens.create({ role: 'admin' });
  const events = withToken(token!).events.follow({ after: 0 });
  await events.next();
  await admin.tokens.delete(id);
  await expect(events.next()).rejects.toMatchObject({ code: 'unauthenticated' });
});
