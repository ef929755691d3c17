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

/** The table of applied migrations, under the name that Drizzle's own tools expect. */
export const JOURNAL = 'drizzle.__drizzle_migrations';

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
  await create(database, 'create schema if not exists drizzle');
  await create(
    database,
    `create table if not exists ${JOURNAL} (id serial primary key, hash text not null, created_at bigint)`,
  );
}

/** Returns those of `migrations` that the database has run. It throws if the database has run any other. */
export async function appliedMigrations(
  session: Session,
  migrations: readonly Migration[],
): Promise<Migration[]> {
  const [journal] = await session.query(`select where to_regclass('${JOURNAL}') is not null`);
  if (!journal) return [];
  const rows = await session.query<{ millis: number }>(`select created_at::float8 as millis from ${JOURNAL}`);
  const unknown = new Set(rows.map(({ millis }) => millis));
  const applied = migrations.filter(({ folderMillis }) => unknown.delete(folderMillis));
  if (unknown.size === 0) return applied;
  throw new NewerSchema(
    'This database has a migration that this version of Leasehold does not know; run the version that wrote it, or a later one',
  );
}

/** Keeps out other migrations and restores until the transaction ends, and returns what has been applied. */
export async function lockJournal(session: Session, migrations: readonly Migration[]): Promise<Migration[]> {
  await session.query(`lock table ${JOURNAL} in exclusive mode`);
  return appliedMigrations(session, migrations);
}

/**
 * Waits for the batch of writes under way and keeps out the next, which could deadlock with a change of
 * schema.
 */
export async function stopWriters(session: Session): Promise<void> {
  await session.query('lock table head in exclusive mode');
}

export async function applyMigrations(session: Session, migrations: readonly Migration[]): Promise<void> {
  for (const { sql, hash, folderMillis } of migrations) {
    for (const statement of sql) await session.query(statement);
    await session.query(`insert into ${JOURNAL} (hash, created_at) values ($1, $2)`, [hash, folderMillis]);
  }
}

/**
 * Gives a new database its head row, and records there how many migrations have run, for running servers to
 * see.
 */
export async function stampHead(session: Session): Promise<void> {
  await session.query(`insert into head (migrations) select count(*) from ${JOURNAL}
    on conflict (single) do update set migrations = excluded.migrations`);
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
    if (pending.length === 0) return 0;
    if (applied.length > 0) await stopWriters(session);
    await applyMigrations(session, pending);
    await stampHead(session);
    return pending.length;
  });
}
