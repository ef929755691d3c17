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
  const work: { who: Person; id: string; lastStep: number }[] = [];
  for (let step = 0; step < STEPS; step++) {
    const [who, project, name, wanted, reservation] = BOOKINGS[step % BOOKINGS.length] as Booking;
    const steps = Math.min(wanted, STEPS - step);
    const { leases, jobs } = cast[who];
    const duration = `${steps * STEP_SECONDS}s`;
    const lease = await leases.create({ name, project, start: 'now', duration, reservations: [reservation] });
    const [own, borrower] = await Promise.all([
      jobs.create({ name: `${name}-run`, project, lease: lease.id, ...reservation }),
      jobs.create({ name: `${name}-eval`, project, count: 1 + (step % 4), resources: { gpu: 2 } }),
    ]);
    // A lease's last step is idle, as many are.
    work.push(
      { who, id: own.id, lastStep: step + Math.max(0, steps - 2) },
      { who, id: borrower.id, lastStep: step },
    );
    await pass(STEP_SECONDS - 1);
    const done = work.filter(({ lastStep }) => lastStep === step);
    await Promise.all(done.map(({ who, id }) => cast[who].jobs.finish(id)));
    await pass(1);
  }
}
