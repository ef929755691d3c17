import { once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import type { Upkeep } from '../../../api/services.ts';
import type { Finding } from '../../../ledger/audit/audit.ts';
import { describeError } from '../../../ledger/failures.ts';
import { Failure } from '../../../terminal/failure.ts';
import type { FolderInUse } from '../database/folder-lock.ts';

/** Unlike `Readable.toWeb`, which on Node 20 counts chunks as bytes, it reads nothing ahead. */
function webStreamOf(source: Readable): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => void source.destroy(),
    },
    { highWaterMark: 0 },
  );
}

/**
 * Answers those who connect to a data folder's lock. It asks for no token: only the folder's owner can reach
 * the socket, and they can read the database's files as it is.
 */
export function serveOnLockSocket(tasks: Upkeep): { onConnection(socket: Socket): void; close(): void } {
  const sockets = new Set<Socket>();
  const server = createServer(
    getRequestListener(async ({ url }) => {
      try {
        return url.endsWith('/backup')
          ? new Response(await tasks.backup())
          : Response.json(await tasks.check());
      } catch (error) {
        return new Response(describeError(error), { status: 503 });
      }
    }),
  );
  return {
    onConnection(socket) {
      sockets.add(socket.once('close', () => sockets.delete(socket)));
      server.emit('connection', socket);
    },
    close() {
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Asks the process that holds a data folder. One that is not serving hangs up, and the folder is simply in use. */
export function tasksOverLockSocket(inUse: FolderInUse): Upkeep {
  async function ask(path: string): Promise<IncomingMessage> {
    const [reply] = (await inUse
      .connectToOwner()
      .then((socket) => once(get({ path, createConnection: () => socket }), 'response'))
      .catch(() => {
        throw new Failure(
          'unavailable',
          `${inUse.fact}, which is not serving; try again once it has started or finished`,
        );
      })) as [IncomingMessage];
    if (reply.statusCode !== 200) throw new Failure('unavailable', await text(reply));
    return reply;
  }

  return {
    backup: async () => webStreamOf(await ask('/backup')),
    check: async () => (await json(await ask('/check'))) as Finding[],
  };
}
