import type { Allocation } from '../../model/allocation.ts';
import type { Grant } from '../../model/grant.ts';
import type { Job } from '../../model/job.ts';
import type { Lease } from '../../model/lease.ts';
import { isFirm } from '../../model/lease-status.ts';
import { groupBy } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { jobStopsAt } from '../state/agenda.ts';
import { isHandedOver } from '../state/booking.ts';
import type { View } from '../state/draft.ts';

export type GrantTerms = Pick<
  Grant,
  'driver' | 'lease' | 'job' | 'source' | 'project' | 'user' | 'allocation' | 'start' | 'end' | 'deadline'
>;

/**
 * The grant that the calendar calls for: one allocation of a lease or job, on a provider that has a driver.
 */
export interface GrantTarget {
  readonly terms: GrantTerms;
  readonly phase: 'ahead' | 'due' | 'leaving';
}

function driverOf({ state }: View, { provider }: Allocation): string | null {
  return state.inventory.get(provider).provider.driver;
}

type Filter = (allocation: Allocation) => boolean;

function targetsOfLease(view: View, lease: Lease, isWanted: Filter): GrantTarget[] {
  if (!isFirm(lease)) return [];
  const { id, project, start, end } = lease;
  return lease.reservations.flatMap(({ id: source, assignTo, allocations }) =>
    allocations.filter(isWanted).flatMap((marked): GrantTarget | [] => {
      const driver = driverOf(view, marked);
      if (driver === null) return [];
      const { broken: _broken, awaited: _awaited, ...allocation } = marked;
      const user = assignTo?.[allocation.copy] ?? lease.user;
      const terms = {
        driver,
        lease: id,
        job: null,
        source,
        project,
        user,
        allocation,
        start,
        end,
        deadline: null,
      };
      return { terms, phase: lease.isConfirming || isHandedOver(lease, marked) ? 'due' : 'ahead' };
    }),
  );
}

function targetsOfJob(view: View, job: Job, isWanted: Filter): GrantTarget[] {
  const { id, user, run, status } = job;
  if (!run) return [];
  // A driver keeps a lease's capacity for the lease's project, so an assignee's job must run as part of that.
  const { project } = view.state.records.leases.get(job.lease ?? '') ?? job;
  const deadline = status === 'reclaiming' ? run.deadline : null;
  const end = jobStopsAt(job) < Infinity ? jobStopsAt(job) : null;
  return run.allocations.filter(isWanted).flatMap((allocation): GrantTarget | [] => {
    const driver = driverOf(view, allocation);
    if (driver === null) return [];
    const source = `${job.reclaims}.${allocation.copy}`;
    const terms = {
      driver,
      lease: null,
      job: id,
      source,
      project,
      user,
      allocation,
      start: run.start,
      end,
      deadline,
    };
    return { terms, phase: status === 'reclaiming' ? 'leaving' : 'due' };
  });
}

/**
 * Returns the grants that a lease or job should have, which is none once it is finished. With `only`, it
 * returns those on that provider.
 */
export function grantTargetsOf(view: View, holderId: string, only?: string): GrantTarget[] {
  const isWanted: Filter = ({ provider }) => only === undefined || provider === only;
  const lease = view.state.records.leases.get(holderId);
  const job = view.state.records.jobs.get(holderId);
  return lease ? targetsOfLease(view, lease, isWanted) : job ? targetsOfJob(view, job, isWanted) : [];
}

/** Whether two allocations take the same capacity of one provider, whichever copy they are for. */
export function isSameShare(a: Allocation, b: Allocation): boolean {
  return a.whole || b.whole
    ? a.whole === b.whole
    : isSame([a.resources, a.items, a.numa], [b.resources, b.items, b.numa]);
}

function matchKey({ source, user, allocation }: GrantTerms): string {
  return JSON.stringify([source, user, allocation.provider]);
}

/**
 * Pairs each target with its existing grant, if it has one. A changed allocation gets a new grant, unless its
 * holder is on the machine already, because ending that grant would end their work.
 */
export function matchGrants(
  targets: readonly GrantTarget[],
  grants: readonly Grant[],
): Map<GrantTarget, Grant | undefined> {
  const unmatched = groupBy(grants, matchKey);
  const take = ({ terms }: GrantTarget, suits: (grant: Grant) => boolean): Grant | undefined => {
    const here = unmatched.get(matchKey(terms)) ?? [];
    const index = here.findIndex(suits);
    return index < 0 ? undefined : here.splice(index, 1)[0];
  };
  const pairs = new Map(
    targets.map((each) => [
      each,
      take(each, ({ allocation }) => isSameShare(allocation, each.terms.allocation)),
    ]),
  );
  for (const [each, grant] of pairs)
    if (!grant)
      pairs.set(
        each,
        take(each, ({ isEntered }) => isEntered),
      );
  return pairs;
}
