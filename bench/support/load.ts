import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

export interface Load {
  readonly url: string;
  readonly token: string;
  readonly clients: number;
  /** One POST is sent for each, and each must be answered with a 201. */
  readonly bodies: readonly string[];
  /** Each gets an Idempotency-Key of its own. */
  readonly isKeyed?: boolean;
}

/** Sends the next request whenever a whole reply has arrived, until there are none left. */
function converse(socket: Socket, requests: Iterator<string>): Promise<void> {
  return new Promise((resolve, reject) => {
    let reply = '';
    const sendNext = () => {
      reply = '';
      const { done, value } = requests.next();
      if (done) resolve();
      else socket.write(value);
    };
    socket.setEncoding('latin1').on('data', (chunk) => {
      reply += chunk;
      const headEnd = reply.indexOf('\r\n\r\n');
      if (headEnd < 0) return;
      const length = Number(/content-length: (\d+)/i.exec(reply)?.[1]);
      if (reply.length < headEnd + 4 + length) return;
      if (reply.startsWith('HTTP/1.1 201') && length >= 0) sendNext();
      else reject(new Error(`Expected a 201 with a length, and got:\n${reply}`));
    });
    socket.on('error', reject).on('close', () => reject(new Error('The server closed a connection')));
    sendNext();
  });
}

/** Requests a second. It writes to bare sockets, since an HTTP client would take the CPU that it measures. */
export async function postsPerSecond({ url, token, clients, bodies, isKeyed }: Load): Promise<number> {
  const { host, hostname, port, pathname } = new URL(url);
  const head = `POST ${pathname} HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${token}\r\ncontent-type: application/json`;
  const key = () => (isKeyed ? `\r\nidempotency-key: ${crypto.randomUUID()}` : '');
  const requests = bodies
    .map((body) => `${head}${key()}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
    .values();
  const sockets = Array.from({ length: clients }, () =>
    connect({ host: hostname, port: Number(port), noDelay: true }),
  );
  try {
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    const started = performance.now();
    await Promise.all(sockets.map((socket) => converse(socket, requests)));
    return bodies.length / ((performance.now() - started) / 1000);
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}
