import type { Window } from '../../../capacity/interval-tree.ts';
import { allocationsOf, endOf, type Lease } from '../../../model/lease.ts';
import { sortedBy } from '../../../model/values/lists.ts';
import { reassessed } from '../../admission/damage.ts';
import { candidatesFor } from '../../placement/candidates/candidates.ts';
import { needOf } from '../../placement/candidates/need.ts';
import { leaseEndsAt } from '../../state/agenda.ts';
import type { Draft, View } from '../../state/draft.ts';
import type { Schedule } from '../../state/schedule.ts';
import { repairLease } from './repair.ts';

/** Once it is spent, the rest of a round's repairs make only the moves that are sure to be quick. */
const ROUND_BUDGET = 1_000_000;

function mightGain(view: View, lease: Lease, unbooked: ReadonlyMap<Schedule, Window>): boolean {
  const own = new Set(allocationsOf(lease).map(({ provider }) => provider));
  const candidates = lease.reservations.map((reservation) =>
    candidatesFor(view.state.inventory, needOf(view, lease, reservation)),
  );
  for (const [schedule, { start, end }] of unbooked) {
    const isUseful = own.has(schedule.name) || candidates.some((each) => each.has(schedule));
    const { cleaningSeconds } = schedule.provider;
    if (isUseful && start < endOf(lease) + cleaningSeconds && end + cleaningSeconds > lease.start)
      return true;
  }
  return false;
}

/**
 * Marks the allocations that a change of providers or maintenance has broken or restored, and repairs the
 * leases that are newly broken or for which there may be new room: those in use first, then by age.
 */
export function healLeases(
  draft: Draft,
  altered: readonly Schedule[],
  unbooked: ReadonlyMap<Schedule, Window>,
): void {
  const { ailing, records, inventory } = draft.state;
  if (altered.length === 0 && ailing.size === 0) return;
  const current = (id: string): Lease => records.leases.get(id) as Lease;
  const wasDegraded = new Set([...ailing].filter((id) => current(id).degraded));
  const suspect = [...wasDegraded]
    .flatMap((id) => allocationsOf(current(id)))
    .flatMap(({ broken, provider }) => (broken ? inventory.get(provider) : []))
    .filter((schedule) => unbooked.has(schedule));
  const marked = new Map<string, Lease>();
  for (const lease of reassessed(draft, new Set([...altered, ...suspect]))) {
    marked.set(lease.id, draft.revise('leases', lease, lease.degraded ? null : 'lease.updated'));
  }
  const patients = [...ailing]
    .map(current)
    .filter(
      (lease) =>
        leaseEndsAt(lease) > draft.now && (marked.has(lease.id) || mightGain(draft, lease, unbooked)),
    );
  const budget = { steps: ROUND_BUDGET };
  for (const { id } of sortedBy(patients, ({ activeSince, serial }) => [
    Number(activeSince === null),
    serial,
  ])) {
    repairLease(draft, current(id), budget);
  }
  for (const lease of [...marked.keys()].map(current).filter(({ degraded }) => degraded)) {
    draft.revise('leases', lease, wasDegraded.has(lease.id) ? 'lease.updated' : 'lease.degraded');
  }
}
