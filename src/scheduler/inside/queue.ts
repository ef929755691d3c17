import type { Earmark, Job } from '../../model/job.ts';
import { endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import { sortedBy } from '../../model/lists.ts';
import { isSame } from '../../model/patch.ts';
import { NOTICE_LEAD_SECONDS } from '../state/agenda.ts';
import type { Draft } from '../state/draft.ts';
import type { Occupancy } from './occupancy.ts';
import { type Place, placeInside } from './place.ts';
import { startInside } from './runs.ts';

/** A job that answered the notice of its lease's end must not resume in the time that this leaves. */
function mayStart(lease: Lease, job: Job, time: number): boolean {
  const least = job.reclaims > 0 && job.noticeSeconds > 0 ? job.noticeSeconds + NOTICE_LEAD_SECONDS : 0;
  return lease.status === 'active' && endOf(lease) - time > least;
}

/** Guests have been planned around an earmark, so it gives way only to an earlier one, or once it has passed. */
function nextEarmark(now: number, held: Earmark | null, place: Place | null): Earmark | null {
  const start = place?.lentUntil ?? Infinity;
  if (held && held.start > now && held.start <= start) return held;
  return place && { start, allocations: place.allocations, rooms: place.rooms };
}

/** Starts a job, or earmarks the room that guests must leave for it. Returns false if its lease is too full. */
function serve(draft: Draft, lease: Lease, occupancy: Occupancy, job: Job): boolean {
  const { now, state } = draft;
  if (job.earmark) occupancy.leave(job.earmark);
  const place = state.insiders.without(lease, [job], () =>
    placeInside(draft, lease, occupancy.rooms.values(), job),
  );
  if (place?.lentUntil === null && mayStart(lease, job, now)) {
    occupancy.enter(job, place);
    startInside(draft, lease, job, place);
    return true;
  }
  const wanted = place?.lentUntil === null ? null : nextEarmark(now, job.earmark, place);
  const isOfUse = wanted && wanted.start <= (lendsUntil(lease) ?? 0) && mayStart(lease, job, wanted.start);
  const earmark = isOfUse ? wanted : null;
  if (earmark) occupancy.enter(job, earmark);
  if (!isSame(earmark, job.earmark)) draft.revise('jobs', { ...job, earmark });
  return place !== null;
}

/** Serves a lease's waiting jobs by priority and then by age. One that does not fit holds up no other. */
export function passOverInsiders(draft: Draft, lease: Lease, occupancy: Occupancy): void {
  const waiting = draft.state.insiders
    .of(lease.id)
    .filter(({ run, renewBy }) => !run && (renewBy ?? Infinity) > draft.now);
  const blocked = new Set<string>();
  for (const job of sortedBy(waiting, ({ priority, serial }) => [-priority, serial])) {
    const kind = JSON.stringify([job.demand, job.user, job.homes]);
    if (!job.earmark && (blocked.has(kind) || !mayStart(lease, job, draft.now))) continue;
    if (!serve(draft, lease, occupancy, job)) blocked.add(kind);
  }
}
