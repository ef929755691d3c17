import { byProvider } from '../../model/allocation.ts';
import { guaranteedUntil, type Job } from '../../model/job.ts';
import { allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import { isHandedOver } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';

/** The first instant by which a job can be made to leave, with its notice and its minimum run kept. */
export function earliestExit(job: Job, now: number): number {
  const deadline =
    job.status === 'reclaiming'
      ? (job.run?.deadline ?? now)
      : Math.max(now + job.noticeSeconds, guaranteedUntil(job) ?? now);
  return Math.min(deadline, jobStopsAt(job));
}

/**
 * The instant from which `load` can be given out for the rest of a window without making anyone else wait.
 *
 * This keeps promise 3 as one invariant: at every instant, the claims and the jobs that cannot have left
 * by then fit the provider. Looking back from the last exit, the first stretch that breaks it decides.
 *
 *     jobs    |-------A-------|
 *             |---B---|
 *     tested  [ A + B )[  A   )[ fits, as `booked` says
 *
 * Jobs count only in what `load` uses. If it is among the claims already, pass it as `uses`, and no `load`.
 */
export function readyFrom(
  now: number,
  schedule: Schedule,
  start: number,
  end: number,
  load: Load,
  uses = load,
): number {
  if (schedule.loans.size === 0 || schedule.claimed.fits(start, end, schedule.lent.within(uses).add(load)))
    return start;
  const staying = [...schedule.loans.values()]
    .map(({ job, load }) => ({ exit: earliestExit(job, now), load }))
    .filter(({ exit }) => exit > start);
  const lastFirst = sortedBy(staying, ({ exit }) => [-exit]);
  const together = load.copy();
  for (const [index, { exit, load: lent }] of lastFirst.entries()) {
    const from = lastFirst[index + 1]?.exit ?? start;
    if (!schedule.claimed.fits(from, Math.min(exit, end), together.add(lent.within(uses)))) return exit;
  }
  return start;
}

/** When a lease's allocations can all be clear. Its own bookings must be out of the schedules. */
export function readyAtOf({ state, now }: View, lease: Lease): number {
  const allocations = allocationsOf(lease);
  if (allocations.every((allocation) => isHandedOver(lease, allocation))) return Math.min(lease.readyAt, now);
  const start = Math.max(lease.start, now);
  let readyAt = start;
  for (const [name, here] of byProvider(allocations)) {
    const schedule = state.inventory.get(name);
    if (schedule.loans.size === 0) continue;
    const end = endOf(lease) + schedule.provider.cleaningSeconds;
    readyAt = Math.max(readyAt, readyFrom(now, schedule, start, end, schedule.shape.sumOf(here)));
  }
  return readyAt;
}

/** Null if no job is in the way of a lease that is due; otherwise the last exit of those that are. */
export function blockedUntil({ state, now }: View, lease: Lease): number | null {
  let until: number | null = null;
  for (const [name, here] of byProvider(allocationsOf(lease))) {
    const { loans, claimed, lent, shape } = state.inventory.get(name);
    if (loans.size === 0 || claimed.fits(now, now + 1, lent.within(shape.sumOf(here)))) continue;
    until ??= now;
    for (const { job } of loans.values()) {
      // One whose duration runs out before a notice could is given none.
      const isLeaving = job.status === 'reclaiming' || (job.run?.expectedUntil ?? Infinity) <= now;
      if (isLeaving) until = Math.max(until, earliestExit(job, now));
    }
  }
  return until;
}
