// Keeps the embedded database from writing to a disk that is nearly full. PostgreSQL panics when it cannot
// make its next log file, and in PGlite that panic never returns, so the whole process would hang.

import { statfsSync } from 'node:fs';
import type { Database, Session } from '../../../ledger/database.ts';
import { notRun } from '../../../model/refusal.ts';
import { sumBy } from '../../../model/values/lists.ts';

const MIB = 2 ** 20;
/** A log file has 16 MiB. The rest is for what reads and a shutdown write, and for other programs. */
const RESERVE_BYTES = 64 * MIB;
/** A value goes into its table and into the change log, and each of those into the write-ahead log too. */
const COPIES_ON_DISK = 4;
/** This matches `select … for update` too, which writes its lock into the row. */
const WRITES = /\b(?:insert|update|delete|create|alter|truncate|vacuum|analyze)(?:\s|\)|$)/i;

export function freeBytesIn(folder: string): number {
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some virtual file systems report no size at all.
  return blocks === 0 ? Infinity : bavail * bsize;
}

/** Throws unless the disk can take `bytes` more and still have its reserve. */
export function requireSpace(freeBytes: number, bytes = 0): void {
  const needed = RESERVE_BYTES + bytes;
  if (freeBytes >= needed) return;
  throw notRun(
    'disk-full',
    `The disk of the server's data folder is nearly full: it has ${Math.floor(freeBytes / MIB)} MiB free and needs ${Math.ceil(needed / MIB)} MiB, so no change is made; free some space there, and retry`,
  );
}

/** Returns the same database, which refuses each statement that writes while the disk lacks room for it. */
export function guardSpace(database: Database, freeBytes: () => number): Database {
  const guarded = (session: Session): Session => ({
    async query<Row>(...statement: Parameters<Session['query']>): Promise<Row[]> {
      const [text, params = []] = statement;
      if (WRITES.test(text))
        requireSpace(
          freeBytes(),
          COPIES_ON_DISK * sumBy(params, (param) => Buffer.byteLength(String(param))),
        );
      return session.query<Row>(...statement);
    },
  });
  return {
    ...guarded(database),
    transaction: (mode, work) => database.transaction(mode, (session) => work(guarded(session))),
    requireWritable: async () => requireSpace(freeBytes()),
  };
}
