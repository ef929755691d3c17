import { type Allocation, byProvider } from '../../model/allocation.ts';
import type { Run } from '../../model/job.ts';
import { itemNamesOf } from '../../model/provider.ts';
import type { View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';

function lossOn({ name, provider, shape, lent }: Schedule, here: readonly Allocation[]): string | undefined {
  if (shape.fitsBeside(lent.within(shape.sumOf(here)), shape.none())) return undefined;
  for (const [className, down] of Object.entries(provider.downItems)) {
    const failed = down.find((item) =>
      here.some(({ items }) => itemNamesOf(items, className).includes(item)),
    );
    if (failed !== undefined) return `${className} ${failed} of ${name} failed`;
  }
  return `${name} has lost capacity`;
}

function maintenanceOn({ name, bookings }: Schedule, time: number): string | undefined {
  const isClosed = bookings.overlapping(time, time + 1).some(({ kind }) => kind === 'maintenance');
  return isClosed ? `${name} closes for maintenance` : undefined;
}

/** Why a run must end, in words for its holder. */
export function reasonToReclaim({ state, now }: View, { allocations, expectedUntil }: Run): string {
  for (const [name, here] of byProvider(allocations)) {
    const schedule = state.inventory.get(name);
    const reason = lossOn(schedule, here) ?? maintenanceOn(schedule, Math.max(now, expectedUntil ?? now));
    if (reason) return reason;
  }
  return 'a lease needs its capacity';
}
