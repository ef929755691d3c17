import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A loopback relay to a test's PostgreSQL that can drop a connection around a COMMIT. */
export async function cuttingProxy(url: string) {
  const target = new URL(url);
  const port = Number(target.port);
  const cuts: ('request' | 'reply')[] = [];
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    const relay = (from, to, lost: 'request' | 'reply', marker: string) => {
      from.on('data', (bytes: Buffer) => {
        if (cuts[0] !== lost || !bytes.includes(marker)) return void to.write(bytes);
        cuts.shift();
        from.destroy();
      });
      from.on('error', () => to.destroy()).on('close', () => to.destroy());
    };
    relay(client, upstream, 'request', 'commit\0');
    relay(upstream, client, 'reply', 'COMMIT\0');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  target.port = String((server.address() as AddressInfo).port);
  return { url: target.href, loseNextCommit: (part: 'request' | 'reply') => cuts.push(part) };
}
