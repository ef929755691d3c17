import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { shedSlowReaders } from '../../../src/runtime/node/listener.ts';

/** More than the kernel takes for a client that does not read. */
const REPLY = Buffer.alloc(32 * 2 ** 20);

test('clients that do not read are dropped, earliest first, until what is unsent is within the bound', async () => {
  const server = createServer((_, response) => response.end(REPLY));
  shedSlowReaders(server, 2.5 * REPLY.length);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const served = [];
  for (let count = 0; count < 3; count++) {
    const client = connect((server.address() as AddressInfo).port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void client.destroy());
    client.write('GET / HTTP/1.1\r\nhost: here\r\n\r\n');
    served.push((await once(server, 'request'))[0].socket);
  }
  await expect
    .poll(() => served.map(({ destroyed }) => destroyed), { timeout: 30_000 })
    .toEqual([true, false, false]);
});
