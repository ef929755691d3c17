import type { Job } from '../../../../model/job.ts';
import { compareScores } from '../../../../model/values/lists.ts';
import type { View } from '../../../state/draft.ts';
import type { Entry, Lane } from '../../../state/waiting.ts';
import { headRank, laneRank } from './turns.ts';

/** One that was not renewed in time is about to expire. */
export function isAlive({ now }: View, job: Job): boolean {
  return (job.renewBy ?? Infinity) > now;
}

export interface Front {
  readonly lane: Lane;
  readonly entry: Entry;
  readonly rank: readonly number[];
}

export function isSmaller(size: readonly number[], than: Entry): boolean {
  return size.some((measure, at) => measure < (than.size[at] as number));
}

export function earlier<T extends Pick<Front, 'rank'>>(a: T | undefined, b: T | undefined): T | undefined {
  return a && (!b || compareScores(a.rank, b.rank) <= 0) ? a : b;
}

/** The job whose turn it is in a lane, leaving out those that are at least as large as one that is `stuck`. */
export function frontOf(view: View, lane: Lane, stuck: readonly Entry[] = []): Front | undefined {
  let front: Front | undefined;
  for (const line of lane.lines.values()) {
    const entry = line.first(
      (size) => stuck.every((each) => isSmaller(size, each)),
      ({ job }) => isAlive(view, job),
    );
    front = earlier(front, entry && { lane, entry, rank: headRank(view.state, entry.job, lane.key) });
  }
  return front && { lane, entry: front.entry, rank: laneRank(view.state, front.entry.job, lane.key) };
}
