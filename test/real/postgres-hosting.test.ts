// PostgreSQL as people are given it: behind a pooler, with TLS, with few rights, and with a data API.

import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import postgres from 'postgres';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import { migrate } from '../../src/ledger/migrate.ts';
import { readDatabaseUrl } from '../../src/ledger/postgres/url.ts';
import { openDatabase, readMigrations } from '../../src/runtime/node/database/open.ts';
import { backUp, restore } from '../backup/support.ts';
import { outcomesOf, project, projectsOf, write } from '../ledger/requests.ts';
import { openTestLedger } from '../support/ledger.ts';
import { freePort } from '../support/ports.ts';
import { startPostgres } from '../support/postgres.ts';
import { scratchFolder } from '../support/scratch.ts';

let server: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  server = await startPostgres();
});

afterAll(() => server?.stop());

async function open(url: string) {
  const database = await openDatabase({ url, dataDir: '' });
  onTestFinished(() => database.close());
  return database;
}

const as = (role: string, url: string) => url.replace('postgres@', `${role}@`);

async function siteAt(url: string) {
  const database = await open(url);
  await database.migrate();
  const { ledger } = await openTestLedger({ database, newId: () => crypto.randomUUID() });
  return { database, ledger };
}

test('PgBouncer in transaction mode needs no option', async () => {
  const [url, port, folder] = [await server.createDatabase(), await freePort(), scratchFolder()];
  chmodSync(folder, 0o755);
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    `[databases]\n* = host=127.0.0.1 port=${server.port} user=postgres
[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any
pool_mode = transaction\ndefault_pool_size = 4\nmin_pool_size = 4\nserver_round_robin = 1\n`,
  );
  const user = process.getuid?.() === 0 ? ['-u', 'postgres'] : [];
  const pooler = spawn('/usr/sbin/pgbouncer', [...user, join(folder, 'pgbouncer.ini')], { stdio: 'ignore' });
  onTestFinished(() => void pooler.kill('SIGKILL'));
  const pooled = url.replace(`:${server.port}`, `:${port}`);
  await expect.poll(() => outcomesOf([open(pooled)]), { timeout: 20_000 }).toEqual(['ok']);

  const sites = [await siteAt(pooled), await siteAt(pooled)];
  for (let round = 0; round < 20; round++) {
    const writes = sites.map(({ ledger }, index) => write(ledger, project(`p${round}-${index}`)));
    expect(await outcomesOf(writes)).toEqual(['ok', 'ok']);
  }
  const [{ ledger, database }] = sites;
  expect(await projectsOf(ledger)).toHaveLength(40);
  await ledger.requireReady();
  await restore(database, await backUp(database));
  expect(await auditTables(database)).toEqual([]);
});

test('statements are still prepared where there is no pooler', async () => {
  const database = await open(await server.createDatabase());
  const prepared = await database.transaction('write', (session) =>
    session.query('select from pg_prepared_statements'),
  );
  expect(prepared).not.toEqual([]);
});

test("libpq's options are taken, or refused by name", async () => {
  const url = await server.createDatabase();
  const harmless =
    'gssencmode=disable&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&sslcompression=0&client_encoding=auto&fallback_application_name=x&load_balance_hosts=random&connect_timeout=10&sslsni=1&ssl_min_protocol_version=TLSv1.2&channel_binding=prefer&tcp_user_timeout=9000&pgbouncer=true';
  const elsewhere = url.replace('127.0.0.1', 'localhost');
  const addressed = readDatabaseUrl(`${elsewhere}?hostaddr=127.0.0.1`).url;
  expect(postgres(addressed).options).toMatchObject({ host: ['127.0.0.1'], port: [server.port] });
  const database = await open(`${elsewhere}?${harmless}&hostaddr=127.0.0.1&options=-c%20work_mem%3D7MB`);
  expect(await database.query('show work_mem')).toEqual([{ work_mem: '7MB' }]);
  for (const option of ['gssencmode=require', 'sslcrl=/crl.pem', 'service=lab', 'sslmode=requir', 'nosuch=1'])
    await expect(open(`${url}?${option}`)).rejects.toThrow(option.split('=')[0]);
});

