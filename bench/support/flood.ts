import { connect, type Socket } from 'node:net';

export interface Flood {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly body?: string;
  readonly connections: number;
}

const STATUS_LINE = /^HTTP\/1\.1 (\d{3})/;
const RETRY_MILLISECONDS = 1000;

/**
 * Keeps a request under way on each of many bare sockets, and counts the replies by status. A refused
 * client waits as `Retry-After` says, and one that is cut off connects again.
 */
export function startFlood(url: string, token: string, { method, path, body = '', connections }: Flood) {
  const { host, hostname, port } = new URL(url);
  const headers = `host: ${host}\r\nauthorization: Bearer ${token}\r\ncontent-length: ${Buffer.byteLength(body)}`;
  const request = Buffer.from(`${method} /api/v1${path} HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  const statuses: Record<string, number> = {};
  const sockets = new Set<Socket>();
  let isOver = false;

  function open(): void {
    if (isOver) return;
    const socket = connect({ host: hostname, port: Number(port), noDelay: true });
    let bytesDue = 0;
    let status = '';
    const send = () => socket.write(request);
    const receive = (bytes: Buffer) => {
      if (bytesDue === 0) {
        const head = bytes.toString('latin1', 0, bytes.indexOf('\r\n\r\n') + 4);
        status = STATUS_LINE.exec(head)![1]!;
        bytesDue = head.length + Number(/content-length: (\d+)/i.exec(head)![1]);
      }
      bytesDue -= bytes.length;
      if (bytesDue > 0) return;
      statuses[status] = (statuses[status] ?? 0) + 1;
      if (status === '503') setTimeout(send, RETRY_MILLISECONDS);
      else send();
    };
    sockets.add(socket);
    socket.on('data', receive);
    socket
      .on('error', () => {})
      .on('close', () => sockets.delete(socket) && setTimeout(open, RETRY_MILLISECONDS));
    send();
  }

  for (let count = 0; count < connections; count++) open();
  return {
    statuses,
    stop() {
      isOver = true;
      for (const socket of sockets) socket.destroy();
    },
  };
}
