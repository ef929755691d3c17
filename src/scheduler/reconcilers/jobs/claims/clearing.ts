import type { Job } from '../../../../model/job.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { earliestExit } from '../../../preemption/readiness.ts';
import { workLost } from '../../../preemption/victims.ts';
import { sizeOf } from '../../../state/job-size.ts';
import type { Load } from '../../../state/load.ts';
import type { Loan, Schedule } from '../../../state/schedule.ts';
import { withAwaitedClaims } from '../gaps.ts';
import { type Claimant, isGuest } from './claimant.ts';
import { claimedByOthers, isLeaving } from './withheld.ts';

/** Whether a guest goes whatever the claimant's next copy does. */
export function isGoing({ now, displaced }: Claimant, guest: Job): boolean {
  return displaced.has(guest) || isLeaving(guest, now);
}

/** When all these jobs can be gone. */
export function clearAt(loans: readonly Loan[], now: number): number {
  return loans.reduce((last, { job }) => Math.max(last, earliestExit(job, now)), now);
}

/** The guests on a provider in the order in which they give way: those that go anyway, other projects', the least harmed. */
export function guestsOn(claimant: Claimant, schedule: Schedule): Loan[] {
  const guests = [...schedule.loans.values()].filter(({ job }) => isGuest(claimant, job, schedule));
  if (guests.length <= 1) return guests;
  return sortedBy(guests, ({ job }) => [
    Number(!isGoing(claimant, job)),
    Number(job.project === claimant.job.project),
    job.priority,
    workLost(job, claimant.now),
    earliestExit(job, claimant.now),
    -job.serial,
  ]);
}

/** Whether the claimant could make a run worth starting at `start`, with jobs of this load in all. */
export function canRun(claimant: Claimant, schedule: Schedule, total: Load, start: number): boolean {
  const end = start + sizeOf(claimant.job).gapSeconds + schedule.provider.reclaimMarginSeconds;
  return withAwaitedClaims(claimant, schedule, () => schedule.claimed.fits(claimant.now, end, total));
}

/**
 * The guests that must go for `load` to run beside the other claims, or null if sending all away would not
 * do. They are taken in order until it fits, then put back if it still does.
 */
export function guestsInTheWay(
  claimant: Claimant,
  schedule: Schedule,
  load: Load,
  from: number,
): Loan[] | null {
  const total = claimedByOthers(schedule, claimant.job).add(schedule.lent).add(load);
  const taken: Loan[] = [];
  let start = from;
  const fits = (): boolean => canRun(claimant, schedule, total.within(load), start);
  for (const guest of guestsOn(claimant, schedule)) {
    if (fits()) break;
    total.add(guest.load, -1);
    taken.push(guest);
    start = Math.max(start, earliestExit(guest.job, claimant.now));
  }
  if (!fits()) return null;
  return taken.reverse().filter((guest) => {
    total.add(guest.load);
    if (fits()) return false;
    total.add(guest.load, -1);
    return true;
  });
}
