import { expect, it } from 'vitest';
import { memoryBackend } from './backends/memory.ts';
import { Simulation, seeds } from './simulation.ts';

/** Runs that met none of these would pass while proving little. */
const WORTH_MEETING = [
  'lease.starting',
  'lease.active',
  'lease.moved',
  'lease.degraded',
  'lease.ending',
  'job.shelved',
  'grant.updated',
  'waitlist.booked',
  'waitlist.lapsed',
  'no-capacity',
  'limit-exceeded',
  'unavailable',
];

it('the scheduler keeps its promises, with drivers and without', { timeout: 0 }, async () => {
  const seen: string[] = [];
  for (const seed of seeds(3)) {
    const simulation = new Simulation(seed, memoryBackend(seed));
    await simulation.run(500);
    seen.push(...simulation.seen);
  }
  const isReplay = process.env.SIMULATION_SEED !== undefined;
  expect(isReplay ? [] : WORTH_MEETING.filter((each) => !seen.includes(each))).toEqual([]);
});
