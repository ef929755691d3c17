import type { Database } from '../database.ts';
import { PLAIN_OUTPUT, quoted, type Table } from './catalog.ts';
import { lineOf, type NextRows, readOutline, type WithSnapshot } from './snapshot.ts';

function copyOf({ name }: Table): string {
  return `pg_temp.${quoted(`copy of ${name}`)}`;
}

/** Nothing changes a copy, so a row's address is a bookmark. A range of addresses is read in their order. */
function rowsOfCopy(database: Database, table: Table): NextRows {
  let after = '(0,0)';
  return async (count) => {
    // The embedded database never lets requests in by itself.
    await new Promise((resolve) => setImmediate(resolve));
    const rows = await database.transaction('snapshot', async (session) => {
      await session.query(`${PLAIN_OUTPUT}, set_config('enable_seqscan', 'off', true)`);
      return session.query<{ address: string; line: string }>(
        `select ctid::text as address, ${lineOf(table)} from ${copyOf(table)} where ctid > $1::text::tid limit ${count}`,
        [after],
      );
    });
    after = rows.at(-1)?.address ?? after;
    return rows.map(({ line }) => line);
  };
}

/**
 * For a database with one session, where a long transaction would stop the server. It copies the tables as
 * they are, which is far quicker than printing them, and then reads the copies between requests. One at a time.
 */
export const fromCopies: WithSnapshot = async (database, known, work) => {
  const outline = await database.transaction('write', async (session) => {
    const found = await readOutline(session, known);
    for (const table of found.tables)
      await session.query(`create table ${copyOf(table)} as table ${quoted(table.name)}`);
    return found;
  });
  try {
    return await work({ ...outline, open: async (table) => rowsOfCopy(database, table) });
  } finally {
    await database.query(`drop table ${outline.tables.map(copyOf).join(', ')}`);
  }
};
