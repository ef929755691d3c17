// npm run bench [name…]

import { cpus, totalmem } from 'node:os';
import { bookings } from './bookings.ts';
import { calendar } from './calendar.ts';
import { churn } from './churn.ts';
import { drivers } from './drivers.ts';
import { freedHours } from './freed-hours.ts';
import { fullSite } from './full-site.ts';
import { history } from './history.ts';
import { isolate } from './isolate.ts';
import { limits } from './limits.ts';
import { million } from './million.ts';
import { moves } from './moves.ts';
import { overload } from './overload.ts';
import { page } from './page.ts';
import { parsers } from './parsers.ts';
import { queue } from './queue.ts';
import { searches } from './searches.ts';
import { slurm } from './slurm.ts';
import { starts } from './starts.ts';
import { type Benchmark, report } from './support/benchmark.ts';
import { waitlist } from './waitlist.ts';

const BENCHMARKS = new Map<string, Benchmark>(
  Object.entries({
    bookings,
    drivers,
    'full-site': fullSite,
    slurm,
    million,
    history,
    calendar,
    starts,
    churn,
    moves,
    searches,
    queue,
    limits,
    waitlist,
    'freed-hours': freedHours,
    isolate,
    page,
    parsers,
    overload,
  }),
);

const names = process.argv.length > 2 ? process.argv.slice(2) : [...BENCHMARKS.keys()];
const unknown = names.find((name) => !BENCHMARKS.has(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}"; choose from: ${[...BENCHMARKS.keys()].join(', ')}`);
  process.exit(2);
}

const undos: (() => unknown)[] = [];

async function cleanUp(): Promise<void> {
  for (const undo of undos.splice(0).reverse()) await undo();
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => cleanUp().finally(() => process.exit(1)));
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
for (const name of names) {
  console.log(`\n${name}`);
  try {
    for (const figure of await BENCHMARKS.get(name)!((undo) => undos.push(undo)))
      console.log(`  ${report(figure)}`);
  } finally {
    await cleanUp();
  }
}
