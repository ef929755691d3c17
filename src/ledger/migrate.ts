// Applies the SQL migrations in drizzle/, safely even when several processes start at once.

import type { Database, Session } from './database.ts';
import { codeOf } from './failures.ts';

/** One file of `drizzle/`, as Drizzle's reader gives it. */
export interface Migration {
  readonly sql: readonly string[];
  readonly hash: string;
  /** The time at which the migration was generated. It identifies the migration. */
  readonly folderMillis: number;
}

export class NewerSchema extends Error {}

const JOURNAL_TABLE = '__drizzle_migrations';

/**
 * Finds the table of applied migrations, or the place for it. Drizzle's own tools expect it in the schema
 * `drizzle`. A site in a schema of its own keeps it there, as does a role that may not create a schema. Such
 * a site passes over a table in `drizzle` that belongs to another program.
 */
const FIND_JOURNAL = `with journals as (
    select nspname::text as schema, pg_table_is_visible(pg_class.oid) as is_visible,
      has_table_privilege(pg_class.oid, 'select') as is_readable
    from pg_class join pg_namespace on pg_namespace.oid = relnamespace where relname = '${JOURNAL_TABLE}'
  ), found as (
    select schema from journals
    where (is_visible and is_readable) or (schema = 'drizzle'
      and (current_schema() = 'public' or (is_readable and to_regclass('head') is not null)))
    order by is_visible desc limit 1
  )
  select exists (select from found) as "exists", quote_ident(coalesce((select schema from found), case
    when current_schema() = 'public' and has_database_privilege(current_database(), 'create') then 'drizzle'
    else current_schema() end)) as schema,
    coalesce(has_schema_privilege(current_schema(), 'create'), false) as "mayCreate"`;

interface Journal {
  readonly exists: boolean;
  readonly schema: string;
  /** Whether this role may create tables where its search path puts them. */
  readonly mayCreate: boolean;
}

async function findJournal(session: Session): Promise<Journal & { readonly name: string }> {
  const [journal] = (await session.query<Journal>(FIND_JOURNAL)) as [Journal];
  return { ...journal, name: `${journal.schema}.${JOURNAL_TABLE}` };
}

/** Returns the name of the table of applied migrations, ready for use in SQL. */
export async function journalName(session: Session): Promise<string> {
  return (await findJournal(session)).name;
}

/** The errors that `if not exists` gives when another process creates the same object at the same moment. */
const LOST_RACE = new Set(['23505', '42P06', '42P07', '42710']);

async function create(database: Database, statement: string): Promise<void> {
  try {
    await database.query(statement);
  } catch (error) {
    if (!LOST_RACE.has(codeOf(error))) throw error;
  }
}

export async function createJournal(database: Database): Promise<void> {
  const { exists, schema, mayCreate, name } = await findJournal(database);
  if (exists) return;
  if (!mayCreate) {
    throw new Error(
      'The role in DATABASE_URL may not create tables; give it a schema, with "create schema authorization ROLE"',
    );
  }
  if (schema === 'drizzle') await create(database, 'create schema if not exists drizzle');
  await create(
    database,
    `create table if not exists ${name} (id serial primary key, hash text not null, created_at bigint)`,
  );
}

/** Returns those of `migrations` that the database has run. It throws if the database has run any other. */
export async function appliedMigrations(
  session: Session,
  migrations: readonly Migration[],
): Promise<Migration[]> {
  const { exists, name } = await findJournal(session);
  if (!exists) return [];
  const rows = await session.query<{ millis: number }>(`select created_at::float8 as millis from ${name}`);
  const unknown = new Set(rows.map(({ millis }) => millis));
  const applied = migrations.filter(({ folderMillis }) => unknown.delete(folderMillis));
  if (unknown.size === 0) return applied;
  throw new NewerSchema(
    'This database has a migration that this version of Leasehold does not know; run the version that wrote it, or a later one',
  );
}

