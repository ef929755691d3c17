import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Client } from '../../../client/client.ts';
import { type Log, messageOf } from '../../loop/backend.ts';
import { SEGMENT_BYTES } from './keeper.ts';
import { isKeeperAlive } from './process-tree.ts';
import { nullIfMissing, type Run } from './run-record.ts';

const PIECE_BYTES = 2 ** 17;
/** Matches, in bytes read as Latin-1, one multi-byte UTF-8 sequence or else one byte that is not text. */
const BEYOND_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\0\x80-\xff]/g;
const UNFINISHED_CHARACTER = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;

/**
 * Decodes UTF-8. Each byte that is not text becomes one `?`, so that byte offsets in the text match those in
 * the log.
 */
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

/**
 * Reads the next piece of a job's output, from `wanted` or from the oldest byte that is kept. At the end, the
 * text is empty.
 */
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

interface Progress {
  offset: number;
  isSending: boolean;
  isComplete: boolean;
  hasWarned: boolean;
}

/** Sends jobs' output to the server in the background, so that a slow server delays no deadline. */
export class LogShipper {
  private readonly client: Client;
  private readonly log: Log;
  private readonly progress = new Map<string, Progress>();

  constructor(client: Client, log: Log) {
    this.client = client;
    this.log = log;
  }

  /** Whether the server has all that the job will ever write. */
  isComplete({ grant }: Run): boolean {
    return this.progress.get(grant)?.isComplete ?? false;
  }

  /** Sends the new output. It never rejects, and the next call tries again. */
  async ship(driver: string, run: Run): Promise<void> {
    const progress = this.progress.get(run.grant) ?? {
      offset: 0,
      isSending: false,
      isComplete: false,
      hasWarned: false,
    };
    if (progress.isSending || progress.isComplete) return;
    this.progress.set(run.grant, progress);
    progress.isSending = true;
    try {
      await this.sendRest(driver, run, progress);
    } catch (error) {
      if (!progress.hasWarned) this.log('warn', `Cannot send the log of job ${run.job}: ${messageOf(error)}`);
      progress.hasWarned = true;
    } finally {
      progress.isSending = false;
    }
  }

  forget({ grant }: Run): void {
    this.progress.delete(grant);
  }

  /** After a restart this begins at offset 0, and the server's first reply says how far to skip. */
  private async sendRest(driver: string, run: Run, progress: Progress): Promise<void> {
    for (;;) {
      const hasEnded = !isKeeperAlive(run);
      const piece = await readOutput(run.folder, progress.offset, hasEnded);
      if (piece.text === '') {
        progress.isComplete = hasEnded;
        return;
      }
      const received = await this.client.grants(driver).appendLog(run.grant, piece);
      progress.offset = Math.max(received.offset, piece.offset + Buffer.byteLength(piece.text));
    }
  }
}
