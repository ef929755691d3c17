import { readdirSync, readFileSync } from 'node:fs';
import { generateDrizzleJson, generateMigration } from 'drizzle-kit/api';
import { expect, it, onTestFinished } from 'vitest';
import { migrate } from '../../src/ledger/migrate.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';
import { emptyDatabase, openTestLedger } from '../support/ledger.ts';
import { project, projectsOf, write } from './requests.ts';

const SCHEMA = new URL('../../src/ledger/schema/', import.meta.url);
const JOURNAL = 'drizzle.__drizzle_migrations';
const META = new URL('../../drizzle/meta/', import.meta.url);

it('match the schema; if not, run "npm run db:generate"', async () => {
  const modules = await Promise.all(readdirSync(SCHEMA).map((file) => import(new URL(file, SCHEMA).href)));
  const current = generateDrizzleJson(Object.assign({}, ...modules), undefined, undefined, 'snake_case');
  const last = readdirSync(META).findLast((file) => file.endsWith('_snapshot.json'));
  const generated = JSON.parse(readFileSync(new URL(last, META), 'utf8'));
  expect(await generateMigration(generated, current)).toEqual([]);
});

it('are applied all or none', async () => {
  const database = await emptyDatabase();
  const failing = { sql: ['create table half (id integer)', 'not sql'], hash: '', folderMillis: 1 };
  await expect(migrate(database, [...readMigrations(), failing])).rejects.toThrow(/syntax/);
  expect(await database.query(`select from pg_tables where tablename = 'half'`)).toEqual([]);
  expect(await migrate(database, readMigrations())).toBe(0);
});

it('refuse a database that a later version wrote', async () => {
  await expect(migrate(await emptyDatabase(), [])).rejects.toThrow(/does not know; run the version/);
});

it('stop a running server once a later version has migrated past it', async () => {
  const { ledger, database } = await openTestLedger();
  await write(ledger, project('before'));
  onTestFinished(async () => void (await database.query(`delete from ${JOURNAL} where hash = 'later'`)));
  await migrate(database, [...readMigrations(), { sql: [], hash: 'later', folderMillis: 1 }]);

  const refusal = {
    code: 'unavailable',
    message: expect.stringMatching(/later version .* upgrade this one/),
  };
  await expect(write(ledger, project('after'))).rejects.toMatchObject(refusal);
  await expect(projectsOf(ledger)).rejects.toMatchObject(refusal);
  expect(await database.query('select name from projects')).toEqual([{ name: 'before' }]);
});
