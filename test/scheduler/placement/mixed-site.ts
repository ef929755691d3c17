import type { Random } from '../../simulation/random.ts';
import { host, lease, pool, Site } from '../../support/site.ts';

/** Three unequal hosts in two racks, and a pool that one rack reaches. */
export function mixedSite(random: Random) {
  const hosts = ['h1', 'h2', 'h3'].map((name) =>
    host(name, {
      resources: { cpu: random.pick([4, 4, 8]), gpu: random.pick([0, 1, 2]) },
      labels: { rack: random.pick(['a', 'b']) },
      cleaningSeconds: random.pick([0, 0, 0, 1]),
    }),
  );
  const disks = pool('disks', { storage: '2Ti' }, { labels: { rack: 'a' }, attachedTo: 'rack=a' });
  return new Site([...hosts, disks]);
}

function mixedReservation(random: Random) {
  const resources = random.pick([
    undefined,
    undefined,
    { cpu: 2 },
    { cpu: 3 },
    { gpu: 1 },
    { gpu: 0.5 },
    { gpu: 2, cpu: 1 },
  ]);
  const spread = random.pick([
    { together: 'rack' },
    { apart: 'rack' },
    { apart: 'host' },
    { together: 'host' },
  ]);
  return random.pick([
    { resources },
    { resources },
    { resources },
    { resources, count: 2 },
    { resources, where: `rack=${random.pick(['a', 'b'])}` },
    { resources, pinned: true },
    { resources, standby: true },
    { resources, count: 2, ...spread },
    { resources, group: 'g', ...spread },
  ]);
}

export function mixedLease(random: Random, from = random.int(0, 10), seconds = random.int(1, 5)) {
  const more = random.pick([[], [], [], [], [mixedReservation(random)], [{ resources: { storage: '1Ti' } }]]);
  return lease(from, from + seconds, { reservations: [mixedReservation(random), ...more] });
}
