// Sends a backup to standard output, or takes one from standard input.

import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf } from '../../ledger/failures.ts';
import { EXIT, Exit, usageFailure } from '../../terminal/failure.ts';
import type { Terminal } from '../../terminal/terminal.ts';

/** This file name stands for standard input or output. */
export const PIPE = '-';

/** A backup is checked whole before any of it is used, so a piped one waits in a private file. */
async function withScratchFile<T>(work: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'leasehold-'));
  try {
    return await work(join(folder, 'backup'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function saveToStdout<T>(terminal: Terminal, save: (path: string) => Promise<T>): Promise<T> {
  if (terminal.isScreen) throw usageFailure('A backup is not for a screen; redirect it, or name a file');
  return withScratchFile(async (path) => {
    const saved = await save(path);
    const signal = terminal.catchInterrupt();
    await pipeline(createReadStream(path), process.stdout, { end: false, signal }).catch((error: unknown) => {
      if (codeOf(error) === 'EPIPE') throw new Exit(EXIT.unread);
      throw signal.aborted ? new Exit(EXIT.interrupted) : error;
    });
    return saved;
  });
}

export function loadFromStdin<T>(terminal: Terminal, load: (path: string) => Promise<T>): Promise<T> {
  if (terminal.interactive) throw usageFailure('Nothing is piped in; redirect a backup, or name its file');
  return withScratchFile(async (path) => {
    await pipeline(terminal.inputBytes(), createWriteStream(path));
    return load(path);
  });
}
