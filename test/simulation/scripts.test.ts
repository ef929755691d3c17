// Cases that random runs meet too rarely. Every judge is asked after each step.
import { expect, it } from 'vitest';
import { createJob } from '../../src/scheduler/commands/jobs.ts';
import { createLease } from '../../src/scheduler/commands/leases/create.ts';
import { editLease } from '../../src/scheduler/commands/leases/edit.ts';
import { putProject } from '../../src/scheduler/commands/people/projects.ts';
import { patchProvider, putProvider } from '../../src/scheduler/commands/providers/commands.ts';
import { reportGrant } from '../../src/scheduler/commands/reports.ts';
import { admin, alice, host, job, lease, person } from '../support/site.ts';
import { memoryBackend } from './backends/memory.ts';
import { addUser } from './commands/people.ts';
import type { World } from './model/world.ts';
import { Simulation } from './simulation.ts';
import { type Request, request } from './step.ts';

/** With this seed, no simulated driver answers by itself. */
const SEED = 3;
const driver = { actor: 'driver:d', user: null, admin: false, projects: {}, driver: 'd' };
const lead = person('carol', 'red', 'lead');

const addHost = (name: string) => request(putProvider, admin, host(name, { driver: 'd' }));
const leaseIn = (world: World) => world.all('leases').at(-1)!;

/** The driver reports that the grants are as they are wanted, but not whether they are in use. */
function reports(world: World) {
  return world
    .all('grants')
    .filter(({ want, state }) => (want === 'present' || want === 'absent') && state !== want)
    .map(({ id, want }) => request(reportGrant, driver, 'd', id, { state: want }));
}

function follow(script: (world: () => World) => Iterable<Request | number>) {
  return new Simulation(SEED, memoryBackend(SEED)).follow(function* (world) {
    yield* [request(putProject, admin, 'red'), addUser(alice), addUser(lead), addHost('h1')];
    yield* script(world);
  });
}

it('a job does not start inside a lease while its host is in its grace', async () => {
  const world = await follow(function* (world) {
    yield request(createLease, alice, lease(0, 600));
    yield* reports(world());
    yield request(patchProvider, driver, 'h1', { status: 'down' });
    yield request(createJob, alice, job({ lease: leaseIn(world()).id }));
  });
  expect(world.all('jobs').map(({ status }) => status)).toEqual(['queued']);
});

it("the receiver of a busy lease waits for its former holder to leave, beside a job that is not the lease's guest", async () => {
  const world = await follow(function* (world) {
    yield request(createJob, alice, job({ resources: { cpu: 6 } }));
    yield request(
      createLease,
      alice,
      lease(0, 600, { lendIdle: true, reservations: [{ resources: { cpu: 2 } }] }),
    );
    yield* reports(world());
    yield request(editLease, lead, leaseIn(world()).id, { user: 'carol' });
  });
  expect(world.all('grants').map(({ want }) => want)).toEqual(['present', 'absent', 'upcoming']);
});

it('a busy lease takes no new guest, even if its last one stays until its end', async () => {
  const world = await follow(function* (world) {
    yield addHost('h2');
    yield request(createLease, alice, lease(0, 30, { lendIdle: true, reservations: [{ count: 2 }] }));
    const grants = world().all('grants');
    for (const { id } of grants)
      yield request(reportGrant, driver, 'd', id, { state: 'present', busy: false });
    yield request(createJob, alice, job({ noticeSeconds: 50 }));
    yield request(reportGrant, driver, 'd', grants[1]!.id, { state: 'present', busy: true });
    yield request(createJob, alice, job());
  });
  expect(world.all('jobs').map(({ status }) => status)).toEqual(['running', 'queued']);
});
