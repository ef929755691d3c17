import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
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

/** Replaces a file in one step, readable by its owner alone. */
export async function writePrivately(path: string, content: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, content, { mode: 0o600, flag: 'wx', flush: true });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