test('a role with only its own schema migrates, serves, backs up and restores, beside another site', async () => {
  const url = await server.createDatabase();
  const other = await siteAt(url);
  await write(other.ledger, project('theirs'));
  await other.database.query('create role tenant login');
  await expect(open(as('tenant', await server.createDatabase())).then((it) => it.migrate())).rejects.toThrow(
    'create schema authorization',
  );
  await other.database.query('create schema authorization tenant');

  const { database, ledger } = await siteAt(as('tenant', url));
  await write(ledger, project('ours'));
  expect(await database.migrate()).toBe(0);
  await restore(database, await backUp(database));
  expect(await auditTables(database)).toEqual([]);
  expect([await projectsOf(ledger), await projectsOf(other.ledger)]).toEqual([['ours'], ['theirs']]);
});

test("a data API's roles can reach no table, now, after a later migration or after a restore", async () => {
  const url = await server.createDatabase();
  const database = await open(url);
  for (const role of ['anon', 'authenticated', 'reporter']) {
    await database.query(`create role ${role} login`);
    await database.query(`alter default privileges grant all on tables to ${role}`);
    await database.query(`alter default privileges grant usage on schemas to ${role}`);
  }
  await database.query('create table own (id integer)');
  const exposed = () =>
    database.query(`select distinct relname::text from pg_class, unnest(array['anon', 'authenticated']) as role
      where relnamespace::regnamespace::text in ('public', 'drizzle') and relkind in ('r', 'v')
        and has_table_privilege(role, oid, 'select, insert, update, delete, truncate')`);
  const { ledger } = await siteAt(url);
  await write(ledger, project('a'));
  expect(await exposed()).toEqual([{ relname: 'own' }]);

  // This is how an earlier version left a site.
  await database.query('grant all on all tables in schema public to anon, public');
  expect(await database.migrate()).toBe(0);
  expect(await exposed()).toEqual([{ relname: 'own' }]);

  const lines = await backUp(await open(as('reporter', url)));
  const later = { sql: ['CREATE TABLE "later" (id integer)'], hash: 'later', folderMillis: 1 };
  const known = [...readMigrations(), later];
  await migrate(database, known);
  expect(await exposed()).toEqual([{ relname: 'own' }]);
  await restore(database, lines, { known });
  expect(await exposed()).toEqual([{ relname: 'own' }]);
  expect(await database.query('select name from projects')).toEqual([{ name: 'a' }]);
});

test('a role that may read only tables makes a backup whose audit goes on after a restore', async () => {
  const url = await server.createDatabase();
  const database = await open(url);
  await database.query('create role archivist login');
  await database.query('alter default privileges grant select on tables to archivist');
  await database.query('alter default privileges grant usage on schemas to archivist');
  await database.migrate();
  const addRow = () =>
    database.query(`insert into audit (seq, time, actor, kind, key) values (1, now(), 'admin', 'project', 'a')
      returning position::int`);
  await addRow();
  await addRow();

  await restore(database, await backUp(await open(as('archivist', url))));
  expect(await addRow()).toEqual([{ position: 3 }]);
});

test('TLS is used where it is offered, and only the URL can insist on it or turn it off', async () => {
  const url = await server.createDatabase();
  const admin = await open(url);
  const usesTls = async (query = '') => {
    const database = await openDatabase({ url: url + query, dataDir: '' });
    const asked = database.query<{ ssl: boolean }>(
      'select ssl from pg_stat_ssl where pid = pg_backend_pid()',
    );
    return (await asked.finally(() => database.close()))[0]!.ssl;
  };
  const outcome = (query?: string) => usesTls(query).catch(({ message }) => message);
  expect(await outcome()).toBe(false);
  expect(await outcome('?sslmode=require')).toMatch(/does not support SSL/);

  const [{ data_directory: data }] = await admin.query<{ data_directory: string }>('show data_directory');
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=db -keyout server.key -out server.crt';
  execFileSync('openssl', request.split(' '), { cwd: data, stdio: 'ignore' });
  execFileSync('chown', ['--reference=.', 'server.key'], { cwd: data });
  await admin.query('alter system set ssl = on');
  const allow = async (kind: string) => {
    writeFileSync(join(data, 'pg_hba.conf'), `${kind} all all 127.0.0.1/32 trust\n`);
    await admin.query('select pg_reload_conf()');
  };
  await allow('host');
  await expect.poll(outcome).toBe(true);
  expect([await outcome('?sslmode=disable'), await outcome('?sslmode=allow')]).toEqual([false, false]);
  expect(await outcome('?sslmode=verify-full')).toMatch(/self.signed/);
  await allow('hostssl');
  await expect.poll(() => outcome('?sslmode=allow')).toBe(true);
  expect(await outcome()).toBe(true);
  await allow('hostnossl');
  await expect.poll(outcome).toBe(false);
});
