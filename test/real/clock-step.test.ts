import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { startPostgres } from '../support/postgres.ts';
import { ADMIN_TOKEN, startServe } from '../support/processes.ts';

test("a server on PostgreSQL rides out a step of the database's clock", async () => {
  const database = await startPostgres();
  onTestFinished(() => database.stop());
  const url = await database.createDatabase();
  const sql = postgres(url, { max: 1 });
  onTestFinished(() => sql.end());
  // With `public` first in the search path, this function stands in for the clock of this one database.
  const shiftClock = (by: string) =>
    sql.unsafe(`create or replace function public.clock_timestamp() returns timestamptz
      language sql as $$ select pg_catalog.clock_timestamp() + interval '${by}' $$`);
  await shiftClock('0');
  const server = await startServe({ DATABASE_URL: `${url}?search_path=public,pg_catalog` });
  onTestFinished(async () => void (await server.stop()));
  const admin = createClient({ url: server.url, token: ADMIN_TOKEN });
  const readiness = async () => (await fetch(`${server.url}/readyz`)).json();
  await admin.providers.put('h1', { resources: { cpu: 1 } });
  const { id } = await admin.leases.create({ start: 'now', duration: '8h', reservations: [{}] });

  await shiftClock('1 day');
  expect(await readiness()).toMatchObject({ status: 503, detail: expect.stringContaining('1d ahead') });
  await shiftClock('0');
  expect(await readiness()).toEqual({ status: 'ready' });
  expect((await admin.leases.get(id)).status).toBe('active');
});
