import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getTableColumns } from 'drizzle-orm';
import { describe, expect, it } from 'vitest';
import { readBackupLines } from '../../src/backup/node/read-file.ts';
import { restoreBackup } from '../../src/backup/restore.ts';
import type { LeaseRequest } from '../../src/client/index.ts';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import type { Database } from '../../src/ledger/database.ts';
import { migrate } from '../../src/ledger/migrate.ts';
import { readChanges } from '../../src/ledger/tables/change-log.ts';
import { TABLES } from '../../src/ledger/tables/mapping.ts';
import { readMigrations } from '../../src/runtime/node/database/open.ts';
import { ADMIN_TOKEN, openTestApp } from '../support/app.ts';
import { seededIds } from '../support/ids.ts';
import { testClock } from '../support/ledger.ts';

export const FIXTURES = fileURLToPath(new URL('fixtures/', import.meta.url));

/** What a fixture's site was like, in the version that made it. */
export interface Recorded {
  now: number;
  /** By the actor that each stands for. */
  tokens: Record<string, string>;
  /** A booking that was made under an idempotency key, and is still pending. */
  retry: { token: string; key: string; body: LeaseRequest; lease: string };
  /** By path. */
  replies: Record<string, object>;
}

export async function replyTo(app, path: string) {
  const response = await app.request(path, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'x-auth-token': ADMIN_TOKEN },
  });
  expect(response.status, path).toBe(200);
  return response.json();
}

/** Whichever version wrote a change, it is read with the fields that its table has today. */
async function expectTodaysShape(database: Database) {
  const changes = await readChanges(database, 1, Number.MAX_SAFE_INTEGER);
  expect(changes.map(({ kind }) => kind)).toContain('invites');
  for (const { seq, kind, record } of changes)
    expect(Object.keys(record).sort(), `change ${seq}, of ${kind}`).toEqual(
      Object.keys(getTableColumns(TABLES[kind])).sort(),
    );
}

/** The site reads as it did, though replies may have gained fields, and it goes on from there. */
async function expectSite(database: Database, { now, tokens, retry, replies }: Recorded) {
  const { app, withToken, advance } = await openTestApp({
    database,
    clock: testClock(now),
    newId: seededIds('later'),
  });
  for (const [path, reply] of Object.entries(replies))
    expect(await replyTo(app, path), path).toMatchObject(reply);
  for (const [actor, token] of Object.entries(tokens))
    expect(await withToken(token).me()).toMatchObject({ actor });

  const { leases } = withToken(retry.token);
  const { id, start } = await leases.create(retry.body, { idempotencyKey: retry.key });
  expect(id).toBe(retry.lease);
  await expect(leases.create(retry.body)).rejects.toMatchObject({ code: 'no-capacity' });
  await advance(Date.parse(start) / 1000 - now);
  expect(await leases.get(id)).toMatchObject({ status: 'active' });
  expect(await auditTables(database)).toEqual([]);
  await expectTodaysShape(database);
}

/** Opens every fixture. `databaseWith` gives a database that holds a SQL dump, or nothing at all. */
export function fixtureContract(databaseWith: (dumpPath?: string) => Promise<Database>) {
  const folders = readdirSync(FIXTURES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  describe.each(folders.map(({ name }) => name))('the site of %s', (name) => {
    const recorded = JSON.parse(readFileSync(join(FIXTURES, name, 'site.json'), 'utf8'));
    const known = readMigrations();

    it('opens from its backup', async () => {
      const database = await databaseWith();
      await restoreBackup(database, readBackupLines(join(FIXTURES, name, 'backup.jsonl.gz')), {
        known,
        replace: false,
      });
      await expectSite(database, recorded);
    });

    it('opens from its SQL dump', async () => {
      const database = await databaseWith(join(FIXTURES, name, 'dump.sql'));
      await migrate(database, known);
      await expectSite(database, recorded);
    });
  });
}
