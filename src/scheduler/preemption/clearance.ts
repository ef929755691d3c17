import { type Grant, isOccupying, isUncleared } from '../../model/grant.ts';
import { type Lease, lendsUntil } from '../../model/lease.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { isSameShare, matched, placementsOf, type Terms } from './grant-targets.ts';

/** What earlier occupants may still be using of a provider, or null if all have been reported absent. */
export function unclearedOn({ dueGrants, shape }: Schedule): Load | null {
  const uncleared = dueGrants.size > 0 ? [...dueGrants].filter(isUncleared) : [];
  return uncleared.length > 0 ? shape.sumOf(uncleared.map(({ allocation }) => allocation)) : null;
}

/** Whether a holder has left something behind whose removal a driver can be expected to report. */
export function isStillLeaving(view: View, holderId: string): boolean {
  return view.state.grants.someOf(holderId, (grant) => isUncleared(grant) && isReachable(view, grant));
}

/** Whether a driver would have something of a holder to remove, and can be expected to report that. */
export function isOnMachines(view: View, holderId: string): boolean {
  return view.state.grants.someOf(holderId, (grant) => isOccupying(grant) && isReachable(view, grant));
}

function isReachable({ state }: View, { allocation }: Grant): boolean {
  return !state.inventory.get(allocation.provider).provider.isUnreachable;
}

/**
 * Whether an occupant takes no room beside a placement: one lies in or borrows the other, or the occupant is a job
 * within one of `leases`, which is counted in its place.
 */
function sharesRoom(
  { state: { records } }: View,
  terms: Terms,
  occupant: Grant,
  leases: ReadonlySet<string | null>,
): boolean {
  const parentOf = (job: string): string | null => records.jobs.get(job)?.lease ?? null;
  const lends = (id: string | null): boolean => {
    const lease = records.leases.get(id ?? '');
    return lease !== undefined && lendsUntil(lease) !== null;
  };
  const isStaying = occupant.want !== 'absent';
  if (occupant.job === null) {
    return (
      terms.job !== null && (occupant.lease === parentOf(terms.job) || (isStaying && lends(occupant.lease)))
    );
  }
  if (terms.job !== null || !isStaying) return false;
  const parent = parentOf(occupant.job);
  return parent === null ? lends(terms.lease) : leases.has(parent);
}

/**
 * Whether a placement may be wanted present. The calendar has made room for it among those that hold
 * capacity, so only what has not been cleared can be in its way. A job also waits for its own last run,
 * which may still be writing its checkpoint.
 */
export function isClearFor(view: View, terms: Terms, own: Grant | undefined): boolean {
  const schedule = view.state.inventory.get(terms.allocation.provider);
  if (terms.job !== null && isStillLeaving(view, terms.job)) return false;
  if (!unclearedOn(schedule)) return true;
  const occupants = [...schedule.dueGrants].filter((grant) => isOccupying(grant) && grant !== own);
  const leases = new Set([terms.lease, ...occupants.map(({ lease }) => lease)]);
  const others = occupants.filter((grant) => !sharesRoom(view, terms, grant, leases));
  const { shape } = schedule;
  return shape.fitsBeside(
    shape.loadOf(terms.allocation),
    shape.sumOf(others.map(({ allocation }) => allocation)),
  );
}

export function awaitsReport({ state }: View, lease: Lease): boolean {
  return state.grants.someOf(lease.id, ({ want, state }) => want !== 'absent' && state !== 'present');
}

/** Whether every allocation that has a driver has been reported present, as it now is. */
export function isConfirmed(view: View, lease: Lease): boolean {
  const placements = placementsOf(view, lease.id);
  if (placements.length === 0) return true;
  const grants = view.state.grants.ofHolder(lease.id).filter(({ want }) => want !== 'absent');
  return [...matched(placements, grants)].every(
    ([{ terms }, grant]) => grant?.state === 'present' && isSameShare(grant.allocation, terms.allocation),
  );
}

/** Whether a driver says that a lease is in use, or has yet to say that it is not. */
export function mayBeBusy({ state }: View, lease: Lease): boolean {
  return state.grants.someOf(
    lease.id,
    ({ want, state, busy, allocation }) =>
      want !== 'absent' && state !== 'absent' && !allocation.role && busy !== false,
  );
}
