import postgres from 'postgres';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import type { Database } from '../../src/ledger/database.ts';
import { activityOf } from '../../src/ledger/postgres/pool.ts';
import { openDatabase } from '../../src/runtime/node/database/open.ts';
import { HOUR, hosts, lease, memoryOf, outcomesOf, project, projectsOf, write } from '../ledger/requests.ts';
import { openTestLedger, START } from '../support/ledger.ts';
import { startPostgres } from '../support/postgres.ts';

let server: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  server = await startPostgres();
});

afterAll(() => server?.stop());

async function connect(url: string) {
  const database = await openDatabase({ url, dataDir: '' });
  onTestFinished(() => database.close());
  return database;
}

const ledgerOn = (database: Database) => openTestLedger({ database, newId: () => crypto.randomUUID() });

/** Two ledgers that share nothing but a new database. */
async function twoLedgers() {
  const url = await server.createDatabase();
  const database = await connect(url);
  await database.migrate();
  const [a, b] = [await ledgerOn(database), await ledgerOn(await connect(url))];
  return { url, database, a: a.ledger, b: b.ledger };
}

describe('two ledgers on one PostgreSQL', () => {
  it('give the last host to exactly one of many who race for it, and agree afterwards', async () => {
    const { a, b, database } = await twoLedgers();
    await write(a, hosts(1));
    for (let round = 1; round <= 20; round++) {
      const booking = lease({ start: START + round * HOUR });
      const outcomes = await outcomesOf([a, b, a, b].map((ledger) => write(ledger, booking)));
      expect(outcomes.sort()).toEqual(['no-capacity', 'no-capacity', 'no-capacity', 'ok']);
    }
    expect(await memoryOf(a)).toEqual(await memoryOf(b));
    expect(await auditTables(database)).toEqual([]);
  });

  it('make one lease of a key that is sent to both at once', async () => {
    const { a, b } = await twoLedgers();
    await write(a, hosts(40));
    for (let round = 0; round < 20; round++) {
      const idempotency = { key: `k${round}`, fingerprint: 'f' };
      const [first, second] = await Promise.all([a, b].map((each) => write(each, lease(), { idempotency })));
      expect(first).toEqual(second);
    }
    expect((await memoryOf(b)).leases.size).toBe(20);
  });

  it.each([
    ['is behind', []],
    ['has reached the same change', ['x']],
    ['has gone further', ['x', 'y']],
  ])('forget what a restore lost, when the restored copy %s', async (_, later) => {
    const { a, b, database } = await twoLedgers();
    const tables = ['head', 'changes', 'projects'];
    await write(a, project('kept'));
    await database.query(tables.map((name) => `create table old_${name} as table ${name}`).join(';'));
    await write(a, project('lost'));
    await database.query(
      tables.map((name) => `truncate ${name}; insert into ${name} table old_${name}`).join(';'),
    );
    for (const name of later) await write(b, project(name));
    await write(a, project('z'));
    expect([await projectsOf(a), await projectsOf(b)]).toEqual(Array(2).fill(['kept', ...later, 'z']));
  });

  it('outlive a crash of PostgreSQL, even one that is set not to wait for its disk', async () => {
    const { url, database } = await twoLedgers();
    await database.query(`alter database ${new URL(url).pathname.slice(1)} set synchronous_commit = off`);
    const { ledger } = await ledgerOn(await connect(url));
    await write(ledger, project('a'));
    await server.crash();
    const outcomes = await outcomesOf([write(ledger, project('b')), projectsOf(ledger)]);
    await server.start();
    expect(outcomes).toEqual(['unavailable', 'unavailable']);
    await write(ledger, project('c'));
    expect(await projectsOf(ledger)).toEqual(['a', 'c']);
  });
});

describe('the probe of a silent call', () => {
  it.each([
    ['sees work behind a pooler that renames every connection', 'pooler', true],
    ["does not take another server's probe for its own work", 'leasehold', false],
  ])('%s', async (_, name, isAtWork) => {
    const url = `${await server.createDatabase()}?application_name=${name}`;
    const [probe, other] = [postgres(url), postgres(url)];
    onTestFinished(
      async () => void (await Promise.all([probe, other].map((each) => each.end({ timeout: 0 })))),
    );
    other.unsafe('select pg_sleep(60)').catch(() => {});
    const sleepers = `select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()`;
    await expect.poll(() => probe.unsafe(sleepers), { timeout: 10_000 }).toHaveLength(1);
    expect(await activityOf(probe, 'leasehold 1234')).toMatchObject({ isAtWork });
  });
});

describe('opening PostgreSQL', () => {
  it('migrates once when several processes start together', async () => {
    const url = await server.createDatabase();
    const databases = await Promise.all([1, 2, 3, 4].map(() => connect(url)));
    const counts = await Promise.all(databases.map((database) => database.migrate()));
    expect(counts.filter((count) => count > 0)).toHaveLength(1);
  });

  it.each([
    ['postgres://postgres:secret@127.0.0.1:PORT/missing', /"missing" does not exist/],
    ['mysql://postgres:secret@127.0.0.1:PORT/postgres', /should look like postgres:/],
  ])('says what is wrong with %s, without its password', async (url, cause) => {
    const error = await connect(url.replace('PORT', `${server.port}`)).catch((error) => error);
    expect(error.message).toMatch(cause);
    expect(error.message).not.toContain('secret');
  });
});
