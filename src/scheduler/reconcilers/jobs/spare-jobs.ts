/** Moves a pending lease to other providers when that spares running jobs. */

import { type Allocation, byProvider, copyIdOf } from '../../../model/allocation.ts';
import type { Job, RunningJob } from '../../../model/job.ts';
import { allocationsOf, type Lease } from '../../../model/lease.ts';
import { isFirm, isUpcoming } from '../../../model/lease-status.ts';
import { compareScores, sortedBy, sumBy } from '../../../model/values/lists.ts';
import { placeCounts, readAdmitted } from '../../admission/admit.ts';
import { relocationRequest } from '../../admission/request.ts';
import { withMoveTerms } from '../../placement/moves/movable.ts';
import { requestSubjectCopies } from '../../placement/request/request.ts';
import { Trial } from '../../placement/request/trial.ts';
import { displacedBy, forcedEvictionTimes, workLost } from '../../preemption/victims.ts';
import type { Draft, View } from '../../state/draft.ts';
import { finish } from '../../state/work.ts';

/**
 * Returns the jobs that a lease would reclaim, by provider. The lease's own bookings must be out of the
 * schedules.
 */
function victimsOf(view: View, lease: Lease): Map<string, Job[]> {
  const forcedEvictionTime = forcedEvictionTimes(view);
  const entries = Array.from(byProvider(allocationsOf(lease)), ([name, here]): [string, Job[]] => {
    const schedule = view.state.inventory.get(name);
    const conflict = { schedule, time: lease.start, now: view.now, forcedEvictionTime };
    return [name, displacedBy(conflict, schedule.shape.sumOf(here), here[0]?.whole === true)];
  });
  return new Map(entries);
}

/**
 * Measures harm in the order that the placement scorers use:
 * 1. the number of jobs;
 * 2. their highest priority;
 * 3. the work lost;
 * 4. the copies stopped.
 */
function harmOf(victims: Map<string, Job[]>, time: number): number[] {
  const jobs = [...new Set([...victims.values()].flat())];
  return [
    jobs.length,
    jobs.reduce((highest, { priority }) => Math.max(highest, priority), -Infinity),
    sumBy(jobs, (job) => workLost(job, time)),
    sumBy(jobs, ({ demand }) => demand.count),
  ];
}

/**
 * Returns the lease placed where it does less harm, or null if there is no such place without moving another
 * lease.
 */
function placeWithLessHarm(view: View, lease: Lease): Lease | null {
  const withoutMoves = { state: view.state, now: view.now, policy: { ...view.policy, makeRoom: false } };
  return Trial.run(withoutMoves, lease, (trial) => {
    const victims = victimsOf(view, lease);
    const leaves = ({ provider, broken }: Allocation, index: number): boolean =>
      !broken && !lease.reservations[index]?.pinned && victims.get(provider)?.length !== 0;
    const leaving = lease.reservations.map(({ allocations }, index) =>
      allocations.filter((each) => leaves(each, index)),
    );
    if (leaving.every(({ length }) => length === 0)) return null;
    const request = relocationRequest(lease, leaves, () =>
      leaving.flatMap((homes, index) =>
        requestSubjectCopies(trial, index, homes.map(copyIdOf)).map((ask) =>
          withMoveTerms(trial, ask, homes),
        ),
      ),
    );
    if (finish(placeCounts(trial, request, request.most))) return null;
    const moved = readAdmitted(trial).lease;
    const harmsLess =
      compareScores(harmOf(victimsOf(view, moved), lease.start), harmOf(victims, lease.start)) < 0;
    return harmsLess && moved.readyAt <= lease.readyAt ? moved : null;
  });
}

/**
 * Tries to spare jobs that are about to be given notice, by moving one pending lease that they are in the way
 * of. It says whether it moved one. A better place often exists, because the site has changed since the lease
 * was booked.
 */
export function moveLeaseToSpareJobs(draft: Draft, jobs: readonly RunningJob[]): boolean {
  const { state, now, policy } = draft;
  if (!policy.makeRoom) return false;
  const ids = jobs.flatMap(({ run }) => {
    const time = run.expectedUntil ?? now;
    const providers = time > now ? [...byProvider(run.allocations).keys()] : [];
    return providers
      .flatMap((name) => state.inventory.get(name).bookings.overlapping(time, time + 1))
      .map(({ owner }) => owner);
  });
  const leases = [...new Set(ids)].flatMap((id) => state.records.leases.get(id) ?? []);
  const movable = leases.filter((lease) => isUpcoming(lease) && isFirm(lease) && lease.start > now);
  for (const lease of sortedBy(movable, ({ start, serial }) => [start, serial])) {
    const moved = placeWithLessHarm(draft, lease);
    if (!moved) continue;
    draft.revise('leases', moved, 'lease.moved');
    return true;
  }
  return false;
}
