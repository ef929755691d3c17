/** Chooses where in its lease an inside job goes. */

import type { Allocation } from '../../../../model/allocation.ts';
import { canRun, type Job, workKindOf } from '../../../../model/job.ts';
import { endOf, hasFailedOn, type Lease, lendsUntil } from '../../../../model/lease.ts';
import { isFitForJob } from '../../../../model/provider.ts';
import { groupBy, sortedBy } from '../../../../model/values/lists.ts';
import { lentUntilOf, lentUntilOn } from '../../../preemption/idle-lending.ts';
import { displacedBy, forcedEvictionTimes } from '../../../preemption/victims.ts';
import type { View } from '../../../state/draft.ts';
import type { Load } from '../../../state/load.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { hasRelations, withinRelations } from '../relations.ts';
import { type LeaseCopy, leaseCopiesFor, sharesIn } from './copies.ts';

export interface InsidePlace {
  readonly allocations: readonly Allocation[];
  /** The key of the lease's copy that each allocation lies in. */
  readonly rooms: readonly string[];
  /** The time by which the borrowers there can be gone, or null if the place is clear. */
  readonly lentUntil: number | null;
}

/** Room for one copy of a job. */
interface CopyOption {
  readonly leaseCopy: LeaseCopy;
  readonly share: Allocation;
  /** The cost is null if no borrower is in the way. */
  readonly cost: readonly number[] | null;
}

/**
 * Returns the cost of clearing a load, or null if it is clear. The shortest wait is cheapest, then the
 * borrowers of the lowest priority, then the fewest borrowers.
 */
function costOf(view: View, schedule: Schedule, end: number, load: Load): number[] | null {
  const { now } = view;
  const until = lentUntilOn(view, schedule, end, load);
  if (until === null) return null;
  const borrowers = displacedBy(
    { schedule, time: until, now, forcedEvictionTime: forcedEvictionTimes(view) },
    load,
    false,
  );
  return [until, borrowers.reduce((most, job) => Math.max(most, job.priority), -Infinity), borrowers.length];
}

/**
 * Returns the options for a job's copies, and stops early once enough are clear. Copies of the lease that are
 * in use come first, so that whole copies stay free.
 */
function optionsIn(view: View, lease: Lease, copies: readonly LeaseCopy[], job: Job): CopyOption[] {
  const options: CopyOption[] = [];
  const clearOn = new Map<Schedule, Load>();
  const isLending = lendsUntil(lease) !== null;
  let clear = 0;
  for (const leaseCopy of sortedBy(copies, ({ used }) => [Number(used.row[0] === 0)])) {
    const { schedule } = leaseCopy;
    const load = clearOn.get(schedule)?.copy() ?? schedule.shape.none();
    for (const share of sharesIn(leaseCopy, job)) {
      load.add(schedule.shape.loadOf(share));
      const cost = isLending ? costOf(view, schedule, endOf(lease), load) : null;
      options.push({ leaseCopy, share, cost });
      if (cost) continue;
      if (++clear === job.demand.count && !job.homes && !hasRelations(job.demand)) return options;
      clearOn.set(schedule, load.copy());
    }
  }
  return options;
}

/**
 * Chooses the cheapest option for each copy, or returns null if there are too few. A job that must resume
 * where it ran gets only those providers.
 */
function chosenFrom(options: readonly CopyOption[], { homes, demand }: Job): CopyOption[] | null {
  const cheapestFirst = sortedBy(options, ({ cost }) => cost ?? [0, 0, 0]);
  const byHome = groupBy(homes ? cheapestFirst : [], ({ share }) => share.provider);
  const chosen =
    homes?.flatMap((home) => byHome.get(home)?.shift() ?? []) ??
    withinRelations(demand, cheapestFirst, ({ leaseCopy }) => leaseCopy.schedule);
  return chosen.length < demand.count ? null : chosen.slice(0, demand.count);
}

/**
 * Returns where a job goes in its lease, or null if the lease's other jobs leave no room for all its copies.
 */
export function placeInside(
  view: View,
  lease: Lease,
  copies: Iterable<LeaseCopy>,
  job: Job,
): InsidePlace | null {
  const working = leaseCopiesFor(view, copies, job).filter(
    ({ allocation, schedule: { provider } }) =>
      !allocation.broken &&
      !provider.isUnreachable &&
      isFitForJob(provider) &&
      canRun(provider, workKindOf(job)) &&
      !hasFailedOn(job, provider.name),
  );
  const chosen = chosenFrom(optionsIn(view, lease, working, job), job);
  if (!chosen) return null;
  const allocations = chosen.map(({ share }, copy) => ({ ...share, copy }));
  return {
    allocations,
    rooms: chosen.map(({ leaseCopy }) => leaseCopy.key),
    lentUntil: lendsUntil(lease) === null ? null : lentUntilOf(view, allocations, () => endOf(lease)),
  };
}
