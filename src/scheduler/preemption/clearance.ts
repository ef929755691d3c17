import { type Grant, isOccupying, isUncleared } from '../../model/grant.ts';
import { type Lease, lendsUntil } from '../../model/lease.ts';
import type { View } from '../state/draft.ts';
import type { Load } from '../state/load.ts';
import type { Schedule } from '../state/schedule.ts';
import { type GrantTerms, grantTargetsOf, isSameShare, matchGrants } from './grant-targets.ts';

/**
 * Returns what earlier occupants may still be using of a provider, or null if all have been reported absent.
 */
export function unclearedOn({ dueGrants, shape }: Schedule): Load | null {
  const uncleared = dueGrants.size > 0 ? [...dueGrants].filter(isUncleared) : [];
  return uncleared.length > 0 ? shape.sumOf(uncleared.map(({ allocation }) => allocation)) : null;
}

/** Returns the capacity of a provider whose teardown was reported `failed`. */
export function failedLoadOn({ failedTeardowns, shape }: Schedule): Load {
  return shape.sumOf(Array.from(failedTeardowns, ({ allocation }) => allocation));
}

/** Whether a load that is not booked yet could fit in a window only on capacity whose teardown has failed. */
export function needsFailedCapacity(schedule: Schedule, start: number, end: number, load: Load): boolean {
  if (schedule.failedTeardowns.size === 0) return false;
  return !schedule.booked.fits(start, end, failedLoadOn(schedule).within(load).add(load));
}

/** Whether a lease or job has a grant that is being removed, on a provider whose driver still answers. */
export function isStillLeaving(view: View, holderId: string): boolean {
  return view.state.grants.someOf(holderId, (grant) => isUncleared(grant) && isReachable(view, grant));
}

/** Whether a lease or job has a grant on a machine, on a provider whose driver still answers. */
export function isOnMachines(view: View, holderId: string): boolean {
  return view.state.grants.someOf(holderId, (grant) => isOccupying(grant) && isReachable(view, grant));
}

function isReachable({ state }: View, { allocation }: Grant): boolean {
  return !state.inventory.get(allocation.provider).provider.isUnreachable;
}

/**
 * Whether an occupant needs no capacity beside the target grant. That is so when:
 * - one of the two is a job inside the other, which is a lease;
 * - one is a job that borrows from the other, which is an idle lease;
 * - the occupant is a job inside one of `leases`, and that lease is counted instead.
 */
function sharesCapacity(
  { state: { records } }: View,
  terms: GrantTerms,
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
 * Whether a grant may be wanted present. The calendar has already made room for it, so only earlier occupants
 * that are not yet gone can be in its way. A job also waits for its own last run, which may still be writing
 * a checkpoint.
 */
export function isClearFor(view: View, terms: GrantTerms, own: Grant | undefined): boolean {
  const schedule = view.state.inventory.get(terms.allocation.provider);
  if (terms.job !== null && isStillLeaving(view, terms.job)) return false;
  if (!unclearedOn(schedule)) return true;
  const occupants = [...schedule.dueGrants].filter((grant) => isOccupying(grant) && grant !== own);
  const leases = new Set([terms.lease, ...occupants.map(({ lease }) => lease)]);
  const others = occupants.filter((grant) => !sharesCapacity(view, terms, grant, leases));
  const { shape } = schedule;
  return shape.fitsBeside(
    shape.loadOf(terms.allocation),
    shape.sumOf(others.map(({ allocation }) => allocation)),
  );
}

export function awaitsReport({ state }: View, lease: Lease): boolean {
  return state.grants.someOf(lease.id, ({ want, state }) => want !== 'absent' && state !== 'present');
}

/** Whether every allocation of a lease that has a driver has been reported present, in its present size. */
export function isConfirmed(view: View, lease: Lease): boolean {
  const targets = grantTargetsOf(view, lease.id);
  if (targets.length === 0) return true;
  const grants = view.state.grants.ofHolder(lease.id).filter(({ want }) => want !== 'absent');
  return [...matchGrants(targets, grants)].every(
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
