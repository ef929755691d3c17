import { expect, onTestFinished, test, vi } from 'vitest';
import { collect } from '../../../src/client/index.ts';
import { eventSchema } from '../../../src/model/wire/events.ts';
import { at, oneHost, openTestApp } from '../../support/app.ts';

/** Opens a stream. `next` gives its next chunk, or undefined at its end. */
async function listen(app, token, query = '', headers = {}) {
  const response = await app.request(`/api/v1/events${query}`, {
    headers: { authorization: `Bearer ${token}`, accept: 'text/event-stream', ...headers },
  });
  const reader = response.body.getReader();
  const next = async () => {
    const { value } = await reader.read();
    return value && new TextDecoder().decode(value);
  };
  return { response, next };
}

const typesIn = (chunk) => [...chunk.matchAll(/^event: (.*)$/gm)].map((match) => match[1]);

test('events say what happened, when, and who did it', async () => {
  const { hosts, person, advance } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const lease = await ada.leases.create(oneHost(1, 5));
  await advance(3600);
  const events = await collect(ada.events.all({ limit: 1 }));
  for (const event of events) expect(eventSchema.parse(event)).toEqual(event);
  expect(events[0]).toMatchObject({ type: 'provider.created', actor: 'token:admin', data: { name: 'h1' } });
  expect(events[1]).toMatchObject({ type: 'lease.created', actor: 'ada', time: at(0), data: lease });
  expect(events.at(-1)).toMatchObject({ type: 'lease.active', actor: 'system:scheduler', time: at(1) });
  expect((await ada.events.list({ type: 'lease.*' })).items).toEqual(events.slice(1));
  expect((await ada.events.list({ type: ['lease.active'], after: events[1]!.seq })).items).toEqual([
    events.at(-1),
  ]);
});

test('a position that the log does not hold is gone, as a list and as a stream', async () => {
  const { app, admin } = await openTestApp();
  await expect(admin.events.list({ after: 99 })).rejects.toMatchObject({ status: 410, code: 'gone' });
  expect((await listen(app, admin.token, '?after=99')).response.status).toBe(410);
});

test("a stream starts from now, and carries only the caller's events", async () => {
  const { app, admin, hosts, program } = await openTestApp();
  await hosts(2);
  const vision = await program('vision');
  const { response, next } = await listen(app, vision.token);
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  expect(await next()).toMatch(/^:/);
  const waiting = next();
  await admin.leases.create(oneHost(1, 2));
  await vision.leases.create(oneHost(1, 2));
  const event = (await vision.events.list({ type: 'lease.created' })).items[0]!;
  const [, id, type, data] = /^id: (\d+)\nevent: (.*)\ndata: (.*)\n\n$/.exec(await waiting)!;
  expect([Number(id), type, JSON.parse(data!)]).toEqual([event.seq, 'lease.created', event]);
});

test('Last-Event-ID outranks after, and a long backlog comes a chunk at a time', async () => {
  const { app, admin, hosts } = await openTestApp();
  await hosts(300);
  const { next } = await listen(app, admin.token, '?after=0', { 'last-event-id': '10' });
  const [first, second] = [await next(), await next()];
  expect(first).toMatch(/^id: 11\n/);
  expect([typesIn(first).length, typesIn(second).length]).toEqual([250, 40]);
});

test('a quiet stream sends heartbeats', async () => {
  const { app, admin } = await openTestApp();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { next } = await listen(app, admin.token);
  await next();
  let heartbeat;
  next().then((chunk) => {
    heartbeat = chunk;
  });
  while (heartbeat === undefined) await vi.advanceTimersByTimeAsync(1000);
  expect(heartbeat).toMatch(/^:.*\n\n$/);
});

test('a stream that asks is told that something unseen changed, and never what', async () => {
  const { app, admin, hosts, program } = await openTestApp();
  await hosts(3);
  const { next } = await listen(app, (await program('vision')).token, '', { prefer: 'unseen-changes' });
  await next();
  await admin.leases.create(oneHost(1, 2));
  expect(await next()).toBe(': unseen change\n\n');
  await admin.leases.create(oneHost(1, 2));
  await admin.maintenance.create({ where: 'name=h1', start: at(5), end: at(6) });
  await admin.providers.put('h4');
  expect(await next()).toMatch(/^id: \d+\nevent: provider.created\ndata: .*\n\n(: unseen change\n\n)?$/);
  await admin.leases.create(oneHost(1, 2));
  expect(await next()).toBe(': unseen change\n\n');
});

test('a stream follows changes of membership, and ends when its user is disabled', async () => {
  const { app, admin, hosts, person } = await openTestApp();
  await hosts(1);
  const ada = await person('ada', { vision: 'member' });
  const { next } = await listen(app, ada.token);
  await next();
  await admin.users.update('ada', { projects: { vision: null } });
  await admin.leases.create({ ...oneHost(1, 2), project: 'vision' });
  await admin.providers.put('h2');
  expect(typesIn(await next())).toEqual(['provider.created']);
  const waiting = next();
  await admin.users.update('ada', { disabled: true });
  expect(await waiting).toBeUndefined();
});

test('shutting down ends a waiting stream', async () => {
  const { app, admin, shutdown } = await openTestApp();
  const { next } = await listen(app, admin.token);
  await next();
  const waiting = next();
  await admin.me();
  shutdown.abort();
  expect(await waiting).toBeUndefined();
});

test('streams that keep up make no query of the log, and get what a list gives', async () => {
  const { app, admin, hosts, program, withToken, database } = await openTestApp();
  await hosts(1, { driver: 'lab' });
  const lab = withToken((await admin.tokens.create({ role: 'driver', driver: 'lab' })).token!);
  const readers = [admin, lab, await program('vision'), await program('speech')];
  const streams = await Promise.all(readers.map(({ token }) => listen(app, token)));
  const { seq: after } = await admin.leases.list();
  for (const { next } of streams) await next();
  const chunks = streams.map(({ next }) => next());
  await admin.me();
  const queries = vi.spyOn(database, 'query');
  const logReads = () => queries.mock.calls.filter(([text]) => /from "changes"/.test(text)).length;
  await admin.providers.update('h1', { owner: 'vision' });
  const texts = await Promise.all(chunks);
  await readers[2]!.leases.create(oneHost(1, 2));
  await admin.providers.update('h1', { labels: { rack: 'r1' } });
  for (const [index, { next }] of streams.entries()) texts[index] += await next();
  expect(logReads()).toBe(0);
  for (const [index, reader] of readers.entries()) {
    const streamed = [...texts[index].matchAll(/^data: (.*)$/gm)].map((match) => JSON.parse(match[1]));
    expect(streamed).toEqual((await reader.events.list({ after })).items);
  }
  expect(logReads()).toBe(readers.length);
});

test('a stream that falls far behind misses nothing', async () => {
  const { app, admin, hosts } = await openTestApp();
  const { next } = await listen(app, admin.token);
  await next();
  const first = next();
  await admin.me();
  await hosts(600, { labels: { note: 'x'.repeat(4000) } });
  expect([await first, await next(), await next()].map((text) => typesIn(text).length)).toEqual([
    250, 250, 100,
  ]);
});
