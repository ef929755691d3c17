import { expect, test } from 'vitest';
import { startReceiver } from '../../support/receiver.ts';
import { openWebhooks } from '../support.ts';

test.each([
  ['ftp://hooks.test/', 'http or https'],
  ['hooks.test', 'http or https'],
  ['https://ada:pw@hooks.test/', 'no user or password'],
  [`https://hooks.test/${'é'.repeat(400)}`, 'urlLength'],
  ['http://0x7f.2/', '127.0.0.2 is a loopback address'],
  ['http://inner.test/', 'inner.test resolves to a private address'],
])('a bad URL is a 400 that says why (%#)', async (url, cause) => {
  const { admin, network } = await openWebhooks();
  network.names.set('inner.test', ['10.0.0.1']);
  const { status, body } = await admin.send('POST', '/subscriptions', { url });
  expect([status, body.errors]).toEqual([400, [{ path: 'url', message: expect.stringContaining(cause) }]]);
  expect((await admin.subscriptions.list()).items).toEqual([]);
});

test('each delivery resolves the name again, and dials only what passed', async () => {
  const { admin, network, subscribe, hosts, deliver } = await openWebhooks();
  const hook = await subscribe(admin, {}, 'hooks.test');
  await hosts(1);
  await deliver();
  expect((await hook.status()).lastError?.message).toBe('hooks.test does not resolve');
  network.names.set('hooks.test', ['127.0.0.2']);
  await deliver(1);
  expect((await hook.status()).lastError?.message).toMatch(/loopback address.*LEASEHOLD_WEBHOOK_ALLOW/);
  network.names.set('hooks.test', ['127.0.0.2', '127.0.0.1']);
  await deliver(2);
  expect(network.dialled).toEqual(['127.0.0.1']);
  expect(hook.posts).toMatchObject([{ path: '/in?a=1', headers: { host: `hooks.test:${hook.port}` } }]);
});

test('a redirect is a failure, and leads nowhere', async () => {
  const { admin, network, subscribe, hosts, deliver } = await openWebhooks();
  const [hook, target] = [await subscribe(admin), await startReceiver()];
  hook.answerWith(307, { location: target.url });
  await hosts(1);
  await deliver();
  expect((await hook.status()).lastError?.message).toMatch(/307; redirects are not followed/);
  expect([network.dialled.length, target.posts]).toEqual([1, []]);
});

test('https is never sent in the clear', async () => {
  const { admin, network, hosts, deliver } = await openWebhooks();
  const plain = await startReceiver();
  network.ports.add(plain.port);
  const { id } = await admin.subscriptions.create({ url: plain.url.replace('http', 'https') });
  await hosts(1);
  await deliver();
  expect((await admin.subscriptions.get(id)).delivery.lastError?.message).toMatch(/SSL|EPROTO/);
  expect(plain.posts).toEqual([]);
});
