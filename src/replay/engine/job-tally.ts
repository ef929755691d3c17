import { Skipped } from '../traces/trace.ts';

/** The means leave out the jobs that met an empty site, as Haizea's paper does. */
const WARM_UP_SHARE = 0.05;
/** A job counts as at least this long in its slowdown, or the shortest would decide the mean. */
const SHORTEST_RUN_SECONDS = 10;

function meanAfterWarmUp(values: readonly number[]): number | null {
  const known = values
    .slice(Math.floor(values.length * WARM_UP_SHARE))
    .filter((value) => !Number.isNaN(value));
  return known.length === 0 ? null : known.reduce((sum, value) => sum + value, 0) / known.length;
}

/** What became of the jobs. Each has a number, in order of submission. */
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
