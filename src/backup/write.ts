// Turns a snapshot into the gzipped stream of a backup.

import { utf8ToBytes } from '@noble/hashes/utils.js';
import manifest from '../../package.json' with { type: 'json' };
import { withTimeout } from '../ledger/time-limits.ts';
import { Checksum, FORMAT, type Header, type Section } from './format.ts';
import type { NextRows, Snapshot } from './snapshot.ts';

const PAGE_CHARACTERS = 1_000_000;
const FIRST_PAGE_ROWS = 8;
const MOST_PAGE_ROWS = 500;

/** A row may be a hundred bytes or a megabyte, so each page is sized by the widest row of the last. */
async function* pagesOf(nextRows: NextRows): AsyncGenerator<string[], void> {
  for (let count = FIRST_PAGE_ROWS; ; ) {
    const lines = await nextRows(count);
    if (lines.length > 0) yield lines;
    if (lines.length < count) return;
    const widest = Math.max(...lines.map(({ length }) => length));
    count = Math.min(2 * count, MOST_PAGE_ROWS, Math.ceil(PAGE_CHARACTERS / widest));
  }
}

/** Yields a backup's bytes, before compression. The database is read only as fast as the bytes are taken. */
export async function* writeBackup(snapshot: Snapshot, version: string): AsyncGenerator<Uint8Array, void> {
  const checksum = new Checksum();
  const line = (value: Header | Section): Uint8Array => checksum.add([JSON.stringify(value)]);
  const rows: Record<string, number> = {};
  yield line({
    leasehold: 'backup',
    format: FORMAT,
    version,
    createdAt: new Date().toISOString(),
    seq: snapshot.seq,
    migrations: snapshot.migrations.map(({ folderMillis }) => folderMillis),
  });
  for (const table of snapshot.tables) {
    yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
    let count = 0;
    for await (const page of pagesOf(await snapshot.open(table))) {
      count += page.length;
      yield checksum.add(page);
    }
    rows[table.name] = count;
  }
  for (const { name, lastValue } of snapshot.sequences)
    if (lastValue !== null) yield line({ sequence: name, lastValue });
  const trailer: Section = { rows, sha256: checksum.finish() };
  yield utf8ToBytes(`${JSON.stringify(trailer)}\n`);
}

/** A snapshot takes up space in the database, so it is dropped if its reader takes nothing for this long. */
const STALLED_READER_SECONDS = 60;

export interface BackupStream {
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
      await withTimeout(STALLED_READER_SECONDS, () => writer.write(bytes));
    }
    await writer.close();
  } catch (error) {
    // This settles only once a stalled reader reads again.
    writer.abort(error).catch(() => {});
    throw error;
  }
}

/** Resolves with a gzipped backup once its snapshot has been taken. A later failure breaks the stream. */
export function streamBackup(
  withSnapshot: (work: (snapshot: Snapshot) => Promise<void>) => Promise<void>,
): Promise<BackupStream> {
  return new Promise((resolve, reject) => {
    const released = withSnapshot(async (snapshot) => {
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      resolve({ bytes: readable, released });
      await writeInto(writable, snapshot);
    }).catch(reject);
  });
}
