// The embedded database: PGlite in a data folder, set up so that a commit reaches the disk.

import fs, { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { syncPath } from '../../../backup/node/save.ts';
import { type Database, ISOLATION, type Session } from '../../../ledger/database.ts';
import { freeBytesIn, guardSpace, requireSpace } from './disk-space.ts';
import { lockFolder } from './folder-lock.ts';

/** The part of Emscripten's file system that PGlite leaves without an `fsync`. */
interface Emscripten {
  readonly NODEFS: {
    realPath(node: unknown): string;
    readonly stream_ops: { fsync?: (stream: { readonly nfd?: number; readonly node: unknown }) => number };
  };
}

/**
 * These parameters make commits durable. PGlite's `-F` turns fsync off, and its `fdatasync`, which PostgreSQL
 * would choose, does nothing.
 */
export const DURABLE_START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...['-c', 'fsync=on', '-c', 'wal_sync_method=fsync'],
];

export function syncTree(folder: string): void {
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    syncPath(join(folder, name));
  syncPath(folder);
}

function supplyFsync(module: unknown): void {
  const { NODEFS } = module as Emscripten;
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    if (nfd === undefined) syncPath(NODEFS.realPath(node));
    else fs.fsyncSync(nfd);
    return 0;
  };
}

/** Keeps PGlite's files in a real folder, with an `fsync` that works. */
export class DurableFiles extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), supplyFsync] } };
  }
}

function sessionOn(client: Pick<PGlite, 'query'>): Session {
  return {
    query: async <Row>(text: string, params: readonly unknown[] = []): Promise<Row[]> =>
      (await client.query<Row>(text, [...params])).rows,
  };
}

/**
 * Adapts PGlite to the ledger's `Database`. It has one session, so there is no lock to wait for and no
 * timeout to set.
 */
export function embeddedDatabase(pglite: PGlite): Database {
  return {
    ...sessionOn(pglite),
    transaction: (mode, work) =>
      pglite.transaction(async (transaction) => {
        await transaction.exec(`set transaction ${ISOLATION[mode]}`);
        return work(sessionOn(transaction));
      }),
  };
}

const EMPTY_DATABASE_BYTES = 48 * 2 ** 20;

/**
 * Starts PGlite. A marker file exists while the database is first created, so that a creation which was
 * killed halfway begins again.
 */
async function start(dataDir: string): Promise<PGlite> {
  const folder = join(dataDir, 'database');
  const marker = join(dataDir, 'database.incomplete');
  const isNew = existsSync(marker) || !existsSync(folder);
  if (isNew) {
    requireSpace(freeBytesIn(dataDir), EMPTY_DATABASE_BYTES);
    writeFileSync(marker, '');
    syncPath(dataDir);
    rmSync(folder, { recursive: true, force: true });
  }
  const pglite = await PGlite.create({ fs: new DurableFiles(folder), startParams: DURABLE_START_PARAMS });
  if (isNew) {
    syncTree(folder);
    rmSync(marker);
    syncPath(dataDir);
  }
  return pglite;
}

export async function openEmbedded(
  dataDir: string,
  onConnection?: (socket: Socket) => void,
): Promise<Database & { close(): Promise<void> }> {
  const unlock = await lockFolder(dataDir, onConnection);
  try {
    const pglite = await start(dataDir);
    return {
      ...guardSpace(embeddedDatabase(pglite), () => freeBytesIn(dataDir)),
      close: () => pglite.close().finally(unlock),
    };
  } catch (error) {
    await unlock();
    throw error;
  }
}
