import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pageFiles } from '../../scripts/build-page.mjs';
import type { Client } from '../../src/client/client.ts';
import { createClient } from '../../src/client/index.ts';
import { LEASES_IN_AN_ISOLATE } from '../../src/runtime/worker/settings.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN } from '../support/processes.ts';
import { startWorker, type Worker } from '../support/wrangler.ts';

const FAILED_SIGN_INS = 20;

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let worker: Worker;
let admin: Client;

const get = (path: string, token = ADMIN_TOKEN, headers = {}) =>
  fetch(worker.url + path, { headers: { authorization: `Bearer ${token}`, ...headers } });

beforeAll(async () => {
  postgres = await startPostgres();
  worker = await startWorker({
    DATABASE_URL: await postgres.createDatabase(),
    LEASEHOLD_WEBHOOK_ALLOW: '127.0.0.1',
    LEASEHOLD_FAILED_SIGN_INS_PER_MINUTE: `${FAILED_SIGN_INS}`,
  });
  admin = createClient({ url: worker.url, token: ADMIN_TOKEN });
});

afterAll(async () => {
  await worker?.stop();
  await postgres?.stop();
});

test('it migrates an empty database, and books a lease', async () => {
  await admin.providers.put('first', { resources: { cpu: 1 } });
  const lease = await admin.leases.create({ start: 'now', duration: '1h', reservations: [{}] });
  expect(lease.status).toBe('active');
});

test('it serves the page, under its policy, and each asset as it was built', async () => {
  const { 'index.html': index, ...assets } = await pageFiles();
  const page = await get('/');
  expect(page.headers.get('content-security-policy')).toContain("script-src 'self'");
  expect(await page.text()).toBe(index);
  for (const [name, text] of Object.entries(assets))
    expect((await (await get(`/${name}`)).text()) === text, name).toBe(true);
  expect((await get('/assets/missing.js')).status).toBe(404);
});

test('it publishes its bound', async () => {
  expect((await admin.bounds()).liveLeases).toBe(LEASES_IN_AN_ISOLATE);
});

test('an event stream gives each event as it happens', async () => {
  const reply = await get('/api/v1/events?type=provider.created', ADMIN_TOKEN, {
    accept: 'text/event-stream',
  });
  const stream = reply.body!.pipeThrough(new TextDecoderStream()).getReader();
  async function nextFrame(begun = ''): Promise<string> {
    const { done, value = '' } = await stream.read();
    return done || (begun + value).endsWith('\n\n') ? begun + value : nextFrame(begun + value);
  }
  expect(await nextFrame()).toContain('still here');
  await admin.providers.put('streamed', { resources: { cpu: 1 } });
  expect(await nextFrame()).toMatch(/event: provider.created\n.*"streamed".*\n\n$/);
  await stream.cancel();
});

test('it serves a calendar feed', async () => {
  const { url } = await admin.feeds.create({ project: (await admin.projects.put('fed')).name });
  expect(await (await fetch(url!)).text()).toContain('BEGIN:VCALENDAR');
});

test('it audits its tables, and backs them up to the end', async () => {
  expect(await admin.check()).toEqual({ ok: true, findings: [] });
  const lines = gunzipSync(await buffer(await admin.backup()))
    .toString()
    .trimEnd()
    .split('\n');
  expect(JSON.parse(lines.at(-1)!)).toMatchObject({ rows: { head: 1 }, sha256: expect.any(String) });
});

test('it serves metrics', async () => {
  expect(await (await get('/metrics')).text()).toMatch(
    /^leasehold_ready 1$.*^leasehold_batch_size_count \d+$/ms,
  );
});

test('a request that is refused unread leaves its connection fit for the next', async () => {
  const post = async (bytes: number, headers: Record<string, string>) => {
    const reply = await fetch(`${worker.url}/api/v1/leases`, {
      method: 'POST',
      headers,
      body: 'x'.repeat(bytes),
    });
    return (await reply.json()).code;
  };
  const signedIn = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
  expect(await post(9e6, signedIn)).toBe('too-large');
  expect(await post(1e6, {})).toBe('unauthenticated');
  expect(await post(1, signedIn)).toBe('invalid-request');
});

test('failed sign-ins count against the address that Cloudflare gives, and no other', async () => {
  const guess = async (address: string, forwardedFor: string) =>
    (await get('/api/v1/me', 'wrong', { 'cf-connecting-ip': address, 'x-forwarded-for': forwardedFor }))
      .status;
  const guesses = Array.from({ length: 2 * FAILED_SIGN_INS }, (_, n) =>
    guess('192.0.2.1', `198.51.100.${n}`),
  );
  expect(await Promise.all(guesses)).toContain(429);
  expect(await guess('192.0.2.2', '192.0.2.1')).toBe(401);
});

test('it answers 503 while PostgreSQL is away, and goes on by itself once it is back', async () => {
  await postgres.crash();
  expect((await get('/readyz')).status).toBe(503);
  await postgres.start();
  await expect.poll(async () => (await get('/readyz')).status).toBe(200);
  expect(await admin.providers.put('afterwards', { resources: { cpu: 1 } })).toMatchObject({ version: 1 });
});
