import type { LeaseRequest } from '../src/client/index.ts';
import { formatInstant } from '../src/model/time/instants.ts';
import { Random } from '../test/simulation/random.ts';
import { type Benchmark, type Figure, interleave, timed } from './support/benchmark.ts';
import { openLab, type ServedSite } from './support/served-site.ts';

const HOSTS = 200;
const ENTRIES = 10_000;
const CANCELLATIONS = 100;
const ROUNDS = 5;
const CLIENTS = 16;
const HOUR = 3600;
const HOURS = 240;
const FIRST_HOUR = Math.ceil(Date.now() / 1000 / HOUR) + 240;

function during(
  from: number,
  hours: number,
  reservation: LeaseRequest['reservations'][number],
): LeaseRequest {
  const start = formatInstant((FIRST_HOUR + from) * HOUR);
  return { start, duration: `${hours}h`, reservations: [reservation] };
}

/**
 * Every host but one is booked for ten days. The spare one is free for the first day only, and the lease that is
 * cancelled has it from hour 4 to hour 20.
 */
const FULL = [during(0, HOURS, { count: HOSTS - 1 }), during(24, HOURS - 24, {})];
const CANCELLED = during(4, 16, {});

/** Entries that the cancellation cannot help, from those that are easiest to rule out to the hardest. */
const WAITING: Record<string, (random: Random) => LeaseRequest> = {
  'for other days': (random) => during(random.int(24, 200), random.int(1, 24), { count: random.int(1, 8) }),
  'for the same hours, and more hosts or a longer time': (random) =>
    random.pick([
      during(random.int(4, 19), random.int(1, 24), { count: random.int(2, 8) }),
      during(random.int(4, 19), random.int(25, 48), {}),
      during(random.int(4, 19), random.int(1, 24), { count: random.int(3, 8), resources: { gpu: 4 } }),
    ]),
};

async function fill(site: ServedSite, entries: LeaseRequest[]): Promise<void> {
  const client = site.client();
  for (const request of FULL) await client.leases.create(request);
  const join = async () => {
    for (let request = entries.pop(); request; request = entries.pop()) {
      const { status } = await client.waitlist.create(request);
      if (status !== 'waiting') throw new Error(`An entry is ${status}`);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, join));
}

async function millisecondsToCancel(site: ServedSite): Promise<number> {
  const { leases } = site.client();
  let total = 0;
  for (let left = CANCELLATIONS; left > 0; left--) {
    const { id } = await leases.create(CANCELLED);
    total += await timed(() => leases.delete(id));
  }
  return total / CANCELLATIONS;
}

export const waitlist: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const empty = await lab.site(HOSTS);
  await fill(empty, []);
  const figures: (Figure | string)[] = [];
  for (const [name, make] of Object.entries(WAITING)) {
    const random = new Random(1);
    const site = await lab.site(HOSTS);
    const entries = Array.from({ length: ENTRIES }, () => make(random));
    const fillMs = await timed(() => fill(site, entries));
    figures.push(`entries ${name}: ${Math.round((1000 * ENTRIES) / fillMs)} made a second`);
    const rounds = await interleave(
      ROUNDS,
      () => millisecondsToCancel(site),
      () => millisecondsToCancel(empty),
    );
    figures.push({
      work: `a cancellation beside ${ENTRIES} entries ${name}`,
      unit: 'ms',
      ...rounds,
      limit: 2,
    });
    await site.server().stop();
  }
  return figures;
};
