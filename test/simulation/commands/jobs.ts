import type { Job } from '../../../src/model/job.ts';
import type { Lease } from '../../../src/model/lease.ts';
import {
  createJob,
  deleteJob,
  finishJob,
  releaseJob,
  renewJob,
} from '../../../src/scheduler/commands/jobs.ts';
import { allocationsOf, jobsOn } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, type Request, request } from '../step.ts';
import { anyone, demand, LONGEST_SAFE_SECONDS, seconds, target } from './cast.ts';

const MOST_JOBS = 14;

function submit(random: Random, world: World) {
  if (world.all('jobs').length >= MOST_JOBS) return undefined;
  return request(createJob, anyone(random, world), {
    demand: demand(random),
    noticeSeconds: seconds(random, 0, LONGEST_SAFE_SECONDS),
    minRunSeconds: random.maybe(0.4, seconds(random, 0, LONGEST_SAFE_SECONDS)),
    durationSeconds: random.maybe(0.6, seconds(random, 1, 300)),
    onReclaim: random.pick(['shelve', 'shelve', 'requeue', 'stop']),
    priority: random.maybe(0.3, random.int(-2, 1)),
    renewWithinSeconds: random.maybe(0.15, seconds(random, 10, 200)),
  });
}

/** Someone asks for just what another job waits for, so that the two compete. */
function submitAlike(random: Random, world: World) {
  const model = random.pick(
    world.all('jobs').filter(({ lease, reclaims }) => lease === null && reclaims === 0),
  );
  if (!model || model.priority > 0 || world.all('jobs').length >= MOST_JOBS + 4) return undefined;
  const { demand, noticeSeconds, minRunSeconds, durationSeconds, onReclaim, priority } = model;
  const input = { demand, noticeSeconds, minRunSeconds, durationSeconds, onReclaim, priority };
  return request(createJob, anyone(random, world), input);
}

function onJob(
  weight: number,
  command: Request['command'],
  suits: (job: Job) => unknown,
  ...args
): Generator {
  return {
    weight,
    make(random, world) {
      const { caller, holding } = target(random, world, world.all('jobs').filter(suits)) ?? {};
      return holding && request(command, caller!, holding.id, ...args);
    },
  };
}

function submitInside(random: Random, world: World) {
  const started = world.all('leases').filter(({ activeSince }) => activeSince !== null || random.chance(0.1));
  const caller = anyone(random, world);
  const open = started.filter(({ project }) => caller.admin || project in caller.projects);
  const hasGuests = (lease: Lease) =>
    lease.lendIdle &&
    allocationsOf(lease).some(({ provider }) => jobsOn(world, world.find('providers', provider)!).length > 0);
  const holding = random.maybe(0.7, random.pick(open.filter(hasGuests))) ?? random.pick(open);
  const [input] = (holding && submit(random, world)?.args) ?? [];
  if (!input) return undefined;
  const { resources = { cpu: 2000 } } = random.pick(holding!.reservations);
  const halves = Object.entries(resources).map(([name, amount]) => [name, Math.min(amount / 2, 1000)]);
  const demand = {
    count: random.pick([1, 1, 2]),
    ...random.maybe(0.6, { resources: Object.fromEntries(halves) }),
  };
  return request(createJob, caller, { ...input, lease: holding!.id, ...random.maybe(0.8, { demand }) });
}

export const jobCommands: Generator[] = [
  { weight: 10, make: submitInside },
  { weight: 18, make: submit },
  { weight: 6, make: submitAlike },
  onJob(3, releaseJob, ({ status }) => status === 'reclaiming', 'step-7'),
  onJob(3, finishJob, Boolean),
  onJob(2, renewJob, ({ renewBy }) => renewBy),
  onJob(3, deleteJob, Boolean),
];
