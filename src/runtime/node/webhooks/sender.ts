import { once } from 'node:events';
import { request } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { hostOf } from '../../../delivery/webhooks/addresses.ts';
import type { Post, Sender } from '../../../delivery/webhooks/feeds.ts';
import { codeOf } from '../../../ledger/failures.ts';
import type { Connector } from './network.ts';

/** The certificate must be for the URL's host, whichever address was dialled. */
function secured(socket: Socket, url: URL): Socket {
  const host = hostOf(url);
  return connectTls({ socket, host, servername: isIP(host) ? undefined : host });
}

/** Reads no further than the reply's headers, whose size Node bounds. */
function statusOf(socket: Socket, { url, headers, body }: Post, signal: AbortSignal): Promise<number> {
  return new Promise((resolve, reject) => {
    request({
      method: 'POST',
      path: url.pathname + url.search,
      headers: { ...headers, host: url.host, 'content-length': Buffer.byteLength(body) },
      createConnection: () => (url.protocol === 'https:' ? secured(socket, url) : socket),
      signal,
    })
      .on('response', (response) => {
        resolve(response.statusCode ?? 0);
        response.destroy();
      })
      .on('error', reject)
      .on('close', () => reject(new Error('it closed with no reply')))
      .end(body);
  });
}

/** Sends each post over a connection of its own. An error gives only its code, as its text may name inner addresses. */
export function senderOver(connect: Connector): Sender {
  return async (post, signal) => {
    const { port, protocol } = post.url;
    const socket = connect(post.addresses, Number(port || (protocol === 'https:' ? 443 : 80)));
    try {
      await once(socket, 'connect', { signal });
      return await statusOf(socket, post, signal);
    } catch (error) {
      throw new Error(`The connection failed: ${codeOf(error) || (error as Error).message}`);
    } finally {
      socket.destroy();
    }
  };
}
