import { createLease } from '../src/scheduler/commands/leases/create.ts';
import { putProject } from '../src/scheduler/commands/people/projects.ts';
import { decide } from '../src/scheduler/engine.ts';
import { Random } from '../test/simulation/random.ts';
import { admin, alice, amounts, bob, DAY, HOUR, hosts, lease, Site } from '../test/support/site.ts';
import { type Benchmark, interleave, timed } from './support/benchmark.ts';

const LEASES = 100_000;
const ROUNDS = 7;
const CALLS = 2000;

/** The full project holds about 3,300 GPUs at a time, and about 2.4 million GPU-hours in 30 days. */
const LIMITS = [
  {
    maxDurationSeconds: 7 * DAY,
    concurrent: amounts({ hosts: 600, gpu: 4800 }),
    budget: { perSeconds: 30 * DAY, hours: amounts({ gpu: 3_000_000 }) },
  },
];

export const limits: Benchmark = async () => {
  const random = new Random(1);
  const site = new Site(hosts(2000, { resources: { cpu: 64, memory: '512Gi', gpu: 8 } }));
  const someLease = () => {
    const start = random.int(DAY, 366 * DAY);
    return lease(start, start + random.int(1, 72) * HOUR);
  };
  for (const project of ['red', 'blue']) site.call(putProject, admin, project, { limits: LIMITS });
  for (let count = 0; count < LEASES; count++) site.book(someLease(), alice);
  const microsecondsFor = (caller: typeof alice) => async () => {
    const bookAndUndo = () => {
      const draft = site.draft();
      decide(draft, () => createLease(draft, caller, someLease()));
      draft.rollBack();
    };
    return 1000 * (await timed(bookAndUndo, CALLS));
  };
  const rounds = await interleave(ROUNDS, microsecondsFor(alice), microsecondsFor(bob));
  return [
    { work: 'one booking under limits, for a project with 100,000 leases', unit: 'µs', limit: 2, ...rounds },
  ];
};
