import { HOUR } from '../../model/time/durations.ts';
import { plainAmount, type Resources } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';
import { Skipped } from '../traces/trace.ts';
import type { Workload } from '../traces/workload.ts';
import type { LeaseHolders } from './lease-holders.ts';
import type { Usage } from './usage.ts';

type Uses = Readonly<Record<'leased' | 'work' | 'checkpoints' | 'lost' | 'idle', number>>;

/** What became of one class. Memory, disk and storage are in bytes. */
export interface ClassResults {
  readonly capacity: number;
  readonly utilisation: number;
  readonly shares: Uses;
  readonly hours: Uses;
}

/** What `--json` prints. docs/replay.md defines each field. */
export interface Results {
  readonly cores: number;
  readonly spanSeconds: number;
  readonly utilisation: number;
  /** The shares of all the capacity. They add up to 1, and `leased` plus `work` is `utilisation`. */
  readonly shares: Uses;
  readonly classes: Readonly<Record<string, ClassResults>>;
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
  readonly leasesFromWaitlist: number;
  readonly leasesMovedUp: number;
  readonly movedUpSeconds: number;
  readonly meanLeaseWaitSeconds: number | null;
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

function classResultsOf(className: string, capacity: number, usage: Usage): ClassResults {
  const { amountSeconds, waste } = usage.of(className);
  const { leased, lent } = amountSeconds;
  const all = capacity * (usage.end - usage.start);
  const work = lent - waste.lost - waste.checkpoints;
  const per = (total: number, unit: number): Uses => ({
    leased: leased / unit,
    work: work / unit,
    checkpoints: waste.checkpoints / unit,
    lost: waste.lost / unit,
    idle: (total - leased - lent) / unit,
  });
  return {
    capacity,
    utilisation: (leased + work) / (all || 1),
    shares: per(all || 1, all || 1),
    hours: per(all, HOUR),
  };
}

export function resultsOf(
  workload: Workload,
  capacity: Resources,
  usage: Usage,
  jobs: JobTally,
  leases: LeaseHolders,
): Results {
  const resultsFor = (name: string): ClassResults =>
    classResultsOf(name, plainAmount(name, capacity[name] ?? 0), usage);
  const classes = Object.keys(capacity).filter((name) => capacity[name] !== 0);
  const { capacity: cores, utilisation, shares } = resultsFor('cpu');
  const { waste } = usage.of('cpu');
  return {
    cores,
    spanSeconds: usage.end - usage.start,
    utilisation,
    shares,
    classes: Object.fromEntries(classes.sort().map((name) => [name, resultsFor(name)])),
    jobsFinished: jobs.finished,
    jobsUnfinished: jobs.submitted - jobs.finished,
    jobsSkipped: byReason(workload.jobs.skipped, jobs.skipped),
    lastJobEndSeconds: jobs.lastEnd === null ? null : jobs.lastEnd - usage.start,
    meanWaitSeconds: jobs.meanWaitSeconds,
    meanSlowdown: jobs.meanSlowdown,
    reclaims: jobs.reclaims,
    workLostCoreSeconds: waste.lost,
    checkpointCoreSeconds: waste.checkpoints,
    leasesBooked: leases.booked,
    leasesRefused: leases.asked - leases.booked,
    leasesLate: leases.late,
    leasesFromWaitlist: leases.bookedFromWaitlist,
    leasesMovedUp: leases.movesUp.length,
    movedUpSeconds: sumBy(leases.movesUp, (seconds) => seconds),
    meanLeaseWaitSeconds:
      leases.waits.length === 0 ? null : sumBy(leases.waits, (seconds) => seconds) / leases.waits.length,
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
