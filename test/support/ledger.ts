import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import type { Database } from '../../src/ledger/database.ts';
import type { LogFields, Logger } from '../../src/ledger/logger.ts';
import { migrate, stampHead } from '../../src/ledger/migrate.ts';
import { openLedger } from '../../src/ledger/open.ts';
import { DEFAULT_POLICY, type Policy } from '../../src/model/bounds.ts';
import { embeddedDatabase } from '../../src/runtime/node/database/embedded.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';
import { seededIds } from './ids.ts';

/** 2027-03-01T00:00:00Z, where a test's clock starts. */
export const START = Date.UTC(2027, 2, 1) / 1000;

const MODULES = fileURLToPath(new URL('../../node_modules/', import.meta.url));

export function testClock(start = START) {
  const clock = {
    now: start,
    advance(seconds: number) {
      clock.now += seconds;
    },
  };
  return clock;
}

export function recordingLogger() {
  const entries: { level: keyof Logger; message: string; fields?: LogFields }[] = [];
  const at = (level: keyof Logger) => (message: string, fields?: LogFields) => {
    entries.push({ level, message, fields });
  };
  return { entries, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** Making a PGlite from nothing takes seconds, so an empty one is kept beside the installed packages. */
export async function startPglite(dataDir?: string) {
  const { version } = JSON.parse(readFileSync(`${MODULES}@electric-sql/pglite/package.json`, 'utf8'));
  const cached = `${MODULES}.cache/empty-pglite-${version}.tar`;
  if (existsSync(cached)) return PGlite.create({ dataDir, loadDataDir: new Blob([readFileSync(cached)]) });
  const pglite = await PGlite.create({ dataDir });
  const partial = `${cached}.${randomUUID()}`;
  mkdirSync(`${MODULES}.cache`, { recursive: true });
  writeFileSync(partial, Buffer.from(await (await pglite.dumpDataDir('none')).arrayBuffer()));
  renameSync(partial, cached);
  return pglite;
}

/** Returns a migrated database to how it began. */
export async function emptyTables(database: Database) {
  const tables = await database.query<{ name: string }>(
    `select tablename::text as name from pg_tables where schemaname = 'public'`,
  );
  await database.query(`truncate ${tables.map(({ name }) => name).join(', ')}`);
  await stampHead(database);
}

let shared: Promise<Database> | undefined;

/** A migrated, empty database in memory. A worker has one, so each call empties what the last returned. */
export async function emptyDatabase() {
  shared ??= startPglite().then(async (pglite) => {
    const database = embeddedDatabase(pglite);
    await migrate(database, readMigrations());
    return database;
  });
  const database = await shared;
  await emptyTables(database);
  return database;
}

interface TestLedgerOptions {
  /** By default, `emptyDatabase()`. */
  database?: Database;
  clock?: ReturnType<typeof testClock>;
  /** With this, the ledger doubts a move of `clock` that it does not share. */
  steadyClock?: () => number;
  policy?: Partial<Policy>;
  newId?: () => string;
}

/** A ledger with a clock that the test moves. `reopen` gives another on the same database, as a restart would. */
export async function openTestLedger(options: TestLedgerOptions = {}) {
  const { clock = testClock(), newId = seededIds(), steadyClock, database = await emptyDatabase() } = options;
  const policy = { ...DEFAULT_POLICY, ...options.policy };
  const logger = recordingLogger();
  const reopen = () => openLedger({ database, logger, policy, newId, clock: () => clock.now, steadyClock });
  return { ledger: await reopen(), reopen, database, clock, logger, policy, newId };
}
