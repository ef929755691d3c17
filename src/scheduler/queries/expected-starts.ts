/** Forecasts when the jobs at the front of the queue will start. */

import { claimOf, type Job, remainingSeconds } from '../../model/job.ts';
import { sortedBy, sumBy } from '../../model/values/lists.ts';
import { openingFor } from '../reconcilers/jobs/queue/opening.ts';
import { providersFor, rankInGroup } from '../reconcilers/jobs/queue/order.ts';
import type { Opening } from '../reconcilers/jobs/serve.ts';
import type { View } from '../state/draft.ts';
import type { ProjectQueue, QueueGroup } from '../state/job-queue.ts';
import { jobSizeOf } from '../state/job-size.ts';

const MAX_JOBS = 50;
/** Each job costs one look at every provider of its queue group, so fewer jobs are forecast on a large site. */
const MAX_LOOKS = 10_000;

function firstJobsOf(queue: ProjectQueue, most: number): Job[] {
  const jobs = new Set<Job>();
  while (jobs.size < most) {
    const next = queue.first((job) => !jobs.has(job));
    if (!next) break;
    jobs.add(next.job);
  }
  return [...jobs];
}

/** Returns as many jobs from the front of these groups as are worth forecasting, with projects taking turns. */
export function frontJobs({ state }: View, groups: readonly QueueGroup[]): Job[] {
  const providers = sumBy(groups, (group) => providersFor(state.inventory, group).all.length) / groups.length;
  const most = Math.min(MAX_JOBS, Math.ceil(MAX_LOOKS / providers));
  const ranked = groups.flatMap(({ key, byProject }) =>
    [...byProject.values()].flatMap((queue) =>
      firstJobsOf(queue, most).map((job, round) => ({
        job,
        rank: [-job.priority, round, ...rankInGroup(state, job, key)],
      })),
    ),
  );
  return sortedBy(ranked, ({ rank }) => rank)
    .slice(0, most)
    .map(({ job }) => job);
}

/** Returns a job's opening. A gap before an earlier job's opening counts only if it is long enough for backfill. */
function openingBehind(view: View, job: Job, earlier: readonly Opening[]): Opening | null {
  const opening = openingFor(view, job, null);
  if (!opening) return null;
  const { backfillSeconds } = jobSizeOf(job);
  const cutsItShort = ({ start, loads }: Opening): boolean =>
    start > opening.start &&
    start < opening.start + backfillSeconds &&
    [...opening.loads.keys()].some((schedule) => loads.has(schedule));
  return earlier.some(cutsItShort)
    ? openingFor(view, { ...job, minRunSeconds: backfillSeconds - 1 }, null)
    : opening;
}

/** Returns when each job starts, by id, if they are served in this order and every job runs for its whole duration. */
export function expectedStarts(view: View, jobs: readonly Job[]): Map<string, number> {
  const { journal } = view.state;
  const openings = new Map<string, Opening>();
  journal.whatIf(() => {
    for (const job of jobs) {
      const opening = claimOf(job) ? null : openingBehind(view, job, [...openings.values()]);
      if (!opening) continue;
      for (const [schedule, load] of opening.loads)
        schedule.supposeUnlendable(journal, opening.start, opening.start + remainingSeconds(job), load);
      openings.set(job.id, opening);
    }
  });
  return new Map(Array.from(openings, ([id, { start }]) => [id, start]));
}
