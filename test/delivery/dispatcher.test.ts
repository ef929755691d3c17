import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { CLAIM_SECONDS } from '../../src/delivery/consumer.ts';
import { at, oneHost } from '../support/app.ts';
import { openWebhooks } from './support.ts';

const DAY = 86_400;

test('later events arrive signed, in order and as the API lists them, and leave the log alone', async () => {
  const { admin, subscribe, hosts, deliver, logger } = await openWebhooks();
  await admin.providers.put('earlier', { resources: { cpu: 1 } });
  const hook = await subscribe(admin);
  await hosts(105);
  const { items, seq } = await admin.events.list({ limit: 1000 });
  await deliver();
  const verifier = new Webhook(hook.secret);
  const verified = hook.posts.map(({ body, headers }) => verifier.verify(body, headers as never));
  expect(verified).toEqual(items.slice(1));
  expect(await hook.status()).toMatchObject({ position: seq, backlog: 0, deliveredAt: at(0), nextTry: null });
  expect((await admin.events.list()).seq).toBe(seq);
  expect(JSON.stringify(logger.entries)).not.toContain(hook.secret);
});

test('a failed event is retried under one id with back-off, and nothing passes it', async () => {
  const { admin, subscribe, hosts, deliver } = await openWebhooks();
  const hook = await subscribe(admin);
  hook.answerWith(500);
  await hosts(2);
  const tries: number[] = [];
  for (const seconds of [0, 0, 1, 1, 1, 3]) {
    await deliver(seconds);
    tries.push(hook.posts.length);
  }
  expect(tries).toEqual([1, 1, 2, 2, 3, 3]);
  expect(await hook.status()).toMatchObject({
    backlog: 2,
    failures: 3,
    lastError: { message: 'The receiver answered 500' },
    nextTry: '2027-03-01T00:00:07Z',
  });
  hook.answerWith(200);
  await deliver(1);
  expect(hook.events().map(({ data }) => data.name)).toEqual(['h1', 'h1', 'h1', 'h1', 'h2']);
  expect(new Set(hook.posts.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  expect(await hook.status()).toMatchObject({ backlog: 0, failures: 0, nextTry: null });
});

test.each([
  ['3600', at(1)],
  ['9999999', at(24)],
  ['Wed, 21 Oct 2015 07:28:00 GMT', '2027-03-01T00:00:01Z'],
  ['soon', '2027-03-01T00:00:01Z'],
])('a receiver that answers Retry-After: %s is next tried at %s', async (retryAfter, nextTry) => {
  const { admin, subscribe, hosts, deliver } = await openWebhooks();
  const hook = await subscribe(admin);
  hook.answerWith(429, { 'retry-after': retryAfter });
  await hosts(1);
  await deliver();
  expect(await hook.status()).toMatchObject({ failures: 1, nextTry });
});

test('a receiver that answers 410 gets nothing more, from any process', async () => {
  const { admin, subscribe, hosts, deliver, newDispatcher } = await openWebhooks();
  const hook = await subscribe(admin);
  hook.answerWith(410);
  await hosts(2);
  await deliver();
  await deliver(DAY, newDispatcher());
  expect(hook.posts).toHaveLength(1);
  const { lastError, nextTry } = await hook.status();
  expect([lastError, nextTry]).toEqual([{ time: at(0), message: expect.stringContaining('410') }, null]);
});

test('a silent receiver times out', async () => {
  const { admin, subscribe, hosts, deliver } = await openWebhooks(0.05);
  const hook = await subscribe(admin);
  hook.answerWith('silence');
  await hosts(1);
  await deliver();
  expect((await hook.status()).lastError?.message).toBe('No answer came within 0.05 s');
});

test('neither a silent receiver nor an endless reply delays another, and closing hands the claim back', async () => {
  const { admin, subscribe, hosts, dispatcher, newDispatcher, deliver } = await openWebhooks();
  const [silent, endless] = [await subscribe(admin), await subscribe(admin)];
  silent.answerWith('silence');
  endless.answer = (response) => response.writeHead(200).write('and so on');
  await hosts(3);
  await dispatcher.tick();
  await Promise.all([silent.received(1), endless.received(3)]);
  await dispatcher.close();
  expect(await silent.status()).toMatchObject({ backlog: 3, failures: 0 });
  silent.answerWith(204);
  await deliver(0, newDispatcher());
  expect([silent.posts.length, endless.posts.length]).toEqual([4, 3]);
});

test('a claim lasts while its process ticks; then another takes over, and the first sends no more', async () => {
  const { admin, subscribe, hosts, dispatcher, newDispatcher, deliver, advance } = await openWebhooks();
  const hook = await subscribe(admin);
  let answerFirst;
  hook.answer = (response) => {
    answerFirst = () => response.end();
    hook.answerWith(204);
  };
  await hosts(2);
  await dispatcher.tick();
  await hook.received(1);
  const other = newDispatcher();
  await advance(CLAIM_SECONDS - 1);
  await dispatcher.tick();
  await deliver(CLAIM_SECONDS - 1, other);
  expect(hook.posts).toHaveLength(1);
  await deliver(1, other);
  answerFirst();
  await dispatcher.settled();
  await deliver(1);
  expect(hook.events().map(({ data }) => data.name)).toEqual(['h1', 'h1', 'h2']);
});

test('events that are not for a subscription cost it no write', async () => {
  const { admin, subscribe, hosts, deliver, database } = await openWebhooks();
  await subscribe(admin, { types: ['job.*'] });
  await deliver();
  await hosts(1);
  await admin.leases.create(oneHost(1, 2));
  await deliver(1);
  expect(await database.query('select from cursors')).toEqual([]);
});

test('what is pruned undelivered is reported, and an idle subscription misses nothing', async () => {
  const { admin, subscribe, hosts, deliver, advance, logger, database } = await openWebhooks();
  const [down, idle] = [await subscribe(admin), await subscribe(admin, { types: ['job.*'] })];
  const removed = await subscribe(admin);
  down.answerWith(503);
  await hosts(2);
  await deliver();
  const { seq } = await admin.subscriptions.delete(removed.id).then(() => admin.events.list());
  await deliver(DAY);
  await advance(30 * DAY);
  await admin.providers.put('late', { resources: { cpu: 1 } });
  down.answerWith(204);
  await deliver();
  expect(down.events().at(-1).data.name).toBe('late');
  expect(await down.status()).toMatchObject({ backlog: 0, missed: { after: 1, through: seq } });
  expect(logger.entries.filter(({ message }) => message.includes('pruned'))).toHaveLength(1);
  expect((await idle.status()).missed).toBeNull();
  expect(await database.query('select from cursors')).toHaveLength(2);
});
