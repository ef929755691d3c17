import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { migrate } from '../../src/ledger/migrate.ts';
import { type OpenDatabase, openDatabase, readMigrations } from '../../src/runtime/node/database/open.ts';
import { backupContract } from '../backup/contract.ts';
import { FIXTURES, fixtureContract } from '../compatibility/fixtures.ts';
import { emptyTables } from '../support/ledger.ts';
import { programPath, startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, LEASEHOLD, run, startServe } from '../support/processes.ts';
import { forThisTest, scratchFolder } from '../support/scratch.ts';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let database: OpenDatabase;

beforeAll(async () => {
  postgres = await startPostgres();
  database = await openDatabase({ url: await postgres.createDatabase(), dataDir: '' });
  await database.migrate();
});

afterAll(async () => {
  await database?.close();
  await postgres?.stop();
});

describe('on PostgreSQL, a backup', () => {
  backupContract(async () => {
    await emptyTables(database);
    return database;
  });
});

describe('on PostgreSQL', () => {
  fixtureContract(async (dumpPath) => {
    const url = await postgres.createDatabase();
    if (dumpPath)
      execFileSync(programPath('psql'), ['--no-psqlrc', '--set=ON_ERROR_STOP=1', '--file', dumpPath, url]);
    const opened = await openDatabase({ url, dataDir: '' });
    onTestFinished(() => opened.close());
    return opened;
  });
});

/** The built command, for a user with a home of their own. */
function user() {
  const HOME = scratchFolder();
  const leasehold = (line: string, env = {}) =>
    run([...LEASEHOLD, ...line.split(' ')], { env: { HOME, ...env }, cwd: HOME });
  return { HOME, leasehold };
}

const ok = (out: RegExp) => ({ code: 0, out: expect.stringMatching(out) });
const failed = (code: number, err: RegExp) => ({ code, err: expect.stringMatching(err) });
const BOOKING = { start: 'now', duration: '1h', reservations: [{}] };

it('a site moves from the embedded database to PostgreSQL and back', async () => {
  const { HOME, leasehold } = user();
  const folder = '--data-dir .local/share/leasehold';
  const embedded = await forThisTest(startServe({ HOME, LEASEHOLD_ADMIN_TOKEN: undefined }));
  await leasehold('providers add h1 --cpus 8');
  expect(await leasehold('backup first.gz')).toMatchObject(ok(/http:.* 1 provider,/));
  expect(await leasehold('backup first.gz')).toMatchObject(failed(6, /exists.*--force/));
  expect(await leasehold(`backup ${folder} first.gz --force`)).toMatchObject(
    ok(/share\/leasehold .* 1 provider,/),
  );
  expect(await leasehold(`check ${folder}`)).toMatchObject(ok(/keeps every promise/));
  expect(await leasehold(`restore first.gz --replace ${folder}`)).toMatchObject(
    failed(6, /stop that server/),
  );
  await embedded.stop();
  expect(await leasehold(`backup last.gz ${folder}`)).toMatchObject(ok(/share\/leasehold .* 1 provider,/));

  const onPostgres = { DATABASE_URL: await postgres.createDatabase() };
  expect(await leasehold('restore last.gz', onPostgres)).toMatchObject(ok(/postgres:.* 1 provider,/));
  const { url } = await forThisTest(startServe(onPostgres));
  await createClient({ url, token: ADMIN_TOKEN }).leases.create(BOOKING);
  const remote = { LEASEHOLD_URL: url, LEASEHOLD_TOKEN: ADMIN_TOKEN };
  expect(await leasehold('backup back.gz', remote)).toMatchObject(ok(/1 lease,/));

  expect(await leasehold('restore back.gz --replace')).toMatchObject(
    ok(/1 lease,.*\n.*kept in .*before-restore/),
  );
});

it('a backup under load is of one instant, and a server that runs on notices its restore', async () => {
  const { leasehold } = user();
  const env = { DATABASE_URL: await postgres.createDatabase() };
  const client = createClient({ url: (await forThisTest(startServe(env))).url, token: ADMIN_TOKEN });
  let [isLoaded, made] = [true, 0];
  const load = (async () => {
    while (isLoaded) await client.projects.put(`p${++made}`);
  })();
  const { rows, seq } = JSON.parse((await leasehold('backup site.gz --json', env)).out);
  isLoaded = false;
  await load;
  expect([rows.projects, rows.changes]).toEqual([seq, seq]);

  expect(await leasehold('restore site.gz', env)).toMatchObject(
    failed(6, /test_\d+ holds a site.*--replace/),
  );
  expect(await leasehold('restore site.gz --replace', env)).toMatchObject({ code: 0 });
  await expect(client.projects.get(`p${made}`)).rejects.toThrow(/no project/);
  expect(await client.projects.get(`p${seq}`)).toMatchObject({ version: 1 });
});

it('a backup is piped from one database to another', async () => {
  const [from, to] = [await postgres.createDatabase(), await postgres.createDatabase()];
  const TMPDIR = scratchFolder();
  const pipe = 'DATABASE_URL=$FROM "$@" backup - | DATABASE_URL=$TO "$@" restore -';
  const script = `DATABASE_URL=$FROM "$@" restore - <"$FILE" && ${pipe}`;
  const FILE = join(FIXTURES, '0004_session-sources/backup.jsonl.gz');
  const { code, out } = await run(['sh', '-c', script, 'sh', ...LEASEHOLD], {
    env: { FROM: from, TO: to, FILE, TMPDIR },
  });
  expect(out).toMatch(/^Restored .*(: \d+ providers.*)\n[\s\S]*Restored .*\1\n/);
  expect([code, readdirSync(TMPDIR)]).toEqual([0, []]);
});

it('a mistyped folder or a foreign file makes nothing', async () => {
  const { HOME, leasehold } = user();
  writeFileSync(join(HOME, 'hosts.csv'), 'name,cpu\n');
  expect(await leasehold('backup --data-dir typo site.gz')).toMatchObject(failed(4, /no Leasehold database/));
  expect(await leasehold('restore --data-dir typo hosts.csv')).toMatchObject(
    failed(2, /hosts.csv is not a Leasehold/),
  );
  expect(['typo', 'site.gz'].filter((name) => existsSync(join(HOME, name)))).toEqual([]);
});

it('a later schema stops a running server, and keeps another from starting', async () => {
  const env = { DATABASE_URL: await postgres.createDatabase() };
  const { url } = await forThisTest(startServe(env));
  const later = await openDatabase({ url: env.DATABASE_URL, dataDir: '' });
  await migrate(later, [...readMigrations(), { sql: [], hash: '', folderMillis: 1 }]).finally(() =>
    later.close(),
  );

  await expect(createClient({ url, token: ADMIN_TOKEN }).projects.put('a')).rejects.toThrow(
    /upgrade this one/,
  );
  expect((await fetch(`${url}/readyz`)).status).toBe(503);
  expect(await user().leasehold('serve --port 0', env)).toMatchObject(
    failed(1, /migration that this version .* does not know/),
  );
});
