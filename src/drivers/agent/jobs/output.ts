import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { nullIfMissing } from './folder.ts';
import { SEGMENT_BYTES } from './keeper.ts';

const PIECE_BYTES = 2 ** 17;
/** In bytes read as Latin-1: a lead byte with all its followers, or else any one byte that is not text. */
const BEYOND_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\0\x80-\xff]/g;
const UNFINISHED_CHARACTER = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;

/** Each byte that is not text becomes one `?`, so that offsets in the text are offsets in the log. */
function asText(latin1: string): string {
  const whole = Buffer.from(latin1, 'latin1');
  if (isUtf8(whole)) return whole.toString().replaceAll('\0', '?');
  const mended = latin1.replace(BEYOND_ASCII, (bytes) =>
    bytes !== '\0' && isUtf8(Buffer.from(bytes, 'latin1')) ? bytes : '?'.repeat(bytes.length),
  );
  return Buffer.from(mended, 'latin1').toString();
}

async function readSegment(folder: string, offset: number, length: number): Promise<string> {
  const start = offset % SEGMENT_BYTES;
  const file = join(folder, `log.${Math.floor(offset / SEGMENT_BYTES)}`);
  const bytes = await buffer(createReadStream(file, { start, end: start + length - 1 })).catch(nullIfMissing);
  return bytes?.toString('latin1') ?? '';
}

/** The next piece of a job's output, from `wanted` or the oldest that is kept. It is empty at the end. */
export async function readOutput(
  folder: string,
  wanted: number,
  isComplete: boolean,
): Promise<{ offset: number; text: string }> {
  const segments = (await readdir(folder)).flatMap((name) => name.match(/^log\.(\d+)$/)?.[1] ?? []);
  if (segments.length === 0) return { offset: wanted, text: '' };
  const offset = Math.max(wanted, Math.min(...segments.map(Number)) * SEGMENT_BYTES);
  let bytes = await readSegment(folder, offset, PIECE_BYTES);
  if (bytes.length < PIECE_BYTES)
    bytes += await readSegment(folder, offset + bytes.length, PIECE_BYTES - bytes.length);
  const isLast = isComplete && bytes.length < PIECE_BYTES;
  return { offset, text: asText(isLast ? bytes : bytes.replace(UNFINISHED_CHARACTER, '')) };
}
