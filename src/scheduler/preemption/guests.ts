import { type Allocation, byProvider } from '../../model/allocation.ts';
import { allocationsOf, endOf, type Lease, lendsUntil } from '../../model/lease.ts';
import { Trial } from '../placement/request/trial.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { readyFrom } from './readiness.ts';

/** Null if no guest is in the way of `load`; otherwise from when it can be claimed with nobody else made to wait. */
export function lentUntilOn(now: number, schedule: Schedule, end: number, load: Load): number | null {
  const { loans, claimed, lent, shape } = schedule;
  if (loans.size === 0) return null;
  claimed.add(now, end, load);
  try {
    const readyAt = readyFrom(now, schedule, now, end, shape.none(), load);
    return readyAt === now && claimed.fits(now, now + 1, lent.within(load)) ? null : readyAt;
  } finally {
    claimed.add(now, end, load, -1);
  }
}

/** The same for allocations on any providers, each wanted until `endOn` says. */
export function lentUntilOf(
  { state, now }: View,
  allocations: readonly Allocation[],
  endOn: (schedule: Schedule) => number,
): number | null {
  let latest: number | null = null;
  for (const [name, here] of byProvider(allocations)) {
    const schedule = state.inventory.get(name);
    const until = lentUntilOn(now, schedule, endOn(schedule), schedule.shape.sumOf(here));
    if (until !== null) latest = Math.max(latest ?? until, until);
  }
  return latest;
}

/** For a lease that has stopped lending: when its last guest can be gone, or null if it has none. */
export function lastGuestLeavesAt(view: View, lease: Lease): number | null {
  const { records, insiders } = view.state;
  const endOn = ({ provider }: Schedule): number => endOf(lease) + provider.cleaningSeconds;
  return insiders.without(records.leases.get(lease.id) as Lease, insiders.placedIn(lease.id), () =>
    Trial.run(view, lease, () => lentUntilOf(view, allocationsOf(lease), endOn)),
  );
}

/**
 * Guests never delay a lease that lends, since it would lend to them again at once. But its own jobs follow
 * an extension, and must not take room that the next lease counts on until those guests have left.
 */
export function readyWhileLending(view: View, lease: Lease, schedule: Schedule, start: number): number {
  const formerEnd = endOf(view.state.records.leases.get(lease.id) ?? lease);
  const own = [...schedule.keptBack.values()].filter((use) => use.lease === lease.id);
  if (own.length === 0 || (lendsUntil(lease) ?? start) <= formerEnd) return start;
  const load = schedule.shape.sumOf(own.flatMap(({ allocations }) => allocations));
  const readyAt = readyFrom(view.now, schedule, formerEnd, endOf(lease), load);
  return readyAt > formerEnd ? readyAt : start;
}
