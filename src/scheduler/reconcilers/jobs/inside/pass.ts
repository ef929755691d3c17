/**
 * The pass for the jobs that wait inside one lease. It gives no notice itself. The claim of an inside job cannot be
 * lent from its `start` on, so `planReclaims` clears it as it clears a booking.
 */

import {
  byPriorityThenAge,
  claimOf,
  hasLapsed,
  isWaiting,
  type Job,
  remainingSeconds,
  type WaitingJob,
} from '../../../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../../../model/lease.ts';
import { isUsable } from '../../../../model/lease-status.ts';
import { lentUntilOf } from '../../../preemption/idle-lending.ts';
import type { Draft } from '../../../state/draft.ts';
import { likenessKeyOf } from '../../../state/inside-jobs.ts';
import { secondsTooShortToResume } from '../../../state/job-size.ts';
import { type JobOffer, type Opening, PassClaims, serve } from '../serve.ts';
import { type LeaseCopy, Occupancy } from './copies.ts';
import { type InsidePlace, placeInside } from './place.ts';

/** Whether a job may start in its lease at `time`. One that answered the notice of the lease's end must not resume before that end. */
export function mayStartInside(lease: Lease, job: Job, time: number): boolean {
  return isUsable(lease) && endOf(lease) - time > secondsTooShortToResume(job);
}

interface InsidePass {
  readonly draft: Draft;
  readonly lease: Lease;
  readonly occupancy: Occupancy;
  readonly passClaims: PassClaims<LeaseCopy>;
  /** The likeness keys of the jobs for which every place has borrowers. */
  readonly crowded: Set<string>;
}

/** Returns the best place for a job. Borrowers' exits were planned around its claim, so it leaves that only for a clear place. */
function bestPlace(
  { draft, lease, occupancy, crowded, passClaims }: InsidePass,
  job: Job,
): InsidePlace | null {
  const open = [...occupancy.copies.values()].filter((copy) => !passClaims.on(copy));
  const claim = claimOf(job);
  if (!claim) return placeInside(draft, lease, open, job);
  const { start = draft.now, allocations, rooms = [] } = claim;
  const lentUntil = lentUntilOf(draft, allocations, () => endOf(lease));
  if (lentUntil === null) return { allocations, rooms, lentUntil };
  const key = likenessKeyOf(job);
  const other = crowded.has(key) ? null : placeInside(draft, lease, open, job);
  if (other?.lentUntil === null) return other;
  crowded.add(key);
  return { allocations, rooms, lentUntil: start > draft.now ? Math.min(start, lentUntil) : lentUntil };
}

/** Returns the lease's copies that a job would have now if no job had overtaken it. They are kept for it whole. */
function openingOf({ draft, lease, occupancy }: InsidePass, job: Job): Opening<LeaseCopy> {
  const placed = draft.state.insideJobs.placedIn(lease.id);
  const earlier = placed.filter((other) => byPriorityThenAge(other, job) < 0);
  if (earlier.length === placed.length) return { start: draft.now, loads: new Map() };
  const withoutLater = new Occupancy(draft, lease);
  for (const other of earlier) withoutLater.enter(other);
  const keys = placeInside(draft, lease, withoutLater.copies.values(), job)?.rooms ?? [];
  const copies = keys.flatMap((key) => occupancy.copies.get(key) ?? []);
  return { start: draft.now, loads: new Map(copies.map((copy) => [copy, copy.size])) };
}

function offerFor(pass: InsidePass, job: WaitingJob): JobOffer<LeaseCopy> {
  const { draft, lease } = pass;
  const { now, state } = draft;
  const place = state.journal.whatIf(() => {
    state.insideJobs.supposeAbsent(state.journal, lease, job);
    return bestPlace(pass, job);
  });
  if (!place) return pass.passClaims.isEmpty ? { opening: openingOf(pass, job) } : {};
  const { allocations, rooms, lentUntil } = place;
  if (!mayStartInside(lease, job, lentUntil ?? now)) return {};
  if (lentUntil !== null)
    return lentUntil <= (lendsUntil(lease) ?? 0) ? { claim: { start: lentUntil, allocations, rooms } } : {};
  // A run that begins with less than its notice left gets none, as it would be told to leave when it arrived.
  const secondsLeft = endOf(lease) - now;
  const needsNotice = secondsLeft > job.noticeSeconds && secondsLeft < remainingSeconds(job);
  return {
    start: { allocations, rooms, expectedUntil: lease.end, deadline: needsNotice ? lease.end : null },
  };
}

/** Serves a lease's waiting jobs by priority and then by age. Smaller jobs overtake one that does not fit, until they alone keep it waiting. */
export function scheduleInsideJobs(draft: Draft, lease: Lease, occupancy: Occupancy): void {
  const { insideJobs } = draft.state;
  const pass: InsidePass = { draft, lease, occupancy, passClaims: new PassClaims(), crowded: new Set() };
  const claiming = insideJobs.placedIn(lease.id).flatMap((job) => (isWaiting(job) ? [[job]] : []));
  const lastFirst = (a: readonly Job[], b: readonly Job[]): number =>
    byPriorityThenAge(b[0] as Job, a[0] as Job);
  const lists = [...claiming, ...insideJobs.waitingIn(lease.id)].sort(lastFirst);
  for (let jobs = lists.pop(); jobs; jobs = lists.pop()) {
    const job = jobs[0] as WaitingJob;
    const claim = claimOf(job);
    if (hasLapsed(job, draft.now) || (!claim && !mayStartInside(lease, job, draft.now))) continue;
    if (claim) occupancy.leave(claim);
    const offer = offerFor(pass, job);
    occupancy.enter(job, offer.start ?? offer.claim ?? null);
    serve(draft, job, offer, pass.passClaims);
    // A job that found a place has dropped out of its list. If it found none, the like jobs behind it would not either.
    if (jobs.length === 0 || jobs[0] === job) continue;
    lists.push(jobs);
    lists.sort(lastFirst);
  }
}
