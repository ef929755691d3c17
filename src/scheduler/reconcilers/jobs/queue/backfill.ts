import type { Demand } from '../../../../model/allocation.ts';
import type { Job } from '../../../../model/job.ts';
import type { View } from '../../../state/draft.ts';
import { classesOf, type JobSize, sizeIn } from '../../../state/job-size.ts';
import type { Schedule } from '../../../state/schedule.ts';
import type { Lane } from '../../../state/waiting.ts';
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

type HasRoom = (size: JobSize) => boolean;

/** Whole hosts are the same to every size, so one look at them serves all. */
function roomOnHosts(view: View, lane: Lane, open: readonly Schedule[], holds: Holds): HasRoom {
  let gaps: Gap[] | undefined;
  let traded: Gap[] | undefined;
  return (size) => {
    const { demand } = size;
    gaps ??= gapsAmong(view, open, demand, holds);
    if (gaps.length < demand.count) return false;
    const areEnough = (some: readonly Gap[]): boolean => {
      let missing = demand.count;
      return some.some((gap) => suits(gap, size, view.now) && --missing === 0);
    };
    if (areEnough(gaps)) return true;
    // Trades lengthen only gaps that outlast any notice.
    if (size.gapSeconds <= view.policy.maxNoticeSeconds) return false;
    traded ??= tradedGaps(view, providersFor(view.state.inventory, lane).all, gaps);
    return areEnough(traded);
  };
}

function gapsAmong(view: View, open: readonly Schedule[], demand: Demand, holds: Holds): Gap[] {
  const gaps: Gap[] = [];
  for (const schedule of open) for (const gap of gapsOn(view, schedule, demand, holds)) gaps.push(gap);
  return gaps;
}

/** Most providers are ruled out by what they have free, and the look ends once every copy has room. */
function roomForSlices(view: View, lane: Lane, open: readonly Schedule[], holds: Holds): HasRoom {
  const classes = classesOf(lane.demand);
  const free = classes.map((name) => open.map(({ shape, lent }) => shape.freeOf(name, lent)));
  return (size) => {
    const { demand } = size;
    const amounts = classes.map((name) => demand.resources?.[name] as number);
    let missing = demand.count;
    return open.some((schedule, at) => {
      for (let each = 0; each < amounts.length; each++)
        if ((amounts[each] as number) > (free[each]?.[at] as number)) return false;
      for (const gap of gapsOn(view, schedule, demand, holds)) if (suits(gap, size, view.now)) missing--;
      return missing <= 0;
    });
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
    const hasRoom = (lane.demand.resources ? roomForSlices : roomOnHosts)(view, lane, open, holds);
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
