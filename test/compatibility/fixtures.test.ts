import { readFileSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll } from 'vitest';
import { embeddedDatabase } from '../../src/runtime/node/database/embedded.ts';
import { startPglite } from '../support/ledger.ts';
import { fixtureContract } from './fixtures.ts';

let pglite: PGlite;

beforeAll(async () => {
  pglite = await startPglite();
});
afterAll(() => pglite.close());

fixtureContract(async (dumpPath) => {
  await pglite.exec('drop schema if exists public, drizzle cascade; create schema public');
  // Those lines are for psql, and the dump leaves its own settings behind.
  if (dumpPath)
    await pglite.exec(`${readFileSync(dumpPath, 'utf8').replace(/^\\(un)?restrict .*/gm, '')}; reset all`);
  return embeddedDatabase(pglite);
});
