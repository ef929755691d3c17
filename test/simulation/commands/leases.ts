import type { Lease } from '../../../src/model/lease.ts';
import { createLease } from '../../../src/scheduler/commands/leases/create.ts';
import { editLease, replaceProvider } from '../../../src/scheduler/commands/leases/edit.ts';
import { confirmLease, deleteLease, renewLease } from '../../../src/scheduler/commands/leases/lifecycle.ts';
import { allocationsOf, bookedOn } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, type Request, request } from '../step.ts';
import { anyone, seconds, slice, target } from './cast.ts';
import { droppedTerm, reservation, reservations, term } from './terms.ts';

/** An instant at which something booked becomes free, where a fault of one second would show. */
function justFreed(random: Random, world: World): number | undefined {
  const ends = world.all('providers').flatMap((provider) => bookedOn(world, provider).map(({ end }) => end));
  return random.pick(ends.filter((end) => world.now <= end && end < world.now + 600));
}

export function booking(random: Random, world: World) {
  const start =
    random.maybe(0.25, justFreed(random, world)) ??
    world.now + seconds(random, 0, random.pick([0, 60, 200, 600]));
  const renewWithinSeconds = random.maybe(0.15, seconds(random, 10, 150));
  return {
    start,
    end: renewWithinSeconds && random.chance(0.4) ? null : start + seconds(random, 1, 250),
    reservations: reservations(random),
    renewWithinSeconds,
    holdForSeconds: random.maybe(0.2, seconds(random, 10, 150)),
    warnBeforeSeconds: random.maybe(0.4, seconds(random, 0, 60)),
    lendIdle: random.chance(0.3),
    releaseIfIdleSeconds: random.maybe(0.15, seconds(random, 1, 100)),
  };
}

/** A command on one of the leases that `suits`, with the arguments that follow its id. */
function onLease(
  weight: number,
  command: Request['command'],
  suits: (lease: Lease) => unknown,
  args: (random: Random, lease: Lease, now: number) => unknown[] = () => [],
): Generator {
  return {
    weight,
    make(random, world) {
      const { caller, holding } = target(random, world, world.all('leases').filter(suits)) ?? {};
      return holding && request(command, caller!, holding.id, ...args(random, holding, world.now));
    },
  };
}

function editing(weight: number, patch: (random: Random, lease: Lease, now: number) => object) {
  return onLease(weight, editLease, Boolean, (...given) => [patch(...given)]);
}

export const leaseCommands: Generator[] = [
  {
    weight: 24,
    make: (random, world) => request(createLease, anyone(random, world), booking(random, world)),
  },
  onLease(4, confirmLease, ({ status }) => status === 'held'),
  onLease(3, renewLease, ({ renewBy }) => renewBy),
  onLease(4, deleteLease, Boolean),
  onLease(1, deleteLease, Boolean, (random) => [seconds(random, 1, 80)]),
  editing(2, (random, { project }) => ({
    user: random.pick(project === 'red' ? ['alice', 'carol', null] : [null]),
  })),
  editing(5, (random, { end }, now) => ({ end: (end ?? now + 60) + seconds(random, -60, 120) })),
  editing(2, (random, _, now) => ({
    start: now + seconds(random, 0, 200),
    durationSeconds: random.maybe(0.6, seconds(random, 1, 200)),
  })),
  editing(3, (random, { reservations }) => ({
    reservations: [{ id: random.pick(reservations).id, count: random.int(1, 4) }],
  })),
  editing(1, (random, { reservations }) => ({
    reservations: [{ id: random.pick(reservations).id, resources: random.pick([slice(random), null]) }],
  })),
  editing(3, (random, lease) => ({
    reservations: [
      { id: random.pick(lease.reservations).id, ...random.pick([term, term, droppedTerm])(random) },
    ],
  })),
  editing(1, (random) => ({ reservations: [reservation(random)] })),
  onLease(3, replaceProvider, Boolean, (random, lease) => [
    { provider: random.pick(allocationsOf(lease)).provider, where: random.maybe(0.2, 'rack=a') },
  ]),
  editing(0.5, (random) => ({ name: `run-${random.int(1, 9)}` })),
  editing(0.5, () => ({ end: 'now' })),
  onLease(
    3,
    editLease,
    ({ activeSince }) => activeSince,
    (random, { lendIdle, end }) => [{ lendIdle: !lendIdle, end: random.maybe(0.2, end && end + 30) }],
  ),
  editing(1, (random) => ({ releaseIfIdleSeconds: random.pick([null, seconds(random, 1, 100)]) })),
];
