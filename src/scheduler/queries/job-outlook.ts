import { isWaiting, type Job, type Outlook } from '../../model/job.ts';
import { copiesWhenEmpty } from '../placement/candidates/shares.ts';
import { placeJob } from '../reconcilers/jobs/gaps.ts';
import { copiesWantedOn } from '../reconcilers/jobs/job-share.ts';
import { NO_HOLDS } from '../reconcilers/jobs/queue/holds.ts';
import { lanesAround, providersFor } from '../reconcilers/jobs/queue/lanes.ts';
import { openingFor } from '../reconcilers/jobs/queue/opening.ts';
import type { View } from '../state/draft.ts';
import { type Lane, laneKeyOf } from '../state/waiting.ts';
import { expectedStarts, frontJobs } from './expected-starts.ts';
import { outlookInside } from './inside-outlook.ts';

/** None of them tells who holds the capacity, or how many jobs another project has. */
const REASONS = {
  noProviders: 'too few of the providers that could hold it are up',
  noHomes: 'it resumes only where it ran, and a provider there is not up, or too small',
  claimed: 'the jobs that borrowed its capacity have been given notice',
  behind: 'other jobs are ahead of it in the queue',
  shortGap: 'the capacity that is free now is booked again too soon',
  busy: 'the capacity that it needs is in use',
  endless: 'the capacity that it needs is in use, with no end in sight',
} as const;

function hasProviders({ state }: View, lane: Lane, job: Job): boolean {
  let missing = job.demand.count;
  return providersFor(state.inventory, lane).all.some((schedule) => {
    missing -= Math.min(copiesWantedOn(job, schedule), copiesWhenEmpty(schedule, job.demand));
    return missing <= 0;
  });
}

function claimClearsAt({ state, now }: View, { claim }: Job): number {
  const jobs = (claim ?? []).flatMap(({ provider }) =>
    Array.from(state.inventory.get(provider).loans.values(), ({ job }) => job),
  );
  return jobs.reduce(
    (last, { status, run }) => Math.max(last, (status === 'reclaiming' && run?.deadline) || now),
    now,
  );
}

/** Why a job near the front waits: by when it could start if it were alone in the queue. */
function reasonAtFront(view: View, job: Job, expectedStart: number | null): string {
  const alone = openingFor(view, job, NO_HOLDS)?.start;
  if (alone === undefined) return REASONS.endless;
  if (alone < (expectedStart ?? Infinity)) return REASONS.behind;
  return placeJob(view, { ...job, durationSeconds: job.ranSeconds + 1 }) ? REASONS.shortGap : REASONS.busy;
}

/** Says why each of these jobs waits and when it should start. Lanes that compete share one bounded forecast. */
export function outlooksOf(view: View, jobs: readonly Job[]): (job: Job) => Outlook | undefined {
  const { waiting } = view.state;
  const asked = new Set(jobs.map(({ id }) => id));
  const forecasts = new Map<Lane, { front: Set<string>; starts: Map<string, number> }>();
  const forecast = (job: Job): void => {
    const lanes = lanesAround(view.state, [], [job]);
    const front = frontJobs(view, lanes);
    const starts = expectedStarts(view, front.slice(0, front.findLastIndex(({ id }) => asked.has(id)) + 1));
    const shared = { front: new Set(front.map(({ id }) => id)), starts };
    for (const lane of lanes) forecasts.set(lane, shared);
  };
  return (job) => {
    if (job.lease !== null) return outlookInside(view, job);
    const lane = isWaiting(job) && waiting.has(job) && waiting.lanes.get(laneKeyOf(job));
    if (!lane) return undefined;
    if (job.claim) return { reason: REASONS.claimed, expectedStart: claimClearsAt(view, job) };
    if (!hasProviders(view, lane, job))
      return { reason: job.homes ? REASONS.noHomes : REASONS.noProviders, expectedStart: null };
    if (!forecasts.has(lane)) forecast(job);
    const expectedStart = forecasts.get(lane)?.starts.get(job.id) ?? null;
    const isAtFront = forecasts.get(lane)?.front.has(job.id);
    return { reason: isAtFront ? reasonAtFront(view, job, expectedStart) : REASONS.behind, expectedStart };
  };
}
