import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { promisify } from 'node:util';
import { formatInstant } from '../src/model/time/instants.ts';
import { startSlurm } from '../test/support/slurm.ts';
import { type Benchmark, type Defer, type Figure, interleave, timed } from './support/benchmark.ts';
import { openLab } from './support/served-site.ts';
import { type Booking, bodiesOf, bookingMaker } from './support/workload.ts';

const HOSTS = 1000;
const PRESENT = 5000;
const ROUNDS = 3;
/** Each scontrol makes several bookings, so that starting it counts for little. */
const RUNS = [
  { clients: 64, ours: 5000, theirs: 256, target: 200 },
  { clients: 1, ours: 1000, theirs: 30, target: 25 },
];

function commandFor({ start, hours }: Booking): string {
  const startTime = formatInstant(start).slice(0, -1);
  return `create reservation starttime=${startTime} duration=${hours * 60} nodecnt=2 users=${userInfo().username}\n`;
}

/** Starts a slurmctld, and returns a function that books there and says how many a second. */
async function slurmBooker(defer: Defer) {
  const slurm = await startSlurm({ fakeNodes: HOSTS - 1, settings: ['MessageTimeout=100'] });
  defer(() => slurm.stop());
  // A client that reads a thousand node lines would be slower than it need be.
  const env = { ...slurm.env, SLURM_CONF: `${slurm.env.SLURM_CONF}.client` };
  writeFileSync(env.SLURM_CONF, readFileSync(slurm.env.SLURM_CONF, 'utf8').replace(/^NodeName=.*$/gm, ''));

  async function pipe(bookings: readonly Booking[]): Promise<void> {
    const running = promisify(execFile)('scontrol', { env, maxBuffer: 2 ** 26 });
    running.child.stdin!.end(bookings.map(commandFor).join(''));
    const { stdout, stderr } = await running;
    if (stdout.match(/Reservation created/g)?.length !== bookings.length) throw new Error(stderr);
  }

  return async (bookings: readonly Booking[], clients: number) => {
    const shares = Array.from({ length: clients }, (_, client) =>
      bookings.filter((_, index) => index % clients === client),
    );
    return bookings.length / ((await timed(() => Promise.all(shares.map(pipe)))) / 1000);
  };
}

/** Bookings a second on a site that has 5,000 already, against a real slurmctld that has the same. */
export const slurm: Benchmark = async (defer) => {
  const site = await (await openLab(defer)).site(HOSTS);
  const bookOnSlurm = await slurmBooker(defer);
  const nextBookings = bookingMaker();
  const present = nextBookings(PRESENT);
  await site.book(bodiesOf(present));
  await bookOnSlurm(present, 1);
  const figures: Figure[] = [];
  for (const { clients, ours, theirs, target } of RUNS) {
    const rates = await interleave(
      ROUNDS,
      () => site.book(bodiesOf(nextBookings(ours)), clients),
      () => bookOnSlurm(nextBookings(theirs), clients),
    );
    figures.push({
      work: `Bookings against Slurm, ${clients} at a time`,
      unit: 'a second',
      ...rates,
      target,
    });
  }
  return figures;
};
