import { on, once } from 'node:events';
import WebSocket from 'ws';

/** What an isolate holds after a collection, asked of its inspector: the heap, and the buffers beside it. */
export async function heapMegabytes(inspectorUrl: string): Promise<number> {
  const socket = new WebSocket(inspectorUrl, { origin: 'http://localhost' });
  await once(socket, 'open');
  let calls = 0;

  async function call(method: string) {
    const id = ++calls;
    socket.send(JSON.stringify({ id, method }));
    for await (const [text] of on(socket, 'message')) {
      const reply = JSON.parse(text);
      if (reply.id === id) return reply.result;
    }
  }

  try {
    let isCollected = false;
    const collecting = call('HeapProfiler.collectGarbage').finally(() => {
      isCollected = true;
    });
    // An idle isolate does not get round to it.
    while (!isCollected) await Promise.race([collecting, call('Runtime.getHeapUsage')]);
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await call('Runtime.getHeapUsage');
    return (usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
  } finally {
    socket.close();
  }
}
