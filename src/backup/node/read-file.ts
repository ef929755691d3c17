// Reads the lines of a backup file, and says what a file is if it is not a backup.

import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import { codeOf } from '../../ledger/failures.ts';
import { BadBackup, damaged, notABackup, OPENING, truncated } from '../format.ts';

type Bytes = AsyncIterable<Buffer>;

const GZIP = '\x1f\x8b';
const MOST_GZIP_LAYERS = 3;
/** A backup is read as UTF-8, unless a byte order mark names another encoding. */
const DECODING = { userEncoding: 'utf-8' };
const SNIFFED_BYTES = 512;
const MOST_LINE_CHARACTERS = 128 * 2 ** 20;

const ARCHIVE_FORMATS: readonly (readonly [name: string, offset: number, magic: string])[] = [
  ['zip', 0, 'PK\x03\x04'],
  ['xz', 0, '\xfd7zXZ'],
  ['zstd', 0, '\x28\xb5\x2f\xfd'],
  ['bzip2', 0, 'BZh'],
  ['7z', 0, '7z\xbc\xaf'],
  ['tar', 257, 'ustar'],
];

/** Returns the first bytes as Latin-1 text, and a stream that still has all the bytes. */
async function sniff(bytes: Bytes): Promise<{ start: string; all: Bytes }> {
  const source = bytes[Symbol.asyncIterator]();
  let seen = Buffer.alloc(0);
  while (seen.length < SNIFFED_BYTES) {
    const { done, value } = await source.next();
    if (done) break;
    seen = Buffer.concat([seen, value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield seen;
    yield* { [Symbol.asyncIterator]: () => source };
  }
  return { start: seen.toString('latin1', 0, SNIFFED_BYTES), all: all() };
}

function explainOtherFormat(start: string): BadBackup {
  const archive = ARCHIVE_FORMATS.find(([, offset, magic]) => start.startsWith(magic, offset));
  if (archive) return new BadBackup(`is packed as ${archive[0]}; unpack it, and restore the file inside`);
  if (start === '') return new BadBackup('is empty; copy it again, or use another backup');
  if (/"leasehold":\s*"backup"/.test(start)) return damaged('it has been edited or reformatted');
  if (!/^PGDMP|PostgreSQL database dump/.test(start)) return notABackup();
  return new BadBackup(
    'was written by pg_dump; load it into an empty PostgreSQL database with psql or pg_restore',
  );
}

/**
 * Yields a backup's text. A download may have unzipped the file or zipped it again, and an editor may have
 * saved it as UTF-16.
 */
async function* textOf(bytes: Bytes, layers = 0): AsyncGenerator<string, void> {
  const { start, all } = await sniff(bytes);
  if (start.startsWith(GZIP) && layers < MOST_GZIP_LAYERS) {
    // A failure of the pipeline is thrown by its last stream.
    return yield* textOf(
      pipeline(Readable.from(all), createGunzip(), () => {}),
      layers + 1,
    );
  }
  const opening = decodeBuffer(Buffer.from(start, 'latin1'), DECODING);
  if (!opening.trimStart().startsWith(OPENING)) throw explainOtherFormat(start);
  yield* pipeline(Readable.from(all), new DecodeStream(DECODING), () => {});
}

async function* split(text: AsyncIterable<string>): AsyncGenerator<string, void> {
  let begun = '';
  for await (const piece of text) {
    const [first = '', ...others] = piece.split(/[\r\n]/);
    const lines = [begun + first, ...others];
    begun = lines.pop() ?? '';
    if (begun.length > MOST_LINE_CHARACTERS) throw damaged('one of its lines is longer than any row');
    yield* lines;
  }
  yield begun;
}

/** Yields the lines of a backup file that are not blank, with any line ending. */
export async function* readBackupLines(path: string): AsyncGenerator<string, void> {
  const file = createReadStream(path);
  try {
    for await (const line of split(textOf(file))) if (line.trim() !== '') yield line.trim();
  } catch (error) {
    if (codeOf(error) === 'Z_BUF_ERROR') throw truncated();
    throw codeOf(error).startsWith('Z_') ? damaged('it cannot be unzipped') : error;
  } finally {
    file.destroy();
  }
}
