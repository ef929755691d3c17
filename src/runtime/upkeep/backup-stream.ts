import manifest from '../../../package.json' with { type: 'json' };
import { within } from '../../delivery/deadline.ts';
import type { Snapshot } from '../../ledger/backup/snapshot.ts';
import { writeBackup } from '../../ledger/backup/write.ts';

/** A snapshot holds on to space, so a reader that takes nothing for this long loses it. */
const PATIENCE_SECONDS = 60;

export interface Streaming {
  readonly bytes: ReadableStream<Uint8Array>;
  /** Resolves once the snapshot has been given up, for whatever reason. */
  readonly released: Promise<void>;
}

/** Each page is a gzip member of its own, since one compressor for them all would not wait for a slow reader. */
async function gzipped(page: Uint8Array): Promise<Uint8Array> {
  const packed = new Blob([page]).stream().pipeThrough(new CompressionStream('gzip'));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

async function writeInto(sink: WritableStream<Uint8Array>, snapshot: Snapshot): Promise<void> {
  const writer = sink.getWriter();
  try {
    for await (const page of writeBackup(snapshot, manifest.version)) {
      const bytes = await gzipped(page);
      await within(PATIENCE_SECONDS, () => writer.write(bytes));
    }
    await writer.close();
  } catch (error) {
    // This settles only once a stalled reader reads again.
    writer.abort(error).catch(() => {});
    throw error;
  }
}

/** A gzipped backup, once its snapshot has been taken. A later failure breaks the stream. */
export function streamBackup(
  withSnapshot: (work: (snapshot: Snapshot) => Promise<void>) => Promise<void>,
): Promise<Streaming> {
  return new Promise((resolve, reject) => {
    const released = withSnapshot(async (snapshot) => {
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      resolve({ bytes: readable, released });
      await writeInto(writable, snapshot);
    }).catch(reject);
  });
}
