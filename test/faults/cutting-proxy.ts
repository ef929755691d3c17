import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** What to do to the next connection that carries some text in one direction. */
interface Trap {
  part: 'request' | 'reply';
  marker: string;
  /** `stall` passes the text on and nothing after it, but keeps the connection open. */
  action: 'cut' | 'stall' | 'pass';
  sprung: () => void;
}

/** A loopback relay to a test's PostgreSQL that breaks connections as a network would. */
export async function cuttingProxy(port: number) {
  const traps: Trap[] = [];
  const links = new Set<{ client: Socket; upstream: Socket; isSilent: boolean }>();
  const server = createServer({ noDelay: true }, (client) => {
    const link = { client, upstream: connect({ port, host: '127.0.0.1', noDelay: true }), isSilent: false };
    const relay = (from: Socket, to: Socket, part: Trap['part']) => {
      from.on('data', (bytes: Buffer) => {
        if (link.isSilent) return;
        const trap = traps[0]?.part === part && bytes.includes(traps[0].marker) ? traps.shift() : undefined;
        if (trap?.action === 'cut') from.destroy();
        else to.write(bytes);
        link.isSilent = trap?.action === 'stall';
        trap?.sprung();
      });
      from.on('error', () => {}).on('close', () => link.isSilent || (links.delete(link) && to.end()));
    };
    links.add(link);
    relay(client, link.upstream, 'request');
    relay(link.upstream, client, 'reply');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const { client, upstream } of links) for (const socket of [client, upstream]) socket.destroy();
  });
  const set = (trap: Omit<Trap, 'sprung'>) => new Promise<void>((sprung) => traps.push({ ...trap, sprung }));

  return {
    port: (server.address() as AddressInfo).port,
    /** Each resolves once it has happened. */
    loseNextCommit: (part: Trap['part']) =>
      set({ part, marker: part === 'request' ? 'commit\0' : 'COMMIT\0', action: 'cut' }),
    stallAfter: (marker: string) => set({ part: 'request', marker, action: 'stall' }),
    awaitReply: (marker: string) => set({ part: 'reply', marker, action: 'pass' }),
    /** The open connections swallow everything from now on, as when a firewall forgets them. New ones work. */
    blackHole() {
      for (const link of links) link.isSilent = true;
    },
    /** Whether the connection that PostgreSQL knows by this port comes through here. */
    carries: (clientPort: number) => [...links].some(({ upstream }) => upstream.localPort === clientPort),
  };
}
