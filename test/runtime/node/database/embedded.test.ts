import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { auditTables } from '../../../../src/ledger/audit/audit.ts';
import { openDatabase } from '../../../../src/runtime/node/database/open.ts';
import { project, projectsOf, write } from '../../../ledger/requests.ts';
import { startWriter } from '../../../ledger/writer-process.ts';
import { openTestLedger } from '../../../support/ledger.ts';
import { scratchFolder } from '../../../support/scratch.ts';

async function open(dataDir: string) {
  const database = await openDatabase({ dataDir });
  onTestFinished(() => database.close());
  return database;
}

it('keeps a second process out, and loses nothing acknowledged to kill -9', async () => {
  const dataDir = scratchFolder();
  const writer = await startWriter(dataDir);
  await expect(openDatabase({ dataDir })).rejects.toThrow(`in use by process ${writer.pid}; stop it`);
  const acknowledged = await writer.kill();

  const database = await open(dataDir);
  expect(await database.migrate()).toBe(0);
  const { ledger } = await openTestLedger({ database });
  expect(await projectsOf(ledger)).toEqual(expect.arrayContaining(acknowledged));
  expect(await auditTables(database)).toEqual([]);
}, 120_000);

it('begins again after an interrupted first start, and syncs its log to disk before each reply', async () => {
  const dataDir = scratchFolder();
  fs.mkdirSync(join(dataDir, 'database'));
  fs.writeFileSync(join(dataDir, 'database', 'PG_VERSION'), '');
  fs.writeFileSync(join(dataDir, 'database.incomplete'), '');
  const database = await open(dataDir);
  await database.migrate();
  const { ledger } = await openTestLedger({ database });

  const fsync = vi.spyOn(fs, 'fsyncSync');
  onTestFinished(() => fsync.mockRestore());
  const log = join(dataDir, 'database', 'pg_wal');
  const logFiles = fs.readdirSync(log).map((name) => fs.statSync(join(log, name)).ino);
  for (const name of ['a', 'b', 'c']) {
    fsync.mockClear();
    await write(ledger, project(name));
    expect(fsync.mock.calls.some(([descriptor]) => logFiles.includes(fs.fstatSync(descriptor).ino))).toBe(
      true,
    );
  }
}, 120_000);
