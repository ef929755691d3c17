/** Finds what one provider can lend to a job now, and for how long. */

import type { Allocation, Demand } from '../../../model/allocation.ts';
import { type Job, type RunningJob, workKindOf } from '../../../model/job.ts';
import { hasFailedOn } from '../../../model/lease.ts';
import { itemNamesOf } from '../../../model/provider.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { type Candidates, candidatesFor } from '../../placement/candidates/candidates.ts';
import { amountsOn, itemsIn, shareOn } from '../../placement/candidates/shares.ts';
import { unclearedOn } from '../../preemption/clearance.ts';
import { asIfHandedOver, isLeaving, plannedExit } from '../../preemption/readiness.ts';
import type { View } from '../../state/draft.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { JobSize } from '../../state/job-size.ts';
import { type Load, partOf } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { PassClaims } from './serve.ts';

/** Room for one copy of a job, from now until the calendar needs it. */
export interface Gap {
  readonly allocation: Allocation;
  readonly neededAt: number;
  /** This is `neededAt` less the provider's reclaim margin. */
  readonly goneBy: number;
  /** The time from which a head of the queue has claimed the room. */
  readonly claimedFrom: number;
}

/** Returns the providers that could take a copy of a job if they were empty, best first. */
export function providersOfJob(inventory: Inventory, job: Job): Candidates {
  return narrowedFor(job, candidatesFor(inventory, { ...job.demand, work: workKindOf(job) }));
}

/** Leaves out the providers that have failed a job, and all but its homes if it must resume where it ran. */
export function narrowedFor(job: Pick<Job, 'homes' | 'failures'>, candidates: Candidates): Candidates {
  if (!job.homes && job.failures.length === 0) return candidates;
  const homes = job.homes && new Set(job.homes);
  return candidates.narrowed(({ name }) => (!homes || homes.has(name)) && !hasFailedOn(job, name));
}

/** Returns the most copies of a job that may go on one provider. */
export function copiesWantedOn({ demand, homes }: Job, { name }: Schedule): number {
  return homes ? homes.filter((home) => home === name).length : demand.count;
}

/** Tests by totals alone whether a provider could take a copy now. It is quick, and rules out most providers. */
export function hasRoomNow(now: number, schedule: Schedule, demand: Demand): boolean {
  const { shape, lent, loans, unlendable } = schedule;
  if (!demand.resources) return loans.size === 0 && unlendable.firstUse(now, now + 1) === Infinity;
  const resources = amountsOn(schedule, demand.resources, demand);
  const load = shape.loadOf({ resources });
  return shape.fitsBeside(load, lent) && unlendable.fits(now, now + 1, load);
}

/** The named items, such as single GPUs, that a copy of a job may be given. */
interface ItemSupply {
  readonly items: Allocation['items'];
  readonly used: Load;
  readonly sizeOf: (part: string) => number;
  /** Returns the cost of filling an item up to `amount`. */
  readonly costOf: (part: string, amount: number) => number;
}

/** Names the items of a share: the cheapest, and then the fullest. It returns null if too few have room. */
export function withChosenItems(
  { shape }: Schedule,
  share: Allocation,
  supply: ItemSupply,
): Allocation | null {
  const { items, used, sizeOf, costOf } = supply;
  const chosen: [string, string[]][] = [];
  for (const className of shape.itemClasses.filter((name) => Object.hasOwn(share.resources, name))) {
    const { each, count } = itemsIn(share.resources[className] as number);
    const parts = itemNamesOf(items, className)
      .map((name) => ({ name, part: partOf.item(className, name) }))
      .filter(({ part }) => used.part(part) + each <= sizeOf(part));
    if (parts.length < count) return null;
    const bestFirst = sortedBy(parts, ({ part }) => [costOf(part, used.part(part) + each), -used.part(part)]);
    chosen.push([className, bestFirst.slice(0, count).map(({ name }) => name)]);
  }
  return chosen.length > 0 ? { ...share, items: Object.fromEntries(chosen) } : share;
}

/** Returns an allocation for one more copy of a job beside the load that is `used`, or null if there is no room. */
export function allocateJobCopy(
  now: number,
  schedule: Schedule,
  demand: Demand,
  used: Load,
): Allocation | null {
  const { shape, unlendable } = schedule;
  const share = shareOn(schedule, demand, { copy: 0 });
  if (!shape.fitsBeside(share.whole ? shape.whole : shape.loadOf(share), used)) return null;
  if (share.whole || shape.itemClasses.length === 0) return share;
  return withChosenItems(schedule, share, {
    items: shape.items,
    used,
    sizeOf: (part) => shape.sizeOf(part),
    // The best item is the one that leases leave free longest.
    costOf: (part, amount) => -unlendable.firstPartClash(part, now, Infinity, amount),
  });
}

