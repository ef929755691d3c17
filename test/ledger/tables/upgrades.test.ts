import { expect, it } from 'vitest';
import { SHAPE_VERSION, type UpgradeStep, upgradeRecord } from '../../../src/ledger/tables/upgrades.ts';
import { openTestApp } from '../../support/app.ts';
import { openTestLedger } from '../../support/ledger.ts';
import { project, projectsOf, write } from '../requests.ts';

const STEPS: UpgradeStep[] = [
  { leases: (lease) => ({ ...lease, note: 'none' }) },
  { providers: (provider) => ({ ...provider, rack: null }) },
  { leases: ({ note, ...lease }) => ({ ...lease, notes: [note] }) },
];

it.each([
  [1, { id: 'a' }, { id: 'a', notes: ['none'] }],
  [2, { id: 'a', note: 'mine' }, { id: 'a', notes: ['mine'] }],
  [4, { id: 'a', notes: [] }, { id: 'a', notes: [] }],
])(
  'applies to a record of version %i the later steps of its kind, in order',
  (shapeVersion, record, today) => {
    expect(upgradeRecord({ seq: 1, kind: 'leases', record, shapeVersion }, STEPS)).toEqual(today);
  },
);

it('stamps each change with the current version', async () => {
  const { ledger, database } = await openTestLedger();
  await write(ledger, project('vision'));
  expect(await database.query('select shape_version::float8 as version from changes')).toEqual([
    { version: SHAPE_VERSION },
  ]);
});

it('upgrades an old record that a process catches up on', async () => {
  const { admin, database, reopen } = await openTestApp();
  const behind = await reopen();
  await admin.tokens.create({ role: 'admin' });
  await database.query(`update changes set record = record - 'source', shape_version = 1`);
  expect(await behind.read(({ state }) => [...state.records.tokens.values()])).toMatchObject([
    { source: null },
  ]);
});

it('refuses to catch up on, or to show, a change of a newer version', async () => {
  const { admin, database, ledger, reopen } = await openTestApp();
  const behind = await reopen();
  await admin.providers.put('gpu-1', { resources: { gpu: 8 } });
  await database.query('update changes set shape_version = shape_version + 1');
  const refusal = {
    code: 'unavailable',
    message: expect.stringMatching(/^Change 1 was written by a later version .* upgrade this one$/),
  };
  await expect(projectsOf(behind)).rejects.toMatchObject(refusal);
  await expect(write(behind, project('vision'))).rejects.toMatchObject(refusal);
  await expect(ledger.events({ projects: null, limit: 10 })).rejects.toMatchObject(refusal);
  expect(await database.query('select from projects')).toEqual([]);
});
