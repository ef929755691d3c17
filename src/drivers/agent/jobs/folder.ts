// Brings the folder that a job carries to its host. The agent only downloads the archive. The job's own shell
// unpacks it, so nothing in the archive can reach further than its user can.

import { chown, writeFile } from 'node:fs/promises';
import type { Client, Grant } from '../../../client/index.ts';
import { shellQuoted } from '../../../model/values/quoting.ts';
import type { Account } from '../accounts.ts';

/** The agent enforces nothing else during a download, so a server that has stalled must not keep it for long. */
const PIECE_TIMEOUT_MS = 15_000;

/** Yields the pieces of a job's archive. */
export async function* downloadFolder(client: Client, { folder = [] }: Grant): AsyncGenerator<Buffer, void> {
  for (const id of folder) {
    const { data } = await client.uploads.get(id, { signal: AbortSignal.timeout(PIECE_TIMEOUT_MS) });
    yield Buffer.from(data, 'base64');
  }
}

/** Writes the archive where only the job's account can read it. The file's folder must be the agent's own. */
export async function saveArchive(
  file: string,
  pieces: AsyncIterable<Buffer>,
  { uid }: Account,
): Promise<void> {
  await writeFile(file, pieces, { mode: 0o400, flag: 'wx' });
  await chown(file, uid, -1);
}

/**
 * Returns the lines of shell that unpack an archive under the current folder, and enter the result.
 * - A folder that is there already is kept, since it holds the results of an earlier run.
 * - The folder appears by one rename, since the copies of a job may share a home.
 */
export function unpackingLines(archive: string, folder: string): string[] {
  const name = shellQuoted(folder);
  const complaint = shellQuoted(`leasehold: cannot unpack the job's folder into ~/${folder}`);
  return [
    `[ -d ${name} ] || (`,
    `  mkdir -p "$(dirname ${name})" && part=$(mktemp -d ${name}.XXXXXX) || exit`,
    `  tar -xzf ${shellQuoted(archive)} -C "$part" && mv -T "$part" ${name} 2>/dev/null || rm -rf "$part"`,
    ') </dev/null',
    `cd ${name} 2>/dev/null || { printf '%s\\n' ${complaint}; exit 126; }`,
  ];
}
