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

export type Terms = Pick<
  Grant,
  'driver' | 'lease' | 'job' | 'source' | 'project' | 'user' | 'allocation' | 'start' | 'end' | 'deadline'
>;

/** What a holder has on a provider with a driver, as the calendar sees it. */
export interface Placement {
  readonly terms: Terms;
  readonly phase: 'ahead' | 'due' | 'leaving';
}

function driverOf({ state }: View, { provider }: Allocation): string | null {
  return state.inventory.get(provider).provider.driver;
}

type Filter = (allocation: Allocation) => boolean;

function ofLease(view: View, lease: Lease, isWanted: Filter): Placement[] {
  if (!isFirm(lease)) return [];
  const { id, project, start, end } = lease;
  return lease.reservations.flatMap(({ id: source, assignTo, allocations }) =>
    allocations.filter(isWanted).flatMap((marked): Placement | [] => {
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

function ofJob(view: View, job: Job, isWanted: Filter): Placement[] {
  const { id, project, user, run, status } = job;
  if (!run) return [];
  const deadline = status === 'reclaiming' ? run.deadline : null;
  const end = jobStopsAt(job) < Infinity ? jobStopsAt(job) : null;
  return run.allocations.filter(isWanted).flatMap((allocation): Placement | [] => {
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

/** The placements of a lease or job, which are none once it is finished; all of them, or those on one provider. */
export function placementsOf(view: View, holderId: string, only?: string): Placement[] {
  const isWanted: Filter = ({ provider }) => only === undefined || provider === only;
  const lease = view.state.records.leases.get(holderId);
  const job = view.state.records.jobs.get(holderId);
  return lease ? ofLease(view, lease, isWanted) : job ? ofJob(view, job, isWanted) : [];
}

/** Whether two allocations take the same of one provider, whichever copy they are for. */
export function isSameShare(a: Allocation, b: Allocation): boolean {
  return a.whole || b.whole
    ? a.whole === b.whole
    : isSame([a.resources, a.items, a.numa], [b.resources, b.items, b.numa]);
}

function placeOf({ source, user, allocation }: Terms): string {
  return JSON.stringify([source, user, allocation.provider]);
}

/**
 * Gives each placement the grant that it has, if any. A share that changes is a new placement, unless its
 * holder is on it already: ending that grant would end their work.
 */
export function matched(
  placements: readonly Placement[],
  grants: readonly Grant[],
): Map<Placement, Grant | undefined> {
  const unmatched = groupBy(grants, placeOf);
  const take = ({ terms }: Placement, suits: (grant: Grant) => boolean): Grant | undefined => {
    const here = unmatched.get(placeOf(terms)) ?? [];
    const index = here.findIndex(suits);
    return index < 0 ? undefined : here.splice(index, 1)[0];
  };
  const pairs = new Map(
    placements.map((each) => [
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
