import { sumBy } from '../../model/values/lists.ts';
import { Skipped } from '../traces/trace.ts';
import type { Workload } from '../traces/workload.ts';
import type { LeaseHolders } from './lease-holders.ts';
import type { Usage } from './usage.ts';

/** What `--json` prints. docs/replay.md defines each field. */
export interface Results {
  readonly cores: number;
  readonly spanSeconds: number;
  readonly utilisation: number;
  /** The shares of all the capacity. They add up to 1, and `leased` plus `work` is `utilisation`. */
  readonly shares: Readonly<Record<'leased' | 'work' | 'checkpoints' | 'lost' | 'idle', number>>;
  readonly jobsFinished: number;
  readonly jobsUnfinished: number;
  readonly jobsSkipped: Readonly<Record<string, number>>;
  readonly lastJobEndSeconds: number | null;
  readonly meanWaitSeconds: number | null;
  readonly meanSlowdown: number | null;
  readonly reclaims: number;
  readonly workLostCoreSeconds: number;
  readonly checkpointCoreSeconds: number;
  readonly leasesBooked: number;
  readonly leasesRefused: number;
  readonly leasesLate: number;
  readonly leasesSkipped: Readonly<Record<string, number>>;
  readonly onDemand: Readonly<Record<'leases' | 'delayed' | 'meanDelaySeconds' | 'maxDelaySeconds', number>>;
}

function byReason(...counts: readonly Skipped[]): Record<string, number> {
  const all = new Skipped();
  for (const [reason, count] of counts.flatMap((each) => [...each])) all.add(reason, count);
  return Object.fromEntries(all);
}

function delaysOf(delays: readonly number[]): Results['onDemand'] {
  return {
    leases: delays.length,
    delayed: delays.filter((seconds) => seconds > 0).length,
    meanDelaySeconds: sumBy(delays, (seconds) => seconds) / Math.max(1, delays.length),
    maxDelaySeconds: delays.reduce((most, seconds) => Math.max(most, seconds), 0),
  };
}

export function resultsOf(
  workload: Workload,
  cores: number,
  usage: Usage,
  jobs: JobTally,
  leases: LeaseHolders,
): Results {
  const spanSeconds = usage.end - usage.start;
  const capacity = Math.max(1, cores * spanSeconds);
  const { leased, lent } = usage.coreSeconds;
  const work = lent - jobs.lostCoreSeconds - jobs.checkpointCoreSeconds;
  return {
    cores,
    spanSeconds,
    utilisation: (leased + work) / capacity,
    shares: {
      leased: leased / capacity,
      work: work / capacity,
      checkpoints: jobs.checkpointCoreSeconds / capacity,
      lost: jobs.lostCoreSeconds / capacity,
      idle: (capacity - leased - lent) / capacity,
    },
    jobsFinished: jobs.finished,
    jobsUnfinished: jobs.submitted - jobs.finished,
    jobsSkipped: byReason(workload.jobs.skipped, jobs.skipped),
    lastJobEndSeconds: jobs.lastEnd === null ? null : jobs.lastEnd - usage.start,
    meanWaitSeconds: jobs.meanWaitSeconds,
    meanSlowdown: jobs.meanSlowdown,
    reclaims: jobs.reclaims,
    workLostCoreSeconds: jobs.lostCoreSeconds,
    checkpointCoreSeconds: jobs.checkpointCoreSeconds,
    leasesBooked: leases.booked,
    leasesRefused: leases.refused,
    leasesLate: leases.late,
    leasesSkipped: byReason(workload.leases.skipped),
    onDemand: delaysOf(leases.onDemandDelays),
  };
}

/**
 * The means leave out this share of the first jobs, which met an empty site. Haizea's paper does the same.
 */
const WARM_UP_SHARE = 0.05;
/** A job counts as at least this long in its slowdown, or the shortest would decide the mean. */
const SHORTEST_RUN_SECONDS = 10;

function meanAfterWarmUp(values: readonly number[]): number | null {
  const known = values
    .slice(Math.floor(values.length * WARM_UP_SHARE))
    .filter((value) => !Number.isNaN(value));
  return known.length === 0 ? null : known.reduce((sum, value) => sum + value, 0) / known.length;
}

/** Counts what happened to the jobs. Each job has a number, in order of submission. */
export class JobTally {
  finished = 0;
  lastEnd: number | null = null;
  reclaims = 0;
  lostCoreSeconds = 0;
  checkpointCoreSeconds = 0;
  readonly skipped = new Skipped();
  private readonly waits: number[] = [];
  private readonly slowdowns: number[] = [];

  get submitted(): number {
    return this.waits.length;
  }

  get meanWaitSeconds(): number | null {
    return meanAfterWarmUp(this.waits);
  }

  get meanSlowdown(): number | null {
    return meanAfterWarmUp(this.slowdowns);
  }

  noteSubmit(): number {
    this.slowdowns.push(Number.NaN);
    return this.waits.push(Number.NaN) - 1;
  }

  noteStart(number: number, submit: number, now: number): void {
    if (Number.isNaN(this.waits[number])) this.waits[number] = now - submit;
  }

  noteFinish(number: number, submit: number, now: number, runSeconds: number): void {
    this.slowdowns[number] = (now - submit) / Math.max(runSeconds, SHORTEST_RUN_SECONDS);
    this.finished++;
    this.lastEnd = now;
  }
}
