import { isUnderWay } from '../../model/lease-status.ts';
import { amountHeld, HOSTS, type ProviderShare } from '../../model/limit.ts';
import type { CapacitySplit } from '../../model/usage.ts';
import { UNIT } from '../../model/values/amounts.ts';
import { sumBy } from '../../model/values/lists.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';

/** Returns how much of a class, or of `hosts`, a provider has in working order. */
export function sizeOf({ provider, shape }: Schedule, className: string): number {
  if (className === HOSTS) return provider.kind === 'host' ? UNIT : 0;
  return amountHeld({ resources: shape.resources }, className);
}

/** Returns how much of a class the shares use. For `hosts`, any share counts as the whole host. */
function takenBy(shares: readonly ProviderShare[], className: string): number {
  if (className === HOSTS) return shares.length * UNIT;
  return sumBy(shares, ({ resources }) => amountHeld({ resources }, className));
}

function leasedOn({ state, now }: View, schedule: Schedule): ProviderShare[] {
  return schedule.bookings.overlapping(now, now + 1).flatMap(({ owner, allocation }) => {
    const lease = state.records.leases.get(owner);
    return lease && isUnderWay(lease) ? allocation : [];
  });
}

/**
 * Splits the capacity of the providers that are not down into leased, lent and idle, for `hosts` and each
 * class. Amounts are in their integer form. What a lease lends counts as leased, so the three parts add up to
 * the capacity.
 */
export function currentSplits(view: View): Map<string, CapacitySplit> {
  const splits = new Map([[HOSTS, { leased: 0, lent: 0, idle: 0, maintenance: 0 }]]);
  for (const schedule of view.state.inventory.matching()) {
    if (schedule.provider.status === 'down') continue;
    const leases = leasedOn(view, schedule);
    const isClosed = schedule.bookings
      .overlapping(view.now, view.now + 1)
      .some(({ kind }) => kind === 'maintenance');
    const loans = [...schedule.loans.values()].flatMap(({ allocations }) => allocations);
    for (const className of [HOSTS, ...schedule.shape.classes]) {
      const split = splits.get(className) ?? { leased: 0, lent: 0, idle: 0, maintenance: 0 };
      const size = sizeOf(schedule, className);
      const leased = Math.min(size, takenBy(leases, className));
      const lent = Math.min(size - leased, takenBy(loans, className));
      split.leased += leased;
      split.lent += lent;
      split.idle += size - leased - lent;
      if (isClosed) split.maintenance += size - leased - lent;
      splits.set(className, split);
    }
  }
  return splits;
}
