import type { Allocation, CopyId } from '../../../model/allocation.ts';
import { type Lease, type Reservation, withReservations } from '../../../model/lease.ts';

/** The standbys that a reservation is owed. */
export function missingStandbys({ standby, allocations }: Reservation): CopyId[] {
  if (!standby) return [];
  const covered = new Set(allocations.flatMap(({ copy, role }) => (role ? copy : [])));
  return allocations.flatMap(({ copy }) => (covered.has(copy) ? [] : { copy, role: 'standby' as const }));
}

function takenOver(reservation: Reservation, hasFailed: (allocation: Allocation) => boolean): Reservation {
  const { allocations } = reservation;
  const standbys = new Map(
    allocations.flatMap((each) => (each.role && !each.broken ? [[each.copy, each]] : [])),
  );
  const promoted = new Set<Allocation>();
  const replaced = allocations.map((allocation) => {
    const standby =
      !allocation.role && allocation.broken && hasFailed(allocation) && standbys.get(allocation.copy);
    if (!standby) return allocation;
    promoted.add(standby);
    const { role: _, ...primary } = standby;
    return primary;
  });
  return promoted.size > 0
    ? { ...reservation, allocations: replaced.filter((each) => !promoted.has(each)) }
    : reservation;
}

/** The lease with a sound standby in place of each copy that has failed, or null if there is none such. */
export function withStandbysInPlace(
  lease: Lease,
  hasFailed: (allocation: Allocation) => boolean,
): Lease | null {
  const reservations = lease.reservations.map((reservation) => takenOver(reservation, hasFailed));
  const isChanged = reservations.some((reservation, index) => reservation !== lease.reservations[index]);
  return isChanged ? withReservations(lease, reservations) : null;
}
