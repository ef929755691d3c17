import { createUrgentLease } from '../../../src/scheduler/commands/leases/displace.ts';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import {
  approveEntry,
  declineEntry,
  joinWaitlist,
  withdrawEntry,
} from '../../../src/scheduler/commands/waitlist.ts';
import { admin } from '../../support/site.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, type Request, request } from '../step.ts';
import { anyone, demand, seconds, target } from './cast.ts';
import { booking } from './leases.ts';

/** Mostly the window and terms of a lease or entry that is there already, so that entries wait and compete. */
function wish(random: Random, world: World) {
  const others = [...world.all('leases'), ...world.all('waitlist')].filter(({ start }) => start > world.now);
  const rival = random.maybe(0.8, random.pick(others));
  if (!rival) return booking(random, world);
  const { count, resources, where } = random.chance(0.7) ? rival.reservations[0]! : demand(random);
  const reservations = [{ count, ...(resources && { resources }), ...(where && { where }) }];
  const durationSeconds = seconds(random, 1, 200);
  if (random.chance(0.7)) return { start: rival.start, durationSeconds, reservations };
  const notAfter = rival.start + durationSeconds + seconds(random, 0, 100);
  return { start: 'earliest', notBefore: rival.start, notAfter, durationSeconds, reservations };
}

function onEntry(weight: number, command: Request['command'], waitingFor?: string): Generator {
  return {
    weight,
    make(random, world) {
      const entries = world
        .all('waitlist')
        .filter((entry) => entry.waitingFor === (waitingFor ?? entry.waitingFor));
      const { caller, holding } = target(random, world, entries) ?? {};
      return holding && request(command, caller!, holding.id);
    },
  };
}

export const waitlistCommands: Generator[] = [
  {
    weight: 10,
    make: (random, world) => request(joinWaitlist, anyone(random, world), { booking: wish(random, world) }),
  },
  {
    weight: 2,
    make(random, world) {
      const lease = random.pick(world.all('leases').filter(({ end }) => end !== null));
      const change = lease && { end: lease.end! + seconds(random, 1, 200) };
      return lease && request(joinWaitlist, admin, { lease: lease.id, change });
    },
  },
  onEntry(1.5, approveEntry, 'approval'),
  onEntry(0.3, declineEntry),
  onEntry(0.5, withdrawEntry),
  {
    weight: 3,
    make(random, world) {
      const lease = random.pick(world.all('leases').filter(({ start }) => start > world.now));
      const patch = random.chance(0.3)
        ? { start: 'earliest' }
        : {
            moveUpSeconds: seconds(random, 0, 60),
            notBefore: random.maybe(0.5, world.now + seconds(random, 0, 200)),
          };
      return lease && request(editLease, admin, lease.id, patch);
    },
  },
  {
    weight: 1,
    make(random, world) {
      const asked = wish(random, world);
      return request(createUrgentLease, admin, {
        ...asked,
        holdForSeconds: undefined,
        reason: 'an incident',
      });
    },
  },
];
