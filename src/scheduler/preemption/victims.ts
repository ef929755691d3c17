/** Chooses which borrowers must leave a provider when its capacity is needed. */

import { byProvider } from '../../model/allocation.ts';
import type { Job, RunningJob } from '../../model/job.ts';
import { compareScores, sortedBy, sumBy } from '../../model/values/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Loan, Schedule } from '../state/schedule.ts';
import { earliestExit } from './readiness.ts';

/** Returns the time at which bookings evict a job, even if every other job leaves. */
export type ForcedEvictionTime = (job: RunningJob) => number;

/** The returned function remembers its answers, so use it only while no booking changes. */
export function forcedEvictionTimes({ state, now }: View): ForcedEvictionTime {
  const known = new Map<Job, number>();
  return (job) => {
    let time = known.get(job);
    if (time !== undefined) return time;
    time = Infinity;
    for (const name of byProvider(job.run.allocations).keys()) {
      const { unlendable, loans } = state.inventory.get(name);
      const loan = loans.get(job.id);
      if (loan) time = Math.min(time, unlendable.firstClash(now, time, loan.load));
    }
    known.set(job, time);
    return time;
  };
}

/** An instant at which the borrowers on a provider must fit beside what cannot be lent. */
interface CapacityConflict {
  readonly schedule: Schedule;
  readonly time: number;
  readonly now: number;
  readonly forcedEvictionTime: ForcedEvictionTime;
}

/** Returns the seconds, summed over its copies, that a job would have run for nothing if it were reclaimed at `time`. */
export function workLost({ run, onReclaim }: Job, time: number): number {
  return run && onReclaim !== 'shelve' ? (time - run.start) * run.allocations.length : 0;
}

/** Whether a job will be gone for a lease that starts at `time`, with no further notice. */
export function leavesAnyway({ job }: Loan, schedule: Schedule, time: number, now: number): boolean {
  if (job.status === 'reclaiming') return earliestExit(job, now) <= time;
  return jobStopsAt(job) <= time - schedule.provider.reclaimMarginSeconds;
}

/**
 * Returns the loans that must go for the rest to fit, with the one that was taken last first. Loans are taken in
 * order until the rest fit, and then each is put back if it still fits. Leases, owner jobs and heads of the queue
 * all clear their places this way, and differ only in the order and the test.
 *
 * `total` must include all the loans. The function changes it as it goes, for `fits` to test.
 */
export function takeUntilFit(
  inOrder: readonly Loan[],
  total: Load,
  fits: (taken: readonly Loan[]) => boolean,
): Loan[] {
  const taken: Loan[] = [];
  for (const loan of inOrder) {
    if (fits(taken)) break;
    total.add(loan.load, -1);
    taken.push(loan);
  }
  return taken.toReversed().filter(({ load }) => {
    total.add(load);
    if (fits(taken)) return false;
    total.add(load, -1);
    return true;
  });
}

/**
 * Returns the loans that leave too late for this conflict's reclaim margin, because their notice was for a later
 * need. It returns none unless another job could still leave before the margin.
 */
function lateLeavers({ schedule, time, now }: CapacityConflict, loans: readonly Loan[]): Set<Loan> {
  const keepsMargin = ({ job }: Loan): boolean =>
    earliestExit(job, now) <= time - schedule.provider.reclaimMarginSeconds;
  const isForLater = ({ job }: Loan): boolean =>
    job.status === 'reclaiming' && (job.run.expectedUntil ?? time) > time;
  const hasChoice = loans.some((loan) => loan.job.status === 'running' && keepsMargin(loan));
  return new Set(hasChoice ? loans.filter((loan) => isForLater(loan) && !keepsMargin(loan)) : []);
}

/** Whether taking a job costs nothing more, as with a gang that must go for the sake of another host. */
function isLostAnyway(loan: Loan, { schedule, time, now, forcedEvictionTime }: CapacityConflict): boolean {
  if (leavesAnyway(loan, schedule, time, now)) return true;
  return loan.job.status === 'running' && forcedEvictionTime(loan.job) <= time;
}

/**
 * Sorts jobs into tiers. A lower tier gives way first:
 * 1. jobs that are leaving anyway, unless they leave late;
 * 2. jobs that can be gone in time, or else soonest;
 * 3. jobs that do not leave late;
 * 4. jobs that have had their notice;
 * 5. the lowest priority.
 */
function tierOf(loan: Loan, conflict: CapacityConflict, leavesLate: boolean): number[] {
  const { job } = loan;
  return [
    Number(leavesLate || !isLostAnyway(loan, conflict)),
    Math.max(conflict.time, earliestExit(job, conflict.now)),
    Number(leavesLate),
    Number(job.status !== 'reclaiming'),
    job.priority,
  ];
}

/** Within a tier, the job that loses least work goes first, then the smallest gang, then the run that began last. */
function lossOf({ job }: Loan, time: number): number[] {
  return [workLost(job, time), job.run.allocations.length, -job.run.start, -job.serial];
}

/**
 * Returns the loans that must go at a conflict. `beside` is a further load that is not in the schedule yet.
 * Within a tier the jobs that lose least are taken, unless fewer jobs will do when the largest are taken first.
 */
export function chooseVictims(
  conflict: CapacityConflict,
  loans: readonly Loan[],
  beside = conflict.schedule.shape.none(),
): Loan[] {
  const { time } = conflict;
  const { unlendable, shape } = conflict.schedule;
  const take = (inOrder: readonly Loan[]): Loan[] => {
    const total = inOrder.reduce((sum, { load }) => sum.add(load), beside.copy());
    return takeUntilFit(inOrder, total, () => unlendable.fits(time, time + 1, total));
  };
  if (loans.length === 1) return take(loans);
  // A host that is booked whole has room for no borrower, which leaves nothing to choose.
  if (!unlendable.fits(time, time + 1, shape.loadOf({ resources: {} }))) return [...loans];
  const late = lateLeavers(conflict, loans);
  const tiers = new Map(loans.map((loan) => [loan, tierOf(loan, conflict, late.has(loan))]));
  const tier = (loan: Loan): number[] => tiers.get(loan) as number[];
  const cheapestFirst = sortedBy(loans, (loan) => [...tier(loan), ...lossOf(loan, time)]);
  const cheapest = take(cheapestFirst);
  if (cheapest.length <= 1) return cheapest;
  const shareOfHost = ({ load: { row } }: Loan): number =>
    sumBy(row.keys(), (column) => (row[column] as number) / (shape.capacity[column] || 1));
  const fewest = take(sortedBy(cheapestFirst, (loan) => [...tier(loan), -shareOfHost(loan)]));
  // Each list begins with its highest tier. Sparing a high tier counts for more than sparing many jobs.
  const costOf = (victims: Loan[]): number[] => [
    ...tier(victims[0] as Loan),
    sumBy(victims, (loan) => tier(loan)[0] as number),
  ];
  return compareScores(costOf(fewest), costOf(cheapest)) < 0 ? fewest : cheapest;
}

/** Returns the jobs that would be reclaimed for a new `load`, leaving out those that must go in any case. */
export function displacedBy(conflict: CapacityConflict, load: Load, isWhole: boolean): RunningJob[] {
  const { schedule, time, now, forcedEvictionTime } = conflict;
  const staying = [...schedule.loans.values()].filter(({ job }) =>
    job.status === 'reclaiming'
      ? earliestExit(job, now) > time
      : jobStopsAt(job) > time && forcedEvictionTime(job) > time,
  );
  const victims = isWhole || staying.length === 0 ? staying : chooseVictims(conflict, staying, load);
  return victims.map(({ job }) => job);
}
