// Builds the SQL that turns records into rows and back, from the Drizzle schema.

import { getTableColumns, getTableName, type SQL } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import { type PgColumn, PgDialect, type PgTable } from 'drizzle-orm/pg-core';
import type { Kind, Records } from '../../model/change.ts';
import type { QueryOptions, Session } from '../database.ts';
import { settings } from '../schema/accounts.ts';
import { INSTANT_TYPE } from '../schema/columns.ts';
import { subscriptions } from '../schema/delivery.ts';
import { grants, jobs, leases, series, stints, waitlist } from '../schema/holdings.ts';
import { feeds, invites, projects, tokens, users } from '../schema/people.ts';
import { cleanings, maintenance, properties, providers } from '../schema/providers.ts';

const SCHEMA = {
  projects,
  settings,
  users,
  tokens,
  invites,
  feeds,
  providers,
  properties,
  series,
  leases,
  waitlist,
  cleanings,
  maintenance,
  jobs,
  grants,
  stints,
  subscriptions,
};

type Row<K extends Kind> = (typeof SCHEMA)[K]['$inferSelect'];
/** A record may be a union, as a job is. Its table must hold each field's value from any variant. */
type AnyVariant<T> = Pick<T, keyof T>;
type Mirrors<A, B> = [A, B, keyof A, keyof B] extends [B, A, keyof B, keyof A] ? true : false;

/** Each kind's table. This compiles only while every field of a record has a column of its type, and no more. */
export const TABLES: Readonly<Record<Kind, PgTable>> = SCHEMA satisfies {
  [K in Kind]: Mirrors<Row<K>, AnyVariant<Records[K]>> extends true
    ? PgTable
    : `the columns must mirror Records.${K}`;
};

/** The pieces of SQL that store and select one field of a record. */
interface Field {
  readonly column: string;
  /** Declares the field to `jsonb_to_record`. */
  readonly declaration: string;
  /** Converts the declared field to the column's value. */
  readonly stored: string;
  /** Converts the column's value to the field. */
  readonly selected: string;
}

function fieldOf(name: string, definition: PgColumn): Field {
  const column = `"${definition.keyAsName ? toSnakeCase(name) : definition.name}"`;
  const field = `"${name}"`;
  const type = definition.getSQLType();
  if (type === INSTANT_TYPE) {
    const selected = `date_part('epoch', ${column}) as ${field}`;
    return { column, declaration: `${field} float8`, stored: `to_timestamp(fields.${field})`, selected };
  }
  const selected = `${column}${type === 'bigint' ? '::float8' : ''} as ${field}`;
  return { column, declaration: `${field} ${type}`, stored: `fields.${field}`, selected };
}

function listOf(table: PgTable, piece: (field: Field) => string): string {
  return Object.entries(getTableColumns(table))
    .map(([name, definition]) => piece(fieldOf(name, definition)))
    .join(', ');
}

/** Returns the name of the key's column, which is also the field that `keyOf` reads. */
function keyName(table: PgTable): string {
  return 'id' in getTableColumns(table) ? 'id' : 'name';
}

/**
 * Returns a `select` whose rows are records with no further conversion. In an `order by`, qualify columns
 * with the table's name, since the output has aliases of the same names.
 */
export function selectRecords(table: PgTable): string {
  return `select ${listOf(table, ({ selected }) => selected)} from ${getTableName(table)}`;
}

/**
 * Returns a statement that stores the records from `source`, a query with one jsonb column named `record`.
 */
export function upsertRecords(table: PgTable, source: string): string {
  return `insert into ${getTableName(table)} (${listOf(table, ({ column }) => column)})
    select ${listOf(table, ({ stored }) => stored)}
    from (${source}) as source, jsonb_to_record(record) as fields(${listOf(table, ({ declaration }) => declaration)})
    on conflict (${keyName(table)}) do update set ${listOf(table, ({ column }) => `${column} = excluded.${column}`)}`;
}

export function deleteRecords(table: PgTable, source: string): string {
  const key = keyName(table);
  return `delete from ${getTableName(table)}
    where ${key} = any(array(select record ->> '${key}' from (${source}) as source))`;
}

const dialect = new PgDialect({ casing: 'snake_case' });

/** Runs a statement that was put together with Drizzle. */
export function run<Result>(session: Session, statement: SQL, options?: QueryOptions): Promise<Result[]> {
  const { sql, params } = dialect.sqlToQuery(statement);
  return session.query<Result>(sql, params, options);
}
