// Loads a backup into a database, all or nothing.

import type { Database, Session } from '../ledger/database.ts';
import { describeError, isDataError } from '../ledger/failures.ts';
import {
  applyMigrations,
  closeToDataApis,
  createJournal,
  journalName,
  lockJournal,
  type Migration,
  stampHead,
  stopWriters,
} from '../ledger/migrate.ts';
import { SHAPE_VERSION } from '../ledger/tables/upgrades.ts';
import { type Catalog, PLAIN_OUTPUT, quoted, quotedNames, readCatalog, type Table } from './catalog.ts';
import { damaged, type Header, type Summary, tooNew } from './format.ts';
import { readBackup } from './read.ts';

function insertInto({ name, columns }: Table, given: readonly string[]): string {
  const values = columns.map(({ name, type }) => `(line ->> ${given.indexOf(name)})::${type}`);
  return `insert into ${quoted(name)} (${quotedNames(columns)}) overriding system value
    select ${values.join(', ')} from json_array_elements($1::text::json) as line`;
}

/**
 * Fills empty tables from a backup. Every name and type in a statement comes from the catalog, and all that
 * comes from the file is a parameter, so a file can never run SQL.
 */
class Loader {
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly remainingTables: Map<string, Table>;
  private insert = '';

  constructor(session: Session, catalog: Catalog) {
    this.session = session;
    this.catalog = catalog;
    this.remainingTables = new Map(catalog.tables.map((table) => [table.name, table]));
  }

  startTable(name: string, columns: readonly string[]): void {
    const table = this.remainingTables.get(name);
    if (!table) throw damaged(`its schema has no place for a table ${JSON.stringify(name)}`);
    if (columns.length !== table.columns.length || !table.columns.every(({ name }) => columns.includes(name)))
      throw damaged(`the columns of ${name} are not those of its schema`);
    this.remainingTables.delete(name);
    this.insert = insertInto(table, columns);
  }

  addRows(lines: readonly string[]): Promise<void> {
    return this.store(this.insert, [`[${lines.join(',')}]`]);
  }

  setSequence(name: string, lastValue: string): Promise<void> {
    const sequence = this.catalog.sequences.find((known) => known.name === name);
    if (!sequence) throw damaged(`its schema has no place for a sequence ${JSON.stringify(name)}`);
    return this.store('select setval($1::text::regclass, $2::text::bigint)', [
      quoted(sequence.name),
      lastValue,
    ]);
  }

  async finish(): Promise<void> {
    const [missing] = this.remainingTables.keys();
    if (missing !== undefined) throw damaged(`it lacks the table ${missing}`);
    // A backup lacks the sequences that its role could not read. Each of those goes on from its column.
    for (const { name, owner } of this.catalog.sequences) {
      if (!owner) continue;
      await this.session.query(
        `select setval($1::text::regclass, max(${quoted(owner.column)})) from ${quoted(owner.table)}
        having pg_sequence_last_value($1::text::regclass) is null`,
        [quoted(name)],
      );
    }
  }

  private async store(statement: string, params: readonly string[]): Promise<void> {
    try {
      await this.session.query(statement, params);
    } catch (error) {
      throw isDataError(error) ? damaged(`the database refuses a value (${describeError(error)})`) : error;
    }
  }
}

export interface RestoreOptions {
  readonly known: readonly Migration[];
  /** Whether a site that is already in the database may be replaced. */
  readonly replace: boolean;
}

export interface Restored extends Summary {
  /** The number of migrations that brought the backup up to date. */
  readonly migrated: number;
}

/** Returns the migrations of `known` that make a backup's schema. It throws if the backup needs any other. */
export function schemaOf({ migrations }: Header, known: readonly Migration[]): Migration[] {
  const schema = known.filter(({ folderMillis }) => migrations.includes(folderMillis));
  if (schema.length < new Set(migrations).size) throw tooNew();
  return schema;
}

/** The message is written to follow the database's name. */
export class DatabaseNotEmpty extends Error {}

/** Throws unless the database is empty. A site that has lost its head row still counts as a site. */
async function requireNoSite(session: Session): Promise<void> {
  const [head] = await session.query<{ seq: number }>('select seq::float8 from head');
  if (head?.seq === 0) return;
  throw new DatabaseNotEmpty(
    'holds a site already; add --replace to lose that site, or restore into an empty database',
  );
}

/** Older changes are restored as they are, and upgraded when they are read. Newer ones could never be read. */
async function requireKnownShapes(session: Session): Promise<void> {
  const newer = await session.query(`select from changes where shape_version > ${SHAPE_VERSION} limit 1`);
  if (newer.length > 0) throw tooNew();
}

/**
 * Drops Leasehold's objects without `cascade`. An operator's view of these tables then stops the restore, and
 * is not lost.
 */
async function dropSchema(session: Session, { views, tables, sequences }: Catalog): Promise<void> {
  if (views.length > 0) await session.query(`drop view ${views.map(quoted).join(', ')}`);
  await session.query(`drop table ${quotedNames(tables)}`);
  if (sequences.length > 0) await session.query(`drop sequence if exists ${quotedNames(sequences)}`);
  await session.query(`delete from ${await journalName(session)}`);
}

/** Leaves the database at `schema`, with no rows. Tables that are right already stay, with their privileges. */
async function emptyAt(session: Session, applied: Migration[], schema: Migration[]): Promise<Catalog> {
  if (applied.length !== schema.length || !applied.every((migration) => schema.includes(migration))) {
    if (applied.length > 0) await dropSchema(session, await readCatalog(session, applied));
    await applyMigrations(session, schema);
  }
  const catalog = await readCatalog(session, schema);
  await session.query(`truncate ${quotedNames(catalog.tables)}`);
  // Once a sequence has been restarted in this transaction, a rollback undoes `setval` too.
  for (const { name } of catalog.sequences) await session.query(`alter sequence ${quoted(name)} restart`);
  return catalog;
}

/**
 * Replaces what a database holds with a backup, in one transaction. The rows are loaded at the backup's own
 * schema, and then migrated. The head row is restored too, and from it a running server sees that it must
 * reload.
 */
export async function restoreBackup(
  database: Database,
  lines: AsyncIterable<string>,
  { known, replace }: RestoreOptions,
): Promise<Restored> {
  await createJournal(database);
  return database.transaction('write', async (session) => {
    await session.query(PLAIN_OUTPUT);
    const applied = await lockJournal(session, known);
    if (applied.length > 0) await stopWriters(session);
    if (applied.length > 0 && !replace) await requireNoSite(session);

    let loader: Loader | undefined;
    const summary = await readBackup(lines, {
      async header(header) {
        loader = new Loader(session, await emptyAt(session, applied, schemaOf(header, known)));
      },
      table: async (name, columns) => loader?.startTable(name, columns),
      rows: async (rows) => loader?.addRows(rows),
      sequence: async (name, lastValue) => loader?.setSequence(name, lastValue),
    });
    await loader?.finish();

    const later = known.filter(({ folderMillis }) => !summary.migrations.includes(folderMillis));
    await applyMigrations(session, later);
    await requireKnownShapes(session);
    await stampHead(session);
    await closeToDataApis(session, known);
    await session.query(`analyze ${quotedNames((await readCatalog(session, known)).tables)}`);
    return { ...summary, migrated: later.length };
  });
}
