import { endOf, type Lease } from '../../model/lease.ts';
import { openUntil } from '../../model/provider.ts';
import type { View } from '../state/draft.ts';
import type { Inventory } from '../state/inventory.ts';
import type { Schedule } from '../state/schedule.ts';
import type { Need } from './filters.ts';

/** All that decides which owned providers a lease may have. It is coarse, so that many leases share candidates. */
export interface Standing {
  /** The lease's project, if that owns anything. */
  readonly owner: string | null;
  /** The shortest `openWithin` on the site that reaches the lease's end, or `Infinity`. */
  readonly withinSeconds: number;
}

/** Each `openWithin` that an owned provider has, the shortest first. */
function openings(inventory: Inventory): readonly number[] {
  return inventory.memo('openings', () => {
    const owned = inventory.owners().flatMap((owner) => inventory.ownedBy(owner));
    return [...new Set(owned.map(({ provider }) => provider.openWithinSeconds))].sort((a, b) => a - b);
  });
}

/** A reservation's need, with its lease's standing if the site has owners. */
export function needOf({ state: { inventory }, now }: View, lease: Lease, reservation: Need): Need {
  const all = openings(inventory);
  if (all.length === 0) return reservation;
  const standing = {
    owner: inventory.ownedBy(lease.project).length > 0 ? lease.project : null,
    withinSeconds: all.find((seconds) => now + seconds >= endOf(lease)) ?? Infinity,
  };
  return { standing, ...reservation };
}

export function isOpenTo({ now }: View, lease: Lease, { provider }: Schedule): boolean {
  return endOf(lease) <= openUntil(provider, lease.project, now);
}

/** The latest end before this one at which more providers may be open, or `-Infinity`. */
export function lastOpeningBefore({ state, now }: View, end: number): number {
  return now + (openings(state.inventory).findLast((seconds) => now + seconds < end) ?? -Infinity);
}
