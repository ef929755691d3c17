import type { Job } from '../../model/job.ts';
import type { Lease } from '../../model/lease.ts';
import type { Caller } from '../../model/people.ts';
import type { View } from '../state/draft.ts';
import { canChange, canSee } from './rights.ts';

export function isAssignedTo({ user }: Caller, { reservations }: Lease): boolean {
  return user !== null && reservations.some(({ assignTo }) => assignTo?.includes(user));
}

/** Whether one of the lease's copies on this provider is assigned to the caller. */
export function isAssignedOn({ user }: Caller, { reservations }: Lease, provider: string): boolean {
  return reservations.some(
    ({ assignTo, allocations }) =>
      assignTo && allocations.some((each) => each.provider === provider && assignTo[each.copy] === user),
  );
}

/**
 * Returns the part of a lease that the caller may see. The lease's project sees all of it. An assignee from
 * another project sees only their own copies, and no other assignee.
 */
export function partSeenBy(caller: Caller, lease: Lease): Lease {
  if (canSee(caller, lease)) return lease;
  const reservations = lease.reservations.flatMap(({ minCount: _, items: __, ...reservation }) => {
    const { assignTo = [], allocations } = reservation;
    const own = assignTo.flatMap((user, copy) => (user === caller.user ? copy : []));
    const renumbered = new Map(own.map((copy, index) => [copy, index]));
    if (own.length === 0) return [];
    return {
      ...reservation,
      count: own.length,
      assignTo: assignTo.filter((user) => user === caller.user),
      allocations: allocations.flatMap((allocation) => {
        const copy = renumbered.get(allocation.copy);
        return copy === undefined ? [] : { ...allocation, copy };
      }),
    };
  });
  // What the lease costs is its project's business.
  return { ...lease, reservations, price: null };
}

/** An assignee may see and change their job even as a reader of its project, or with no role there. */
export function isOwnAssigneeJob({ user }: Caller, job: Job): boolean {
  return job.isAssigneeOnly && job.user === user;
}

/** Whether the caller may change the unfinished lease with this id. They may then see and cancel every job in it. */
export function isInLeaseOf({ state }: View, caller: Caller, job: Pick<Job, 'lease'>): boolean {
  const lease = state.records.leases.get(job.lease ?? '');
  return lease !== undefined && canChange(caller, lease);
}

/** Returns the part of a job that the caller may see. A lease's holder does not see what another project runs in it. */
export function jobSeenBy(caller: Caller, job: Job): Job {
  if (canSee(caller, job) || isOwnAssigneeJob(caller, job)) return job;
  return { ...job, name: null, labels: {}, work: null, checkpoint: null };
}
