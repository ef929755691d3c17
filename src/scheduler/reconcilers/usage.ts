import type { Write } from '../../model/change.ts';
import type { Grant } from '../../model/grant.ts';
import { endOf, type Lease } from '../../model/lease.ts';
import { isUnderWay } from '../../model/lease-status.ts';
import { amountHeld, type ProviderShare } from '../../model/limit.ts';
import { totalOf } from '../../model/usage.ts';
import type { Resources } from '../../model/values/amounts.ts';
import { groupBy, sumBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import type { Draft, Step, View } from '../state/draft.ts';
import { recordOf } from '../state/state.ts';
import { roomKey } from './inside/rooms.ts';

function openIntervalId(leaseId: string): string {
  return `${leaseId}:open`;
}

function isBusy({ lease, busy, want, state, allocation }: Grant): boolean {
  const isThere = want === 'present' && state !== 'absent' && state !== 'failed';
  return lease !== null && busy === true && isThere && !allocation.role;
}

/** The lease whose use a change may have altered. */
export function leaseUsedBy({ state }: View, { change, undo }: Step): string | null {
  if (change.kind === 'jobs')
    return change.record.run || recordOf(undo, 'jobs')?.run ? change.record.lease : null;
  if (change.kind === 'leases')
    return state.records.stints.has(openIntervalId(change.record.id)) ? change.record.id : null;
  const isBusyIn = (write: Write): boolean =>
    write.kind === 'grants' && !write.removed && isBusy(write.record);
  return change.kind === 'grants' && isBusyIn(change) !== isBusyIn(undo) ? change.record.lease : null;
}

/** What jobs have of a copy. A whole host counts as used however little of it they take. */
function partOf(copy: ProviderShare, shares: readonly ProviderShare[]): ProviderShare {
  const taken = Object.entries(copy.resources)
    .map(
      ([name, size]) =>
        [
          name,
          Math.min(
            size,
            sumBy(shares, (share) => amountHeld(share, name)),
          ),
        ] as const,
    )
    .filter(([, amount]) => amount > 0);
  return { ...copy, resources: Object.fromEntries(taken) };
}

/** All of each copy that its driver reports busy, and of the others what the lease's jobs have. */
function amountsInUse({ state }: View, lease: Lease): Resources {
  const busy = new Set(
    state.grants
      .ofHolder(lease.id)
      .filter(isBusy)
      .map(({ source, allocation }) => roomKey(source, allocation.copy)),
  );
  const runs = state.insiders
    .placedIn(lease.id)
    .flatMap(
      ({ run }) => run?.allocations.map((share, index) => ({ share, room: run.rooms?.[index] })) ?? [],
    );
  const byRoom = groupBy(runs, ({ room }) => room);
  const parts = lease.reservations.flatMap(({ id, allocations }) =>
    allocations.flatMap((copy) => {
      const key = roomKey(id, copy.copy);
      const shares = byRoom.get(key)?.map(({ share }) => share);
      if (copy.role) return [];
      return busy.has(key) ? copy : shares ? partOf(copy, shares) : [];
    }),
  );
  return totalOf(parts);
}

/** Keeps one open usage interval for what a lease is using, and closes it at `time` if that has changed. */
export function trackUse(draft: Draft, leaseId: string, time = draft.now): void {
  const lease = draft.find('leases', leaseId);
  const open = draft.state.records.stints.get(openIntervalId(leaseId));
  const isHeld = lease !== undefined && isUnderWay(lease);
  const amounts = isHeld ? amountsInUse(draft, lease) : {};
  if (!lease || isSame(amounts, open?.amounts ?? {})) return;
  const end = Math.max(open?.start ?? time, Math.min(time, endOf(lease)));
  if (open && open.start < end) draft.put('stints', { ...open, id: `${leaseId}:${draft.nextSeq}`, end });
  if (Object.keys(amounts).length > 0) {
    draft.put('stints', {
      id: openIntervalId(leaseId),
      serial: draft.nextSeq,
      kind: 'used',
      holder: leaseId,
      project: lease.project,
      user: lease.user,
      start: end,
      end: null,
      amounts,
      allocations: [],
      keepUntil: null,
    });
  } else if (open) draft.remove('stints', open);
}
