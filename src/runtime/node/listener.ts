// The HTTP server: it binds the port, stays responsive under load, and shuts down cleanly.

import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import { setImmediate as nextPass } from 'node:timers/promises';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import type { Cause } from '../../model/refusal.ts';

/**
 * Accepting stops after this long, so that a flood of connections cannot stop the work on those that are
 * open.
 */
const MAX_ACCEPT_MILLISECONDS = 100;

/**
 * Returns a function that lets the event loop run until the waiting connections have been accepted.
 *
 * Node accepts one connection in each pass of its event loop. If every pass also did a round of heavy work, a
 * new client would wait one round for each connection ahead of it.
 */
export function acceptorFor(server: Server): () => Promise<void> {
  let hasAccepted = false;
  server.on('connection', () => {
    hasAccepted = true;
  });
  return async () => {
    await nextPass();
    const deadline = performance.now() + MAX_ACCEPT_MILLISECONDS;
    while (hasAccepted && performance.now() < deadline) {
      hasAccepted = false;
      await nextPass();
    }
  };
}

const SLOW_READER_CHECK_MILLISECONDS = 250;
const MOST_UNSENT_BYTES = 128 * 2 ** 20;

/**
 * Bounds the replies and events that wait in memory for clients to read them. While there are too many,
 * it closes the connections that have been behind for longest. A stream's client resumes where it was.
 */
export function shedSlowReaders(server: Server, mostUnsentBytes = MOST_UNSENT_BYTES): void {
  const sockets = new Set<Socket>();
  /** The sockets that have unsent data, in the order in which they fell behind. */
  const behind = new Set<Socket>();

  function sweep(): void {
    let unsentBytes = 0;
    for (const socket of sockets) {
      unsentBytes += socket.writableLength;
      if (socket.writableLength > 0) behind.add(socket);
      else behind.delete(socket);
    }
    for (const socket of behind) {
      // The last slow reader is spared, because a single reply may be of any size.
      if (unsentBytes <= mostUnsentBytes || unsentBytes === socket.writableLength) return;
      unsentBytes -= socket.writableLength;
      socket.destroy();
    }
  }

  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => {
      sockets.delete(socket);
      behind.delete(socket);
    });
  });
  const timer = setInterval(sweep, SLOW_READER_CHECK_MILLISECONDS).unref();
  server.on('close', () => clearInterval(timer));
}

/**
 * This is longer than the 60 seconds for which common proxies keep a connection, so that the proxy closes it
 * first.
 */
const KEEP_ALIVE_MILLISECONDS = 65_000;
const DRAIN_MILLISECONDS = 10_000;
const IDLE_CHECK_MILLISECONDS = 20;
/**
 * This is well above the number of requests and streams that may be under way, so that overload gets a 503
 * first.
 */
const MOST_CONNECTIONS = 40_000;
/**
 * With more waiting connections than this, the kernel makes a client wait a second or more before it tries
 * again.
 */
const BACKLOG = 4096;

const LOOPBACK_OF_WILDCARD = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

export interface Listener {
  /** The URL at which a client on this machine reaches the server. */
  readonly url: string;
  /** Until this is called, every request gets a 503. */
  answerWith(fetch: (request: Request) => Response | Promise<Response>): void;
  /** Lets the event loop run until the connections that are waiting have been accepted. */
  readonly acceptWaiting: () => Promise<void>;
  /** Takes no more connections, and waits a bounded time for the requests in flight. */
  close(): Promise<void>;
}

/** Returns the client's address, from what `fetch` gets as its second argument. */
export function peerOf(bindings: unknown): string | undefined {
  return (bindings as HttpBindings).incoming.socket.remoteAddress;
}

const answerStarting: RequestListener = (_, response) => {
  const detail = 'The server is starting; try again in a moment';
  const cause: Cause = { kind: 'not-run', why: 'restarting' };
  response.writeHead(503, { 'content-type': 'application/problem+json', 'retry-after': '1' });
  response.end(JSON.stringify({ status: 503, title: 'Unavailable', code: 'unavailable', detail, cause }));
};

function explain({ code, message }: NodeJS.ErrnoException, host: string, port: number): string {
  switch (code) {
    case 'EADDRINUSE':
      return `Port ${port} on ${host} is taken; stop what is using it, or choose another with --port`;
    case 'EACCES':
      return `This user may not listen on port ${port}; choose one above 1023 with --port`;
    default:
      return `Cannot listen on ${host} (${message}); give --host an address of this machine, such as 127.0.0.1`;
  }
}

async function drain(server: Server): Promise<void> {
  // A connection that was busy when the server closed would stay open after its reply, so idle ones are
  // closed repeatedly.
  const sweep = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MILLISECONDS);
  const cutOff = setTimeout(() => server.closeAllConnections(), DRAIN_MILLISECONDS);
  await new Promise((closed) => server.close(closed));
  clearInterval(sweep);
  clearTimeout(cutOff);
}

export async function listen(host: string, port: number): Promise<Listener> {
  let answer = answerStarting;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MILLISECONDS }, (request, response) => {
    if (!server.listening) response.setHeader('connection', 'close');
    answer(request, response);
  });
  server.maxConnections = MOST_CONNECTIONS;
  shedSlowReaders(server);
  await once(server.listen(port, host, BACKLOG), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new Error(explain(error, host, port));
  });
  const bound = server.address() as AddressInfo;
  const address = LOOPBACK_OF_WILDCARD.get(bound.address) ?? bound.address;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`,
    answerWith(fetch) {
      answer = getRequestListener(fetch);
    },
    acceptWaiting: acceptorFor(server),
    close: () => drain(server),
  };
}
