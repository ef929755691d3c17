import { comesBefore, type Earmark, type Job } from '../../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../../model/lease.ts';
import { isUsable } from '../../../model/lease-status.ts';
import { isSame } from '../../../model/values/patch.ts';
import { lentUntilOf } from '../../preemption/guests.ts';
import { NOTICE_LEAD_SECONDS } from '../../state/agenda.ts';
import type { Draft } from '../../state/draft.ts';
import { kindOf } from '../../state/insiders.ts';
import { startInside } from '../../transitions/inside-runs.ts';
import { Occupancy } from './occupancy.ts';
import { type Place, placeInside } from './place.ts';

/** A job that answered the notice of its lease's end must not resume in the time that this leaves. */
export function mayStart(lease: Lease, job: Job, time: number): boolean {
  const least = job.reclaims > 0 && job.noticeSeconds > 0 ? job.noticeSeconds + NOTICE_LEAD_SECONDS : 0;
  return isUsable(lease) && endOf(lease) - time > least;
}

/** One pass over the jobs that wait in a lease. */
interface Pass {
  readonly draft: Draft;
  readonly lease: Lease;
  readonly occupancy: Occupancy;
  /** The kinds of job for which no room is clear of guests. */
  readonly crowded: Set<string>;
  /** The rooms in which no further job may pass the first that waits. */
  held?: ReadonlySet<string>;
}

/** Guests have been planned around an earmark, so a job leaves it only for a place that is clear now. */
function bestPlace({ draft, lease, occupancy, crowded, held }: Pass, job: Job): Place | null {
  const open = [...occupancy.rooms.values()].filter(({ key }) => !held?.has(key));
  const search = (): Place | null => placeInside(draft, lease, open, job);
  if (!job.earmark) return search();
  const { start, allocations, rooms } = job.earmark;
  const lentUntil = lentUntilOf(draft, allocations, () => endOf(lease));
  if (lentUntil === null) return { allocations, rooms, lentUntil };
  const kind = kindOf(job);
  const other = crowded.has(kind) ? null : search();
  if (other?.lentUntil === null) return other;
  crowded.add(kind);
  return { allocations, rooms, lentUntil: start > draft.now ? Math.min(start, lentUntil) : lentUntil };
}

function earmarkOf(lease: Lease, job: Job, { lentUntil: start, allocations, rooms }: Place): Earmark | null {
  const isOfUse = start !== null && start <= (lendsUntil(lease) ?? 0) && mayStart(lease, job, start);
  return isOfUse ? { start, allocations, rooms } : null;
}

/** Starts a job, or earmarks the room that guests must leave for it. */
function serve(pass: Pass, job: Job): void {
  const { draft, lease, occupancy } = pass;
  if (job.earmark) occupancy.leave(job.earmark);
  const place = draft.state.insiders.without(lease, [job], () => bestPlace(pass, job));
  if (place?.lentUntil === null && mayStart(lease, job, draft.now)) {
    occupancy.enter(job, place);
    startInside(draft, lease, job, place);
    return;
  }
  if (!place) pass.held ??= new Set(roomsOwedTo(pass, job));
  const earmark = place && earmarkOf(lease, job, place);
  if (earmark) occupancy.enter(job, earmark);
  if (!isSame(earmark, job.earmark)) draft.revise('jobs', { ...job, earmark });
}

/** The keys of the rooms that a waiting job would have, but for the running jobs that come after it. */
function roomsOwedTo({ draft, lease }: Pass, job: Job): readonly string[] {
  const placed = draft.state.insiders.placedIn(lease.id);
  const earlier = placed.filter((other) => comesBefore(other, job) < 0);
  if (earlier.length === placed.length) return [];
  const occupancy = new Occupancy(draft, lease);
  for (const other of earlier) occupancy.enter(other, other.run ?? (other.earmark as Earmark));
  return placeInside(draft, lease, occupancy.rooms.values(), job)?.rooms ?? [];
}

/** Serves a lease's waiting jobs by priority and then by age. Smaller ones pass one that does not fit, until they alone keep it waiting. */
export function passOverInsiders(draft: Draft, lease: Lease, occupancy: Occupancy): void {
  const { insiders } = draft.state;
  const pass: Pass = { draft, lease, occupancy, crowded: new Set() };
  const earmarked = insiders.placedIn(lease.id).flatMap((job) => (job.earmark ? [[job]] : []));
  const lastFirst = (a: readonly Job[], b: readonly Job[]): number => comesBefore(b[0] as Job, a[0] as Job);
  const kinds = [...earmarked, ...insiders.waitingIn(lease.id)].sort(lastFirst);
  for (let jobs = kinds.pop(); jobs; jobs = kinds.pop()) {
    const job = jobs[0] as Job;
    const isLapsed = (job.renewBy ?? Infinity) <= draft.now;
    if (isLapsed || (!job.earmark && !mayStart(lease, job, draft.now))) continue;
    serve(pass, job);
    if (jobs.length === 0 || jobs[0] === job) continue;
    kinds.push(jobs);
    kinds.sort(lastFirst);
  }
}
