import { allocationsOf, heldSince, type Lease } from '../../../model/lease.ts';
import type { ProviderShare } from '../../../model/limit.ts';
import { providerShareOf, totalOf } from '../../../model/usage.ts';
import { isSame } from '../../../model/values/patch.ts';
import type { Draft } from '../../state/draft.ts';

function holdablesOf(lease: Lease): ProviderShare[] {
  return allocationsOf(lease).map(providerShareOf);
}

export function holdsAlike(a: Lease, b: Lease): boolean {
  return a.reservations === b.reservations || isSame(holdablesOf(a), holdablesOf(b));
}

/** Records what a lease that has started has held, from its last change up to `end`. */
export function closeUsageInterval(draft: Draft, lease: Lease, end: number): void {
  const start = heldSince(lease);
  if (start >= end) return;
  const limits = draft.state.records.projects.get(lease.project)?.limits ?? [];
  const keepUntil = end + Math.max(...limits.map(({ budget }) => budget?.perSeconds ?? -Infinity));
  draft.put('stints', {
    id: draft.newId(),
    serial: draft.nextSeq,
    kind: 'leased',
    holder: lease.id,
    project: lease.project,
    user: lease.user,
    start,
    end,
    amounts: totalOf(allocationsOf(lease)),
    allocations: holdablesOf(lease),
    keepUntil: keepUntil > draft.now ? keepUntil : null,
  });
}
