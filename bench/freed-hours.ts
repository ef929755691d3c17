// What the waitlist and moving up win back on a busy calendar, in which a third of the leases are given up.

import { DAY, HOUR, MINUTE } from '../src/model/time/durations.ts';
import { replay } from '../src/replay/engine/replay.ts';
import type { Results } from '../src/replay/engine/results.ts';
import { equalHosts } from '../src/replay/hosts.ts';
import { changedWorkload } from '../src/replay/scenarios.ts';
import { Supply } from '../src/replay/traces/supply.ts';
import { readLeases, workloadOf } from '../src/replay/traces/workload.ts';
import { Random } from '../test/simulation/random.ts';
import type { Benchmark } from './support/benchmark.ts';

const HOSTS = equalHosts(8, 64, 8);
const GPUS = 64;
const DAYS = 28;
/** The requests begin this long before the measured days, so that those find the calendar full. */
const WARM_UP_DAYS = 7;
const SEEDS = [1, 2, 3];
const MOVE_UP_SECONDS = 30 * MINUTE;
const POLICIES = {
  neither: {},
  waitlist: { waitlist: true },
  'moving up': { moveUp: MOVE_UP_SECONDS },
  both: { waitlist: true, moveUp: MOVE_UP_SECONDS },
};

/**
 * Returns a trace, as CSV, that asks for all of the site's GPU-hours. A sixth of its leases are cancelled, a sixth
 * are released early, and half can wait.
 */
function busyCalendar(seed: number): string {
  const random = new Random(seed);
  const rows = ['created,start,end,latest_start,released,gpus'];
  const spanSeconds = (WARM_UP_DAYS + DAYS) * DAY;
  for (let left = GPUS * spanSeconds; left > 0; ) {
    const gpus = random.pick([1, 2, 4, 8, 8, 16]);
    const seconds = random.int(4, 72) * HOUR;
    const start = random.int(1, spanSeconds / HOUR - 1) * HOUR;
    const created = Math.max(0, start - random.int(HOUR, 7 * DAY));
    const latest = random.chance(0.5) ? start + 3 * DAY : '';
    const released =
      [random.int(created + 1, start), start + random.int(1, seconds - 1)][random.int(0, 5)] ?? '';
    rows.push([created, start, start + seconds, latest, released, gpus].join());
    left -= gpus * seconds;
  }
  return rows.join('\n');
}

interface Outcome {
  readonly gpuHours: number;
  readonly results: Results;
}

function outcomeOf(trace: string, policy: Parameters<typeof changedWorkload>[1]): Outcome {
  const leases = readLeases(Buffer.from(trace), { timeZone: 'UTC', supply: new Supply(HOSTS) });
  const all = workloadOf([], [leases], {
    to: { afterSeconds: (WARM_UP_DAYS + DAYS) * DAY },
    keepFull: false,
  });
  const workload = changedWorkload({ ...all, start: WARM_UP_DAYS * DAY }, policy);
  const { results } = replay(HOSTS, workload, {
    onReclaim: 'shelve',
    checkpointSeconds: 0,
    noticeSeconds: 0,
  });
  return { gpuHours: results.classes.gpu!.hours.leased, results };
}

function describe(name: string, outcomes: readonly Outcome[], baseline: readonly Outcome[]): string {
  const mean = (value: (outcome: Outcome) => number) =>
    outcomes.reduce((sum, outcome) => sum + value(outcome), 0) / outcomes.length;
  const gains = outcomes.map(({ gpuHours }, index) => Math.round(gpuHours - baseline[index]!.gpuHours));
  return [
    `${name}: ${mean(({ gpuHours }) => gpuHours).toFixed(0)} GPU-hours`,
    `${(100 * mean(({ results }) => results.classes.gpu!.utilisation)).toFixed(1)}% in use`,
    `won back ${(gains.reduce((sum, gain) => sum + gain) / gains.length).toFixed(0)} (${Math.min(...gains)} to ${Math.max(...gains)})`,
    `${mean(({ results }) => results.leasesRefused).toFixed(0)} of ${mean(({ results }) => results.leasesRefused + results.leasesBooked).toFixed(0)} refused`,
    `mean wait ${(mean(({ results }) => results.meanLeaseWaitSeconds ?? 0) / HOUR).toFixed(1)} h`,
    `${mean(({ results }) => results.leasesLate)} late`,
  ].join(', ');
}

export const freedHours: Benchmark = async () => {
  const traces = SEEDS.map(busyCalendar);
  const rows = Object.entries(POLICIES).map(([name, policy]) => ({
    name,
    outcomes: traces.map((trace) => outcomeOf(trace, policy)),
  }));
  return rows.map(({ name, outcomes }) => describe(name, outcomes, rows[0]!.outcomes));
};
