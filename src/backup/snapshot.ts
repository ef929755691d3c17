// Two ways to read the whole database as it was at one instant: in a transaction, or from copies of the
// tables.

import type { Database, Session } from '../ledger/database.ts';
import { appliedMigrations, type Migration } from '../ledger/migrate.ts';
import { Refusal } from '../model/refusal.ts';
import { type Catalog, PLAIN_OUTPUT, quoted, quotedNames, readCatalog, type Table } from './catalog.ts';

/**
 * Returns at most `count` more rows of a table, as lines of a backup. Fewer rows mean that the table has
 * ended.
 */
export type NextRows = (count: number) => Promise<string[]>;

export interface SnapshotOutline extends Catalog {
  readonly migrations: readonly Migration[];
  readonly seq: number;
}

/** A whole database at one instant. */
export interface Snapshot extends SnapshotOutline {
  /** Starts to read a table. The caller must finish one table before it opens the next. */
  open(table: Table): Promise<NextRows>;
}

/** Keeps a snapshot of `database` for as long as `work` runs. */
export type WithSnapshot = <T>(
  database: Database,
  known: readonly Migration[],
  work: (snapshot: Snapshot) => Promise<T>,
) => Promise<T>;

/** Finds the tables that were emptied or rewritten after the snapshot began. They would look empty in it. */
const REWRITTEN = `select from pg_class where relfilenode not in (0, pg_relation_filenode(oid)) and relkind = 'r'
  and oid in (select relation from pg_locks where pid = pg_backend_pid())`;

/** Returns the SQL that prints a row as a line of a backup. */
function lineOf({ columns }: Table): string {
  return `array_to_json(array[${columns.map(({ name }) => `${quoted(name)}::text`).join(', ')}])::text as line`;
}

async function readOutline(session: Session, known: readonly Migration[]): Promise<SnapshotOutline> {
  const migrations = await appliedMigrations(session, known);
  const catalog = await readCatalog(session, migrations);
  await session.query(`lock table ${quotedNames(catalog.tables)} in access share mode`);
  const [head] = await session.query<{ seq: number }>('select seq::float8 from head');
  if (head && (await session.query(REWRITTEN)).length === 0) return { ...catalog, migrations, seq: head.seq };
  throw new Refusal(
    'unavailable',
    'The database was being migrated or restored as the backup began; try again',
  );
}

/** Reads within one transaction, which delays no writer on a PostgreSQL server. */
export const snapshotInTransaction: WithSnapshot = (database, known, work) =>
  database.transaction('snapshot', async (session) => {
    await session.query(PLAIN_OUTPUT);

    async function open(table: Table): Promise<NextRows> {
      await session.query('close all');
      await session.query(
        `declare backup no scroll cursor for select ${lineOf(table)} from ${quoted(table.name)}`,
      );
      return async (count) =>
        (await session.query<{ line: string }>(`fetch ${count} from backup`)).map(({ line }) => line);
    }

    return work({ ...(await readOutline(session, known)), open });
  });

function copyOf({ name }: Table): string {
  return `pg_temp.${quoted(`copy of ${name}`)}`;
}

/**
 * Reads a copy in pages. Nothing changes a copy, so a row's physical address marks where to go on. A range of
 * addresses is read in order.
 */
function rowsOfCopy(database: Database, table: Table): NextRows {
  let after = '(0,0)';
  return async (count) => {
    // The embedded database never yields to the event loop, so this lets requests in.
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
 * Takes a snapshot of a database with one session, where a long transaction would stop the server.
 *
 * It copies the tables, which is far quicker than printing them, and then reads the copies between requests.
 * Only one such snapshot may exist at a time.
 */
export const snapshotByCopying: WithSnapshot = async (database, known, work) => {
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
