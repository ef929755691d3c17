import type { Reading } from '../../importers/tables/columns.ts';
import type { Demand } from '../../model/allocation.ts';
import type { ReservationSpec } from '../../model/reservation.ts';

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
  readonly priority?: number;
  /** Its holder withdraws it if it has not started this long after its submission. */
  readonly patienceSeconds?: number;
}

export interface TraceLease {
  readonly submit: number;
  readonly start: number;
  /** The end that was booked. */
  readonly end: number;
  /** When its holder gave it up, if that was before its end. A release after `start` moves with a later start. */
  readonly releasedAt: number | null;
  readonly reservations: readonly ReservationSpec[];
  readonly project: string | null;
  /** The latest start that its holder accepts, if a later one will do. It may be Infinity. */
  readonly latestStart?: number | undefined;
  /** Whether its holder joins the waitlist when it is refused. */
  readonly joinsWaitlist?: boolean | undefined;
  /** With `latestStart`, it moves up to an earlier start that leaves this much warning. */
  readonly moveUpSeconds?: number | undefined;
  /** Its holder withdraws it at this time, unless it has started. */
  readonly givesUpAt?: number | undefined;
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
