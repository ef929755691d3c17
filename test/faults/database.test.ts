import { expect, onTestFinished, test } from 'vitest';
import { connectPostgres } from '../../src/ledger/postgres/connect.ts';
import { openDatabase } from '../../src/runtime/node/database/open.ts';
import { outcomesOf, project, projectsOf, write } from '../ledger/requests.ts';
import { openTestLedger } from '../support/ledger.ts';
import { cuttingProxy } from './cutting-proxy.ts';
import { startPair } from './pair.ts';

function connect(url: string, timeouts?) {
  const database = connectPostgres(url, timeouts);
  onTestFinished(() => database.close());
  return database;
}

async function ledgerOn(database) {
  return openTestLedger({ database, newId: () => crypto.randomUUID() });
}

async function migratedPair() {
  const pair = await startPair();
  const url = pair.urlVia([pair.standby.port, pair.primary.port]);
  const database = await openDatabase({ url, dataDir: '' });
  await database.migrate().finally(() => database.close());
  return { pair, url };
}

test('a host that is a standby, read-only or replaced is not taken for the primary', async () => {
  const { primary, standby, urlVia, ask } = await startPair();
  const portOf = async (...servers) => {
    const database = connect(urlVia(servers.map(({ port }) => port)));
    return (await database.query<{ port: number }>('select inet_server_port() as port'))[0]!.port;
  };
  expect(await portOf(standby, primary)).toBe(primary.port);
  await expect(portOf(standby)).rejects.toThrow('it is a standby');
  const thaw = standby.freeze();
  expect(await portOf(standby, primary).finally(thaw)).toBe(primary.port);
  await ask('alter system set default_transaction_read_only = on');
  await ask('select pg_reload_conf()');
  await expect.poll(() => portOf(primary).catch(({ message }) => message)).toBe('it is read-only');
  await ask('alter system reset default_transaction_read_only');
  await ask('select pg_reload_conf()');
  await expect.poll(() => portOf(primary)).toBe(primary.port);
  await standby.promote();
  await expect.poll(() => portOf(primary, standby)).toBe(standby.port);
});

test('long work is waited for, and a connection that has fallen silent is not', async () => {
  const pair = await startPair();
  const proxy = await cuttingProxy(pair.primary.port);
  const [working, cutOff] = [pair.primary, proxy].map(({ port }) => connect(pair.urlVia([port])));
  await cutOff!.query('select');
  proxy.blackHole();
  const calls = await Promise.allSettled([
    working!.query('select pg_sleep(6)'),
    working!.transaction('snapshot', (session) => session.query('select pg_sleep(6)')),
    cutOff!.query('select'),
  ]);
  expect(calls).toMatchObject([
    { status: 'fulfilled' },
    { status: 'fulfilled' },
    { reason: { message: 'it fell silent' } },
  ]);
  await expect.poll(() => cutOff!.query('select')).toHaveLength(1);
});

test('a commit that the standby has not confirmed is not acknowledged, repeated or shown', async () => {
  const { pair, url } = await migratedPair();
  const { ledger, logger } = await ledgerOn(connect(url));
  const send = () => write(ledger, project('a'), { idempotency: { key: 'k', fingerprint: 'f' } });
  const cancelling = async (call) => {
    const outcomes = outcomesOf([call]);
    await expect.poll(pair.cancelCommits).toHaveLength(1);
    return (await outcomes)[0];
  };
  await pair.standby.crash();
  expect(await cancelling(send())).toBe('unavailable');
  expect(await pair.ask('select name from projects')).toEqual([{ name: 'a' }]);
  expect(await cancelling(send())).toBe('unavailable');
  expect(await cancelling(projectsOf(ledger))).toBe('unavailable');
  expect(await outcomesOf([send()])).toEqual(['unavailable']);
  expect(logger.entries.at(-1)?.fields?.error).toBe('its standby does not confirm commits');

  await pair.standby.start();
  await expect.poll(() => outcomesOf([send()])).toEqual(['ok']);
  expect(await projectsOf(ledger)).toEqual(['a']);
});

test('a server is not ready while its standby is lost or frozen, whatever its role may see', async () => {
  const { pair, url } = await migratedPair();
  await pair.ask('create role plain login in role pg_read_all_data, pg_write_all_data');
  const { ledger } = await ledgerOn(connect(url.replace('postgres@', 'plain@')));
  const readiness = () =>
    ledger.requireReady().then(
      () => 'ready',
      ({ message }) => message,
    );
  expect(await readiness()).toBe('ready');
  await pair.standby.crash();
  await expect.poll(readiness).toContain('synchronous standby');
  expect(await projectsOf(ledger)).toEqual([]);
  await pair.standby.start();
  await expect.poll(readiness).toBe('ready');

  const thaw = pair.standby.freeze();
  try {
    expect(await outcomesOf([write(ledger, project('a'))])).toEqual(['unavailable']);
    await expect.poll(readiness).toContain('synchronous standby');
  } finally {
    thaw();
  }
  await expect.poll(readiness).toBe('ready');
});

test('a process that freezes in the middle of a statement loses the lock too', async () => {
  const { pair, url } = await migratedPair();
  const proxy = await cuttingProxy(pair.primary.port);
  const stalled = proxy.stallAfter('half sent');
  const frozen = connect(pair.urlVia([proxy.port])).transaction('write', async (session) => {
    await session.query('select from head for update');
    // postgres.js asks for the types of a new statement's parameters before it sends the rest.
    await session.query(`select $1 as "half sent"`, ['text']);
  });
  const ended = outcomesOf([frozen]);
  await stalled;
  expect(await pair.ask(`select state from pg_stat_activity where backend_xid is not null`)).toEqual([
    { state: 'active' },
  ]);
  const { ledger } = await ledgerOn(connect(url, { lockSeconds: 0.1, idleSeconds: 1, statementSeconds: 60 }));
  await expect.poll(() => outcomesOf([write(ledger, project('a'))])).toEqual(['ok']);
  expect(await ended).toEqual(['error']);
});

test('a transaction fails with its first error, and not with that of a statement sent behind it', async () => {
  const { primary, urlVia } = await startPair();
  const failing = connect(urlVia([primary.port])).transaction('write', (session) => {
    session.query('select 1 / 0').catch(() => {});
    return session.query('select 1');
  });
  await expect(failing).rejects.toThrow('division by zero');
});
