/**
 * The pass for the jobs that wait inside one lease. It gives no notice to borrowers. The claim of an inside job cannot be
 * lent from its `start` on, so `planReclaims` clears it as it clears a booking.
 */

import {
  claimOf,
  hasLapsed,
  isWaiting,
  type Job,
  remainingSeconds,
  type WaitingJob,
} from '../../../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../../../model/lease.ts';
import { lentUntilOf } from '../../../preemption/idle-lending.ts';
import type { Draft } from '../../../state/draft.ts';
import { likenessKeyOf } from '../../../state/inside-jobs.ts';
import { type JobOffer, type Opening, PassClaims, serve } from '../serve.ts';
import { type LeaseCopy, mayStartInside, Occupancy } from './copies.ts';
import { clearForHolder, holderFirst, isHoldersJob, yieldsToHolder } from './holder.ts';
import { type InsidePlace, placeInside } from './place.ts';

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
  const earlier = placed.filter((other) => holderFirst(lease, other, job) < 0);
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
  const run = { allocations, rooms, expectedUntil: lease.end, deadline: needsNotice ? lease.end : null };
  return {
    start: yieldsToHolder(lease, pass.occupancy, job, place) ? { ...run, yieldsToHolder: true } : run,
  };
}

/** Serves some of a lease's waiting jobs in order. Smaller jobs overtake one that does not fit, until they alone keep it waiting. */
function serveInOrder(pass: InsidePass, isChosen: (job: Job) => boolean): void {
  const { draft, lease, occupancy } = pass;
  const { insideJobs } = draft.state;
  const claiming = insideJobs.placedIn(lease.id).flatMap((job) => (isWaiting(job) ? [[job]] : []));
  const lastFirst = (a: readonly Job[], b: readonly Job[]): number =>
    holderFirst(lease, b[0] as Job, a[0] as Job);
  const lists = [...claiming, ...insideJobs.waitingIn(lease.id)]
    .filter(([job]) => job && isChosen(job))
    .sort(lastFirst);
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

/** Serves the holder's jobs, clears the way for those that still wait, and then serves everyone else's. */
export function scheduleInsideJobs(draft: Draft, lease: Lease, occupancy: Occupancy): void {
  const passClaims = new PassClaims<LeaseCopy>();
  const pass: InsidePass = { draft, lease, occupancy, passClaims, crowded: new Set() };
  const copiesAt = (keys: readonly string[]): LeaseCopy[] =>
    keys.flatMap((key) => occupancy.copies.get(key) ?? []);
  serveInOrder(pass, (job) => isHoldersJob(lease, job));
  const keptFor = (key: string): Job | undefined =>
    copiesAt([key]).flatMap((copy) => passClaims.on(copy) ?? [])[0]?.job;
  for (const [job, { rooms }] of clearForHolder(draft, lease, keptFor)) {
    const loads = new Map(copiesAt(rooms).map((copy) => [copy, copy.size]));
    if (isWaiting(job)) passClaims.add(job, { start: draft.now, loads });
  }
  serveInOrder(pass, (job) => !isHoldersJob(lease, job));
}
