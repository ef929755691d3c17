/** Inside a person's lease, other people's jobs give way to the holder's. */

import {
  byPriorityThenAge,
  hasLapsed,
  isWaiting,
  type Job,
  type JobPlace,
  placeOfJob,
} from '../../../../model/job.ts';
import type { Lease } from '../../../../model/lease.ts';
import { sortedBy } from '../../../../model/values/lists.ts';
import { earliestExit, isLeaving } from '../../../preemption/readiness.ts';
import { workLost } from '../../../preemption/victims.ts';
import type { Draft, View } from '../../../state/draft.ts';
import { giveWayToHolder } from '../../../transitions/job.ts';
import { setClaim } from '../serve.ts';
import { mayStartInside, Occupancy } from './copies.ts';
import { type InsidePlace, placeInside } from './place.ts';

export function isHoldersJob({ user }: Lease, job: Job): boolean {
  return user !== null && job.user === user;
}

/** Orders a lease's jobs: the holder's first, and then by priority and by age. */
export function holderFirst(lease: Lease, a: Job, b: Job): number {
  return Number(isHoldersJob(lease, b)) - Number(isHoldersJob(lease, a)) || byPriorityThenAge(a, b);
}

/** Whether a job in this place gives way to the holder's. It does not on copies that are assigned to its submitter. */
export function yieldsToHolder(
  lease: Lease,
  { copies }: Occupancy,
  job: Job,
  { rooms = [] }: JobPlace,
): boolean {
  if (lease.user === null || isHoldersJob(lease, job)) return false;
  return rooms.some((key) => copies.get(key)?.assignee === undefined);
}

/**
 * Orders the jobs that could give way:
 * 1. those that are leaving anyway, or have not started;
 * 2. the lowest priority;
 * 3. the least work lost;
 * 4. the youngest.
 */
function cheapestFirst(jobs: readonly Job[], now: number): Job[] {
  return sortedBy(jobs, (job) => [
    Number(job.run !== null && !isLeaving(job, now)),
    job.priority,
    workLost(job, now),
    -job.serial,
  ]);
}

/**
 * Finds a place for one of the holder's jobs, and the fewest of `others` that must leave it. On success, `future`
 * counts the job instead of them.
 */
function clearingFor(
  view: View,
  lease: Lease,
  job: Job,
  { future, open, others }: { future: Occupancy; open: ReadonlySet<string>; others: readonly Job[] },
): { place: InsidePlace; victims: Job[] } | null {
  const copies = [...future.copies.values()].filter(({ key }) => open.has(key));
  const taken: Job[] = [];
  let place = placeInside(view, lease, copies, job);
  for (const other of others) {
    if (place) break;
    future.leave(placeOfJob(other) as JobPlace);
    taken.unshift(other);
    place = placeInside(view, lease, copies, job);
  }
  if (place) future.enter(job, place);
  // Each job that still fits beside the holder's is spared.
  const victims = taken.filter((other) => future.enter(other));
  if (!place) return null;
  const exits = victims.map((other) => (other.run ? earliestExit(other, view.now) : view.now));
  if (mayStartInside(lease, job, Math.max(view.now, ...exits))) return { place, victims };
  future.leave(place);
  for (const other of victims) future.enter(other);
  return null;
}

/**
 * Gives notice to the jobs that keep the holder's jobs waiting. It returns the places that those will have, which
 * nobody else may take in the meantime. Nothing is stored, since each pass finds the same places again: jobs that
 * have had their notice are the first to be taken.
 *
 * `keptFor` says for which job a copy is kept already. The holder's later jobs must leave that copy alone.
 */
export function clearForHolder(
  draft: Draft,
  lease: Lease,
  keptFor: (copyKey: string) => Job | undefined,
): Map<Job, InsidePlace> {
  const { insideJobs } = draft.state;
  const places = new Map<Job, InsidePlace>();
  const lists = insideJobs.waitingIn(lease.id).filter(([job]) => job && isHoldersJob(lease, job));
  if (lists.length === 0) return places;
  const placed = insideJobs.placedIn(lease.id);
  const future = new Occupancy(draft, lease);
  let others = cheapestFirst(
    placed.filter((job) => yieldsToHolder(lease, future, job, placeOfJob(job) as JobPlace)),
    draft.now,
  );
  if (others.length === 0) return places;
  for (const job of placed) future.enter(job);
  const keys = [...future.copies.keys()];
  const queues = lists.map((jobs) => ({ jobs, next: 0 }));
  const leaving: Job[] = [];
  for (;;) {
    const [queue] = queues
      .filter(({ jobs, next }) => next < jobs.length)
      .sort((a, b) => byPriorityThenAge(a.jobs[a.next] as Job, b.jobs[b.next] as Job));
    const job = queue?.jobs[queue.next++];
    if (!queue || !job) break;
    if (hasLapsed(job, draft.now)) continue;
    const isOpen = (key: string): boolean => {
      const first = keptFor(key);
      return !first || first.id === job.id || places.has(first);
    };
    const cleared = clearingFor(draft, lease, job, { future, open: new Set(keys.filter(isOpen)), others });
    // The like jobs behind one that finds no place would find none either.
    if (!cleared) queue.next = Infinity;
    else places.set(job, cleared.place);
    leaving.push(...(cleared?.victims ?? []));
    others = others.filter((other) => !cleared?.victims.includes(other));
  }
  for (const job of leaving) {
    if (isWaiting(job)) setClaim(draft, job, null);
    else if (job.run && !isLeaving(job, draft.now)) giveWayToHolder(draft, job);
  }
  return places;
}
