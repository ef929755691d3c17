import { type Lease, lendsUntil } from '../../model/lease.ts';
import type { Fields } from '../../model/patch.ts';
import { mayBeBusy } from '../grants/clearance.ts';
import type { Draft, View } from '../state/draft.ts';

/** Whether none of a lease is in use. A job that waits only for guests to leave counts as use. */
function isIdle(view: View, lease: Lease): boolean {
  return (
    lease.status === 'active' &&
    view.state.insiders.placedIn(lease.id).length === 0 &&
    !mayBeBusy(view, lease)
  );
}

/** Starts or stops the clock of `releaseIfIdle`. The agenda does the rest. */
export function trackIdleness(draft: Draft, lease: Lease): void {
  const counts = lease.releaseIfIdleSeconds !== null && isIdle(draft, lease);
  if (counts === (lease.idleSince !== null)) return;
  draft.revise(
    'leases',
    { ...lease, idleSince: counts ? draft.now : null, idleWarnedAt: null },
    lease.idleWarnedAt === null ? null : 'lease.updated',
  );
}

/** A lease that stops lending gets a `lentUntil`, which is worked out when it is stored. A new limit earns a new warning. */
export function withIdleTerms(
  lease: Lease,
  terms: Fields<Pick<Lease, 'lendIdle' | 'releaseIfIdleSeconds'>>,
  now: number,
): Lease {
  const { lendIdle = lease.lendIdle, releaseIfIdleSeconds = lease.releaseIfIdleSeconds } = terms;
  return {
    ...lease,
    lendIdle,
    lentUntil: lendIdle || lendsUntil(lease) === null ? null : (lease.lentUntil ?? now),
    releaseIfIdleSeconds,
    idleWarnedAt: releaseIfIdleSeconds === lease.releaseIfIdleSeconds ? lease.idleWarnedAt : null,
  };
}
