import type { Allocation } from '../../model/allocation.ts';
import { type Job, remainingSeconds, safeSeconds } from '../../model/job.ts';
import { sortedBy } from '../../model/lists.ts';
import { candidatesFor } from '../placement/candidates.ts';
import { jobStopsAt, NOTICE_LEAD_SECONDS } from '../state/agenda.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { withheldFrom } from './claims/withheld.ts';
import { jobShareOn } from './job-share.ts';

/** Room for one copy of a job, until the calendar needs it. */
interface Gap {
  readonly allocation: Allocation;
  readonly neededAt: number;
  /** `neededAt` less the provider's reclaim margin. */
  readonly goneBy: number;
}

export interface JobPlace {
  readonly allocations: readonly Allocation[];
  readonly expectedUntil: number | null;
}

/** Runs `look` as if the leases that wait here claimed from their start: what is cleared for them is not lent again. */
export function withAwaitedClaims<T>({ state }: View, schedule: Schedule, look: () => T): T {
  const delayed = [...schedule.awaiting]
    .flatMap((id) => state.records.leases.get(id) ?? [])
    .flatMap((lease) => state.bookingsOf(lease))
    .filter(({ allocation }) => allocation.provider === schedule.name);
  const claim = (sign: 1 | -1): void => {
    for (const { start, claimFrom, allocation } of delayed) {
      schedule.claimed.add(start, claimFrom, schedule.shape.loadOf(allocation), sign);
    }
  };
  claim(1);
  try {
    return look();
  } finally {
    claim(-1);
  }
}

/** When the claims first leave no room for `load` beside the jobs that will still be there. */
function neededAt(now: number, schedule: Schedule, load: Load): number {
  const together = schedule.lent.within(load).add(load);
  let time = schedule.claimed.firstClash(now, Infinity, together);
  // Inside a margin, room is already being cleared: a newcomer would be taken back as soon as it started.
  if (time === Infinity || time - schedule.provider.reclaimMarginSeconds <= now) return time;
  const exits = Array.from(schedule.loans.values(), ({ job, load }) => ({
    exit: Math.min(jobStopsAt(job), job.run?.deadline ?? Infinity),
    load,
  }));
  for (const { exit, load: leaving } of sortedBy(exits, ({ exit }) => [exit])) {
    if (exit > time || time === Infinity) break;
    time = schedule.claimed.firstClash(time, Infinity, together.add(leaving.within(load), -1));
  }
  return time;
}

/**
 * The longest gap that is no use to a job. Notice goes out early, and a job that answers it at once must
 * not resume in the time that this leaves.
 */
export function tooShortSeconds(job: Job): number {
  const wasWarned = job.reclaims > 0 && job.noticeSeconds > 0;
  return Math.max(safeSeconds(job), wasWarned ? job.noticeSeconds + NOTICE_LEAD_SECONDS : 0);
}

/** A job that loses its progress when reclaimed starts only where its duration fits, if it gave one. */
function isLongEnough(job: Job, seconds: number): boolean {
  const isDivisible = job.onReclaim === 'shelve' || job.durationSeconds === null;
  return seconds >= remainingSeconds(job) || (isDivisible && seconds > tooShortSeconds(job));
}

function gapsOn(view: View, schedule: Schedule, job: Job): Gap[] {
  const { shape, provider } = schedule;
  const gaps: Gap[] = [];
  const load = shape.none();
  while (gaps.length < job.demand.count) {
    const allocation = jobShareOn(
      view.now,
      schedule,
      job.demand,
      load.copy().add(withheldFrom(job, schedule, view.now)),
    );
    if (!allocation) break;
    load.add(shape.loadOf(allocation));
    const until = withAwaitedClaims(view, schedule, () => neededAt(view.now, schedule, load));
    const goneBy = until - provider.reclaimMarginSeconds;
    if (!isLongEnough(job, goneBy - view.now)) break;
    gaps.push({ allocation, neededAt: until, goneBy });
  }
  return gaps;
}

/** Where the calendar leaves a job longest, or null if all its copies cannot start now. */
export function placeJob(view: View, job: Job): JobPlace | null {
  const { count } = job.demand;
  const gaps: Gap[] = [];
  let endless = 0;
  for (const schedule of candidatesFor(view.state.inventory, job.demand).all) {
    for (const gap of gapsOn(view, schedule, job)) {
      gaps.push(gap);
      if (gap.goneBy === Infinity) endless++;
    }
    if (endless >= count) break;
  }
  if (gaps.length < count) return null;
  const chosen = sortedBy(gaps, ({ goneBy }) => [-goneBy]).slice(0, count);
  const until = Math.min(...chosen.map((gap) => gap.neededAt));
  return {
    allocations: chosen.map(({ allocation }, copy) => ({ ...allocation, copy })),
    expectedUntil: until === Infinity ? null : until,
  };
}
