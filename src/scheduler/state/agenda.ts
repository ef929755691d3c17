import { SortedList } from '../../capacity/sorted-list.ts';
import type { Kind } from '../../model/change.ts';
import { claimOf, type Job, remainingSeconds } from '../../model/job.ts';
import { endOf, idleReleaseAt, idleWarningSeconds, type Lease, movesUp } from '../../model/lease.ts';
import { hasStarted, isClosing, isTentative } from '../../model/lease-status.ts';
import { retryTimeOf } from '../../model/retry.ts';

/** A job's notice is sent this much early, so that a slow tick does not make a lease late. */
export const NOTICE_LEAD_SECONDS = 1;

/** When a record next needs attention. */
export interface DueTime {
  /** The time, or `Infinity` for never. */
  readonly start: number;
  /** Within one second, records that free capacity come before those that take it. */
  readonly takesCapacity: boolean;
}

/** One entry of the agenda. */
export interface Due extends DueTime {
  readonly kind: Kind;
  readonly id: string;
}

/** The time at which a lease is over: at its end, or sooner if it is not confirmed, not renewed, or idle. */
export function leaseEndsAt(lease: Lease): number {
  return Math.min(
    endOf(lease),
    lease.holdUntil ?? Infinity,
    isTentative(lease) ? Infinity : (lease.renewBy ?? Infinity),
    lease.idleWarnedAt === null ? Infinity : (idleReleaseAt(lease) ?? Infinity),
  );
}

export function idleWarnsAt(lease: Lease): number {
  const releaseAt = lease.idleWarnedAt === null ? idleReleaseAt(lease) : null;
  return releaseAt === null ? Infinity : releaseAt - idleWarningSeconds(lease);
}

/** The time at which a lease's holder is warned of its end, or `Infinity` if no warning is owed. */
export function leaseWarnsAt(lease: Lease): number {
  const time = endOf(lease) - lease.warnBeforeSeconds;
  const isOwed = hasStarted(lease) && lease.warnedEnd !== lease.end && lease.warnBeforeSeconds > 0;
  return isOwed && time > lease.start ? time : Infinity;
}

function leaseStartsAt(lease: Lease): number {
  if (lease.status === 'starting') return lease.isConfirming ? Infinity : lease.readyAt;
  return lease.status === 'pending' ? lease.start : (lease.lentUntil ?? Infinity);
}

/** The time at which a running job's duration runs out. */
export function jobStopsAt(job: Job): number {
  return job.run ? job.run.start + remainingSeconds(job) : Infinity;
}

/**
 * The time at which a running job must get its notice. For a job under notice, the time at which it loses its
 * capacity.
 */
export function jobReclaimsAt(job: Job): number {
  const deadline = job.run?.deadline ?? Infinity;
  if (job.status === 'reclaiming') return deadline;
  const latest = deadline - job.noticeSeconds;
  // A job that has only just started is not given notice sooner than it must be.
  const isEarly = job.noticeSeconds > 0 && latest - NOTICE_LEAD_SECONDS > (job.run?.start ?? 0);
  return isEarly ? latest - NOTICE_LEAD_SECONDS : latest;
}

/** When the queue must next look at a job that waits for its fair share, or that passed one of its heads. */
export function jobReviewAt(job: Job): number {
  if (!job.run) return job.fairShare?.reviewAt ?? Infinity;
  const passed = job.status === 'running' ? job.run.passed : undefined;
  return Math.min(passed?.turnEnd ?? Infinity, passed?.recallAt ?? Infinity);
}

export function leaseDue(lease: Lease): DueTime {
  const startsAt = leaseStartsAt(lease);
  const next = Math.min(
    leaseEndsAt(lease),
    leaseWarnsAt(lease),
    idleWarnsAt(lease),
    startsAt,
    lease.owedRepair?.since ?? Infinity,
    movesUp(lease) ? retryTimeOf(lease.retry) : Infinity,
  );
  return { start: isClosing(lease) ? Infinity : next, takesCapacity: next === startsAt };
}

export function jobDue(job: Job): DueTime {
  const startsAt = claimOf(job)?.start ?? Infinity;
  const start = Math.min(
    job.renewBy ?? Infinity,
    startsAt,
    jobStopsAt(job),
    jobReviewAt(job),
    jobReclaimsAt(job),
  );
  return { start, takesCapacity: start === startsAt };
}

/** Lists, in order of time, when each live record next needs attention. The tick works through it. */
export class Agenda {
  private readonly entries = new SortedList<Due>(
    (a, b) =>
      a.start - b.start ||
      Number(a.takesCapacity) - Number(b.takesCapacity) ||
      (a.id === b.id ? 0 : a.id < b.id ? -1 : 1),
  );

  /** The time of the first entry, or `Infinity`. */
  get next(): number {
    return this.entries.first()?.start ?? Infinity;
  }

  dueBy(now: number, limit: number): Due[] {
    return this.entries.leading(limit, ({ start }) => start < now + 1);
  }

  replace(before: Due | null, after: Due | null): void {
    if (before) this.entries.remove(before);
    if (after) this.entries.insert(after);
  }
}
