import { Refusal } from '../../model/refusal.ts';
import type { Database, Session } from '../database.ts';
import { appliedIn, type Migration } from '../migrate.ts';
import { type Catalog, PLAIN_OUTPUT, quoted, quotedNames, readCatalog, type Table } from './catalog.ts';

/** Gives up to `count` more rows of a table, as lines of a backup. Fewer means that there are no more. */
export type NextRows = (count: number) => Promise<string[]>;

export interface Outline extends Catalog {
  readonly migrations: readonly Migration[];
  readonly seq: number;
}

/** A whole database at one instant. */
export interface Snapshot extends Outline {
  /** Finish one table before opening the next. */
  open(table: Table): Promise<NextRows>;
}

/** Keeps a snapshot of `database` for as long as `work` runs. */
export type WithSnapshot = <T>(
  database: Database,
  known: readonly Migration[],
  work: (snapshot: Snapshot) => Promise<T>,
) => Promise<T>;

/** A table that was emptied or rewritten after a snapshot began would look empty to it. */
const REWRITTEN = `select from pg_class where relfilenode not in (0, pg_relation_filenode(oid)) and relkind = 'r'
  and oid in (select relation from pg_locks where pid = pg_backend_pid())`;

/** The SQL for a row's line. */
export function lineOf({ columns }: Table): string {
  return `array_to_json(array[${columns.map(({ name }) => `${quoted(name)}::text`).join(', ')}])::text as line`;
}

export async function readOutline(session: Session, known: readonly Migration[]): Promise<Outline> {
  const migrations = await appliedIn(session, known);
  const catalog = await readCatalog(session, migrations);
  await session.query(`lock table ${quotedNames(catalog.tables)} in access share mode`);
  const [head] = await session.query<{ seq: number }>('select seq::float8 from head');
  if (head && (await session.query(REWRITTEN)).length === 0) return { ...catalog, migrations, seq: head.seq };
  throw new Refusal(
    'unavailable',
    'The database was being migrated or restored as the backup began; try again',
  );
}

/** Reads within one transaction, which holds up no writer on a PostgreSQL server. */
export const inOneTransaction: WithSnapshot = (database, known, work) =>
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
