import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readBackupLines } from '../../src/backup/node/read-file.ts';
import { saveSafetyBackup } from '../../src/backup/node/save.ts';
import { readBackup } from '../../src/backup/read.ts';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import { applyMigrations, createJournal } from '../../src/ledger/migrate.ts';
import { type OpenDatabase, openDatabase, readMigrations } from '../../src/runtime/node/database/open.ts';
import { vacuumIfDue } from '../../src/runtime/node/database/vacuum.ts';
import { startPglite } from '../support/ledger.ts';

let dataDir: string;
let database: OpenDatabase;

/** A data folder as the first version left it. */
beforeAll(async () => {
  dataDir = mkdtempSync(join(tmpdir(), 'leasehold-test-'));
  await (await startPglite(join(dataDir, 'database'))).close();
  database = await openDatabase({ dataDir });
  await createJournal(database);
  await applyMigrations(database, readMigrations().slice(0, 1));
  await database.query('insert into head default values');
  await database.query(`insert into projects values ('vision', 1, '[]')`);
});

afterAll(async () => {
  await database?.close();
  rmSync(dataDir, { recursive: true, force: true });
});

it('is audited before it is migrated', async () => {
  expect(await auditTables(database)).toEqual([]);
});

it('is not migrated without a backup, of which the last three are kept', async () => {
  const folder = join(dataDir, 'backups');
  writeFileSync(folder, 'in the way');
  await expect(database.migrate()).rejects.toThrow(/migration was not begun, since no backup could be kept/);
  rmSync(folder);

  mkdirSync(folder);
  const earlier = ['2001', '2002', '2003'].map((year) => `before-migration-${year}.jsonl.gz`);
  for (const name of [...earlier, 'mine.gz']) writeFileSync(join(folder, name), '');
  const files: string[] = [];
  expect(await database.migrate((file) => files.push(file))).toBe(readMigrations().length - 1);
  expect(await database.migrate((file) => files.push(file))).toBe(0);
  expect(readdirSync(folder).sort()).toEqual([
    ...earlier.slice(1),
    ...files.map((file) => basename(file)),
    'mine.gz',
  ]);
  expect(await readBackup(readBackupLines(files[0]!))).toMatchObject({
    migrations: [readMigrations()[0]!.folderMillis],
    rows: { projects: 1 },
  });
});

it('keeps every site that a restore has replaced', async () => {
  const folder = join(dataDir, 'backups');
  const earlier = ['2001', '2002', '2003'].map((year) => `before-restore-${year}.jsonl.gz`);
  for (const name of earlier) writeFileSync(join(folder, name), '');
  const file = await saveSafetyBackup(database, readMigrations(), dataDir, 'restore');
  expect(readdirSync(folder)).toEqual(expect.arrayContaining([...earlier, basename(file)]));
});

function megabytesIn(name: string) {
  const folder = join(dataDir, 'database', name);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 2 ** 20;
}

it('stays the same size under churn, with its log, and has statistics', async () => {
  /** About 12 MB of rows come and go, half of it out of line. */
  async function churn(rounds: number) {
    for (let round = 0; round < rounds; round++) {
      await database.query('delete from idempotency_keys');
      await database.query(`insert into idempotency_keys
        select gen_random_uuid(), '', case when n % 10 = 0 then noise else left(noise, 1500) end, now()
        from generate_series(1, 4000) as n,
          (select string_agg(md5(i::text), '') from generate_series(1, 500) as i) as made(noise)`);
      await vacuumIfDue(database);
    }
    return { tables: megabytesIn('base'), log: megabytesIn('pg_wal') };
  }

  const settled = await churn(2);
  const later = await churn(3);
  expect(later.tables - settled.tables).toBeLessThan(13);
  expect(later.log - settled.log).toBeLessThanOrEqual(16);
  expect(await database.query(`select from pg_stats where tablename = 'idempotency_keys'`)).not.toEqual([]);
});
