import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Snapshot } from '../../../ledger/backup/snapshot.ts';
import { writeBackup } from '../../../ledger/backup/write.ts';

/** A snapshot holds on to space, so a reader that takes nothing for this long loses it. */
const PATIENCE_MILLISECONDS = 60_000;

export interface Streaming {
  readonly bytes: ReadableStream<Uint8Array>;
  /** Resolves once the snapshot has been given up, for whatever reason. */
  readonly released: Promise<void>;
}

/** Unlike `Readable.toWeb`, which on Node 20 counts chunks as bytes, it reads nothing ahead. */
export function webStreamOf(source: Readable, onPull = (): void => {}): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream(
    {
      async pull(controller) {
        onPull();
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => void source.destroy(),
    },
    { highWaterMark: 0 },
  );
}

/** A gzipped backup, once its snapshot has been taken. A later failure breaks the stream. */
export function streamBackup(
  withSnapshot: (work: (snapshot: Snapshot) => Promise<void>) => Promise<void>,
): Promise<Streaming> {
  return new Promise((resolve, reject) => {
    const released = withSnapshot(async (snapshot) => {
      const gzip = createGzip();
      const patience = setTimeout(
        () => gzip.destroy(new Error('it stood still for a minute')),
        PATIENCE_MILLISECONDS,
      );
      const source = writeBackup(snapshot, manifest.version);
      resolve({ bytes: webStreamOf(gzip, () => patience.refresh()), released });
      await pipeline(Readable.from(source, { objectMode: false }), gzip).finally(() => {
        clearTimeout(patience);
        // A page may still be on its way from the snapshot.
        return source.return();
      });
    }).catch(reject);
  });
}
