// Sends the working folder to the server, so that a job can start among its files on any host.

import { execFile } from 'node:child_process';
import { lstat, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';
import { BOUNDS } from '../model/bounds.ts';
import { formatAmount } from '../model/values/amounts.ts';
import { groupBy, sortedBy, sumBy } from '../model/values/lists.ts';
import { usageFailure } from '../terminal/failure.ts';
import { counted } from '../terminal/text.ts';
import { pythonEnvironmentOf } from './flags/work.ts';
import type { Session } from './session.ts';

const MOST_PACKED_BYTES = BOUNDS.uploadBytes * BOUNDS.uploadsPerJob;
/** These two bounds refuse a data set before any of it is read. */
const MOST_BYTES = 4 * MOST_PACKED_BYTES;
const MOST_FILES = 20_000;
const LISTING_BYTES = 16 * 2 ** 20;
const REMEDY = 'Add what the job does not need to .gitignore, or keep data on a shared disk';

interface File {
  readonly path: string;
  readonly bytes: number;
}

function sizeText(bytes: number): string {
  const unit = bytes < 2 ** 20 ? 2 ** 10 : 2 ** 20;
  return formatAmount('memory', Math.ceil(bytes / unit) * unit);
}

function tooManyFiles(): Error {
  return usageFailure(`--copy: this folder has more than ${MOST_FILES} files. ${REMEDY}.`);
}

async function git(folder: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)('git', args, { cwd: folder, maxBuffer: LISTING_BYTES })).stdout;
  } catch (error) {
    const { code, stderr } = error as { code?: string; stderr?: string };
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw tooManyFiles();
    if (code === 'ENOENT') throw usageFailure('--copy asks git which files to leave out; install git');
    throw usageFailure(`--copy: git cannot list this folder: ${stderr?.trim()}`);
  }
}

/** Lists what git does not ignore. Outside a repository, an empty one stands in, so that .gitignore still counts. */
async function unignoredPaths(folder: string): Promise<Set<string>> {
  const list = async (...settings: string[]): Promise<Set<string>> => {
    const listing = await git(
      folder,
      ...settings,
      'ls-files',
      '-z',
      '--cached',
      '--others',
      '--exclude-standard',
    );
    return new Set(listing.split('\0').filter(Boolean));
  };
  if (await git(folder, 'rev-parse', '--git-dir').catch(() => '')) return list();
  const empty = await mkdtemp(join(tmpdir(), 'leasehold-git-'));
  try {
    await git(empty, 'init', '--quiet', '--bare');
    return await list(`--git-dir=${empty}`, '--work-tree=.');
  } finally {
    await rm(empty, { recursive: true });
  }
}

async function* filesIn(
  root: string,
  within: string,
  leftOut: string | undefined,
): AsyncGenerator<File, void> {
  for (const name of await unignoredPaths(join(root, within))) {
    const path = join(within, name);
    if (leftOut !== undefined && join(root, path).startsWith(leftOut + sep)) continue;
    // Git also lists a tracked file that has been deleted, and a submodule as one folder.
    const found = await lstat(join(root, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw usageFailure(`--copy: cannot read ${path}: ${error.message}`);
    });
    if (found?.isFile() || found?.isSymbolicLink()) yield { path, bytes: found.size };
    else if (found?.isDirectory() && name !== './') yield* filesIn(root, path, leftOut);
  }
}

function tooLarge(files: readonly File[], bound: string): Error {
  const parts = Array.from(
    groupBy(files, ({ path }) => path.split(sep)[0]),
    ([name, inside]) => ({
      name,
      bytes: sumBy(inside, ({ bytes }) => bytes),
    }),
  );
  const largest = sortedBy(parts, ({ bytes }) => [-bytes]).slice(0, 3);
  const names = largest.map(({ name, bytes }) => `${name} (${sizeText(bytes)})`).join(', ');
  return usageFailure(
    `--copy: this folder has more than ${bound}. The largest parts are ${names}. ${REMEDY}.`,
  );
}

async function pack(folder: string, files: readonly File[]): Promise<Buffer> {
  const { create } = await import('tar');
  // Without "./", a name that begins with "@" would be taken for an archive to include.
  const paths = files.map(({ path }) => `./${path}`).sort();
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of create({ cwd: folder, gzip: true, portable: true, strict: true }, paths)) {
      bytes += chunk.length;
      if (bytes > MOST_PACKED_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw usageFailure(`--copy: cannot read a file: ${(error as Error).message}. ${REMEDY}.`);
  }
  if (bytes > MOST_PACKED_BYTES) throw tooLarge(files, `${sizeText(MOST_PACKED_BYTES)} when compressed`);
  return Buffer.concat(chunks);
}

/** Uploads the current folder, and returns the ids for a job's `folder`. */
export async function carryFolder({ client, terminal, hint }: Session): Promise<string[]> {
  const folder = terminal.currentFolder();
  const files: File[] = [];
  // A Python environment works only at its own path, so a copy of it would be of no use.
  for await (const file of filesIn(folder, '', pythonEnvironmentOf(terminal.env)?.folder))
    if (files.push(file) > MOST_FILES) throw tooManyFiles();
  if (files.length === 0) throw usageFailure('--copy: this folder is empty, or git ignores all of it');
  if (sumBy(files, ({ bytes }) => bytes) > MOST_BYTES) throw tooLarge(files, sizeText(MOST_BYTES));
  const archive = await pack(folder, files);
  const ids: string[] = [];
  for (let at = 0; at < archive.length; at += BOUNDS.uploadBytes)
    ids.push(
      (await client.uploads.create({ data: archive.toString('base64', at, at + BOUNDS.uploadBytes) })).id,
    );
  hint(`Sent ${counted(files.length, 'file')} (${sizeText(archive.length)}).`);
  return ids;
}
