/** Works out when a lease that lends its idle capacity (`lendIdle`) can have that capacity back. */

import { type Allocation, byProvider } from '../../model/allocation.ts';
import { allocationsOf, endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { readyFrom } from './readiness.ts';

/** Returns from when `load` can be had until `end` without delaying anyone else, or null if no borrower is in its way. */
export function lentUntilOn(
  { state, now }: View,
  schedule: Schedule,
  end: number,
  load: Load,
): number | null {
  const { loans, unlendable, lent, shape } = schedule;
  if (loans.size === 0) return null;
  return state.journal.whatIf(() => {
    schedule.supposeUnlendable(state.journal, now, end, load);
    const readyAt = readyFrom(now, schedule, now, end, shape.none(), load);
    return readyAt === now && unlendable.fits(now, now + 1, lent.within(load)) ? null : readyAt;
  });
}

/** Returns the latest `lentUntilOn` of allocations on several providers. Each is wanted until the time that `endOn` gives. */
export function lentUntilOf(
  view: View,
  allocations: readonly Allocation[],
  endOn: (schedule: Schedule) => number,
): number | null {
  let latest: number | null = null;
  for (const [name, here] of byProvider(allocations)) {
    const schedule = view.state.inventory.get(name);
    const until = lentUntilOn(view, schedule, endOn(schedule), schedule.shape.sumOf(here));
    if (until !== null) latest = Math.max(latest ?? until, until);
  }
  return latest;
}

/** Returns when the last borrower of a lease that has stopped lending can be gone, or null if it has none. */
export function lastBorrowerLeavesAt(view: View, lease: Lease): number | null {
  const { state } = view;
  const { journal, insideJobs } = state;
  const stored = state.records.leases.get(lease.id) ?? lease;
  return journal.whatIf(() => {
    // The question is about the whole lease, so what the lease already has must not be counted a second time.
    for (const job of insideJobs.placedIn(lease.id)) insideJobs.supposeAbsent(journal, stored, job);
    for (const booking of state.bookingsOf(stored)) {
      const schedule = state.inventory.get(booking.allocation.provider);
      schedule.unbook(booking);
      journal.record(() => schedule.book(booking));
    }
    return lentUntilOf(view, allocationsOf(lease), ({ provider }) => endOf(lease) + provider.cleaningSeconds);
  });
}

/**
 * Returns when a lease that lends is ready on a provider. Borrowers never delay such a lease, since it would lend
 * to them again at once. The exception is an extension. The lease's own jobs run on into it, and must not take
 * room that the next lease counts on until the borrowers have left.
 */
export function readyWhileLending(view: View, lease: Lease, schedule: Schedule, start: number): number {
  const formerEnd = endOf(view.state.records.leases.get(lease.id) ?? lease);
  const own = [...schedule.keptBack.values()].filter((use) => use.lease === lease.id);
  if (own.length === 0 || (lendsUntil(lease) ?? start) <= formerEnd) return start;
  const load = schedule.shape.sumOf(own.flatMap(({ allocations }) => allocations));
  const readyAt = readyFrom(view.now, schedule, formerEnd, endOf(lease), load);
  return readyAt > formerEnd ? readyAt : start;
}
