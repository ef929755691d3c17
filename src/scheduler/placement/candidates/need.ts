import type { WorkKind } from '../../../model/job.ts';
import { endOf, type Lease } from '../../../model/lease.ts';
import { openUntil } from '../../../model/provider.ts';
import type { CandidateOption, ReservationSpec } from '../../../model/reservation.ts';
import type { View } from '../../state/draft.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';

/** The terms that decide which providers could ever take a copy, and in what order they are tried. */
export type Need = Pick<ReservationSpec, CandidateOption> & {
  /** A job has no `access`, because it may borrow any provider. */
  readonly access?: OwnerAccess;
  /** Only a job has `work`. */
  readonly work?: WorkKind;
};

/**
 * The facts that decide which owned providers a lease may use. They are coarse, so that many leases share
 * cached candidates.
 */
export interface OwnerAccess {
  /** The lease's project, or null if that project owns no provider. */
  readonly owner: string | null;
  /** The shortest `openWithin` on the site that reaches the lease's end, or `Infinity`. */
  readonly withinSeconds: number;
}

/** Returns the distinct `openWithin` values of owned providers, the shortest first. */
function openWithinValues(inventory: Inventory): readonly number[] {
  return inventory.memo('openings', () => {
    const owned = inventory.owners().flatMap((owner) => inventory.ownedBy(owner));
    return [...new Set(owned.map(({ provider }) => provider.openWithinSeconds))].sort((a, b) => a - b);
  });
}

/** Returns a reservation's need, which includes its lease's access if any provider has an owner. */
export function needOf({ state: { inventory }, now }: View, lease: Lease, reservation: Need): Need {
  const all = openWithinValues(inventory);
  if (all.length === 0) return reservation;
  const access = {
    owner: inventory.ownedBy(lease.project).length > 0 ? lease.project : null,
    withinSeconds: all.find((seconds) => now + seconds >= endOf(lease)) ?? Infinity,
  };
  return { access, ...reservation };
}

export function isOpenTo({ now }: View, lease: Lease, { provider }: Schedule): boolean {
  return endOf(lease) <= openUntil(provider, lease.project, now);
}

/** Returns the latest end before `end` at which more owned providers may accept a lease, or `-Infinity`. */
export function lastOpenEndBefore({ state, now }: View, end: number): number {
  return now + (openWithinValues(state.inventory).findLast((seconds) => now + seconds < end) ?? -Infinity);
}
