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

/**
 * Reads a file, or standard input for `-`. Reading stops once there are more than `mostBytes`, so the caller
 * must check the length.
 */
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

/** Replaces a file in one step. Only its owner may read the new file. */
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
