/** Works out when borrowers can be gone, and so when capacity can be ready for a lease. */

import { byProvider } from '../../model/allocation.ts';
import { guaranteedUntil, type RunningJob } from '../../model/job.ts';
import { allocationsOf, endOf, type Lease } from '../../model/lease.ts';
import { sortedBy } from '../../model/values/lists.ts';
import { jobStopsAt } from '../state/agenda.ts';
import { isHandedOver } from '../state/booking.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';

/** Returns the first time by which a job can be made to leave, with its notice and its minimum run kept. */
export function earliestExit(job: RunningJob, now: number): number {
  const deadline =
    job.status === 'reclaiming'
      ? (job.run.deadline ?? now)
      : Math.max(now + job.noticeSeconds, guaranteedUntil(job) ?? now);
  return Math.min(deadline, jobStopsAt(job));
}

/** Returns the time at which a job leaves for its duration or for the calendar, if nothing else asks it to. */
export function plannedExit(job: RunningJob): number {
  return Math.min(jobStopsAt(job), job.run.deadline ?? Infinity);
}

/** Whether a job has had its notice, or will be gone before a notice could run out. */
export function isLeaving(job: RunningJob, now: number): boolean {
  return job.status === 'reclaiming' || jobStopsAt(job) <= earliestExit(job, now);
}

/**
 * Returns the time from which `load` can be given out for the rest of a window without delaying anyone else.
 *
 * This keeps promise 3 through one invariant: at every instant, the provider has room for what cannot be lent
 * together with the borrowers that cannot have left by then. The search looks back from the last exit, and the
 * first stretch that breaks the invariant decides.
 *
 *     jobs    |-------A-------|
 *             |---B---|
 *     tested  [ A + B )[  A   )[ fits, as `booked` says
 *
 * Borrowers count only in the resource classes and items that `uses` has. If the load is in the schedule
 * already, pass it as `uses`, with an empty `load`.
 */
export function readyFrom(
  now: number,
  schedule: Schedule,
  start: number,
  end: number,
  load: Load,
  uses = load,
): number {
  const { loans, unlendable } = schedule;
  if (loans.size === 0 || unlendable.fits(start, end, schedule.lent.within(uses).add(load))) return start;
  const staying = [...loans.values()]
    .map(({ job, load }) => ({ exit: earliestExit(job, now), load }))
    .filter(({ exit }) => exit > start);
  const lastFirst = sortedBy(staying, ({ exit }) => [-exit]);
  const together = load.copy();
  for (const [index, { exit, load: lent }] of lastFirst.entries()) {
    const from = lastFirst[index + 1]?.exit ?? start;
    if (!unlendable.fits(from, Math.min(exit, end), together.add(lent.within(uses)))) return exit;
  }
  return start;
}

/** Returns when all of a lease's allocations can be clear. The lease's own bookings must be out of the schedules. */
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

/** Returns when the last borrower in the way of a lease that is due will be gone, or null if none is in its way. */
export function blockedUntil({ state, now }: View, lease: Lease): number | null {
  let until: number | null = null;
  for (const [name, here] of byProvider(allocationsOf(lease))) {
    const { loans, unlendable, lent, shape } = state.inventory.get(name);
    if (loans.size === 0 || unlendable.fits(now, now + 1, lent.within(shape.sumOf(here)))) continue;
    until ??= now;
    for (const { job } of loans.values()) {
      // A job whose duration runs out before a notice could is given no notice, so its status does not tell.
      const mustLeave = job.status === 'reclaiming' || (job.run.expectedUntil ?? Infinity) <= now;
      if (mustLeave) until = Math.max(until, earliestExit(job, now));
    }
  }
  return until;
}

/**
 * Runs `ask` as if the leases and inside jobs that wait for borrowers on a provider had their capacity already.
 * What is being cleared for them then looks taken, and is not lent again.
 */
export function asIfHandedOver<T>({ state, now }: View, schedule: Schedule, ask: () => T): T {
  if (schedule.awaiting.size === 0 && schedule.keptBack.size === 0) return ask();
  const { journal, records } = state;
  const delayed = [...schedule.awaiting]
    .flatMap((id) => records.leases.get(id) ?? [])
    .flatMap((lease) => state.bookingsOf(lease))
    .filter(({ allocation }) => allocation.provider === schedule.name);
  return journal.whatIf(() => {
    for (const { start, unlendableFrom, allocation } of delayed)
      schedule.supposeUnlendable(journal, start, unlendableFrom, schedule.shape.loadOf(allocation));
    for (const { start, allocations } of schedule.keptBack.values())
      if (start > now) schedule.supposeUnlendable(journal, now, start, schedule.shape.sumOf(allocations));
    return ask();
  });
}
