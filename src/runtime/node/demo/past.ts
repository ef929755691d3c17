import type { LeaseRequest } from '../../../client/index.ts';
import type { Cast, Person } from './lab.ts';

const STEP_SECONDS = 12 * 3600;
const STEPS = 20;

/** How long before the first start the demo's history begins. */
export const PAST_SECONDS = STEPS * STEP_SECONDS;

type Booking = readonly [
  who: Person,
  project: string,
  name: string,
  steps: number,
  reservation: LeaseRequest['reservations'][number],
];

/** One is booked at each step, in turn. */
const BOOKINGS: readonly Booking[] = [
  ['demo', 'vision', 'baseline', 3, { where: 'model=A100' }],
  ['linguist', 'speech', 'alignment', 4, { count: 2, where: 'model=L40S' }],
  ['physicist', 'physics', 'plasma', 5, { count: 4, where: '!gpu' }],
  ['postdoc', 'vision', 'segmenter', 2, { count: 2, where: 'model=A100' }],
  ['student', 'speech', 'vocoder', 3, { where: 'model=H100' }],
  ['physicist', 'physics', 'n-body', 2, { where: 'model=A100' }],
];

/** Gives usage, budgets and finished leases something to show. `pass` moves the clock, and does what fell due. */
export async function livePast(cast: Cast, pass: (seconds: number) => Promise<void>): Promise<void> {
  for (let step = 0; step < STEPS; step++) {
    const [who, project, name, steps, reservation] = BOOKINGS[step % BOOKINGS.length] as Booking;
    const duration = `${Math.min(steps, STEPS - step) * STEP_SECONDS}s`;
    const { id } = await cast[who].leases.create({
      name,
      project,
      start: 'now',
      duration,
      reservations: [reservation],
    });
    // Every other job is the holder's own work, and the rest borrow what nobody has booked.
    const work =
      step % 2 === 0 ? { lease: id, ...reservation } : { count: 2 + (step % 5), resources: { gpu: 2 } };
    const job = await cast[who].jobs.create({ name: `${name}-run-${step + 1}`, project, ...work });
    await pass(STEP_SECONDS - 60);
    await (job.status === 'running' ? cast[who].jobs.finish(job.id) : cast[who].jobs.delete(job.id));
    await pass(60);
  }
}
