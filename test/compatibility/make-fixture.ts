// Adds a fixture of today's schema. It is run as a test, for the sake of the test's site: `npm run fixtures:add`.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import journal from '../../drizzle/meta/_journal.json' with { type: 'json' };
import { localAdminTasks } from '../../src/runtime/admin.ts';
import { openDatabase, readMigrations } from '../../src/runtime/node/database/open.ts';
import { contentOf } from '../backup/support.ts';
import { programPath, startPostgres } from '../support/postgres.ts';
import { openSampleSite, RETRIED } from '../support/sample-site.ts';
import { FIXTURES, type Recorded, replyTo } from './fixtures.ts';

const LISTS = [
  'providers',
  'projects',
  'users',
  'tokens',
  'invites',
  'feeds',
  'leases',
  'series',
  'jobs',
  'maintenance',
  'events',
  'usage',
  'usage/demand/requests',
  'waitlist',
  'uploads',
  'notices',
  'rates',
  'audit',
  'site/limits',
  'drivers/lab/grants',
];

it('writes a backup, a SQL dump, and what the API said of their site', async () => {
  const folder = join(FIXTURES, journal.entries.at(-1)!.tag);
  expect(existsSync(folder), `${folder} exists, and a fixture is never made again`).toBe(false);
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const url = await postgres.createDatabase();
  const database = await openDatabase({ url, dataDir: '' });
  onTestFinished(() => database.close());
  await database.migrate();
  const { app, ada, lab, clock, job, webhook, pending } = await openSampleSite({ database });
  expect(Object.values(await contentOf(database))).not.toContainEqual([]);

  const paths = [
    ...[...LISTS, `jobs/${job.id}/logs`, `subscriptions/${webhook.id}`].map((path) => `/api/v1/${path}`),
    '/reservation/v1/os-hosts/properties?detail=true&all=true',
  ];
  const recorded: Recorded = {
    now: clock.now,
    tokens: { ada: ada.token, 'driver:lab': lab.token },
    retry: { token: ada.token, ...RETRIED, lease: pending.id },
    replies: Object.fromEntries(
      await Promise.all(paths.map(async (path) => [path, await replyTo(app, path)])),
    ),
  };
  const upkeep = localAdminTasks({
    withoutTimeouts: database.withoutTimeouts,
    migrations: readMigrations(),
    hasSingleSession: false,
  });
  const dumpFlags = ['--format=plain', '--inserts', '--no-owner', '--no-privileges'];
  const files = {
    'backup.jsonl.gz': await buffer(await upkeep.backup()),
    'dump.sql': execFileSync(programPath('pg_dump'), [...dumpFlags, url]),
    'site.json': `${JSON.stringify(recorded)}\n`,
  };
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
});
