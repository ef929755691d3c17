import type { Allocation, Demand } from '../../../model/allocation.ts';
import type { Job } from '../../../model/job.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import type { View } from '../../state/draft.ts';
import { type JobSize, sizeOf } from '../../state/job-size.ts';
import type { Load } from '../../state/load.ts';
import type { Schedule } from '../../state/schedule.ts';
import { isUnclearedInTheWay, withheldFrom } from './claims/withheld.ts';
import { chooseGaps, enoughEndless, type Gap } from './gap-choice.ts';
import { copiesWantedOn, hasRoomNow, jobShareOn } from './job-share.ts';
import { type Holds, heldFrom, leavesAt, NO_HOLDS } from './queue/holds.ts';
import { providersFor } from './queue/lanes.ts';
import { mayTrade, tradedGaps } from './queue/trades.ts';

export interface JobPlace {
  readonly allocations: readonly Allocation[];
  readonly expectedUntil: number | null;
  readonly heldFrom: number;
}

/** Runs `look` as if the leases, and the jobs inside them, that wait here claimed from their start: what is cleared for them is not lent again. */
export function withAwaitedClaims<T>({ state, now }: View, schedule: Schedule, look: () => T): T {
  if (schedule.awaiting.size === 0 && schedule.keptBack.size === 0) return look();
  const earmarks = [...schedule.keptBack.values()].filter(({ start }) => start > now);
  const delayed = [...schedule.awaiting]
    .flatMap((id) => state.records.leases.get(id) ?? [])
    .flatMap((lease) => state.bookingsOf(lease))
    .filter(({ allocation }) => allocation.provider === schedule.name);
  const claim = (sign: 1 | -1): void => {
    for (const { start, claimFrom, allocation } of delayed) {
      schedule.claimed.add(start, claimFrom, schedule.shape.loadOf(allocation), sign);
    }
    for (const { start, allocations } of earmarks)
      schedule.claimed.add(now, start, schedule.shape.sumOf(allocations), sign);
  };
  claim(1);
  try {
    return look();
  } finally {
    claim(-1);
  }
}

/** When the claims first leave no room for `load` beside the jobs that will still be there. */
export function neededAt(now: number, schedule: Schedule, load: Load): number {
  if (schedule.loans.size === 0) return schedule.claimed.firstClash(now, Infinity, load);
  const together = schedule.lent.within(load).add(load);
  let time = schedule.claimed.firstClash(now, Infinity, together);
  // Inside a margin, room is already being cleared: a newcomer would be taken back as soon as it started.
  if (time === Infinity || time - schedule.provider.reclaimMarginSeconds <= now) return time;
  const exits = Array.from(schedule.loans.values(), ({ job, load }) => ({
    exit: leavesAt(job),
    load,
  }));
  for (const { exit, load: leaving } of sortedBy(exits, ({ exit }) => [exit])) {
    if (exit > time || time === Infinity) break;
    time = schedule.claimed.firstClash(time, Infinity, together.add(leaving.within(load), -1));
  }
  return time;
}

function lentUntil(view: View, schedule: Schedule, load: Load): number {
  return withAwaitedClaims(view, schedule, () => neededAt(view.now, schedule, load));
}

export function suits({ goneBy, heldFrom }: Gap, { gapSeconds, turnSeconds }: JobSize, now: number): boolean {
  return goneBy - now >= gapSeconds && heldFrom - now >= turnSeconds;
}

/** The room on a provider for each of so many copies in turn. Each gap is no longer than the one before. */
export function gapsOn(
  view: View,
  schedule: Schedule,
  demand: Demand,
  holds: Holds,
  job: Job | null = null,
): Gap[] {
  const { now } = view;
  const { shape, provider } = schedule;
  const gaps: Gap[] = [];
  if (!hasRoomNow(now, schedule, demand)) return gaps;
  const most = job ? copiesWantedOn(job, schedule) : demand.count;
  const withheld = withheldFrom(job, schedule, now);
  let load: Load | undefined;
  while (gaps.length < (demand.resources ? most : 1)) {
    const allocation = jobShareOn(now, schedule, demand, load?.copy().add(withheld) ?? withheld);
    if (!allocation) break;
    load = load?.add(shape.loadOf(allocation)) ?? shape.loadOf(allocation);
    if (isUnclearedInTheWay(schedule, load, now)) break;
    const until = lentUntil(view, schedule, load);
    const goneBy = until - provider.reclaimMarginSeconds;
    if (goneBy <= now) break;
    gaps.push({ allocation, neededAt: until, goneBy, heldFrom: heldFrom(now, schedule, holds, load) });
  }
  return gaps;
}

function gapsByTrade(view: View, job: Job, gaps: readonly Gap[]): Gap[] {
  const size = sizeOf(job);
  if (gaps.length < job.demand.count) return [];
  const hosts = providersFor(view.state.inventory, job).all;
  return tradedGaps(view, hosts, gaps).filter((gap) => suits(gap, size, view.now));
}

/** A job's own providers, then where the calendar leaves it longest; or null if all its copies cannot start now without delaying a head. */
export function placeJob(
  view: View,
  job: Job,
  holds = NO_HOLDS,
  among = providersFor(view.state.inventory, job).all,
): JobPlace | null {
  const { demand } = job;
  const size = sizeOf(job);
  const gaps: Gap[] = [];
  const seen: Gap[] = [];
  const enough = enoughEndless(view, job);
  let endless = 0;
  for (const schedule of among) {
    if (demand.resources && !schedule.shape.covers(demand.resources)) continue;
    for (const gap of gapsOn(view, schedule, demand, holds, job)) {
      seen.push(gap);
      if (!suits(gap, size, view.now)) break;
      gaps.push(gap);
      if (gap.goneBy === Infinity && gap.heldFrom === Infinity) endless++;
    }
    if (endless >= enough) break;
  }
  const usable = gaps.length < demand.count && mayTrade(view, job) ? gapsByTrade(view, job, seen) : gaps;
  if (usable.length < demand.count) return null;
  const chosen = chooseGaps(view, job, usable);
  const until = Math.min(...chosen.map((gap) => gap.neededAt));
  return {
    allocations: chosen.map(({ allocation }, copy) => ({ ...allocation, copy })),
    expectedUntil: until === Infinity ? null : until,
    heldFrom: Math.min(...chosen.map((gap) => gap.heldFrom)),
  };
}
