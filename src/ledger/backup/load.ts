import type { Session } from '../database.ts';
import { describeError, isDataError } from '../failures.ts';
import { type Catalog, quoted, quotedNames, type Table } from './catalog.ts';
import { damaged } from './format.ts';

function insertInto({ name, columns }: Table, given: readonly string[]): string {
  const values = columns.map(({ name, type }) => `(line ->> ${given.indexOf(name)})::${type}`);
  return `insert into ${quoted(name)} (${quotedNames(columns)}) overriding system value
    select ${values.join(', ')} from json_array_elements($1::text::json) as line`;
}

/**
 * Fills empty tables from a backup. Every name and type in a statement comes from the catalog, and all that
 * comes from the file is a parameter, so a file can never run SQL.
 */
export class Loader {
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly awaited: Map<string, Table>;
  private insert = '';

  constructor(session: Session, catalog: Catalog) {
    this.session = session;
    this.catalog = catalog;
    this.awaited = new Map(catalog.tables.map((table) => [table.name, table]));
  }

  startTable(name: string, columns: readonly string[]): void {
    const table = this.awaited.get(name);
    if (!table) throw damaged(`its schema has no place for a table ${JSON.stringify(name)}`);
    if (columns.length !== table.columns.length || !table.columns.every(({ name }) => columns.includes(name)))
      throw damaged(`the columns of ${name} are not those of its schema`);
    this.awaited.delete(name);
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

  finish(): void {
    const [missing] = this.awaited.keys();
    if (missing !== undefined) throw damaged(`it lacks the table ${missing}`);
  }

  private async store(statement: string, params: readonly string[]): Promise<void> {
    try {
      await this.session.query(statement, params);
    } catch (error) {
      throw isDataError(error) ? damaged(`the database refuses a value (${describeError(error)})`) : error;
    }
  }
}
