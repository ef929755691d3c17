/** Finds a later job that can start now without delaying any head of the queue. */

import type { Demand } from '../../../../model/allocation.ts';
import { hasLapsed, type WaitingJob } from '../../../../model/job.ts';
import { compareScores } from '../../../../model/values/lists.ts';
import type { View } from '../../../state/draft.ts';
import type { QueueGroup } from '../../../state/job-queue.ts';
import { classesOf, type JobSize, sizeFromRow } from '../../../state/job-size.ts';
import type { Schedule } from '../../../state/schedule.ts';
import { type Gap, gapsOn, hasRoomNow, isLongEnough } from '../gaps.ts';
import type { PassClaims } from '../serve.ts';
import { countedGaps, horizonFor, mayCount } from './by-count.ts';
import { lowerRanked, providersFor } from './order.ts';
import { type BorrowedPlace, placeJob } from './place.ts';
import { backfillRank } from './turns.ts';

/** Once this many jobs had room by count and yet found no place, a pass stops counting for their queue group. */
const MAX_MISSES = 8;

export interface JobStart {
  readonly job: WaitingJob;
  readonly place: BorrowedPlace;
}

/**
 * Returns the providers that have room now for the least that any job of a group asks. On a busy site they
 * are few.
 */
export function providersWithRoom({ state, now }: View, group: QueueGroup): Schedule[] {
  const rows = Array.from(group.queues, ({ oldestFirst }) => oldestFirst.least as readonly number[]);
  const least = rows.reduce((a, b) => a.map((measure, at) => Math.min(measure, b[at] as number)));
  const { demand } = sizeFromRow(least, group.demand);
  return providersFor(state.inventory, group).all.filter((schedule) => hasRoomNow(now, schedule, demand));
}

type HasRoom = (size: JobSize) => boolean;

/**
 * Returns a test of whether a size has room on whole hosts. Every size sees the same gaps there, so they are
 * found only once.
 */
function wholeHostTest(
  view: View,
  group: QueueGroup,
  open: readonly Schedule[],
  passClaims: PassClaims | null,
  isCountTrusted: () => boolean,
): HasRoom {
  let gaps: Gap[] | undefined;
  const counted = new Map<number, Gap[]>();
  return (size) => {
    const { demand } = size;
    gaps ??= gapsAmong(view, open, demand, passClaims);
    if (gaps.length < demand.count) return false;
    const areEnough = (some: readonly Gap[]): boolean => {
      let missing = demand.count;
      return some.some((gap) => isLongEnough(gap, size, view.now) && --missing === 0);
    };
    if (areEnough(gaps)) return true;
    if (!mayCount(view, group) || !isCountTrusted()) return false;
    const horizon = horizonFor(view.now, size);
    const hosts = providersFor(view.state.inventory, group).all;
    const longer =
      counted.get(horizon) ?? countedGaps(view, hosts, gaps, { horizon, passClaims, mayPassClaim: true });
    counted.set(horizon, longer);
    return areEnough(longer);
  };
}

function gapsAmong(
  view: View,
  open: readonly Schedule[],
  demand: Demand,
  passClaims: PassClaims | null,
): Gap[] {
  const gaps: Gap[] = [];
  for (const schedule of open) for (const gap of gapsOn(view, schedule, demand, passClaims)) gaps.push(gap);
  return gaps;
}

/**
 * Returns a test of whether a size has room on parts of hosts. Free amounts rule out most providers, and the
 * test stops once every copy has room.
 */
function partialHostTest(
  view: View,
  group: QueueGroup,
  open: readonly Schedule[],
  passClaims: PassClaims | null,
): HasRoom {
  const classes = classesOf(group.demand);
  const free = classes.map((name) => open.map(({ shape, lent }) => shape.freeOf(name, lent)));
  return (size) => {
    const { demand } = size;
    const amounts = classes.map((name) => demand.resources?.[name] as number);
    let missing = demand.count;
    return open.some((schedule, at) => {
      for (let each = 0; each < amounts.length; each++)
        if ((amounts[each] as number) > (free[each]?.[at] as number)) return false;
      for (const gap of gapsOn(view, schedule, demand, passClaims))
        if (isLongEnough(gap, size, view.now)) missing--;
      return missing <= 0;
    });
  };
}

/**
 * Returns the next job above a priority that can start without delaying a head. Each person puts one job
 * forward, and `backfillRank` chooses among them.
 */
export function findBackfill(
  view: View,
  openByGroup: ReadonlyMap<QueueGroup, readonly Schedule[]>,
  passClaims: PassClaims | null,
  abovePriority = -Infinity,
): JobStart | undefined {
  let best: (JobStart & { rank: number[] }) | undefined;
  for (const [group, open] of openByGroup) {
    if (open.length === 0) continue;
    let misses = 0;
    const hasRoom = group.demand.resources
      ? partialHostTest(view, group, open, passClaims)
      : wholeHostTest(view, group, open, passClaims, () => misses < MAX_MISSES);
    const admits = (row: readonly number[]): boolean => {
      const size = sizeFromRow(row, group.demand);
      return size.priority > abovePriority && hasRoom(size);
    };
    for (const { forBackfill } of group.queues) {
      forBackfill.find(admits, ({ job }) => {
        const rank = backfillRank(view.state, job);
        // A person's later jobs rank no better than this one, apart from their age.
        if (best && compareScores(best.rank.slice(0, -1), rank) < 0) return true;
        const place = !hasLapsed(job, view.now) && placeJob(view, job, passClaims, open);
        if (place) best = lowerRanked(best, { job, place, rank });
        else misses++;
        return Boolean(place);
      });
    }
  }
  return best;
}
