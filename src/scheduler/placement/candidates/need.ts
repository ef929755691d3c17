import { endOf, type Lease } from '../../../model/lease.ts';
import { openUntil } from '../../../model/provider.ts';
import type { CandidateOption, ReservationSpec } from '../../../model/reservation.ts';
import type { View } from '../../state/draft.ts';
import type { Inventory } from '../../state/inventory.ts';
import type { Schedule } from '../../state/schedule.ts';

/** All that decides which owned providers a lease may have. It is coarse, so that many leases share candidates. */
export interface OwnerAccess {
  /** The lease's project, if that owns anything. */
  readonly owner: string | null;
  /** The shortest `openWithin` on the site that reaches the lease's end, or `Infinity`. */
  readonly withinSeconds: number;
}

/** Each `openWithin` that an owned provider has, the shortest first. */
function openWithinValues(inventory: Inventory): readonly number[] {
  return inventory.memo('openings', () => {
    const owned = inventory.owners().flatMap((owner) => inventory.ownedBy(owner));
    return [...new Set(owned.map(({ provider }) => provider.openWithinSeconds))].sort((a, b) => a - b);
  });
}

/** A reservation's need, with its lease's access if the site has owners. */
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

/** The latest end before this one at which more providers may be open, or `-Infinity`. */
export function lastOpenEndBefore({ state, now }: View, end: number): number {
  return now + (openWithinValues(state.inventory).findLast((seconds) => now + seconds < end) ?? -Infinity);
}

/** What decides which providers could ever take a copy, and in what order they are tried. */
export type Need = Pick<ReservationSpec, CandidateOption> & {
  /** A job has none: it may borrow any provider. */
  readonly access?: OwnerAccess;
};
