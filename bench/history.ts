import { formatInstant } from '../src/model/time/instants.ts';
import { type Benchmark, interleave, timed } from './support/benchmark.ts';
import { fill } from './support/fill.ts';
import { openLab, type ServedSite } from './support/served-site.ts';
import { bodiesOf, bookingMaker, DAY, TOMORROW } from './support/workload.ts';

const HOSTS = 1000;
const NEXT_WEEK = `/calendar?from=${formatInstant(TOMORROW)}&to=${formatInstant(TOMORROW + 7 * DAY)}`;

/** Next week's calendar on two sites with the same bookings, of which one has a million finished leases. */
export const history: Benchmark = async (defer) => {
  const lab = await openLab(defer);
  const [old, young] = [await lab.site(HOSTS), await lab.site(HOSTS)];
  await fill(old, { leases: 1_000_000, hostsEach: 1, status: 'ended' });
  const bodies = bodiesOf(bookingMaker()(20_000));
  for (const site of [old, young]) {
    await site.book(bodies);
    await site.restart();
  }
  const cost = (site: ServedSite) => () => timed(() => site.get(NEXT_WEEK), 200);
  const costs = await interleave(9, cost(old), cost(young));
  return [{ work: "Next week's calendar, with history against none", unit: 'ms', ...costs, limit: 1.2 }];
};
