import { endOf } from '../src/model/lease.ts';
import { sumBy } from '../src/model/values/lists.ts';
import { createLease } from '../src/scheduler/commands/leases/create.ts';
import { editLease } from '../src/scheduler/commands/leases/edit.ts';
import { type Command, decide } from '../src/scheduler/engine.ts';
import { Draft } from '../src/scheduler/state/draft.ts';
import { missOf } from '../test/scheduler/placement/support.ts';
import { Random } from '../test/simulation/random.ts';
import { alice, DAY, HOUR, hosts, lease, Site, T0 } from '../test/support/site.ts';
import type { Benchmark } from './support/benchmark.ts';

const HOSTS = 200;
const BOOKED = 0.85;
const PROBES = 1000;
/** The part of the calendar that is measured. Bookings begin before it and run past it, so that it has no slack edges. */
const [FROM, TO] = [3 * DAY, 31 * DAY];

function someLease(random: Random, from: number) {
  const start = random.int(from / HOUR, TO / HOUR) * HOUR;
  return lease(start, start + random.int(1, 72) * HOUR, {
    reservations: [{ count: random.pick([1, 1, 2, 4, 8]) }],
  });
}

function bookedShare(site: Site): number {
  const hostSeconds = sumBy(site.state.records.leases.values(), (each) => {
    const seconds = Math.min(endOf(each), T0 + TO) - Math.max(each.start, T0 + FROM);
    return Math.max(0, seconds) * each.reservations[0]!.count;
  });
  return hostSeconds / (HOSTS * (TO - FROM));
}

/** Tries each command on the same calendar, and undoes it. */
function outcomes(site: Site, commands: Command<unknown>[], makeRoom: boolean): string {
  const moved = commands.flatMap((command) => {
    const draft = new Draft(
      { state: site.state, now: site.now, policy: { ...site.policy, makeRoom } },
      () => 'probe',
    );
    const miss = missOf(() => decide(draft, command));
    const count = draft.changes.filter(({ event }) => event === 'lease.moved').length;
    draft.rollBack();
    return miss ? [] : count;
  });
  const share = `${((100 * moved.length) / commands.length).toFixed(1)}%`;
  if (!makeRoom) return `${share} without moves`;
  return `${share} with, moving ${(sumBy(moved, (count) => count) / moved.length).toFixed(2)} leases a success`;
}

export const moves: Benchmark = async () => {
  const random = new Random(1);
  const site = new Site(hosts(HOSTS));
  while (bookedShare(site) < BOOKED) missOf(() => site.book(someLease(random, 0)));
  site.runTo(FROM);
  const leases = [...site.state.records.leases.values()].filter((each) => endOf(each) < T0 + TO);
  const extend = (among: typeof leases) => (): Command<unknown> => {
    const target = random.pick(among);
    const end = endOf(target) + random.int(1, 24) * HOUR;
    return (draft) => editLease(draft, alice, target.id, { end });
  };
  const book = (): Command<unknown> => {
    const input = someLease(random, FROM);
    return (draft) => createLease(draft, alice, input);
  };
  const kinds = {
    bookings: book,
    'extensions of pending leases': extend(leases.filter(({ status }) => status === 'pending')),
    'extensions of active leases': extend(leases.filter(({ status }) => status === 'active')),
  };
  return [
    `${HOSTS} equal hosts, ${(100 * bookedShare(site)).toFixed(1)}% booked`,
    ...Object.entries(kinds).map(([kind, make]) => {
      const commands = Array.from({ length: PROBES }, make);
      return `${kind} accepted: ${outcomes(site, commands, false)}; ${outcomes(site, commands, true)}`;
    }),
  ];
};
