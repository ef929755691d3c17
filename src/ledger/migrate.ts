import type { Database, Session } from './database.ts';
import { codeOf } from './failures.ts';

/** One file of `drizzle/`, as Drizzle's reader gives it. */
export interface Migration {
  readonly sql: readonly string[];
  readonly hash: string;
  /** When it was generated, which identifies it. */
  readonly folderMillis: number;
}

/** Where Drizzle's own tools look. */
const JOURNAL = 'drizzle.__drizzle_migrations';

/** What `if not exists` answers when another process creates the same thing at the same moment. */
const LOST_RACE = new Set(['23505', '42P06', '42P07', '42710']);

async function create(database: Database, statement: string): Promise<void> {
  try {
    await database.query(statement);
  } catch (error) {
    if (!LOST_RACE.has(codeOf(error))) throw error;
  }
}

async function pendingIn(session: Session, migrations: readonly Migration[]): Promise<Migration[]> {
  const rows = await session.query<{ millis: number }>(`select created_at::float8 as millis from ${JOURNAL}`);
  const applied = new Set(rows.map(({ millis }) => millis));
  const pending = migrations.filter(({ folderMillis }) => !applied.delete(folderMillis));
  if (applied.size === 0) return pending;
  throw new Error(
    'This database has a migration that this version of Leasehold does not know; run the version that wrote it, or a later one',
  );
}

/**
 * Applies the pending migrations, all or none, and returns how many there were. Processes that start
 * together queue on the journal's lock, and each reads the journal only once it holds it.
 */
export async function migrate(database: Database, migrations: readonly Migration[]): Promise<number> {
  await create(database, 'create schema if not exists drizzle');
  await create(
    database,
    `create table if not exists ${JOURNAL} (id serial primary key, hash text not null, created_at bigint)`,
  );
  return database.transaction('write', async (session) => {
    await session.query(`lock table ${JOURNAL} in exclusive mode`);
    const pending = await pendingIn(session, migrations);
    for (const { sql, hash, folderMillis } of pending) {
      for (const statement of sql) await session.query(statement);
      await session.query(`insert into ${JOURNAL} (hash, created_at) values ($1, $2)`, [hash, folderMillis]);
    }
    if (pending.length > 0) await session.query('insert into head default values on conflict do nothing');
    return pending.length;
  });
}
