import { createReadStream } from 'node:fs';
import { usageFailure } from './failure.ts';
import type { Terminal } from './terminal.ts';

const CAUSE_BY_CODE = new Map([
  ['ENOENT', 'there is no such file; check the path'],
  ['EISDIR', 'it is a folder; name a file in it'],
  ['EACCES', 'you may not read it; check its permissions'],
]);

/** The bytes of a file, or of standard input for `-`. It stops once it has more than `mostBytes`. */
export async function readInputFile(
  terminal: Terminal,
  path: string,
  mostBytes: number,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? terminal.inputBytes() : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) break;
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw usageFailure(`Cannot read ${path}: ${CAUSE_BY_CODE.get(code) ?? message}`);
  }
  return Buffer.concat(chunks);
}
