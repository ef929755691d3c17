import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A webhook receiver on 127.0.0.1. It takes everything until the test gives it another `answer`. */
export async function startReceiver() {
  const arrivals = new EventEmitter();
  const server = createServer(async (request, response) => {
    receiver.posts.push({ path: request.url, headers: request.headers, body: await text(request) });
    receiver.answer(response);
    arrivals.emit('post');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const receiver = {
    port,
    url: `http://127.0.0.1:${port}/`,
    posts: [] as { path?: string; headers: IncomingHttpHeaders; body: string }[],
    answer: (response: ServerResponse): unknown => response.writeHead(204).end(),
    answerWith(status: number | 'silence', headers = {}) {
      receiver.answer = (response) => status === 'silence' || response.writeHead(status, headers).end();
    },
    events: () => receiver.posts.map(({ body }) => JSON.parse(body)),
    types: () => receiver.events().map(({ type }) => type),
    async received(count: number) {
      while (receiver.posts.length < count) await once(arrivals, 'post');
    },
  };
  return receiver;
}
