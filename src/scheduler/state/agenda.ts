import { SortedList } from '../../capacity/sorted-list.ts';
import { keyOf, type Write } from '../../model/change.ts';
import { type Job, remainingSeconds } from '../../model/job.ts';
import { endOf, idleReleaseAt, idleWarningSeconds, type Lease } from '../../model/lease.ts';
import { hasStarted, isClosing, isTentative } from '../../model/lease-status.ts';

/** Notice goes out this much early, so that a slow tick does not make a lease late. */
export const NOTICE_LEAD_SECONDS = 1;

/** A record that needs attention from `start` on. */
export interface Due {
  readonly start: number;
  readonly kind: 'leases' | 'jobs' | 'cleanings' | 'maintenance' | 'grants' | 'stints' | 'invites';
  readonly id: string;
  /** Within one second, what frees capacity comes before what takes it. */
  readonly takes: boolean;
}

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

export function leaseWarnsAt(lease: Lease): number {
  const time = endOf(lease) - lease.warnBeforeSeconds;
  const isOwed = hasStarted(lease) && lease.warnedEnd !== lease.end && lease.warnBeforeSeconds > 0;
  return isOwed && time > lease.start ? time : Infinity;
}

function leaseStartsAt(lease: Lease): number {
  if (lease.status === 'starting') return lease.isConfirming ? Infinity : lease.readyAt;
  return lease.status === 'pending' ? lease.start : (lease.lentUntil ?? Infinity);
}

/** When the job's duration runs out, if this run goes on. */
export function jobStopsAt(job: Job): number {
  return job.run ? job.run.start + remainingSeconds(job) : Infinity;
}

/** When a running job is owed its notice, or one under notice loses its capacity. */
export function jobReclaimsAt(job: Job): number {
  const deadline = job.run?.deadline ?? Infinity;
  if (job.status === 'reclaiming') return deadline;
  const latest = deadline - job.noticeSeconds;
  // A job that has only just started is not given notice sooner than it must be.
  const isEarly = job.noticeSeconds > 0 && latest - NOTICE_LEAD_SECONDS > (job.run?.start ?? 0);
  return isEarly ? latest - NOTICE_LEAD_SECONDS : latest;
}

/** When the queue must next look at a job that passed one of its heads. */
export function jobReviewAt(job: Job): number {
  const passed = job.status === 'running' ? job.run?.passed : undefined;
  return Math.min(passed?.turnEnd ?? Infinity, passed?.recallAt ?? Infinity);
}

function dueTime(write: Write): number {
  switch (write.kind) {
    case 'leases': {
      const lease = write.record;
      if (isClosing(lease)) return Infinity;
      return Math.min(leaseEndsAt(lease), leaseWarnsAt(lease), idleWarnsAt(lease), leaseStartsAt(lease));
    }
    case 'jobs':
      return Math.min(
        write.record.renewBy ?? Infinity,
        write.record.earmark?.start ?? Infinity,
        jobStopsAt(write.record),
        jobReviewAt(write.record),
        jobReclaimsAt(write.record),
      );
    case 'grants':
      return write.record.answerBy ?? write.record.forgetAt ?? Infinity;
    case 'stints':
      return write.record.keepUntil ?? Infinity;
    case 'invites':
      return write.record.expiresAt;
    case 'cleanings':
    case 'maintenance':
      return write.record.end;
    default:
      return Infinity;
  }
}

function dueOf(write: Write): Due | null {
  const start = dueTime(write);
  if (start === Infinity) return null;
  const takes =
    (write.kind === 'leases' && start === leaseStartsAt(write.record)) ||
    (write.kind === 'jobs' && start === write.record.earmark?.start);
  return { start, kind: write.kind as Due['kind'], id: keyOf(write.record), takes };
}

/** The next thing that is due for each live record, in order. It follows from the records alone. */
export class Agenda {
  private readonly entries = new SortedList<Due>(
    (a, b) =>
      a.start - b.start || Number(a.takes) - Number(b.takes) || (a.id === b.id ? 0 : a.id < b.id ? -1 : 1),
  );

  /** When something is next due, or `Infinity`. */
  get next(): number {
    return this.entries.first()?.start ?? Infinity;
  }

  dueBy(now: number, limit: number): Due[] {
    return this.entries.leading(limit, ({ start }) => start < now + 1);
  }

  add(write: Write): void {
    const due = dueOf(write);
    if (due) this.entries.insert(due);
  }

  remove(write: Write): void {
    const due = dueOf(write);
    if (due) this.entries.remove(due);
  }
}
