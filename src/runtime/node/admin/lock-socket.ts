// Only one process can open an embedded database. While a server has it open, `leasehold backup` and
// `leasehold check` ask that server, over the socket that locks the data folder.

import { once } from 'node:events';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import type { AdminTasks } from '../../../api/services.ts';
import type { Finding } from '../../../ledger/audit/audit.ts';
import { describeError } from '../../../ledger/failures.ts';
import { Failure } from '../../../terminal/failure.ts';
import type { FolderInUse } from '../database/folder-lock.ts';

/**
 * Converts a Node stream without reading ahead. `Readable.toWeb` reads far ahead, because on Node 20 it
 * counts chunks as bytes.
 */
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
 * Answers the connections to a data folder's lock. It asks for no token, because only the folder's owner can
 * reach the socket, and they can read the database's files anyway.
 */
export function serveOnLockSocket(tasks: AdminTasks): { onConnection(socket: Socket): void; close(): void } {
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

/**
 * Returns tasks that ask the process which has the data folder locked. A process that is not serving hangs
 * up, and the folder is then reported as in use.
 */
export function tasksOverLockSocket(inUse: FolderInUse): AdminTasks {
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
