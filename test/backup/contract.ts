import { expect, it, onTestFinished } from 'vitest';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import type { Database } from '../../src/ledger/database.ts';
import { migrate } from '../../src/ledger/migrate.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';
import { emptyTables } from '../support/ledger.ts';
import { openSampleSite } from '../support/sample-site.ts';
import { backUp, contentOf, resealed, restore } from './support.ts';

const LATER = {
  hash: 'later',
  folderMillis: 4_000_000_000_000,
  sql: [
    'CREATE TABLE "notes" (id bigint generated always as identity, body jsonb, "odd ""name" float8)',
    `insert into notes (body, "odd ""name") values ('null', 0.1), (null, 'Infinity')`,
  ],
};

const changed = (lines: string[], from: string | RegExp, to: string) =>
  lines.map((line) => line.replace(from, to));

/** What backups do on either database. */
export function backupContract(emptyDatabase: () => Promise<Database>) {
  const open = async () => openSampleSite({ database: await emptyDatabase() });

  it('brings back every row of every table', async () => {
    const { database } = await open();
    const [before, lines] = [await contentOf(database), await backUp(database)];
    const unsampled = Object.keys(before).filter((table) => before[table]!.length === 0);
    expect(unsampled, 'give each table a row in test/support/sample-site.ts').toEqual([]);
    await emptyTables(database);
    await restore(database, lines, { replace: false });
    expect(await contentOf(database)).toEqual(before);
    expect(await auditTables(database)).toEqual([]);
    await database.query(`update feeds set user_name = 'nobody'`);
    expect(await auditTables(database)).toEqual([
      { promise: 2, detail: expect.stringMatching(/feed .* nobody/) },
    ]);
  });

  it('replaces a site only when told to, and a running server goes back with it', async () => {
    const { database, admin, ada, pending } = await open();
    const lines = await backUp(database);
    await ada.leases.delete(pending.id);
    await expect(restore(database, lines, { replace: false })).rejects.toThrow(/holds a site.*--replace/);
    await database.query('delete from head');
    await expect(restore(database, lines, { replace: false })).rejects.toThrow(/holds a site/);
    await restore(database, lines);
    expect(await ada.leases.get(pending.id)).toMatchObject({ status: 'pending' });
    await admin.projects.put('later');
    expect(await auditTables(database)).toEqual([]);
  });

  it('changes nothing when the file turns out to be bad', async () => {
    const { database, admin } = await open();
    const lines = await backUp(database);
    await admin.projects.put('later');
    const before = await contentOf(database);
    const withoutUsers = lines.filter((line) => !/^(\{"table":"users"|\["ada")/.test(line));
    const cases: [string[], RegExp][] = [
      [lines.slice(0, -1), /cut short/],
      [changed(lines, 'pretrain', 'pretrail'), /checksum does not match/],
      [
        resealed(changed(lines, '"table":"users"', '"table":"users; drop table leases"')),
        /no place for a table/,
      ],
      [resealed(changed(lines, '"ssh_keys"', '"ssh_keys) select 1; --"')), /columns of users/],
      [resealed(changed(lines, /^\["ada","1"/, '["ada","1); drop table leases; --"')), /refuses a value/],
      [resealed(changed(withoutUsers, '"users":1,', '')), /lacks the table users/],
      [resealed(changed(lines, '"migrations":[', '"migrations":[7,')), /later version/],
    ];
    for (const [bad, cause] of cases) await expect(restore(database, bad)).rejects.toThrow(cause);
    expect(await contentOf(database)).toEqual(before);
  });

  it('refuses a backup with a change whose shape is newer than it knows', async () => {
    const { database } = await open();
    await database.query('update changes set shape_version = shape_version + 1 where seq = 2');
    const lines = await backUp(database);
    await emptyTables(database);
    await expect(restore(database, lines)).rejects.toThrow(/later version/);
    expect(await database.query('select from changes')).toEqual([]);
  });

  it('takes in a table that a later migration adds, with its sequence, and migrates a backup from before it', async () => {
    const { database } = await open();
    const known = [...readMigrations(), LATER];
    const older = await backUp(database);
    await migrate(database, known);
    onTestFinished(async () => {
      await database.query('drop table notes');
      await database.query(`delete from drizzle.__drizzle_migrations where hash = 'later'`);
    });
    const add = () => database.query(`insert into notes (body) values ('{}') returning id::float8`);
    await add();
    const [before, lines] = [await contentOf(database), await backUp(database, known)];
    await add();

    await restore(database, lines, { known });
    expect(await contentOf(database)).toEqual(before);
    expect(await add()).toEqual([{ id: 4 }]);

    expect(await restore(database, older, { known })).toMatchObject({ migrated: 1 });
    expect(await contentOf(database)).toEqual({ ...before, notes: ['(1,null,0.1)', '(2,,Infinity)'] });
    await expect(restore(database, older)).rejects.toThrow(/does not know/);
  });

  it("leaves an operator's own table and view alone", async () => {
    const { database } = await open();
    await database.query(`create table my_notes as select 'mine' as note`);
    await database.query('create view my_leases as select id from leases');
    onTestFinished(async () => {
      await database.query('drop view my_leases');
      await database.query('drop table my_notes');
    });
    expect((await restore(database, await backUp(database))).rows).not.toHaveProperty('my_notes');
    expect(await database.query('select distinct note from my_notes, my_leases')).toEqual([{ note: 'mine' }]);
  });
}
