import type { Demand } from '../../model/allocation.ts';
import { isDivisible, type Job, remainingSeconds, safeSeconds } from '../../model/job.ts';
import { NOTICE_LEAD_SECONDS } from './agenda.ts';

/** How long a job that passes the head of the queue may run before the head can take its place. */
const TURN_SECONDS = 15 * 60;

/** What decides whether a waiting job can start. A job that is no larger in any of these starts wherever it does. */
export interface JobSize {
  readonly priority: number;
  readonly demand: Demand;
  /** The shortest stay before a lease that is of use to it. */
  readonly gapSeconds: number;
  /** The shortest stay before the head of the queue that is. */
  readonly turnSeconds: number;
}

/**
 * Notice goes out early, and a job that answers it at once must not resume in the time that this leaves.
 * A job that loses its progress when reclaimed starts only where its duration fits, if it gave one.
 */
export function sizeOf(job: Job): JobSize {
  const wasWarned = job.reclaims > 0 && job.noticeSeconds > 0;
  const tooShort = Math.max(safeSeconds(job), wasWarned ? job.noticeSeconds + NOTICE_LEAD_SECONDS : 0);
  const stay = (seconds: number): number =>
    Math.min(remainingSeconds(job), isDivisible(job) ? seconds : Infinity);
  return {
    priority: job.priority,
    demand: job.demand,
    gapSeconds: stay(tooShort + 1),
    turnSeconds: stay(Math.max(tooShort + 1, TURN_SECONDS)),
  };
}

export function classesOf({ resources }: Demand): string[] {
  return Object.keys(resources ?? {}).sort();
}

/** A size as numbers, where less is easier to start. */
export function rowOf({ priority, demand, gapSeconds, turnSeconds }: JobSize): number[] {
  const amounts = classesOf(demand).map((name) => demand.resources?.[name] as number);
  return [-priority, demand.count, gapSeconds, turnSeconds, ...amounts];
}

/** The size that a row stands for, among jobs that ask for the same classes as `like`. */
export function sizeIn(row: readonly number[], like: Demand): JobSize {
  const [rank, count, gapSeconds, turnSeconds] = row as [number, number, number, number];
  const amounts = classesOf(like).map((name, at) => [name, row[4 + at] as number]);
  const demand = like.resources
    ? { ...like, count, resources: Object.fromEntries(amounts) }
    : { ...like, count };
  return { priority: -rank, demand, gapSeconds, turnSeconds };
}
