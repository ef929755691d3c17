/** Forecasts when the jobs at the front of the queue will start. */

import { claimOf, type Job, remainingSeconds } from '../../model/job.ts';
import { sortedBy, sumBy } from '../../model/values/lists.ts';
import { openingFor } from '../reconcilers/jobs/queue/opening.ts';
import { leastAmountsOf, providersFor } from '../reconcilers/jobs/queue/order.ts';
import { rankAmongPeople, rankAmongProjects } from '../reconcilers/jobs/queue/turns.ts';
import type { Opening } from '../reconcilers/jobs/serve.ts';
import type { View } from '../state/draft.ts';
import type { PersonQueue, QueueGroup } from '../state/job-queue.ts';
import { jobSizeOf } from '../state/job-size.ts';
import { type Amounts, plus } from '../state/shares.ts';

const MAX_JOBS = 50;
/** Each job costs one look at every provider of its queue group, so fewer jobs are forecast on a large site. */
const MAX_LOOKS = 10_000;

function firstJobsOf(queue: PersonQueue, most: number): Job[] {
  const jobs = new Set<Job>();
  while (jobs.size < most) {
    const next = queue.first((job) => !jobs.has(job));
    if (!next) break;
    jobs.add(next.job);
  }
  return [...jobs];
}

interface RankedJob {
  readonly job: Job;
  readonly rank: readonly number[];
}

/** Ranks one side's jobs as if each started in its order, and none ended. */
function rankedInTurn(
  { state }: View,
  jobs: readonly Job[],
  held: (job: Job) => Amounts,
  rankOf: (job: Job, share: number) => number[],
): RankedJob[] {
  let amounts: Amounts | undefined;
  return jobs.map((job, round) => {
    amounts ??= held(job);
    const [priority = 0, keepsTurn = 0, share = 0, ...ties] = rankOf(job, state.shares.shareOf(amounts));
    amounts = plus(amounts, leastAmountsOf(state.inventory, job), job.demand.count);
    return { job, rank: [priority, keepsTurn, share, round, ...ties] };
  });
}

/** Returns as many jobs from the front of these groups as are worth forecasting, with projects and people taking turns. */
export function frontJobs(view: View, groups: readonly QueueGroup[]): Job[] {
  const { state } = view;
  const providers = sumBy(groups, (group) => providersFor(state.inventory, group).all.length) / groups.length;
  const most = Math.min(MAX_JOBS, Math.ceil(MAX_LOOKS / providers));
  const frontOf = (ranked: RankedJob[]): Job[] =>
    sortedBy(ranked, ({ rank }) => rank)
      .slice(0, most)
      .map(({ job }) => job);
  const ofPerson = (queue: PersonQueue, key: string): RankedJob[] =>
    rankedInTurn(
      view,
      firstJobsOf(queue, most),
      (job) => state.shares.ofPerson(job),
      (job, share) => rankAmongPeople(state, job, key, share),
    );
  return frontOf(
    groups.flatMap(({ key, byProject }) =>
      [...byProject.values()].flatMap((people) =>
        rankedInTurn(
          view,
          frontOf([...people.values()].flatMap((queue) => ofPerson(queue, key))),
          (job) => state.shares.ofProject(job),
          (job, share) => rankAmongProjects(state, job, key, share),
        ),
      ),
    ),
  );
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
