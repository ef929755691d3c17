import type { Allocation } from '../../model/allocation.ts';
import { allocationsOf, type Lease } from '../../model/lease.ts';
import { rolesOf } from '../../model/people.ts';
import { groupBy } from '../../model/values/lists.ts';
import { personCaller } from '../../scheduler/access/callers.ts';
import { canSee } from '../../scheduler/access/rights.ts';
import type { View } from '../../scheduler/state/draft.ts';

/** Someone who is mailed about a lease. */
export interface Reader {
  readonly user: string;
  readonly address: string;
  readonly isHolder: boolean;
  readonly lease: Lease;
  /** All of the lease's for its holder, and for anyone else only those of the copies that were handed to them. */
  readonly allocations: readonly Allocation[];
}

/** Its holder and its assignees, less those who have no address or are disabled, and a holder who has left its project. */
export function readersOf({ state }: View, lease: Lease): Reader[] {
  const handedOut = lease.reservations.flatMap(({ assignTo, allocations }) =>
    assignTo ? allocations.map((allocation) => ({ name: assignTo[allocation.copy], allocation })) : [],
  );
  const shares = groupBy(handedOut, ({ name }) => name);
  return [...new Set([lease.user, ...shares.keys()])].flatMap((name) => {
    const user = name ? state.records.users.get(name) : undefined;
    if (!user?.email || user.disabled) return [];
    const isHolder = lease.user === name && canSee(personCaller(user, rolesOf(user)), lease);
    const allocations = isHolder
      ? allocationsOf(lease)
      : shares.get(user.name)?.map((each) => each.allocation);
    return allocations ? { user: user.name, address: user.email, isHolder, lease, allocations } : [];
  });
}
