import type { Server } from 'node:net';
import { setImmediate as nextPass } from 'node:timers/promises';

/** So that a flood of connections cannot stop the work on those that are open. */
const MOST_MILLISECONDS = 100;

/**
 * Node accepts one connection in each pass of its event loop. With a turn of heavy work in every pass, a
 * newcomer would wait a turn for each connection ahead of it. This gives them passes of their own.
 */
export function acceptorFor(server: Server): () => Promise<void> {
  let hasAccepted = false;
  server.on('connection', () => {
    hasAccepted = true;
  });
  return async () => {
    await nextPass();
    const deadline = performance.now() + MOST_MILLISECONDS;
    while (hasAccepted && performance.now() < deadline) {
      hasAccepted = false;
      await nextPass();
    }
  };
}
