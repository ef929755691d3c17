import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { acceptorFor } from './acceptor.ts';
import { shedSlowReaders } from './slow-readers.ts';

/** Longer than the 60 seconds for which common proxies keep a connection, so that they close it first. */
const KEEP_ALIVE_MILLISECONDS = 65_000;
const DRAIN_MILLISECONDS = 10_000;
const SWEEP_MILLISECONDS = 20;
/** Well above the requests and streams that may be under way, so that overload is met with a 503 first. */
const MOST_CONNECTIONS = 40_000;
/** Past this, the kernel makes a client wait a second or more before it tries again. */
const BACKLOG = 4096;

const LOOPBACK_OF_WILDCARD = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

export interface Listener {
  /** Where a client on this machine reaches it. */
  readonly url: string;
  /** Until this is called, every request gets a 503. */
  answerWith(fetch: (request: Request) => Response | Promise<Response>): void;
  /** Lets the event loop run until the connections that are waiting have been accepted. */
  readonly acceptWaiting: () => Promise<void>;
  /** Takes no more connections, and waits a bounded time for the requests in flight. */
  close(): Promise<void>;
}

/** The other end of a request's connection, from what `fetch` gets as its second argument. */
export function peerOf(bindings: unknown): string | undefined {
  return (bindings as HttpBindings).incoming.socket.remoteAddress;
}

const answerStarting: RequestListener = (_, response) => {
  const detail = 'The server is starting; try again in a moment';
  response.writeHead(503, { 'content-type': 'application/problem+json', 'retry-after': '1' });
  response.end(JSON.stringify({ status: 503, title: 'Unavailable', code: 'unavailable', detail }));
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
  // A connection that was busy at first stays open after its reply, unless it is swept.
  const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MILLISECONDS);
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