/** Keeps out other migrations and restores until the transaction ends, and returns what has been applied. */
export async function lockJournal(session: Session, migrations: readonly Migration[]): Promise<Migration[]> {
  await session.query(`lock table ${await journalName(session)} in exclusive mode`);
  return appliedMigrations(session, migrations);
}

/**
 * Waits for the batch of writes under way and keeps out the next, which could deadlock with a change of
 * schema.
 */
export async function stopWriters(session: Session): Promise<void> {
  await session.query('lock table head in exclusive mode');
}

/** Drizzle names the schema `public` in a few statements. Without that, all objects follow the search path. */
function unqualified(statement: string): string {
  return statement.replaceAll('"public".', '');
}

export async function applyMigrations(session: Session, migrations: readonly Migration[]): Promise<void> {
  const journal = await journalName(session);
  for (const { sql, hash, folderMillis } of migrations) {
    for (const statement of sql) await session.query(unqualified(statement));
    await session.query(`insert into ${journal} (hash, created_at) values ($1, $2)`, [hash, folderMillis]);
  }
}

/**
 * Gives a new database its head row, and records there how many migrations have run, for running servers to
 * see.
 */
export async function stampHead(session: Session): Promise<void> {
  await session.query(`insert into head (migrations) select count(*) from ${await journalName(session)}
    on conflict (single) do update set migrations = excluded.migrations`);
}

const CREATED_NAME = /\b(?:table|view|sequence|rename to)\s+(?:if not exists\s+)?(?:"?public"?\.)?"?(\w+)/gi;

/** Returns the names of the tables, views and sequences that some migrations create. */
export function namesCreatedBy(migrations: readonly Migration[]): string[] {
  const text = migrations.flatMap(({ sql }) => sql).join('\n');
  return Array.from(text.matchAll(CREATED_NAME), ([, name]) => name as string);
}

/** Selects a `revoke` for each object of ours that a data API's role has rights on, alone or as one of `public`. */
const OPEN_TO_DATA_APIS = `with api as (
    select oid, rolname from pg_roles
    where rolname in ('anon', 'anonymous', 'authenticated', 'web_anon') and rolname <> current_user
  )
  select distinct format('revoke all on %s from %s cascade', pg_class.oid::regclass, coalesce(quote_ident(rolname), 'public')) as statement
  from pg_class, aclexplode(relacl) left join api on api.oid = grantee
  where (($1::text::jsonb ? relname::text and pg_table_is_visible(pg_class.oid)) or pg_class.oid = to_regclass($2))
    and pg_has_role(relowner, 'usage') and grantee <> relowner and (api.oid is not null or (grantee = 0 and exists (select from api)))`;

/**
 * Supabase and its like publish tables over HTTP, and grant each new table to the roles of those callers.
 * This takes the grants back. Row security would not cover views, and would silently show no rows to the
 * operator's own roles, such as one that makes backups.
 */
export async function closeToDataApis(session: Session, migrations: readonly Migration[]): Promise<void> {
  const names = [JSON.stringify(namesCreatedBy(migrations)), await journalName(session)];
  for (const { statement } of await session.query<{ statement: string }>(OPEN_TO_DATA_APIS, names))
    await session.query(statement);
}

/**
 * Applies the pending migrations, all or none, and returns how many there were. Processes that start
 * together queue on the journal's lock, and each reads the journal only once it holds it.
 */
export async function migrate(database: Database, migrations: readonly Migration[]): Promise<number> {
  await createJournal(database);
  return database.transaction('write', async (session) => {
    const applied = await lockJournal(session, migrations);
    const pending = migrations.filter((migration) => !applied.includes(migration));
    if (pending.length > 0) {
      if (applied.length > 0) await stopWriters(session);
      await applyMigrations(session, pending);
      await stampHead(session);
    }
    await closeToDataApis(session, migrations);
    return pending.length;
  });
}
