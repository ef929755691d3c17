// The demo's sample leases and jobs: the coming days, a short live scenario, and ten days of history.

import type { Client } from '../../../client/client.ts';
import { collect, type JobRequest, type LeaseRequest } from '../../../client/index.ts';
import { UNFINISHED_JOB_STATUSES } from '../../../model/job.ts';
import { UNFINISHED_LEASE_STATUSES } from '../../../model/lease-status.ts';
import { HOUR } from '../../../model/time/durations.ts';
import { formatInstant } from '../../../model/time/instants.ts';
import type { Clients, Person } from './lab.ts';

const PRETRAIN_STARTS_IN_SECONDS = 15;
const MAINTENANCE = { name: 'Firmware update', where: 'rack=r2', duration: '12h' };

/** Marks what the demo made, so that its next start can tell it from what a person booked. */
const labels = { demo: 'sample' };

type Booking = readonly [
  who: Person,
  project: string,
  name: string,
  inHours: number,
  hours: number,
  ...LeaseRequest['reservations'],
];

/** The A100s are all taken at first, so that asking for some shows offers at work. */
const BOOKINGS: readonly Booking[] = [
  ['demo', 'vision', 'detector', 0, 30, { where: 'model=A100' }, { resources: { storage: '20Ti' } }],
  ['linguist', 'speech', 'asr-large', 0, 48, { count: 2, where: 'model=A100' }],
  ['postdoc', 'vision', 'depth', 0, 20, { where: 'model=A100' }],
  ['student', 'speech', 'notebook', 0, 8, { resources: { gpu: 1 }, proportional: true, where: 'model=L40S' }],
  ['physicist', 'physics', 'turbulence', 0, 72, { count: 2, where: '!gpu' }],
  ['demo', 'vision', 'finetune', 54, 48, { count: 2, where: 'model=A100' }],
  [
    'physicist',
    'physics',
    'lattice',
    48,
    72,
    { count: 6, resources: { cpu: 64, memory: '128Gi' }, where: '!gpu' },
  ],
  ['linguist', 'speech', 'translation', 60, 72, { where: 'model=H100' }],
  ['physicist', 'physics', 'dark-matter', 110, 36, { count: 4, where: 'model=A100' }],
  ['postdoc', 'vision', 'paper-deadline', 168, 96, { count: 2, where: 'model=H100' }],
];

const JOBS: readonly (readonly [who: Person, job: JobRequest])[] = [
  ['demo', { name: 'render', project: 'vision', count: 3, resources: { cpu: 32 }, where: '!gpu' }],
  [
    'student',
    { name: 'transcribe', project: 'speech', count: 2, resources: { gpu: 2 }, where: 'model=L40S' },
  ],
  ['demo', { name: 'ablation', project: 'vision', where: 'model=A100', duration: '4h' }],
];

/** Releases what an earlier start left. */
export async function resetSample(admin: Client): Promise<void> {
  const where = `demo=${labels.demo}`;
  const jobs = await collect(admin.jobs.all({ where, status: UNFINISHED_JOB_STATUSES }));
  const leases = await collect(admin.leases.all({ where, status: UNFINISHED_LEASE_STATUSES }));
  const maintenance = (await collect(admin.maintenance.all())).filter(
    ({ name }) => name === MAINTENANCE.name,
  );
  await Promise.all(jobs.map(({ id }) => admin.jobs.delete(id)));
  await Promise.all(leases.map(({ id }) => admin.leases.delete(id)));
  await Promise.all(maintenance.map(({ id }) => admin.maintenance.delete(id)));
}

/** Fills the coming days' calendar. */
export async function bookSample(clients: Clients, now: number): Promise<void> {
  const at = (hours: number): string =>
    hours === 0 ? 'now' : formatInstant((Math.ceil(now / HOUR) + hours) * HOUR);
  await clients.demo.maintenance.create({ ...MAINTENANCE, start: at(84) });
  for (const [who, project, name, inHours, hours, ...reservations] of BOOKINGS)
    await clients[who].leases.create({
      name,
      project,
      labels,
      start: at(inHours),
      end: at(inHours + hours),
      reservations,
    });
  await clients.demo.series.create({
    name: 'tutorial',
    project: 'vision',
    labels,
    start: at(26),
    duration: '4h',
    repeat: 'FREQ=WEEKLY;COUNT=4',
    reservations: [{ count: 8, resources: { gpu: 1 }, proportional: true, where: 'model=L40S' }],
  });
  for (const [who, job] of JOBS) await clients[who].jobs.create({ ...job, labels });
}

/**
 * Starts the live scenario, in which the lease `pretrain` is about to need the hosts that the job `sweep`
 * borrows.
 */
export async function startScenario(visitor: Client, now: number): Promise<void> {
  const hosts = { count: 2, where: 'model=H100' };
  const start = formatInstant(now + PRETRAIN_STARTS_IN_SECONDS);
  await visitor.leases.create({
    name: 'pretrain',
    project: 'vision',
    labels,
    start,
    duration: '15s',
    reservations: [hosts],
  });
  await visitor.jobs.create({ name: 'sweep', project: 'physics', labels, notice: '5s', ...hosts });
}

const STEP_SECONDS = 12 * 3600;
const STEPS = 20;

/** How long before the first start the demo's history begins. */
export const PAST_SECONDS = STEPS * STEP_SECONDS;

type PastBooking = readonly [
  who: Person,
  project: string,
  name: string,
  steps: number,
  reservation: LeaseRequest['reservations'][number],
];

/** Each step of the history books the next of these. */
const PAST_BOOKINGS: readonly PastBooking[] = [
  ['demo', 'vision', 'baseline', 3, { where: 'model=A100' }],
  ['linguist', 'speech', 'alignment', 4, { count: 2, where: 'model=L40S' }],
  ['physicist', 'physics', 'plasma', 5, { count: 4, where: '!gpu' }],
  ['postdoc', 'vision', 'segmenter', 2, { count: 2, where: 'model=A100' }],
  ['student', 'speech', 'vocoder', 3, { where: 'model=H100' }],
  ['physicist', 'physics', 'n-body', 2, { where: 'model=A100' }],
];

/**
 * Books and finishes work in the past, so that usage, budgets and finished leases have something to show.
 * `advanceClock` also runs the work that falls due.
 */
export async function simulateHistory(
  clients: Clients,
  advanceClock: (seconds: number) => Promise<void>,
): Promise<void> {
  const work: { who: Person; id: string; lastStep: number }[] = [];
  for (let step = 0; step < STEPS; step++) {
    const [who, project, name, wanted, reservation] = PAST_BOOKINGS[
      step % PAST_BOOKINGS.length
    ] as PastBooking;
    const steps = Math.min(wanted, STEPS - step);
    const { leases, jobs } = clients[who];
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
    await advanceClock(STEP_SECONDS - 1);
    const done = work.filter(({ lastStep }) => lastStep === step);
    await Promise.all(done.map(({ who, id }) => clients[who].jobs.finish(id)));
    await advanceClock(1);
  }
}
