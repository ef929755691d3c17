import type { Server, Socket } from 'node:net';

const SWEEP_MILLISECONDS = 250;
const MOST_UNSENT_BYTES = 128 * 2 ** 20;

/**
 * Bounds the replies and events that wait in memory for clients to read them. While there are too many,
 * it closes the connections that have been behind for longest. A stream's client resumes where it was.
 */
export function shedSlowReaders(server: Server, mostUnsentBytes = MOST_UNSENT_BYTES): void {
  const sockets = new Set<Socket>();
  /** In the order in which they fell behind. */
  const behind = new Set<Socket>();

  function sweep(): void {
    let unsentBytes = 0;
    for (const socket of sockets) {
      unsentBytes += socket.writableLength;
      if (socket.writableLength > 0) behind.add(socket);
      else behind.delete(socket);
    }
    for (const socket of behind) {
      // One reply may be of any size.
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
  const timer = setInterval(sweep, SWEEP_MILLISECONDS).unref();
  server.on('close', () => clearInterval(timer));
}
