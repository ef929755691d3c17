import type { Reading } from '../../importers/tables/columns.ts';
import type { Demand } from '../../model/allocation.ts';

/**
 * A job as a trace records it. Times are seconds: since 1970 in a dated trace, and otherwise since the trace
 * began.
 */
export interface TraceJob {
  readonly submit: number;
  /** How long it really ran, which the scheduler is never told. */
  readonly runSeconds: number;
  readonly requestedSeconds: number | null;
  readonly demand: Demand;
  readonly project: string | null;
}

export interface TraceLease {
  readonly submit: number;
  readonly start: number;
  /** The end that was booked. */
  readonly end: number;
  /** When its holder gave it up, if that was before its end. */
  readonly releasedAt: number | null;
  readonly hosts: number;
  readonly nodeType: string | null;
  readonly project: string | null;
}

/** Counts the jobs or leases that were left out, by reason. */
export class Skipped extends Map<string, number> {
  add(reason: string, count = 1): void {
    if (count > 0) this.set(reason, (this.get(reason) ?? 0) + count);
  }
}

export interface Trace<T> {
  readonly dated: boolean;
  readonly items: readonly T[];
  readonly skipped: Skipped;
  /** How its columns were read, if it is a table. */
  readonly reading?: Reading;
}

/** Returns the run time, capped at the requested time, since a job is stopped there. */
export function cappedRun(runSeconds: number, requestedSeconds: number | null): number {
  return Math.min(runSeconds, requestedSeconds ?? Infinity);
}
