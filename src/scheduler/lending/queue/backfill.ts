import type { Job } from '../../../model/job.ts';
import type { View } from '../../state/draft.ts';
import { type JobSize, sizeIn } from '../../state/job-size.ts';
import type { Schedule } from '../../state/schedule.ts';
import type { Lane } from '../../state/waiting.ts';
import type { Gap } from '../gap-choice.ts';
import { gapsOn, type JobPlace, placeJob, suits } from '../gaps.ts';
import { hasRoomNow } from '../job-share.ts';
import { earlier, isAlive } from './heads.ts';
import type { Holds } from './holds.ts';
import { providersFor } from './lanes.ts';
import { tradedGaps } from './trades.ts';
import { backfillRank } from './turns.ts';

export interface Start {
  readonly job: Job;
  readonly place: JobPlace;
}

/** The providers with room at this instant for the least that any job of a lane asks. On a busy site they are few. */
export function openProviders({ state, now }: View, lane: Lane): Schedule[] {
  const rows = Array.from(lane.lines.values(), ({ oldestFirst }) => oldestFirst.least as readonly number[]);
  const least = rows.reduce((a, b) => a.map((measure, at) => Math.min(measure, b[at] as number)));
  const { demand } = sizeIn(least, lane.demand);
  return providersFor(state.inventory, lane).all.filter((schedule) => hasRoomNow(now, schedule, demand));
}

/** Says whether a job of some size could start. Sizes with the same amounts share one look at the providers. */
function roomIn(view: View, lane: Lane, open: readonly Schedule[], holds: Holds): (size: JobSize) => boolean {
  const known = new Map<string, Gap[]>();
  let traded: Gap[] | undefined;
  return (size) => {
    const { demand } = size;
    const key = demand.resources ? `${demand.count} ${Object.values(demand.resources)}` : '';
    const gaps = known.get(key) ?? open.flatMap((schedule) => gapsOn(view, schedule, demand, holds));
    known.set(key, gaps);
    if (gaps.length < demand.count) return false;
    const areEnough = (some: readonly Gap[]): boolean => {
      let missing = demand.count;
      return some.some((gap) => suits(gap, size, view.now) && --missing === 0);
    };
    if (areEnough(gaps)) return true;
    // Trades lengthen only gaps that outlast any notice.
    if (demand.resources || size.gapSeconds <= view.policy.maxNoticeSeconds) return false;
    traded ??= tradedGaps(view, providersFor(view.state.inventory, lane).all, gaps);
    return areEnough(traded);
  };
}

/** The next job above a priority that can start without delaying a head: each project offers its first. */
export function backfill(
  view: View,
  openByLane: ReadonlyMap<Lane, readonly Schedule[]>,
  holds: Holds,
  abovePriority = -Infinity,
): Start | undefined {
  let best: (Start & { rank: number[] }) | undefined;
  for (const [lane, open] of openByLane) {
    if (open.length === 0) continue;
    const hasRoom = roomIn(view, lane, open, holds);
    const admits = (row: readonly number[]): boolean => {
      const size = sizeIn(row, lane.demand);
      return size.priority > abovePriority && hasRoom(size);
    };
    for (const { forBackfill } of lane.lines.values()) {
      forBackfill.find(admits, ({ job }) => {
        const place = isAlive(view, job) && placeJob(view, job, holds, open);
        if (place) best = earlier(best, { job, place, rank: backfillRank(view.state, job) });
        return Boolean(place);
      });
    }
  }
  return best;
}
