/** Says why a job waits, and when it should start. */

import {
  type Claim,
  canRun,
  claimOf,
  isGivingWay,
  isWaiting,
  type Job,
  type Outlook,
  workKindOf,
} from '../../model/job.ts';
import type { Lease } from '../../model/lease.ts';
import { isTentative, isUsable } from '../../model/lease-status.ts';
import { copiesWhenEmpty } from '../placement/candidates/shares.ts';
import { copiesWantedOn } from '../reconcilers/jobs/gaps.ts';
import { leaseCopiesOf, mayStartInside } from '../reconcilers/jobs/inside/copies.ts';
import { isHoldersJob } from '../reconcilers/jobs/inside/holder.ts';
import { placeInside } from '../reconcilers/jobs/inside/place.ts';
import { openingFor } from '../reconcilers/jobs/queue/opening.ts';
import { competingGroups, providersFor } from '../reconcilers/jobs/queue/order.ts';
import { placeJob } from '../reconcilers/jobs/queue/place.ts';
import type { View } from '../state/draft.ts';
import { groupKeyOf, type QueueGroup } from '../state/job-queue.ts';
import type { Schedule } from '../state/schedule.ts';
import { expectedStarts, frontJobs } from './expected-starts.ts';

/** No reason tells who has the capacity, or how many jobs another project has. */
const REASONS = {
  noProviders: 'too few of the providers that could hold it are up',
  noneAble:
    'too few of the providers that could hold it are up, run its kind of work, and have not failed it',
  noHomes: 'it resumes only where it ran, and a provider there is not up, or too small',
  claimed: 'the jobs that borrowed its capacity have been given notice',
  behind: 'other jobs are ahead of it in the queue',
  fairShare: 'its capacity is in use, and jobs of a larger share give way once they have run long enough',
  shortGap: 'the capacity that is free now is booked again too soon',
  busy: 'the capacity that it needs is in use',
  endless: 'the capacity that it needs is in use, with no end in sight',
} as const;

function hasEnoughProviders({ state }: View, group: QueueGroup, job: Job): boolean {
  let missing = job.demand.count;
  return providersFor(state.inventory, group).all.some((schedule) => {
    missing -= Math.min(copiesWantedOn(job, schedule), copiesWhenEmpty(schedule, job.demand));
    return missing <= 0;
  });
}

function whyTooFew({ state }: View, job: Job): string {
  if (job.homes) return REASONS.noHomes;
  const isRuledOut = ({ provider }: Schedule): boolean => !canRun(provider, workKindOf(job));
  const isRestricted = job.failures.length > 0 || state.inventory.matching(job.demand.where).some(isRuledOut);
  return isRestricted ? REASONS.noneAble : REASONS.noProviders;
}

function claimClearsAt({ state, now }: View, { start, allocations }: Claim): number {
  if (start !== undefined) return start;
  return allocations
    .flatMap(({ provider }) => [...state.inventory.get(provider).loans.values()])
    .reduce((last, { job }) => Math.max(last, (job.status === 'reclaiming' && job.run.deadline) || now), now);
}

/** Says why a job near the front waits, by asking when it could start if it were alone in the queue. */
function reasonAtFront(view: View, job: Job, expectedStart: number | null): string {
  const alone = openingFor(view, job, null)?.start;
  if (alone === undefined) return REASONS.endless;
  if (alone < (expectedStart ?? Infinity)) return REASONS.behind;
  return placeJob(view, { ...job, durationSeconds: job.ranSeconds + 1 }) ? REASONS.shortGap : REASONS.busy;
}

/** Says why an inside job waits. It does not forecast when the lease's other jobs will be done. */
function outlookInside(view: View, lease: Lease, job: Job): Outlook {
  const because = (reason: string, expectedStart: number | null = null): Outlook => ({
    reason,
    expectedStart,
  });
  const claim = claimOf(job);
  if (isTentative(lease)) return because('its lease is not confirmed yet');
  if (!isUsable(lease)) return because('its lease is not active yet', lease.readyAt);
  if (claim) return because('the jobs that borrowed its lease must leave first', claimClearsAt(view, claim));
  if (!mayStartInside(lease, job, view.now))
    return because('its lease ends too soon; extend the lease to resume it');
  const placed = view.state.insideJobs.placedIn(lease.id);
  const exits = placed.flatMap((other) =>
    other.run && isGivingWay(other) ? (other.run.deadline ?? []) : [],
  );
  if (exits.length > 0 && isHoldersJob(lease, job))
    return because("other people's jobs in its lease have been given notice", Math.max(...exits));
  if (placed.length > 0) return because('its lease is in use by other jobs');
  const copies = [...leaseCopiesOf(view, lease).values()];
  if (!copies.some(({ schedule }) => canRun(schedule.provider, workKindOf(job))))
    return because(`no provider of its lease runs ${workKindOf(job)}s`);
  const place = placeInside(view, lease, copies, job);
  return because(
    place ? 'guests cannot leave before its lease ends' : 'too little of its lease is working, or left to it',
  );
}

/** Returns a function that gives the outlook of each of these jobs. Queue groups that compete share one forecast. */
export function outlooksOf(view: View, jobs: readonly Job[]): (job: Job) => Outlook | undefined {
  const { waiting, records } = view.state;
  const asked = new Set(jobs.map(({ id }) => id));
  const forecasts = new Map<QueueGroup, { front: Set<string>; starts: Map<string, number> }>();
  const forecast = (job: Job): void => {
    const groups = competingGroups(view.state, [], [job]);
    const front = frontJobs(view, groups);
    const starts = expectedStarts(view, front.slice(0, front.findLastIndex(({ id }) => asked.has(id)) + 1));
    const shared = { front: new Set(front.map(({ id }) => id)), starts };
    for (const group of groups) forecasts.set(group, shared);
  };
  return (job) => {
    if (!isWaiting(job)) return undefined;
    if (job.lease !== null) {
      const lease = records.leases.get(job.lease);
      return lease && outlookInside(view, lease, job);
    }
    const group = waiting.has(job) && waiting.groups.get(groupKeyOf(job));
    if (!group) return undefined;
    const claim = claimOf(job);
    if (claim) return { reason: REASONS.claimed, expectedStart: claimClearsAt(view, claim) };
    if (!hasEnoughProviders(view, group, job)) return { reason: whyTooFew(view, job), expectedStart: null };
    if (!forecasts.has(group)) forecast(job);
    const expectedStart = forecasts.get(group)?.starts.get(job.id) ?? null;
    const isAtFront = forecasts.get(group)?.front.has(job.id);
    if (job.fairShare?.reviewAt !== undefined) return { reason: REASONS.fairShare, expectedStart };
    return { reason: isAtFront ? reasonAtFront(view, job, expectedStart) : REASONS.behind, expectedStart };
  };
}
