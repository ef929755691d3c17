import { expect, it } from 'vitest';
import { memoryBackend } from './backends/memory.ts';
import { Simulation, seeds } from './simulation.ts';

it.each(seeds(3))('the scheduler keeps its promises from seed %i', { timeout: 0 }, async (seed) => {
  const simulation = new Simulation(seed, memoryBackend(seed));
  await simulation.run(700);
  // A run that met none of these would pass while proving little.
  expect([...simulation.seen]).toEqual(
    expect.arrayContaining([
      'lease.starting',
      'lease.active',
      'lease.moved',
      'lease.degraded',
      'job.shelved',
      'no-capacity',
      'unavailable',
    ]),
  );
});
