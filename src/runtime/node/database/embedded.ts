import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { type Database, ISOLATION, type Session } from '../../../ledger/database.ts';
import { syncPath } from '../sync-path.ts';
import { DURABLE_START_PARAMS, DurableFiles, syncTree } from './durable-files.ts';
import { lockFolder } from './folder-lock.ts';

function sessionOn(client: Pick<PGlite, 'query'>): Session {
  return {
    query: async <Row>(text: string, params: readonly unknown[] = []): Promise<Row[]> =>
      (await client.query<Row>(text, [...params])).rows,
  };
}

/** PGlite as the ledger's database. It has one session, so there is nobody to wait for and no timeout to set. */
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

/** A marker stands while the database is first made, so that a start which was killed halfway is begun again. */
async function start(dataDir: string): Promise<PGlite> {
  const folder = join(dataDir, 'database');
  const marker = join(dataDir, 'database.incomplete');
  const isNew = existsSync(marker) || !existsSync(folder);
  if (isNew) {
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
  greet?: (socket: Socket) => void,
): Promise<Database & { close(): Promise<void> }> {
  const unlock = await lockFolder(dataDir, greet);
  try {
    const pglite = await start(dataDir);
    return { ...embeddedDatabase(pglite), close: () => pglite.close().finally(unlock) };
  } catch (error) {
    await unlock();
    throw error;
  }
}
