// Finds Leasehold's tables, views and sequences in the database, so that a backup needs no list of them.

import type { Session } from '../ledger/database.ts';
import { type Migration, namesCreatedBy } from '../ledger/migrate.ts';

export interface Table {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: string }[];
}

export interface Sequence {
  readonly name: string;
  /** The column that the sequence numbers, if it belongs to one. */
  readonly owner: { readonly table: string; readonly column: string } | null;
  /**
   * This is null if the sequence has not given a value yet. For a column's sequence, it is also null if the
   * role may read only tables, as a role that makes backups often may.
   */
  readonly lastValue: string | null;
}

/**
 * The objects that some migrations have created, as the database has them now. An operator's own tables are
 * left out.
 */
export interface Catalog {
  readonly tables: readonly Table[];
  readonly views: readonly string[];
  readonly sequences: readonly Sequence[];
}

/** Makes values print alike on every server, until the transaction ends. */
export const PLAIN_OUTPUT = `select set_config('timezone', 'UTC', true), set_config('datestyle', 'ISO', true),
  set_config('intervalstyle', 'postgres', true), set_config('extra_float_digits', '1', true)`;

/**
 * `head` comes last, as it does when a server loads the tables, so that both lock the tables in the same
 * order.
 */
const CATALOG = `with visible as (select * from pg_class where pg_table_is_visible(oid)),
  own as (select * from visible where $1::text::jsonb ? relname::text),
  owners as (
    select objid, jsonb_build_object('table', relname, 'column', attname) as owner
    from pg_depend join own on own.oid = refobjid join pg_attribute on attrelid = refobjid and attnum = refobjsubid
    where classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass
  )
  select
    (select coalesce(jsonb_agg(jsonb_build_object('name', relname, 'columns', (
      select jsonb_agg(jsonb_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum)
      from pg_attribute where attrelid = own.oid and attnum > 0 and not attisdropped and attgenerated = ''
    )) order by relname = 'head', relname), '[]') from own where relkind in ('r', 'p') and not relispartition) as tables,
    (select coalesce(jsonb_agg(relname), '[]') from own where relkind = 'v') as views,
    (select coalesce(jsonb_agg(jsonb_build_object('name', relname, 'owner', owner, 'lastValue', case
      when owner is null or has_sequence_privilege(oid, 'select, usage') then pg_sequence_last_value(oid)::text
    end) order by relname), '[]') from visible left join owners on objid = oid
    where relkind = 'S' and (owner is not null or oid in (select oid from own))) as sequences`;

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quotedNames(named: readonly { readonly name: string }[]): string {
  return named.map(({ name }) => quoted(name)).join(', ');
}

export async function readCatalog(session: Session, migrations: readonly Migration[]): Promise<Catalog> {
  const [catalog] = await session.query<Catalog>(CATALOG, [JSON.stringify(namesCreatedBy(migrations))]);
  return catalog as Catalog;
}
