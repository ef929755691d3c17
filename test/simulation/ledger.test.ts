import { expect, it } from 'vitest';
import { auditTables } from '../../src/ledger/audit/audit.ts';
import { ledgerBackend } from './backends/ledger.ts';
import { Simulation, seeds } from './simulation.ts';

it.each(seeds(1))('the ledger keeps the promises from seed %i', { timeout: 0 }, async (seed) => {
  const { backend, database, logger } = await ledgerBackend(seed);
  const simulation = new Simulation(seed, backend);
  await simulation.run(120);
  expect(await auditTables(database)).toEqual([]);
  const errors = logger.entries.filter(({ level }) => level === 'error');
  expect(errors.filter(({ fields }) => !`${fields?.error}`.includes('The connection broke'))).toEqual([]);
  expect([...simulation.seen]).toEqual(
    expect.arrayContaining(['lease.active', 'job.running', 'unavailable']),
  );
});
