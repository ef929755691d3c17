import { setImmediate as nextTurn } from 'node:timers/promises';
import { runInSlices } from '../src/ledger/sliced-search.ts';
import { runToEnd } from '../src/scheduler/admission/resumable-search.ts';
import { hypotheticalLease, offersFor } from '../src/scheduler/commands/leases/create.ts';
import { forecast } from '../src/scheduler/queries/advice/forecast.ts';
import type { View } from '../src/scheduler/state/draft.ts';
import { finish } from '../src/scheduler/state/work.ts';
import { Random } from '../test/simulation/random.ts';
import { alice, DAY, lease, reservation, type Site, T0 } from '../test/support/site.ts';
import { type Benchmark, type Figure, interleave, timed } from './support/benchmark.ts';
import { busySite } from './support/busy-site.ts';

const ROUNDS = 7;
const CALLS = 3;
const MOST_SCANS = 20;

function earliest(count: number, from: number, seconds: number) {
  return {
    start: 'earliest' as const,
    notBefore: T0 + from,
    durationSeconds: seconds,
    reservations: [reservation({ count })],
  };
}

/** Asks each host once whether it is free throughout a window. */
function scan({ state }: Site, start: number, end: number): number {
  return state.inventory.matching().filter(({ booked }) => booked.firstUse(T0 + start, T0 + end) === Infinity)
    .length;
}

/** Runs a search as the server does, and times the turns that it takes. */
async function turnsOf(site: Site, count: number): Promise<string> {
  const turns: number[] = [];
  const read = async <T>(look: (view: View) => T): Promise<T> => {
    await nextTurn();
    const start = performance.now();
    const result = look(site);
    turns.push(performance.now() - start);
    return result;
  };
  const { starts } = await runInSlices(
    { read, search: (reads) => reads(), withCopy: (reads) => reads() },
    new AbortController().signal,
    (view) => offersFor(view, alice, earliest(count, 10 * DAY, DAY), 5),
  );
  const total = turns.reduce((sum, turn) => sum + turn);
  return `up to 5 offers for ${count} hosts: found ${starts.length} in ${total.toFixed(0)} ms, over ${turns.length} turns of at most ${Math.max(...turns).toFixed(0)} ms`;
}

export const searches: Benchmark = async () => {
  const site = busySite(10_000, 100, 0.85);
  const random = new Random(2);
  const someStart = (): number => random.int(10 * DAY, 100 * DAY);
  const figures: (Figure | string)[] = [
    '10,000 hosts, 1,000,000 allocations, 85% booked; the baseline is one scan',
  ];
  for (const days of [1, 3]) {
    const seconds = days * DAY;
    const works = {
      forecast: (start: number) =>
        finish(
          forecast(
            site,
            hypotheticalLease(site, alice, lease(start, start + seconds, { reservations: [{ count: 64 }] })),
          ),
        ),
      offer: (start: number) => runToEnd(site, offersFor(site, alice, earliest(64, start, seconds), 1)),
    };
    const scanOnce = (start = someStart()): number => scan(site, start, start + seconds);
    for (const [name, work] of Object.entries(works)) {
      const rounds = await interleave(
        ROUNDS,
        () => timed(() => work(someStart()), CALLS),
        () => timed(scanOnce, CALLS),
      );
      figures.push({ work: `one ${name}, 64 hosts for ${days}d`, unit: 'ms', limit: MOST_SCANS, ...rounds });
    }
  }
  return [...figures, await turnsOf(site, 64), await turnsOf(site, 2000)];
};
