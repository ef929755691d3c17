/** Works out which borrowers must leave a project's own providers for one of its jobs. */

import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import { hasLapsed, type Job, type RunningJob, type WaitingJob } from '../../../../model/job.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { isSame } from '../../../../model/values/patch.ts';
import type { Candidates } from '../../../placement/candidates/candidates.ts';
import { asIfHandedOver, earliestExit, isLeaving } from '../../../preemption/readiness.ts';
import { takeUntilFit, workLost } from '../../../preemption/victims.ts';
import type { View } from '../../../state/draft.ts';
import { jobSizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Loan, Schedule } from '../../../state/schedule.ts';
import { claimedByOthers, providersOfJob } from '../gaps.ts';
import type { PassClaims } from '../serve.ts';

/** The search for a place for an owner job, at one instant. */
export interface OwnerSearch extends View {
  readonly job: WaitingJob;
  /** The providers that suit the job and that its project owns. */
  readonly owned: readonly Schedule[];
  /** All providers that suit the job. Where its project is not the owner, it may take only what is free. */
  readonly candidates: Candidates;
  /** Says whether a running job of the same project must give way to the job. */
  readonly mustYield: (other: RunningJob, job: Job) => boolean;
  /** The borrowers that the copies chosen so far would send away. */
  readonly displaced: Set<Job>;
}

/** Whether a running job overtook a waiting one, and may now be recalled for it. */
function isRecallableFor({ run }: RunningJob, waiting: Job): boolean {
  return run.passed?.turnEnd === null && run.passed.heads.includes(waiting.serial);
}

/** Begins a search that leaves `passClaims` alone. It returns null if no provider of the job's project is left to it. */
export function ownerSearchFor(view: View, job: WaitingJob, passClaims?: PassClaims): OwnerSearch | null {
  const { state, now, policy } = view;
  const all = state.inventory.ownedBy(job.project);
  if (all.length === 0 || hasLapsed(job, now)) return null;
  const suitable = providersOfJob(state.inventory, job);
  const candidates =
    !passClaims || passClaims.isEmpty ? suitable : suitable.narrowed((schedule) => !passClaims.on(schedule));
  const owned = all.filter((schedule) => candidates.has(schedule));
  if (owned.length === 0) return null;
  return { state, now, policy, job, owned, candidates, mustYield: isRecallableFor, displaced: new Set() };
}

/** Whether a borrower leaves wherever the owner job's next copy goes. */
export function isGoingAnyway({ now, displaced }: OwnerSearch, borrower: RunningJob): boolean {
  return displaced.has(borrower) || isLeaving(borrower, now);
}

/** Returns the time by which all these loans can be gone, and no earlier than `from`. */
export function allGoneBy(loans: readonly Loan[], now: number, from = now): number {
  return loans.reduce((last, { job }) => Math.max(last, earliestExit(job, now)), from);
}

/**
 * Returns the loans on a provider that must give way to the owner job if asked, in the order in which they do:
 * 1. those that are going anyway;
 * 2. those of other projects;
 * 3. the lowest priority;
 * 4. the least work lost;
 * 5. the soonest gone, and then the youngest.
 */
export function evictableOn(search: OwnerSearch, schedule: Schedule): Loan[] {
  const { project } = search.job;
  if (schedule.provider.owner !== project) return [];
  const loans = [...schedule.loans.values()].filter(
    ({ job }) => job.project !== project || search.mustYield(job, search.job),
  );
  if (loans.length <= 1) return loans;
  return sortedBy(loans, ({ job }) => [
    Number(!isGoingAnyway(search, job)),
    Number(job.project === project),
    job.priority,
    workLost(job, search.now),
    earliestExit(job, search.now),
    -job.serial,
  ]);
}

/** Whether the calendar leaves room for a `total` load of jobs until the owner job has had a useful run from `start`. */
export function canRunFrom(search: OwnerSearch, schedule: Schedule, total: Load, start: number): boolean {
  const end = start + jobSizeOf(search.job).gapSeconds + schedule.provider.reclaimMarginSeconds;
  return asIfHandedOver(search, schedule, () => schedule.unlendable.fits(search.now, end, total));
}

/** Returns the loans that must go for `load` to run beside the other claims, or null if evicting all would not be enough. */
export function loansInTheWay(
  search: OwnerSearch,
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
function isStillValid({ candidates }: OwnerSearch, schedule: Schedule, allocation: Allocation): boolean {
  const { resources, items } = schedule.shape;
  const isCurrent =
    !allocation.whole || isSame([allocation.resources, allocation.items ?? {}], [resources, items]);
  return candidates.has(schedule) && isCurrent && schedule.shape.canStillHold(allocation);
}

/** Returns the loans that stand between a job and a place, or null if the job could not run there once they left. */
export function loansToEvict(search: OwnerSearch, allocations: readonly Allocation[]): Loan[] | null {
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
