import { afterAll, beforeAll } from 'vitest';
import { type OpenDatabase, openDatabase } from '../../src/runtime/node/database/open.ts';
import { ledgerContract } from '../ledger/contract/index.ts';
import { emptyTables } from '../support/ledger.ts';
import { startPostgres } from '../support/postgres.ts';

let server: Awaited<ReturnType<typeof startPostgres>>;
let database: OpenDatabase;

beforeAll(async () => {
  server = await startPostgres();
  database = await openDatabase({ url: await server.createDatabase(), dataDir: '' });
  await database.migrate();
});

afterAll(async () => {
  await database?.close();
  await server?.stop();
});

ledgerContract(async () => {
  await emptyTables(database);
  return database;
});
