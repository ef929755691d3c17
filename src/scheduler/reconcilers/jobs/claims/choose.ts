import { type Allocation, byProvider } from '../../../../model/allocation.ts';
import type { Job } from '../../../../model/job.ts';
import { compareScores, sumBy } from '../../../../model/values/lists.ts';
import { isSame } from '../../../../model/values/patch.ts';
import { workLost } from '../../../preemption/victims.ts';
import type { Load } from '../../../state/load.ts';
import type { Loan, Schedule } from '../../../state/schedule.ts';
import { copiesWantedOn, hasRoomNow, jobShareOn } from '../job-share.ts';
import type { Claimant } from './claimant.ts';
import { clearAt, guestsInTheWay, guestsOn, isGoing } from './clearing.ts';
import { claimedByOthers } from './withheld.ts';

/** Room for one more copy on a provider, and what it would cost. */
interface Option {
  readonly schedule: Schedule;
  readonly allocation: Allocation;
  readonly guests: readonly Loan[];
  readonly score: readonly number[];
}

/**
 * The order in which places are claimed:
 * 1. those that need no further notice, the soonest clear first;
 * 2. those whose guests are of other projects, and then have the lowest priority;
 * 3. those with the fewest guests;
 * 4. the least work lost, and then the soonest clear;
 * 5. its own before those that it borrows, and then where the calendar leaves it longest.
 */
function scoreOf(claimant: Claimant, schedule: Schedule, guests: readonly Loan[], load: Load): number[] {
  const { job, now } = claimant;
  const warned = guests.filter((guest) => !isGoing(claimant, guest.job));
  return [
    Number(warned.some((guest) => guest.job.project === job.project)),
    Math.max(...warned.map((guest) => guest.job.priority)),
    warned.length,
    sumBy(warned, (guest) => workLost(guest.job, now)),
    clearAt(guests, now),
    Number(schedule.provider.owner !== job.project),
    -schedule.claimed.firstClash(now, Infinity, load),
  ];
}

export function optionOn(
  claimant: Claimant,
  schedule: Schedule,
  chosen: readonly Allocation[],
): Option | null {
  const { job, now } = claimant;
  if (chosen.length >= copiesWantedOn(job, schedule)) return null;
  const present = guestsOn(claimant, schedule);
  if (present.length === 0 && !hasRoomNow(now, schedule, job.demand)) return null;
  const own = schedule.shape.sumOf(chosen);
  const taken = claimedByOthers(schedule, job).add(schedule.lent).add(own);
  for (const guest of [null, ...present]) {
    if (guest) taken.add(guest.load, -1);
    const allocation = jobShareOn(now, schedule, job.demand, taken);
    if (!allocation) continue;
    const load = schedule.shape.loadOf(allocation).add(own);
    const guests = guestsInTheWay(claimant, schedule, load, now);
    if (guests) return { schedule, allocation, guests, score: scoreOf(claimant, schedule, guests, load) };
  }
  return null;
}

/** A job that must resume where it was sends each copy back to the provider that has its checkpoint. */
function nextCopyOn({ name }: Schedule, { homes }: Job, chosen: readonly Allocation[]): number {
  const isOpen = (home: string, at: number): boolean =>
    home === name && !chosen.some(({ copy }) => copy === at);
  return homes ? homes.findIndex(isOpen) : chosen.length;
}

/** The places that cost guests least, copy by copy; or null if there are too few among these providers. */
export function chooseClaim(claimant: Claimant, schedules: readonly Schedule[]): Allocation[] | null {
  const { inventory } = claimant.state;
  const chosen: Allocation[] = [];
  const options = new Map<Schedule, Option>();
  const consider = (schedule: Schedule): void => {
    const here = chosen.filter(({ provider }) => provider === schedule.name);
    const option = optionOn(claimant, schedule, here);
    if (option) options.set(schedule, option);
    else options.delete(schedule);
  };
  claimant.displaced.clear();
  schedules.forEach(consider);
  while (chosen.length < claimant.job.demand.count && options.size > 0) {
    const best = [...options.values()].reduce((a, b) => (compareScores(b.score, a.score) < 0 ? b : a));
    chosen.push({ ...best.allocation, copy: nextCopyOn(best.schedule, claimant.job, chosen) });
    // A gang goes whole, which makes its other places cheaper.
    const vacated = best.guests.flatMap(({ job }) => job.run?.allocations ?? []);
    for (const { job } of best.guests) claimant.displaced.add(job);
    const changed = new Set([best.schedule, ...vacated.map(({ provider }) => inventory.get(provider))]);
    for (const schedule of changed) if (options.has(schedule)) consider(schedule);
  }
  return chosen.length === claimant.job.demand.count && guestsFor(claimant, chosen)
    ? chosen.sort((a, b) => a.copy - b.copy)
    : null;
}

function isIntact({ candidates }: Claimant, schedule: Schedule, allocation: Allocation): boolean {
  const { resources, items } = schedule.shape;
  const isCurrent =
    !allocation.whole || isSame([allocation.resources, allocation.items ?? {}], [resources, items]);
  return candidates.has(schedule) && isCurrent && schedule.shape.upholds(allocation);
}

/** The guests that stand between a job and these places; or null if it could not run there once they left. */
export function guestsFor(claimant: Claimant, claim: readonly Allocation[]): Loan[] | null {
  const { inventory } = claimant.state;
  if (!claim.every((each) => isIntact(claimant, inventory.get(each.provider), each))) return null;
  const inTheWay = (from: number): Loan[] | null => {
    const all: Loan[] = [];
    claimant.displaced.clear();
    for (const [name, here] of byProvider(claim)) {
      const schedule = inventory.get(name);
      const guests = guestsInTheWay(claimant, schedule, schedule.shape.sumOf(here), from);
      if (!guests) return null;
      all.push(...guests);
      for (const { job } of guests) claimant.displaced.add(job);
    }
    return all;
  };
  // The copies start together, so each place must last until after the slowest is clear.
  const guests = inTheWay(claimant.now);
  return guests?.length ? inTheWay(clearAt(guests, claimant.now)) : guests;
}
