import { type Job, remainingSeconds } from '../../model/job.ts';
import { sortedBy, sumBy } from '../../model/values/lists.ts';
import { NO_HOLDS } from '../reconcilers/jobs/queue/holds.ts';
import { providersFor } from '../reconcilers/jobs/queue/lanes.ts';
import { type Opening, openingFor } from '../reconcilers/jobs/queue/opening.ts';
import { headRank } from '../reconcilers/jobs/queue/turns.ts';
import type { View } from '../state/draft.ts';
import { sizeOf } from '../state/job-size.ts';
import type { Lane, Line } from '../state/waiting.ts';

const MAX_JOBS = 50;
/** Each job costs a look at every provider of its lane. */
const MAX_LOOKS = 10_000;

function firstOf(line: Line, most: number): Job[] {
  const jobs = new Set<Job>();
  while (jobs.size < most) {
    const next = line.first(
      () => true,
      ({ job }) => !jobs.has(job),
    );
    if (!next) break;
    jobs.add(next.job);
  }
  return [...jobs];
}

/** The front of the queue in these lanes, as far as it is worth forecasting, with projects taking turns. */
export function frontJobs({ state }: View, lanes: readonly Lane[]): Job[] {
  const providers = sumBy(lanes, (lane) => providersFor(state.inventory, lane).all.length) / lanes.length;
  const most = Math.min(MAX_JOBS, Math.ceil(MAX_LOOKS / providers));
  const ranked = lanes.flatMap(({ key, lines }) =>
    [...lines.values()].flatMap((line) =>
      firstOf(line, most).map((job, round) => ({
        job,
        rank: [-job.priority, round, ...headRank(state, job, key)],
      })),
    ),
  );
  return sortedBy(ranked, ({ rank }) => rank)
    .slice(0, most)
    .map(({ job }) => job);
}

/** A gap before an earlier job is of use only if it holds a whole turn. */
function openingBehind(view: View, job: Job, earlier: readonly Opening[]): Opening | null {
  const opening = openingFor(view, job, NO_HOLDS);
  if (!opening) return null;
  const { turnSeconds } = sizeOf(job);
  const cutsIn = ({ start, loads }: Opening): boolean =>
    start > opening.start &&
    start < opening.start + turnSeconds &&
    [...opening.loads.keys()].some((schedule) => loads.has(schedule));
  return earlier.some(cutsIn)
    ? openingFor(view, { ...job, minRunSeconds: turnSeconds - 1 }, NO_HOLDS)
    : opening;
}

/** When each job starts, by id, if they are served in this order and every job runs for its whole duration. */
export function expectedStarts(view: View, jobs: readonly Job[]): Map<string, number> {
  const served = new Map<Job, Opening>();
  const occupy = (job: Job, { start, loads }: Opening, sign: 1 | -1): void => {
    for (const [{ claimed }, load] of loads) claimed.add(start, start + remainingSeconds(job), load, sign);
  };
  try {
    for (const job of jobs) {
      const opening = job.claim ? null : openingBehind(view, job, [...served.values()]);
      if (!opening) continue;
      occupy(job, opening, 1);
      served.set(job, opening);
    }
  } finally {
    for (const [job, opening] of served) occupy(job, opening, -1);
  }
  return new Map(Array.from(served, ([{ id }, { start }]) => [id, start]));
}