/** Returns what owner jobs other than `own` have claimed on a provider. */
export function claimedByOthers({ shape, claims }: Schedule, own: Job | null): Load {
  const sum = shape.none();
  for (const { job, load } of claims.values()) if (job.id !== own?.id) sum.add(load);
  return sum;
}

/** Returns the load of the loans, and of what a driver has yet to clear. */
function presentLoad(schedule: Schedule): Load {
  return unclearedOn(schedule)?.add(schedule.lent) ?? schedule.lent;
}

/** Whether what a driver has yet to clear leaves no room for `load` beside today's loans and leases. */
export function isUnclearedInTheWay(schedule: Schedule, load: Load, now: number): boolean {
  const present = presentLoad(schedule);
  return present !== schedule.lent && !schedule.unlendable.fits(now, now + 1, present.within(load).add(load));
}

/** Returns what a job must fit beside to start: the load now, or the load once the claims are met, whichever is higher. */
function loadToFitBeside(job: Job | null, schedule: Schedule, now: number): Load {
  const present = presentLoad(schedule);
  if (schedule.claims.size === 0) return present;
  const later = claimedByOthers(schedule, job);
  for (const loan of schedule.loans.values()) if (!isLeaving(loan.job, now)) later.add(loan.load);
  return later.raiseTo(present);
}

/** Returns when the calendar first leaves no room for `load` beside the borrowers that will still be there. */
export function neededAt(now: number, schedule: Schedule, load: Load): number {
  const { loans, unlendable } = schedule;
  if (loans.size === 0) return unlendable.firstClash(now, Infinity, load);
  const together = schedule.lent.within(load).add(load);
  let time = unlendable.firstClash(now, Infinity, together);
  // Inside a reclaim margin the room is already being cleared, so a new job would be reclaimed as soon as it started.
  if (time === Infinity || time - schedule.provider.reclaimMarginSeconds <= now) return time;
  const exits = Array.from(loans.values(), ({ job, load }) => ({ exit: plannedExit(job), load }));
  for (const { exit, load: leaving } of sortedBy(exits, ({ exit }) => [exit])) {
    if (exit > time || time === Infinity) break;
    time = unlendable.firstClash(time, Infinity, together.add(leaving.within(load), -1));
  }
  return time;
}

/** Returns when a running job can be out of the way of a head of the queue. If it overtook that head, it can be recalled. */
export function yieldsAt(job: RunningJob, head: Job, now: number): number {
  const { passed } = job.run;
  if (job.status !== 'running' || !passed?.heads.includes(head.serial)) return plannedExit(job);
  return Math.min(plannedExit(job), Math.max(now, passed.turnEnd ?? now) + job.noticeSeconds);
}

/** Returns the start of the first opening on a provider that leaves no room for `load`, or `Infinity`. */
export function claimedFrom(
  now: number,
  schedule: Schedule,
  passClaims: PassClaims | null,
  load: Load,
): number {
  const here = passClaims?.on(schedule);
  if (!here) return Infinity;
  let from = Infinity;
  for (const { job: head, start } of here) {
    const together = load.copy();
    for (const claim of here) if (claim.start <= start) together.add(claim.load);
    for (const loan of schedule.loans.values())
      if (yieldsAt(loan.job, head, now) > start) together.add(loan.load);
    if (!schedule.unlendable.fits(start, start + 1, together.within(load))) from = Math.min(from, start);
  }
  return from;
}

export function isLongEnough(gap: Gap, { gapSeconds, backfillSeconds }: JobSize, now: number): boolean {
  return gap.goneBy - now >= gapSeconds && gap.claimedFrom - now >= backfillSeconds;
}

/** Returns a gap for each copy that a provider has room for. Each gap is no longer than the one before it. */
export function gapsOn(
  view: View,
  schedule: Schedule,
  demand: Demand,
  passClaims: PassClaims | null,
  job: Job | null = null,
): Gap[] {
  const { now } = view;
  const { shape, provider } = schedule;
  const gaps: Gap[] = [];
  if (!hasRoomNow(now, schedule, demand)) return gaps;
  const most = job ? copiesWantedOn(job, schedule) : demand.count;
  const others = loadToFitBeside(job, schedule, now);
  let own: Load | undefined;
  while (gaps.length < (demand.resources ? most : 1)) {
    const allocation = allocateJobCopy(now, schedule, demand, own?.copy().add(others) ?? others);
    if (!allocation) break;
    const load = own?.add(shape.loadOf(allocation)) ?? shape.loadOf(allocation);
    own = load;
    if (isUnclearedInTheWay(schedule, load, now)) break;
    const until = asIfHandedOver(view, schedule, () => neededAt(now, schedule, load));
    const goneBy = until - provider.reclaimMarginSeconds;
    if (goneBy <= now) break;
    gaps.push({
      allocation,
      neededAt: until,
      goneBy,
      claimedFrom: claimedFrom(now, schedule, passClaims, load),
    });
  }
  return gaps;
}
