import { type Allocation, copyIdOf } from '../../model/allocation.ts';
import { type Grant, holdingIdOf } from '../../model/grant.ts';
import { groupBy, sortedBy, valueAt } from '../../model/values/lists.ts';
import { isSame } from '../../model/values/patch.ts';
import { tryToAdmit } from '../admission/admit.ts';
import { relocationRequest } from '../admission/request.ts';
import { candidatesWithinLimits } from '../placement/request/limit-steering.ts';
import { type PlacementRequest, requestSubjectCopies } from '../placement/request/request.ts';
import type { Trial } from '../placement/request/trial.ts';
import { failedLoadOn } from '../preemption/clearance.ts';
import { leaseEndsAt } from '../state/agenda.ts';
import type { Draft, View } from '../state/draft.ts';
import type { Schedule } from '../state/schedule.ts';
import { reviseLease } from '../transitions/lease.ts';

// Moves a lease that is due on capacity whose teardown has failed, once clean capacity can take it.

/** The search may move other leases within this many steps. It runs again whenever capacity is freed. */
const BUDGET = 20_000;

/** Returns the grants of leases that have not been let in, because a teardown in their way has failed. */
export function grantsBehindFailedTeardown({ now }: View, schedule: Schedule): Grant[] {
  if (schedule.failedTeardowns.size === 0) return [];
  const { shape, booked } = schedule;
  const isInTheWay = ({ allocation }: Grant): boolean =>
    !booked.fits(now, now + 1, failedLoadOn(schedule).within(shape.loadOf(allocation)));
  return [...schedule.dueGrants].filter(
    (grant) => grant.lease !== null && grant.isBlocked && !grant.isEntered && isInTheWay(grant),
  );
}

/** Moves the copies that these grants are for, if all of them find clean capacity. */
function moveCopies(draft: Draft, id: string, grants: readonly Grant[]): boolean {
  const lease = valueAt(draft.state.records.leases, id);
  const isStuck = (allocation: Allocation, index: number): boolean =>
    grants.some(
      (grant) =>
        grant.source === lease.reservations[index]?.id &&
        isSame(copyIdOf(grant.allocation), copyIdOf(allocation)),
    );
  const requestsFor = (trial: Trial): PlacementRequest[] =>
    lease.reservations.flatMap(({ allocations }, index) => {
      const homes = allocations.filter((allocation) => isStuck(allocation, index));
      return requestSubjectCopies(trial, index, homes.map(copyIdOf)).map((request) => ({
        ...request,
        candidates: candidatesWithinLimits(draft, request, homes),
      }));
    });
  const savepoint = draft.savepoint();
  const outcome = tryToAdmit(draft, relocationRequest(lease, isStuck, requestsFor), { budget: BUDGET });
  if (!('lease' in outcome)) return false;
  const moved = reviseLease(draft, outcome.lease, 'lease.moved');
  const isClean = moved.reservations.every(({ allocations }, index) =>
    allocations.every((allocation) => {
      const schedule = draft.state.inventory.get(allocation.provider);
      const inTheWay = failedLoadOn(schedule).within(schedule.shape.loadOf(allocation));
      return !isStuck(allocation, index) || schedule.booked.fits(draft.now, draft.now + 1, inTheWay);
    }),
  );
  if (!isClean) draft.rollBack(savepoint);
  return isClean;
}

/** Moves every lease that waits for a failed teardown and can go elsewhere, the oldest first. */
export function leaveFailedTeardowns(draft: Draft): void {
  const { grants, records } = draft.state;
  const stuck = [...grants.withFailedTeardown].flatMap((schedule) =>
    grantsBehindFailedTeardown(draft, schedule),
  );
  const byLease = groupBy(
    sortedBy(stuck, ({ serial }) => [serial]),
    holdingIdOf,
  );
  for (const [id, own] of byLease) {
    const lease = valueAt(records.leases, id);
    if (lease.status !== 'starting' || leaseEndsAt(lease) <= draft.now) continue;
    if (!moveCopies(draft, id, own) && own.length > 1)
      for (const grant of own) moveCopies(draft, id, [grant]);
  }
}
