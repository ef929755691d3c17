// Posts webhooks from Node, connecting only to the addresses that the guard has checked.

import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { hostOf } from '../../delivery/webhooks/addresses.ts';
import type { Post, PostReply, Sender, WebhookOptions } from '../../delivery/webhooks/consumers.ts';
import { Guard, type Resolver } from '../../delivery/webhooks/guard.ts';
import { codeOf } from '../../ledger/failures.ts';
import type { Environment } from '../../terminal/terminal.ts';
import { allowListIn } from '../site.ts';

const NEXT_ADDRESS_MILLISECONDS = 2000;

/** Opens a connection to the first of these addresses that takes one. */
export type Connector = (addresses: readonly string[], port: number) => Socket;

/** The two ways in which webhooks reach the network. Tests supply their own. */
interface Network {
  readonly resolve: Resolver;
  readonly connect: Connector;
}

/**
 * The lookups under way. A lookup occupies one of Node's few threads and cannot be cancelled, so each name
 * has only one at a time.
 */
const lookups = new Map<string, Promise<string[]>>();

async function addressesOf(name: string): Promise<string[]> {
  try {
    return (await lookup(name, { all: true })).map(({ address }) => address);
  } catch (error) {
    throw new Error(`${name} does not resolve (${(error as NodeJS.ErrnoException).code})`);
  } finally {
    lookups.delete(name);
  }
}

export const SYSTEM_NETWORK: Network = {
  resolve(name) {
    const found = lookups.get(name) ?? addressesOf(name);
    lookups.set(name, found);
    return found;
  },
  // Node tries several addresses only for a name, so it is given one that only this lookup answers.
  connect: (addresses, port) =>
    connect({
      host: 'receiver.invalid',
      port,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MILLISECONDS,
      lookup(_name, _options, answer) {
        const found = addresses.map((address) => ({ address, family: isIP(address) }));
        process.nextTick(answer, null, found);
      },
    }),
};

/** Starts TLS on a socket. The certificate must be for the URL's host, whichever address was dialled. */
function secured(socket: Socket, url: URL): Socket {
  const host = hostOf(url);
  return connectTls({ socket, host, servername: isIP(host) ? undefined : host });
}

/** Sends a post. It reads only the reply's headers, whose size Node bounds. */
function exchange(socket: Socket, { url, headers, body }: Post, signal: AbortSignal): Promise<PostReply> {
  return new Promise((resolve, reject) => {
    request({
      method: 'POST',
      path: url.pathname + url.search,
      headers: { ...headers, host: url.host, 'content-length': Buffer.byteLength(body) },
      createConnection: () => (url.protocol === 'https:' ? secured(socket, url) : socket),
      signal,
    })
      .on('response', (response) => {
        resolve({ status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'] });
        response.destroy();
      })
      .on('error', reject)
      .on('close', () => reject(new Error('it closed with no reply')))
      .end(body);
  });
}

/**
 * Returns a sender that opens a connection for each post. An error gives only its code, because its text may
 * name internal addresses.
 */
function senderOver(connect: Connector): Sender {
  return async (post, signal) => {
    const { port, protocol } = post.url;
    const socket = connect(post.addresses, Number(port || (protocol === 'https:' ? 443 : 80)));
    try {
      await once(socket, 'connect', { signal });
      return await exchange(socket, post, signal);
    } catch (error) {
      throw new Error(`The connection failed: ${codeOf(error) || (error as Error).message}`);
    } finally {
      socket.destroy();
    }
  };
}

export function webhookOptionsIn(env: Environment, { resolve, connect } = SYSTEM_NETWORK): WebhookOptions {
  return { guard: new Guard(allowListIn(env), resolve), send: senderOver(connect) };
}
