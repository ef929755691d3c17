import { expect, it } from 'vitest';
import { ledgerBackend } from './backends/ledger.ts';
import { Simulation, seeds } from './simulation.ts';

it.each(seeds(1))('the ledger keeps the promises from seed %i', { timeout: 0 }, async (seed) => {
  const { backend } = await ledgerBackend(seed);
  const simulation = new Simulation(seed, backend);
  await simulation.run(120);
  expect([...simulation.seen]).toEqual(
    expect.arrayContaining(['lease.active', 'job.running', 'unavailable']),
  );
});
