import { readdirSync, readFileSync } from 'node:fs';
import { generateDrizzleJson, generateMigration } from 'drizzle-kit/api';
import { expect, it } from 'vitest';
import { migrate } from '../../src/ledger/migrate.ts';
import { readMigrations } from '../../src/runtime/node/database/migrations.ts';
import { emptyDatabase } from '../support/ledger.ts';

const SCHEMA = new URL('../../src/ledger/schema/', import.meta.url);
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
