/** Chooses the place for a claim that costs the borrowers least. */

import type { Allocation } from '../../../../model/allocation.ts';
import type { Job } from '../../../../model/job.ts';
import { compareScores, sortedBy, sumBy } from '../../../../model/values/lists.ts';
import { workLost } from '../../../preemption/victims.ts';
import type { Load } from '../../../state/load.ts';
import type { Loan, Schedule } from '../../../state/schedule.ts';
import { allocateJobCopy, claimedByOthers, copiesWantedOn, hasRoomNow } from '../gaps.ts';
import { areTooClose, hasRelations, setsTogether } from '../relations.ts';
import {
  allGoneBy,
  type ClaimSearch,
  evictableOn,
  isGoingAnyway,
  largestShareFirst,
  loansInTheWay,
  loansToEvict,
} from './clearing.ts';

/** Room for one more copy on a provider, and what it would cost. */
interface CopyOption {
  readonly schedule: Schedule;
  readonly allocation: Allocation;
  readonly victims: readonly Loan[];
  readonly score: readonly number[];
}

/**
 * Scores an option. Only borrowers that need a new notice count in rules 1 to 5. The lowest score wins:
 * 1. no job of the same project must leave;
 * 2. the borrowers have the lowest priority;
 * 3. the fewest borrowers must leave;
 * 4. the least work is lost;
 * 5. the borrowers are of the largest share;
 * 6. the place is clear soonest;
 * 7. the project owns the provider;
 * 8. the calendar leaves the place free longest;
 * 9. the borrowers are youngest.
 */
function scoreOf(search: ClaimSearch, schedule: Schedule, victims: readonly Loan[], load: Load): number[] {
  const { job, now } = search;
  const warned = victims.filter((loan) => !isGoingAnyway(search, loan.job));
  return [
    Number(warned.some((loan) => loan.job.project === job.project)),
    Math.max(...warned.map((loan) => loan.job.priority)),
    warned.length,
    sumBy(warned, (loan) => workLost(loan.job, now)),
    ...(warned[0] ? largestShareFirst(search, warned[0].job) : [0, 0]),
    allGoneBy(victims, now),
    Number(schedule.provider.owner !== job.project),
    -schedule.unlendable.firstClash(now, Infinity, load),
    -(warned[0]?.job.serial ?? 0),
  ];
}

/** Returns the option for one more copy on a provider, beside the copies that are `chosen` there already. */
export function copyOptionOn(
  search: ClaimSearch,
  schedule: Schedule,
  chosen: readonly Allocation[],
): CopyOption | null {
  const { job, now } = search;
  if (chosen.length >= copiesWantedOn(job, schedule)) return null;
  const evictable = evictableOn(search, schedule);
  if (evictable.length === 0 && !hasRoomNow(now, schedule, job.demand)) return null;
  const own = schedule.shape.sumOf(chosen);
  const taken = claimedByOthers(schedule, job).add(schedule.lent).add(own);
  for (const loan of [null, ...evictable]) {
    if (loan) taken.add(loan.load, -1);
    const allocation = allocateJobCopy(now, schedule, job.demand, taken);
    if (!allocation) continue;
    const load = schedule.shape.loadOf(allocation).add(own);
    const victims = loansInTheWay(search, schedule, load, now);
    if (victims) return { schedule, allocation, victims, score: scoreOf(search, schedule, victims, load) };
  }
  return null;
}

/** Returns the number of the next copy. A job that must resume where it ran sends each copy back to its checkpoint. */
function nextCopyOn({ name }: Schedule, { homes }: Job, chosen: readonly Allocation[]): number {
  const isOpen = (home: string, at: number): boolean =>
    home === name && !chosen.some(({ copy }) => copy === at);
  return homes ? homes.findIndex(isOpen) : chosen.length;
}

/** Chooses the cheapest option for one copy after another. It returns null if these providers have too few. */
function placeCopies(search: ClaimSearch, schedules: readonly Schedule[]): Allocation[] | null {
  const { inventory } = search.state;
  const { count } = search.job.demand;
  const chosen: Allocation[] = [];
  const options = new Map<Schedule, CopyOption>();
  const consider = (schedule: Schedule): void => {
    const here = chosen.filter(({ provider }) => provider === schedule.name);
    const option = copyOptionOn(search, schedule, here);
    if (option) options.set(schedule, option);
    else options.delete(schedule);
  };
  search.displaced.clear();
  schedules.forEach(consider);
  while (chosen.length < count && options.size > 0) {
    const best = [...options.values()].reduce((a, b) => (compareScores(b.score, a.score) < 0 ? b : a));
    chosen.push({ ...best.allocation, copy: nextCopyOn(best.schedule, search.job, chosen) });
    for (const schedule of options.keys())
      if (areTooClose(search.job.demand, schedule, best.schedule)) options.delete(schedule);
    // A gang leaves all its providers at once, which makes the options there cheaper.
    const vacated = best.victims.flatMap(({ job }) => job.run.allocations);
    for (const { job } of best.victims) search.displaced.add(job);
    const changed = new Set([best.schedule, ...vacated.map(({ provider }) => inventory.get(provider))]);
    for (const schedule of changed) if (options.has(schedule)) consider(schedule);
  }
  return chosen.length === count && loansToEvict(search, chosen)
    ? chosen.sort((a, b) => a.copy - b.copy)
    : null;
}

/** Returns the place on these providers. Of the sets that `together` allows, it takes the one that the fewest borrowers must leave. */
export function placeByClaim(search: ClaimSearch, schedules: readonly Schedule[]): Allocation[] | null {
  const { demand } = search.job;
  if (!hasRelations(demand)) return placeCopies(search, schedules);
  const possible = setsTogether(demand, schedules, (schedule) => schedule).flatMap((set) =>
    placeCopies(search, set) ? { set, leaving: search.displaced.size } : [],
  );
  const [best] = sortedBy(possible, ({ leaving }) => [leaving]);
  // The search remembers whom its last choice displaces, so the best set is placed again.
  return best ? placeCopies(search, best.set) : null;
}
