import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { acceptorFor } from '../../../src/runtime/node/listener.ts';

test('a crowd of connections is accepted within a few rounds of work, and not one in each round', async () => {
  let accepted = 0;
  const server = createServer(() => accepted++);
  const acceptWaiting = acceptorFor(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const clients = Array.from({ length: 100 }, () =>
    connect((server.address() as AddressInfo).port, '127.0.0.1'),
  );
  onTestFinished(() => {
    for (const client of clients) client.destroy();
    server.close();
  });
  let turnsWithNewcomers = 0;
  while (accepted < clients.length) {
    const before = accepted;
    await acceptWaiting();
    if (accepted > before) turnsWithNewcomers++;
  }
  expect(turnsWithNewcomers).toBeLessThan(clients.length / 2);
});
