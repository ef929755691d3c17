/** Works out which borrowers must leave a place for a waiting job that has a right to it. */

import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import type { Job, RunningJob, WaitingJob } from '../../../../model/job.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { isSame } from '../../../../model/values/patch.ts';
import type { Candidates } from '../../../placement/candidates/candidates.ts';
import { asIfHandedOver, earliestExit, isLeaving } from '../../../preemption/readiness.ts';
import { takeUntilFit, workLost } from '../../../preemption/victims.ts';
import type { View } from '../../../state/draft.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Loan, Schedule } from '../../../state/schedule.ts';
import { claimedByOthers } from '../gaps.ts';
import type { Eviction } from '../serve.ts';

/** The search for a place that a waiting job may claim, at one instant. */
export interface ClaimSearch extends View {
  readonly job: WaitingJob;
  /** All providers that suit the job. */
  readonly candidates: Candidates;
  /** Says whether a job that runs on a provider must give way there if it is asked to. */
  readonly mayEvict: (other: RunningJob, schedule: Schedule) => boolean;
  /** The borrowers that the copies chosen so far would send away. */
  readonly displaced: Set<Job>;
}

/** Whether a borrower leaves wherever the job's next copy goes. */
export function isGoingAnyway({ now, displaced }: ClaimSearch, borrower: RunningJob): boolean {
  return displaced.has(borrower) || isLeaving(borrower, now);
}

/** Returns the time by which all these loans can be gone, and no earlier than `from`. */
export function allGoneBy(loans: readonly Loan[], now: number, from = now): number {
  return loans.reduce((last, { job }) => Math.max(last, earliestExit(job, now)), from);
}

/** Scores a running job lower the more its project has, and then its submitter. */
export function largestShareFirst({ state: { shares } }: View, job: Job): number[] {
  return [-shares.shareOf(shares.ofProject(job)), -shares.shareOf(shares.ofPerson(job))];
}

/**
 * Returns the loans on a provider that must give way to the job if asked, in the order in which they do:
 * 1. those that are going anyway;
 * 2. those of other projects;
 * 3. the lowest priority;
 * 4. the least work lost;
 * 5. those of the largest share;
 * 6. the soonest gone, and then the youngest.
 */
export function evictableOn(search: ClaimSearch, schedule: Schedule): Loan[] {
  const { project } = search.job;
  const loans = [...schedule.loans.values()].filter(({ job }) => search.mayEvict(job, schedule));
  if (loans.length <= 1) return loans;
  return sortedBy(loans, ({ job }) => [
    Number(!isGoingAnyway(search, job)),
    Number(job.project === project),
    job.priority,
    workLost(job, search.now),
    ...largestShareFirst(search, job),
    earliestExit(job, search.now),
    -job.serial,
  ]);
}

/** Whether the calendar leaves room for a `total` load of jobs until the job has had a useful run from `start`. */
export function canRunFrom(search: ClaimSearch, schedule: Schedule, total: Load, start: number): boolean {
  const end = start + jobSizeOf(search.job).gapSeconds + schedule.provider.reclaimMarginSeconds;
  return asIfHandedOver(search, schedule, () => schedule.unlendable.fits(search.now, end, total));
}

/** Returns the loans that must go for `load` to run beside the other claims, or null if evicting all would not be enough. */
export function loansInTheWay(
  search: ClaimSearch,
  schedule: Schedule,
  load: Load,
  from: number,
): Loan[] | null {
  const total = claimedByOthers(schedule, search.job).add(schedule.lent).add(load);
  const fits = (taken: readonly Loan[]): boolean =>
    canRunFrom(search, schedule, total.within(load), allGoneBy(taken, search.now, from));
  const victims = takeUntilFit(evictableOn(search, schedule), total, fits);
  return fits(victims) ? victims : null;
}

/** Whether a claimed allocation still matches its provider, which may have changed since the claim was made. */
function isStillValid({ candidates }: ClaimSearch, schedule: Schedule, allocation: Allocation): boolean {
  const { resources, items } = schedule.shape;
  const isCurrent =
    !allocation.whole || isSame([allocation.resources, allocation.items ?? {}], [resources, items]);
  return candidates.has(schedule) && isCurrent && schedule.shape.canStillHold(allocation);
}

/** Returns the loans that stand between a job and a place, or null if the job could not run there once they left. */
export function loansToEvict(search: ClaimSearch, allocations: readonly Allocation[]): Loan[] | null {
  const { inventory } = search.state;
  if (!allocations.every((each) => isStillValid(search, inventory.get(each.provider), each))) return null;
  const inTheWay = (from: number): Loan[] | null => {
    const all: Loan[] = [];
    search.displaced.clear();
    for (const [name, here] of byProvider(allocations)) {
      const schedule = inventory.get(name);
      const loans = loansInTheWay(search, schedule, schedule.shape.sumOf(here), from);
      if (!loans) return null;
      all.push(...loans);
      for (const { job } of loans) search.displaced.add(job);
    }
    return all;
  };
  // The copies start together, so each allocation must last until after the slowest one is clear.
  const loans = inTheWay(search.now);
  return loans?.length ? inTheWay(allGoneBy(loans, search.now)) : loans;
}

/** Returns the notices that a claim on these allocations needs. */
export function evictionFor(
  search: ClaimSearch,
  allocations: readonly Allocation[],
  reason: string,
): Eviction {
  const { now } = search;
  const jobs = [...new Set(loansToEvict(search, allocations)?.map((loan) => loan.job))]
    .filter((borrower) => !isLeaving(borrower, now))
    .map((borrower) => ({ ...borrower, run: { ...borrower.run, expectedUntil: now } }));
  return { jobs, deadline: now, reason };
}
