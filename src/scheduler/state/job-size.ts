import type { Demand } from '../../model/allocation.ts';
import { isDivisible, type Job, remainingSeconds, safeSeconds } from '../../model/job.ts';
import { NOTICE_LEAD_SECONDS } from './agenda.ts';

/** A job that overtakes a head of the queue may run this long before it can be recalled. */
const BACKFILL_SECONDS = 15 * 60;

/** What decides whether a waiting job can start. A job that is no larger in any of these starts wherever this one does. */
export interface JobSize {
  readonly priority: number;
  readonly demand: Demand;
  /** The shortest run that is of use to the job, when a lease ends the run. */
  readonly gapSeconds: number;
  /** The shortest run that is of use to the job, when a head of the queue ends the run. */
  readonly backfillSeconds: number;
}

/** A job that answers its notice at once leaves this much time unused. It must not resume in that time. */
export function secondsTooShortToResume({ reclaims, noticeSeconds }: Job): number {
  return reclaims > 0 && noticeSeconds > 0 ? noticeSeconds + NOTICE_LEAD_SECONDS : 0;
}

export function jobSizeOf(job: Job): JobSize {
  const shortest = Math.max(safeSeconds(job), secondsTooShortToResume(job)) + 1;
  // A job that would lose its progress starts only where its whole duration fits.
  const needed = (seconds: number): number =>
    Math.min(remainingSeconds(job), isDivisible(job) ? seconds : Infinity);
  return {
    priority: job.priority,
    demand: job.demand,
    gapSeconds: needed(shortest),
    backfillSeconds: needed(Math.max(shortest, BACKFILL_SECONDS)),
  };
}

export function classesOf({ resources }: Demand): string[] {
  return Object.keys(resources ?? {}).sort();
}

/** Writes a size as numbers for the queue's index. In each column, a lower number is easier to start. */
export function sizeToRow({ priority, demand, gapSeconds, backfillSeconds }: JobSize): number[] {
  const amounts = classesOf(demand).map((name) => demand.resources?.[name] as number);
  return [-priority, demand.count, gapSeconds, backfillSeconds, ...amounts];
}

/** Reads a row back as a size, for jobs that ask for the same resource classes as `like`. */
export function sizeFromRow(row: readonly number[], like: Demand): JobSize {
  const [rank, count, gapSeconds, backfillSeconds] = row as [number, number, number, number];
  const amounts = classesOf(like).map((name, at) => [name, row[4 + at] as number]);
  const demand = like.resources
    ? { ...like, count, resources: Object.fromEntries(amounts) }
    : { ...like, count };
  return { priority: -rank, demand, gapSeconds, backfillSeconds };
}
